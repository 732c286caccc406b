"""What may be answered: the thresholds, the guarantees, and the options that would get round them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from reflectnet.documents.document import Document
from reflectnet.errors import UserError
from reflectnet.methods.base import Scored
from reflectnet.methods.effort import Effort
from reflectnet.reading.predictor import Predictor
from reflectnet.scoring.calibration import DEFAULT_PRECISION, READING, Calibration, Calibrator, Part
from reflectnet.scoring.verdict import Confidence, Verdict

Score = Literal["reflection", "heuristic"]


@dataclass(frozen=True)
class Policy:
    score: Score = "reflection"
    top_k: int = 1
    max_words: int | None = None
    always_answer: bool = False
    guaranteed: bool = False
    precision: float | None = None

    def __post_init__(self) -> None:
        for name, value in (("top_k", self.top_k), ("max_words", self.max_words)):
            if value is not None and value < 1:
                raise UserError(f"{name} is {value}, and must be at least 1")
        if self.precision is not None and not 0 < self.precision < 1:
            raise UserError(f"precision is {self.precision}, and must lie between 0 and 1")
        if self.precision and (self.always_answer or self.score == "heuristic"):
            raise UserError("A precision needs a threshold on the confidence. Leave out always_answer or score")
        for name in ("score", "top_k", "max_words", "always_answer", "precision"):
            if self.guaranteed and getattr(self, name) != getattr(Policy, name):
                raise UserError(
                    f"A guarantee covers the one answer that calibrate tested. Leave out guaranteed or {name}"
                )

    def check(self, members: Sequence[Predictor], parts: Sequence[Part] = ("given",)) -> None:
        """Refuse what these models cannot do. `parts` are those of an answer that the caller gives out."""
        if len(members) > 1 and (self.guaranteed or self.score == "heuristic"):
            raise UserError("A guarantee or a heuristic score is for one model, not for an ensemble")
        if self.precision and not all(member.calibration[part].spread for member in members for part in parts):
            raise UserError("A precision needs a calibrated model. Calibrate it with: reflectnet calibrate DATA")
        if self.guaranteed:
            _require_guarantee(members[0], parts)

    def narrow(self, effort: Effort) -> Effort:
        """A speed's effort, with what these options ask of the method."""
        effort = replace(effort, answers=self.top_k, max_words=self.max_words)
        return effort.for_heuristic() if self.score == "heuristic" else effort

    def most_that_is_sure(self, calibration: Calibration, scored: Scored, document: Document | None = None) -> Verdict:
        """The short answer, or else its passage if only that is sure. A guarantee was measured without this choice.

        Figures that OCR was unsure of in the answer's `document` lower its confidence.
        """
        verdict = _doubting_figures(self.verdict(calibration, scored), document)
        if verdict.confidence.suffices or not scored.passage or scored.contradiction or self.guaranteed:
            return verdict
        passage = _doubting_figures(self.verdict(calibration, scored.passage), document)
        return passage if passage.confidence.suffices else verdict

    def verdict(self, calibration: Calibration, scored: Scored) -> Verdict:
        return Verdict(
            answer=scored.answer,
            long=self._confidence(calibration.long, "long", scored, scored.long),
            short=self._confidence(calibration.short, "short", scored, scored.short),
            confidence=self._confidence(calibration.given, "given", scored, scored.given),
            document=scored.document,
            texts=scored.texts,
        )

    def _confidence(self, calibrator: Calibrator, part: Part, scored: Scored, score: float) -> Confidence:
        threshold = self._threshold(calibrator, part, scored)
        if self.score == "heuristic":
            return Confidence(score, threshold, calibrated=False)
        # Probabilities were fitted on answers of any length.
        is_like_fitted = not self.max_words and scored.candidate.is_like_training
        return Confidence(calibrator.confidence(score), threshold, calibrator.fitted and is_like_fitted)

    def _threshold(self, calibrator: Calibrator, part: Part, scored: Scored) -> float:
        if self.always_answer:
            return -math.inf
        if scored.contradiction:
            return math.inf
        if self.score == "heuristic":
            return calibrator.heuristic_threshold
        if self.guaranteed:
            return calibrator.guaranteed_threshold
        if scored.threshold is not None:
            return scored.threshold
        goes_by_precision = self.precision or part == "given"  # NQ's two parts are scored by F1
        if not (calibrator.spread and goes_by_precision):
            return calibrator.threshold
        precision = self.precision or DEFAULT_PRECISION
        threshold = calibrator.threshold_for(precision)
        if scored.answer.yes_no != "NONE" and part != "long":
            return max(threshold, calibrator.yes_no_threshold(precision))
        return threshold


def _doubting_figures(verdict: Verdict, document: Document | None) -> Verdict:
    if not (document and document.doubts and verdict.answer.long):
        return verdict
    certainty = min(map(document.certainty, verdict.answer.short or [verdict.answer.long]))
    return verdict._replace(confidence=verdict.confidence._replace(value=verdict.confidence.value * certainty))


def _require_guarantee(predictor: Predictor, parts: Sequence[Part]) -> None:
    calibrations = predictor.model.calibrations
    speeds = [speed for speed in calibrations if any(calibrations[speed][part].guarantee for part in parts)]
    if predictor.speed not in speeds:
        where = f" at the speed {predictor.speed}, only at {' or '.join(speeds)}" if speeds else ""
        cause = f"This model has no guarantee{where}"
    elif predictor.calibration.reading != READING:
        cause = "This model's guarantee was measured under an earlier way of reading"
    else:
        return
    raise UserError(f"{cause}. Get one with: reflectnet calibrate DATA --precision 0.9")
