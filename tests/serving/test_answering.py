import os
import time

import anyio
import pytest

from reflectnet import UserError, parse
from reflectnet.serving.answering import SMALL, Answerer
from reflectnet.serving.batching import Batcher
from reflectnet.serving.bodies import Question
from reflectnet.serving.parsing import Sent, TooLarge, parse_all


class OnArrival(str):
    """A text that makes the worker process call a function while it takes the text in."""

    def __new__(cls, text, *call):
        made = super().__new__(cls, text)
        made.call = call
        return made

    def __reduce__(self):
        return self.call[0], self.call[1:]


def asked(*sent):
    class WithTheseSent(Question):
        @property
        def sent(self):
            return [Sent(*item) for item in sent]

    return WithTheseSent(question="when")


def test_waiting_questions_with_the_same_options_share_a_call_and_fail_alone(scripted):
    outcomes = {}

    async def ask(batcher, question, year, options):
        try:
            outcomes[question] = (await batcher.ask(question, [parse(f"In {year}.")], options)).text
        except UserError as error:
            outcomes[question] = str(error)

    async def main():
        batcher, two = Batcher(scripted), {"top_k": 2}
        async with anyio.create_task_group() as group:
            for year, job in enumerate([("wait", {}), ("a", {}), ("b", two), ("c", {}), ("refuse", two)], 2000):
                group.start_soon(ask, batcher, job[0], year, job[1])
                await anyio.wait_all_tasks_blocked()
            scripted.may_go_on.set()

    anyio.run(main)
    assert [questions for questions, _ in scripted.batches] == [
        ["wait"],
        ["a", "c"],
        ["b", "refuse"],
        ["b"],
        ["refuse"],
    ]
    assert scripted.batches[2][1] == {"top_k": 2}
    assert outcomes == {"wait": "2000", "a": "2001", "b": "2002", "c": "2003", "refuse": "Refused"}


def test_short_texts_and_files_are_answered_while_a_large_one_is_still_being_parsed(scripted):
    async def main():
        answerer = Answerer(scripted, None, 10 * SMALL)
        async with anyio.create_task_group() as group:
            group.start_soon(answerer.answer, asked([OnArrival("1900 " * SMALL, time.sleep, 120)]))
            await anyio.wait_all_tasks_blocked()
            answers = [await answerer.answer(asked(sent)) for sent in (["In 1932."], [b"In 2001.", None, "a.txt"])]
            group.cancel_scope.cancel()
        return [answer.text for answer in answers]

    assert anyio.run(main) == ["1932", "2001"] and len(scripted.batches) == 2


def test_a_parser_that_dies_fails_only_its_own_request(scripted):
    async def main():
        answerer = Answerer(scripted, None, SMALL)
        with pytest.raises(UserError, match="parser stopped"):
            await answerer.answer(asked([OnArrival("", os._exit, 1), "html"]))
        return await answerer.answer(asked(["<p>In 1932.", "html"]))

    assert anyio.run(main).text == "1932"


def test_the_text_inside_all_the_files_counts_towards_the_limit():
    assert len(parse_all([Sent("12345")] * 2, 10).documents) == 2
    with pytest.raises(TooLarge, match="over the limit of 9 characters"):
        parse_all([Sent("12345")] * 2, 9)
