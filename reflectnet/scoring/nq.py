"""Natural Questions' metrics, equal to those of the official scorer."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from msgspec import Struct

from reflectnet.datasets.example import Prediction
from reflectnet.documents.annotation import Annotation, Span
from reflectnet.errors import UserError

PRECISIONS = (0.9, 0.75, 0.5)
"""The precisions at which the leaderboard reports recall."""
KINDS = ("long", "short")
"""The two answers that NQ scores apart."""


class Outcome(NamedTuple):
    """How one question fared, before any threshold."""

    answerable: bool
    answered: bool
    right: bool
    score: float
    """What a threshold is compared with: a logit, a confidence or the heuristic."""


class Point(Struct, frozen=True):
    """The figures at one threshold."""

    f1: float
    precision: float
    recall: float


class Figures(Point, frozen=True):
    """F1, precision and recall at the threshold with the best F1, and the best recall at each fixed precision."""

    threshold: float
    recall_at_precision: dict[str, float]


class Metrics(Struct, frozen=True):
    long: Figures
    short: Figures


def gold_has_long(gold: Sequence[Annotation]) -> bool:
    return _enough_agree([annotation.has_long for annotation in gold])


def gold_has_short(gold: Sequence[Annotation]) -> bool:
    return _enough_agree([annotation.has_short for annotation in gold])


def accepted_answer(gold: Sequence[Annotation]) -> Annotation:
    """The first annotation that would be right in full, less any short answer that too few others agree there is."""
    if gold_has_short(gold):
        return next(annotation for annotation in gold if annotation.has_short)
    if gold_has_long(gold):
        return Annotation(next(annotation.long for annotation in gold if annotation.has_long))
    return Annotation()


def long_is_right(gold: Sequence[Annotation], answer: Annotation) -> bool:
    """Whether it is any annotator's long answer."""
    if answer.long is None or not gold_has_long(gold):
        return False
    return any(annotation.long is not None and _same_span(annotation.long, answer.long) for annotation in gold)


def short_is_right(gold: Sequence[Annotation], answer: Annotation) -> bool:
    """Whether it is any annotator's yes or no, or else exactly one annotator's set of spans."""
    if not answer.has_short or not gold_has_short(gold):
        return False
    if answer.yes_no != "NONE":
        return any(annotation.yes_no == answer.yes_no for annotation in gold)
    return any(_same_spans(annotation.short, answer.short) for annotation in gold)


def outcomes(
    gold: Mapping[str, Sequence[Annotation]], predictions: Sequence[Prediction]
) -> tuple[list[Outcome], list[Outcome]]:
    """How each long answer, and each short answer, fared."""
    long = [_long_outcome(gold[prediction.id], prediction) for prediction in predictions]
    short = [_short_outcome(gold[prediction.id], prediction) for prediction in predictions]
    return long, short


def score(gold: Mapping[str, Sequence[Annotation]], predictions: Sequence[Prediction]) -> Metrics:
    long, short = outcomes(gold, predictions)
    return Metrics(long=sweep(long), short=sweep(short))


def sweep(results: Sequence[Outcome]) -> Figures:
    """Try every threshold. Of those with the best F1, the strictest is taken."""
    best = Point(f1=0.0, precision=0.0, recall=0.0)
    best_threshold = 0.0
    recalls = dict.fromkeys(PRECISIONS, 0.0)
    for threshold, point in curve(results):
        if point.f1 > best.f1:
            best = point
            best_threshold = threshold
        for target in PRECISIONS:
            if point.precision >= target:
                recalls[target] = point.recall  # which only rises along the curve
    return Figures(
        f1=best.f1,
        precision=best.precision,
        recall=best.recall,
        threshold=best_threshold,
        recall_at_precision={str(target): recall for target, recall in recalls.items()},
    )


def curve(results: Sequence[Outcome]) -> Iterator[tuple[float, Point]]:
    """Each threshold from strict to loose, tied scores entering together."""
    answerable_count = sum(result.answerable for result in results)
    right_count = 0
    answered_count = 0
    best_first = sorted(results, key=lambda result: -result.score)
    for threshold, tied in groupby(best_first, key=lambda result: result.score):
        for result in tied:
            right_count += result.right
            answered_count += result.answered
        yield threshold, _point(right_count, answered_count, answerable_count)


def kaggle_micro_f1(results: Sequence[Outcome]) -> Point:
    """Kaggle's figure: long and short answers in one pool, with no threshold.

    Unlike NQ, Kaggle counts a wrong answer only against precision: its false negatives are the blanks alone.
    """
    right_count = sum(result.right for result in results)
    answered_count = sum(result.answered for result in results)
    blank_count = sum(result.answerable and not result.answered for result in results)
    return _point(right_count, answered_count, answerable_count=right_count + blank_count)


def check_ids(gold: Mapping[str, object], predicted: Iterable[str], source: str) -> None:
    """Refuse predictions that are not exactly one for each question."""
    counts = Counter(predicted)
    repeated = [question_id for question_id, count in counts.items() if count > 1]
    unknown = [question_id for question_id in counts if question_id not in gold]
    missing = [question_id for question_id in gold if question_id not in counts]
    for cause, ids in (
        ("more than one prediction for the id {}", repeated),
        ("the id {} is not in the gold data", unknown),
        ("no prediction for the id {}", missing),
    ):
        if ids:
            others = f" (and {len(ids) - 1:,} more)" if len(ids) > 1 else ""
            raise UserError(f"{source}: {cause.format(ids[0])}{others}")


def _long_outcome(gold: Sequence[Annotation], prediction: Prediction) -> Outcome:
    return Outcome(
        answerable=gold_has_long(gold),
        answered=prediction.answer.has_long,
        right=long_is_right(gold, prediction.answer),
        score=prediction.long_score,
    )


def _short_outcome(gold: Sequence[Annotation], prediction: Prediction) -> Outcome:
    return Outcome(
        answerable=gold_has_short(gold),
        answered=prediction.answer.has_short,
        right=short_is_right(gold, prediction.answer),
        score=prediction.short_score,
    )


def _enough_agree(votes: Sequence[bool]) -> bool:
    """Two annotators must give an answer, unless there is only one."""
    needed = 1 if len(votes) == 1 else 2
    return sum(votes) >= needed


def _same_span(first: Span, second: Span) -> bool:
    """By words or by bytes. An offset of -1 is unknown, and matches nothing."""
    same_words = first.start >= 0 and (first.start, first.end) == (second.start, second.end)
    same_bytes = first.start_byte >= 0 and (first.start_byte, first.end_byte) == (second.start_byte, second.end_byte)
    return same_words or same_bytes


def _same_spans(first: Sequence[Span], second: Sequence[Span]) -> bool:
    """In any order."""
    return _all_among(first, second) and _all_among(second, first)


def _all_among(spans: Sequence[Span], others: Sequence[Span]) -> bool:
    return all(any(_same_span(span, other) for other in others) for span in spans)


def _point(right_count: int, answered_count: int, answerable_count: int) -> Point:
    if right_count == 0:
        return Point(f1=0.0, precision=0.0, recall=0.0)
    precision = right_count / answered_count
    recall = right_count / answerable_count
    return Point(f1=2 * precision * recall / (precision + recall), precision=precision, recall=recall)
