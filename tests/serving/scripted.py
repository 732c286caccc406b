"""A reader whose answers and pauses a test decides."""

import math
import re
import threading
from dataclasses import replace

from reflectnet import Answer, Quote, UserError
from reflectnet.retrieval.collection import Collection, InMemory
from tests.serving.running import PATIENCE


class ScriptedReader:
    """Answers with the first year, and each later one is a runner-up. A question's first word can change that."""

    is_exhaustive = False

    def __init__(self):
        self.batches = []
        self.is_waiting, self.may_go_on = threading.Event(), threading.Event()

    def warm_up(self):
        pass

    def ask(self, question, documents, within=None, **options):
        documents = documents.within(within) if within else documents
        return self.ask_each([(question, documents)], **options)[0]

    def ask_each(self, pairs, **options):
        self.batches.append(([question for question, _ in pairs], options))
        always_answer = options.get("always_answer")
        return [self._answer(question.split()[0].lower(), documents, always_answer) for question, documents in pairs]

    def _answer(self, word, documents, always_answer):
        if word == "wait":
            self.is_waiting.set()
            assert self.may_go_on.wait(PATIENCE)
        if word == "refuse":
            raise UserError("Refused")
        chosen = (documents if isinstance(documents, Collection) else InMemory(documents)).select(word)
        found = [answer for pair in zip(chosen.documents, chosen.sources, strict=True) for answer in _years(*pair)]
        if not found:
            return Answer()
        closest = tuple({answer.passage: _as_passage(answer) for answer in found}.values())[:3]
        best = replace(found[0], runners_up=tuple(found[1:3]), closest=closest)
        doubtful = replace(best, confidence=0.2, closest=tuple(replace(near, confidence=0.2) for near in closest))
        disputed = replace(best, disagreeing=(found[0], found[-1]))
        return {
            "is": replace(_as_passage(best), type="yes"),
            "why": _as_passage(best),
            "list": replace(found[0], type="multi_span", spans=tuple(answer.spans[0] for answer in found[:2])),
            "doubt": doubtful.withheld(0.5),
            "junk": replace(best, confidence=0.01, closest=(replace(closest[0], confidence=0.01),)).withheld(0.5),
            "dispute": disputed if always_answer else disputed.withheld(math.inf),
        }.get(word, best)


def _as_passage(answer):
    whole = Quote(answer.passage, answer.passage_start, answer.passage_start + len(answer.passage))
    return replace(answer, type="long_only", spans=(whole,))


def _years(document, source):
    for line in re.finditer(r".+", document.text):
        for year in re.finditer(r"\b\d{4}\b", line[0]):
            yield Answer(
                type="single_span",
                spans=(Quote(year[0], line.start() + year.start(), line.start() + year.end()),),
                confidence=0.9,
                calibrated=True,
                passage=line[0],
                passage_start=line.start(),
                source=source,
                document=document.text,
            )
