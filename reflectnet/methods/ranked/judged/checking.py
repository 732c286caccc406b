"""Checking: the judge is asked the question itself, on the likeliest chunk, and weighs the reader's short answers.

Where two unlike readers agree, they are seldom wrong.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from reflectnet.documents.annotation import Annotation, Span
from reflectnet.documents.document import Document
from reflectnet.methods.ranked.judged.finding import Search
from reflectnet.methods.ranked.judged.judging import Judgements, rival_of, sure_without_judge
from reflectnet.methods.ranked.judged.networks import Networks
from reflectnet.methods.ranked.judged.question import Form
from reflectnet.methods.ranked.judged.reading import Reading
from reflectnet.methods.ranked.judged.screening import Screened
from reflectnet.models.judge import Quiz
from reflectnet.models.t5 import UNANSWERABLE, YES_NO_SPELLINGS, yes_no_likelihoods

_READER_WEIGHT = 0.25  # of a heuristic score, beside the judge's log-odds
_WORTH_CHECKING = 0.0  # a chunk with less support than this will give no sure short answer


class Check(NamedTuple):
    """Log-probabilities that the judge would write each of a chunk's answers, or that there is none."""

    answers: Mapping[str, float]
    no_answer: float


Checks = dict[int, Check]
"""By a chunk's place in `Search.found`."""


def check(
    searches: Sequence[Search],
    screened: Sequence[Mapping[int, Screened]],
    judgements: Sequence[Judgements],
    readings: Sequence[Sequence[Reading]],
    networks: Networks,
) -> list[Checks]:
    quizzes = {
        (number, place): _quiz(search, place, readings[number])
        for number, search in enumerate(searches)
        for place in _worth_checking(search, screened[number], judgements[number], readings[number])
    }
    checks: list[Checks] = [{} for _ in searches]
    replies = networks.judge.check(list(quizzes.values())) if quizzes else []
    for ((number, place), quiz), likelihoods in zip(quizzes.items(), replies, strict=True):
        answers = yes_no_likelihoods(likelihoods) if quiz.wants_yes_no else likelihoods
        checks[number][place] = Check(answers, likelihoods[UNANSWERABLE])
    return checks


def written(answer: Annotation, document: Document) -> str:
    """A short answer as the user is shown it. Empty if there is none."""
    if answer.yes_no != "NONE":
        return answer.yes_no.lower()
    return ", ".join(map(document.rendered, document.joined(answer.short)))


def as_checked(answer: Annotation, document: Document) -> str:
    """A short answer as the judge would write it. It copies a list in running text whole, with any asides."""
    if len(answer.short) > 1 and document.holder(answer.short[0].start) == document.holder(answer.short[-1].start):
        return document.rendered(Span(answer.short[0].start, answer.short[-1].end))
    return written(answer, document)


def _worth_checking(
    search: Search, screened: Mapping[int, Screened], judgements: Judgements, readings: Sequence[Reading]
) -> list[int]:
    """The chunk that the judge and the reader together like best, and any rival in another file."""
    sure = sure_without_judge(search, screened)
    if sure is not None:
        has_short = any(reading.answer.has_short for reading in readings if reading.place == sure)
        # The reader cannot tell yes from no.
        is_in_doubt = search.wording.form == Form.YES_NO or not screened[sure].is_answer_sure
        return [sure] if has_short and is_in_doubt else []
    support = {}
    for reading in readings:  # the best of each chunk comes first
        if reading.place in judgements and reading.answer.has_short and reading.place not in support:
            reader_support = _READER_WEIGHT * reading.score if reading.answer.short else 0.0
            # The reader may speak for a chunk, as the judge is poor on tables, but hardly against one.
            support[reading.place] = judgements[reading.place].odds + max(reader_support, -1.0)
    worthy = [place for place in support if support[place] >= _WORTH_CHECKING]
    if not worthy:
        # Where the answer is no, the judge tends to say that the passage has none. So that is no reason not to ask.
        return [0] if search.wording.form == Form.YES_NO and 0 in support else []
    best = max(worthy, key=support.__getitem__)
    rival = rival_of(search, best)
    return [best, rival] if rival in worthy else [best]


def _quiz(search: Search, place: int, readings: Sequence[Reading]) -> Quiz:
    wants_yes_no = search.wording.form == Form.YES_NO
    spans = sorted(
        {as_checked(reading.answer, search.document_of(place)) for reading in readings if reading.place == place}
    )
    answers = YES_NO_SPELLINGS if wants_yes_no else spans
    return Quiz(search.wording.text, search.found[place].chunk.text, (*answers, UNANSWERABLE), wants_yes_no)
