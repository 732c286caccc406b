"""How replies fared against labels on a user's files, in all and for each kind of label."""

import math
from collections.abc import Mapping, Sequence
from statistics import NormalDist
from typing import NamedTuple, get_args

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from reflectnet.datasets.example import Kind, Label
from reflectnet.datasets.replies import Reply
from reflectnet.documents.annotation import AnswerType
from reflectnet.scoring.intervals import PERCENTILES, Estimate, question_weights
from reflectnet.scoring.labels import holds_answer, is_right
from reflectnet.scoring.nq import Outcome
from reflectnet.scoring.reliability import CalibrationError, calibration_error

CLOSEST_PASSAGES = 3
"""How many closest passages a reply shows, and how many count towards "in reach"."""
_Z = NormalDist().inv_cdf(0.975)


class Mark(NamedTuple):
    """How one question fared."""

    answerable: bool
    given: bool
    right: bool
    """Given, and right."""
    guessed: bool
    guessed_right: bool
    confidence: float | None
    has_short_answer: bool = False
    """Whether the label is a span, a list, yes or no."""
    long_only: bool = False
    """Whether the reply is a passage, with no short answer."""
    in_closest: bool = False
    """Whether one of the closest passages holds the answer."""


class Tally(Struct, frozen=True, kw_only=True):
    """A figure is None where it would be a share of nothing."""

    questions: int
    given: int
    right: int
    wrong: int
    silent: int
    precision: float | None
    """Of the answers given, the share that is right."""
    recall: float | None
    """Of the questions that have an answer, the share that was given a right one: "rightly answered"."""
    in_short: float | None
    """Of the questions that have a short answer, the share that was rightly given a span, a list, yes or no."""
    in_reach: float | None
    """Of the questions that have an answer, the share that was given a right one or has it in a closest passage."""
    false_answers: float | None
    """Of the questions that have no answer, the share that was given one."""
    best_guess: float | None
    """Of the questions that have an answer, the share whose best guess is right, given or not."""
    calibration_error: float | None
    calibration_error_by_chance: float | None
    """What true probabilities would stay below, 19 times in 20, on this many guesses."""


Marks = dict[str, list[Mark]]
"""Under "all" and under each kind that occurs, in the order of the labels."""
ShareEstimates = dict[str, dict[str, Estimate | None]]
"""By kind, then by the share's name in `Tally`."""


class _Share(NamedTuple):
    """For each question, whether it counts in the numerator, and whether in the denominator."""

    hits: NDArray[np.bool_]
    among: NDArray[np.bool_]

    @property
    def value(self) -> float | None:
        return float(self.hits.sum() / self.among.sum()) if self.among.any() else None

    def weighted(self, weights: NDArray[np.int64]) -> float:
        """With each question counted this many times. NaN if that leaves the denominator empty."""
        total = weights @ self.among
        return float(weights @ self.hits / total) if total else math.nan


def mark(gold: Mapping[str, Label], replies: Sequence[Reply]) -> Marks:
    reply_by_id = {reply.id: reply for reply in replies}
    marks: Marks = {kind: [] for kind in ("all", *get_args(Kind))}
    for question_id, label in gold.items():
        question_mark = _mark(label, reply_by_id[question_id])
        marks["all"].append(question_mark)
        marks[label.kind].append(question_mark)
    return {kind: kind_marks for kind, kind_marks in marks.items() if kind_marks}


def tally(marks: Sequence[Mark]) -> Tally:
    given = sum(question.given for question in marks)
    right = sum(question.right for question in marks)
    calibration = _calibration(marks)
    return Tally(
        questions=len(marks),
        given=given,
        right=right,
        wrong=given - right,
        silent=len(marks) - given,
        **{name: share.value for name, share in _shares(marks).items()},
        calibration_error=calibration.error if calibration else None,
        calibration_error_by_chance=calibration.by_chance if calibration else None,
    )


def intervals(marks: Marks) -> ShareEstimates:
    """Wilson's 95 % intervals. A bootstrap would call five right answers out of five a certainty."""
    return {
        kind: {name: _wilson(share) for name, share in _shares(kind_marks).items()}
        for kind, kind_marks in marks.items()
    }


def differences(marks: Marks, baseline: Marks) -> ShareEstimates:
    """One system's shares minus another's, with 95 % intervals from a paired bootstrap over questions."""
    return {kind: _differences(kind_marks, baseline[kind]) for kind, kind_marks in marks.items()}


def _mark(label: Label, reply: Reply) -> Mark:
    guessed = bool(reply.best_guess)
    return Mark(
        answerable=label.kind != "none",
        given=reply.given,
        right=reply.given and is_right(label, reply.answer, reply.answer_type),
        guessed=guessed,
        guessed_right=guessed and is_right(label, reply.best_guess, reply.answer_type),
        confidence=reply.confidence,
        has_short_answer=bool(label.answers),
        long_only=reply.answer_type == AnswerType.LONG_ONLY,
        in_closest=any(holds_answer(label, passage) for passage in reply.closest[:CLOSEST_PASSAGES]),
    )


def _shares(marks: Sequence[Mark]) -> dict[str, _Share]:
    """What each of `Tally`'s shares is a share of."""

    def column(field: str) -> NDArray[np.bool_]:
        return np.array([getattr(question, field) for question in marks], dtype=bool)

    answerable = column("answerable")
    given = column("given")
    right = column("right")
    has_short_answer = column("has_short_answer")
    return {
        "precision": _Share(right, among=given),
        "recall": _Share(right, among=answerable),
        "in_short": _Share(right & has_short_answer & ~column("long_only"), among=has_short_answer),
        "in_reach": _Share(right | column("in_closest"), among=answerable),
        "false_answers": _Share(given & ~answerable, among=~answerable),
        "best_guess": _Share(column("guessed_right"), among=answerable),
    }


def _wilson(share: _Share) -> Estimate | None:
    hits = int(share.hits.sum())
    total = int(share.among.sum())
    if not total:
        return None
    centre = (hits + _Z**2 / 2) / (total + _Z**2)
    half_width = _Z * (hits * (total - hits) / total + _Z**2 / 4) ** 0.5 / (total + _Z**2)
    return Estimate(hits / total, max(centre - half_width, 0.0), min(centre + half_width, 1.0))


def _differences(marks: Sequence[Mark], baseline: Sequence[Mark]) -> dict[str, Estimate | None]:
    shares = _shares(marks)
    baseline_shares = _shares(baseline)
    gaps: dict[str, list[float]] = {name: [] for name in shares}
    for weights in question_weights(len(marks)):
        for name, share in shares.items():
            gaps[name].append(share.weighted(weights) - baseline_shares[name].weighted(weights))
    return {name: _estimate(share_gaps) for name, share_gaps in gaps.items()}


def _estimate(gaps: Sequence[float]) -> Estimate | None:
    """The first gap is on the questions as they are. A resample in which the share is one of nothing is left out."""
    if math.isnan(gaps[0]):
        return None
    low, high = np.nanpercentile(gaps, PERCENTILES).tolist()
    return Estimate(gaps[0], low, high)


def _calibration(marks: Sequence[Mark]) -> CalibrationError | None:
    """Over the best guesses, if each comes with what could be a probability."""
    outcomes = []
    for question in marks:
        if not question.guessed:
            continue
        if question.confidence is None or not 0 <= question.confidence <= 1:
            return None
        outcomes.append(
            Outcome(question.answerable, answered=True, right=question.guessed_right, score=question.confidence)
        )
    return calibration_error(outcomes) if outcomes else None
