"""The report on replies to a user's own labels. It needs only their texts, never the documents."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from reflectnet.datasets.example import Label
from reflectnet.datasets.questions import Asked
from reflectnet.datasets.replies import Reply
from reflectnet.documents.annotation import AnswerType
from reflectnet.scoring import tally
from reflectnet.scoring.nq import Outcome
from reflectnet.scoring.report import plots, rendering
from reflectnet.scoring.report.mistakes import Run
from reflectnet.scoring.tally import Mark

_SHARES = {
    "precision": "precision",
    "recall": "recall",
    "in_short": "in short",
    "in_reach": "in reach",
    "false_answers": "false answers",
}
_THRESHOLDS = (0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2)
_SHOWN = 50  # cases of each section
_MAX_CHARACTERS = 1500  # of a passage


class _Level(NamedTuple):
    """What one threshold gives."""

    threshold: float
    given: int
    wrong: int
    precision: float | None
    recall: float | None
    is_as_given: bool = False


class _Case(NamedTuple):
    question: str
    where: str
    confidence: float | None
    guess: str
    passage: list[Run]
    label: str
    evidence: str


class _Section(NamedTuple):
    id: str
    title: str
    explanation: str
    guess_title: str
    holds: Callable[[Mark], bool]


_SECTIONS = (
    _Section(
        "wrong",
        "Wrong answers",
        "They were given, and differ from your label. Check the label too.",
        "Answered",
        lambda mark: mark.given and not mark.right,
    ),
    _Section(
        "withheld",
        "Right guesses that were withheld",
        "A lower threshold would have given them.",
        "Guessed",
        lambda mark: not mark.given and mark.guessed_right,
    ),
    _Section(
        "missed",
        "Answers that were not found",
        "No answer was given, and the best guess, if there was one, was wrong.",
        "Guessed",
        lambda mark: mark.answerable and not mark.given and not mark.guessed_right,
    ),
)


def write_labelled_report(
    path: Path, gold: Mapping[str, Label], asked: Mapping[str, Asked], systems: Mapping[str, Sequence[Reply]]
) -> None:
    """The page is about the first system; a second is there to compare with."""
    main_system, *baselines = systems
    marks_by_system = {system: tally.mark(gold, replies) for system, replies in systems.items()}
    marks = marks_by_system[main_system]
    totals = tally.tally(marks["all"])
    outcomes = {system: _outcomes(system_marks["all"]) for system, system_marks in marks_by_system.items()}
    with_guesses = {system: guesses for system, guesses in outcomes.items() if any(guess.answered for guess in guesses)}

    given_confidences = [mark.confidence for mark in marks["all"] if mark.given and mark.confidence is not None]
    threshold = min(given_confidences, default=None)
    levels = [_level(outcomes[main_system], level) for level in _THRESHOLDS]
    if threshold is not None:
        levels.append(_Level(threshold, totals.given, totals.wrong, totals.precision, totals.recall, is_as_given=True))
    ring = None if totals.recall is None or totals.precision is None else (totals.recall, totals.precision)

    reply_by_id = {reply.id: reply for reply in systems[main_system]}
    most_confident_first = sorted(zip(gold, marks["all"], strict=True), key=lambda pair: -(pair[1].confidence or 0))
    sections = []
    for section in _SECTIONS:
        ids = [question_id for question_id, mark in most_confident_first if section.holds(mark)]
        cases = [_case(asked[question_id], gold[question_id], reply_by_id[question_id]) for question_id in ids[:_SHOWN]]
        sections.append(section._asdict() | {"count": len(ids), "cases": cases})

    rendering.write_page(
        path,
        "labelled.html",
        name=main_system,
        totals=totals,
        shares=_SHARES,
        counts={kind: len(kind_marks) for kind, kind_marks in marks.items()},
        estimates=tally.intervals(marks),
        differences={
            name: tally.differences({"all": marks["all"]}, marks_by_system[name])["all"] for name in baselines
        },
        threshold=threshold,
        levels=sorted(levels, key=lambda level: -level.threshold),
        curve=plots.precision_recall("best guesses", with_guesses, ring) if main_system in with_guesses else None,
        reliability=rendering.reliability("best guesses", outcomes[main_system]),
        sections=sections,
    )


def _outcomes(marks: Sequence[Mark]) -> list[Outcome]:
    """Of the best guesses, given or not. One without a confidence can meet no threshold."""
    return [
        Outcome(mark.answerable, answered=True, right=mark.guessed_right, score=mark.confidence)
        if mark.guessed and mark.confidence is not None
        else Outcome(mark.answerable, answered=False, right=False, score=-math.inf)
        for mark in marks
    ]


def _level(outcomes: Sequence[Outcome], threshold: float) -> _Level:
    given = [outcome for outcome in outcomes if outcome.score >= threshold]
    right_count = sum(outcome.right for outcome in given)
    answerable_count = sum(outcome.answerable for outcome in outcomes)
    return _Level(
        threshold,
        given=len(given),
        wrong=len(given) - right_count,
        precision=right_count / len(given) if given else None,
        recall=right_count / answerable_count if answerable_count else None,
    )


def _case(asked: Asked, label: Label, reply: Reply) -> _Case:
    guess = ", ".join(reply.best_guess)
    if reply.answer_type == AnswerType.LONG_ONLY:
        passage = [Run(_clipped(guess))] if guess else []
        guess = guess and "this passage"
    else:
        passage = _marked_passage(reply)
    no_words = "this passage" if label.kind == "passage" else "the file has no answer"
    return _Case(
        question=asked.question,
        where=reply.citation or reply.file or str(asked.file),
        confidence=reply.confidence if reply.best_guess else None,
        guess=guess,
        passage=passage,
        label=" / ".join(", ".join(parts) for parts in label.answers) or no_words,
        evidence=_clipped(label.evidence),
    )


def _marked_passage(reply: Reply) -> list[Run]:
    """A prediction file that lacks the passage may have it among the closest."""
    is_quoted = reply.answer_type not in (AnswerType.YES, AnswerType.NO)
    parts = [part for part in reply.best_guess if part.strip() and is_quoted]
    holders = (passage for passage in reply.closest if all(part in passage for part in parts))
    passage = reply.passage or next(holders, "")
    if not parts or not passage:
        return [Run(_clipped(passage))] if passage else []
    whole_parts = re.compile(rf"(?<!\w)({'|'.join(map(re.escape, parts))})(?!\w)")
    first = whole_parts.search(passage)
    start = max(first.start() - _MAX_CHARACTERS // 2, 0) if first else 0
    pieces = whole_parts.split("\u2026" * (start > 0) + _clipped(passage[start:]))
    # Every second piece is a part.
    return [Run(piece, is_marked=number % 2 == 1) for number, piece in enumerate(pieces)]


def _clipped(text: str) -> str:
    return text[:_MAX_CHARACTERS] + "\u2026" * (len(text) > _MAX_CHARACTERS)
