"""The most confident wrong answers, with the text that a reader needs to judge them."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from reflectnet.datasets.example import Example, Prediction
from reflectnet.documents.annotation import Annotation, Span
from reflectnet.documents.document import Document
from reflectnet.scoring.nq import Outcome, accepted_answer, sweep

_SHOWN = 8  # mistakes of each kind
_CONTEXT_WORDS = 20  # on each side of a short answer that has no long one
_MAX_WORDS = 200
_MAX_CHARACTERS = 4000


class Run(NamedTuple):
    """A piece of a passage."""

    text: str
    is_marked: bool = False
    """Whether it is a short answer."""


class Mistake(NamedTuple):
    id: str
    score: float
    question: str
    answer: str
    """Empty for a long answer, which is the passage."""
    passage: list[Run]
    gold: str


class _Wrong(NamedTuple):
    prediction: Prediction
    score: float


def most_confident(
    predictions: Sequence[Prediction], outcomes: Mapping[str, Sequence[Outcome]], examples: Iterable[Example]
) -> dict[str, list[Mistake]]:
    """For "long" and for "short" answers. `outcomes` are in the order of `predictions`."""
    chosen = {kind: _most_confident(predictions, kind_outcomes) for kind, kind_outcomes in outcomes.items()}
    wanted_ids = {wrong.prediction.id for wrongs in chosen.values() for wrong in wrongs}
    example_by_id = {example.id: example for example in examples if example.id in wanted_ids}
    return {
        kind: [_mistake(kind, wrong, example_by_id[wrong.prediction.id]) for wrong in wrongs]
        for kind, wrongs in chosen.items()
    }


def _most_confident(predictions: Sequence[Prediction], outcomes: Sequence[Outcome]) -> list[_Wrong]:
    """Below the best-F1 threshold, the report's table counts a guess as silence, so it is no mistake here either."""
    threshold = sweep(outcomes).threshold
    wrongs = [
        _Wrong(prediction, outcome.score)
        for prediction, outcome in zip(predictions, outcomes, strict=True)
        if outcome.answered and outcome.score >= threshold and not outcome.right
    ]
    return sorted(wrongs, key=lambda wrong: -wrong.score)[:_SHOWN]


def _mistake(kind: str, wrong: _Wrong, example: Example) -> Mistake:
    document = example.document
    answer = wrong.prediction.answer
    gold = accepted_answer(example.annotations)
    if kind == "short":
        marked = answer.short
        answer_text = _short_text(document, answer)
        gold_text = _short_text(document, gold)
    else:
        marked = ()
        answer_text = ""
        gold_text = _text(document, gold.long) if gold.long else ""

    passage = answer.long
    if passage is None and answer.short:  # other systems give short answers alone
        passage = Span(answer.short[0].start - _CONTEXT_WORDS, answer.short[-1].end + _CONTEXT_WORDS)
    return Mistake(
        id=example.id,
        score=wrong.score,
        question=example.question,
        answer=answer_text,
        passage=_runs(document, passage, marked) if passage else [],
        gold=gold_text,
    )


def _short_text(document: Document, answer: Annotation) -> str:
    if answer.yes_no != "NONE":
        return answer.yes_no.lower()
    return " | ".join(_text(document, span) for span in answer.short)


def _text(document: Document, span: Span) -> str:
    return "".join(run.text for run in _runs(document, span, marked=())).strip()


def _runs(document: Document, span: Span, marked: Sequence[Span]) -> list[Run]:
    """A long passage is cut around its first mark, with an ellipsis at each cut."""
    words = document.spaced_words()
    # Another system's spans may lie outside the document.
    start = max(span.start, 0)
    end = min(span.end, len(words))
    shown_start = max(start, marked[0].start - _MAX_WORDS // 2) if marked else start
    shown_end = min(end, shown_start + _MAX_WORDS)

    def in_a_mark(index: int) -> bool:
        return any(mark.start <= index < mark.end for mark in marked)

    runs = [Run("…")] if shown_start > start else []
    for is_marked, indices in groupby(range(shown_start, shown_end), in_a_mark):
        text = "".join(words[index] for index in indices)
        runs.append(Run(text[:_MAX_CHARACTERS], is_marked))
    if shown_end < end:
        runs.append(Run(" …"))
    return runs
