"""A model with another scorer or calibration, to be tried on lessons."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass

from reflectnet.models.scorer import Scorer
from reflectnet.reading.calibrating import Answered, outcomes
from reflectnet.reading.policy import Policy
from reflectnet.reading.predictor import Predictor
from reflectnet.scoring.calibration import Calibration
from reflectnet.scoring.tally import Mark
from reflectnet.training.teaching.lessons import Lesson


@dataclass(frozen=True)
class Variant:
    predictor: Predictor
    scorer: Scorer
    calibration: Calibration

    @classmethod
    def as_it_is(cls, predictor: Predictor) -> "Variant":
        scorer = copy.deepcopy(predictor.runner.reflection.scorer).cpu().requires_grad_(False)
        return cls(predictor, scorer, predictor.calibration)

    def answers(self, lessons: Sequence[Lesson]) -> list[Answered]:
        """What `ask` would find with this scorer."""
        candidates = [lesson.candidates for lesson in lessons]
        found = self.predictor.method.reflect(candidates, self.predictor.effort, self.scorer)
        return [
            Answered.quoting(lesson.truth, scored, lesson.documents)
            for lesson, scored in zip(lessons, found, strict=True)
        ]

    def marks(self, answers: Sequence[Answered], precision: float | None = None) -> list[Mark]:
        """How the answers fare at the threshold that `ask` has for this precision."""
        policy = Policy(precision=precision)
        marks = []
        for answered, outcome in zip(answers, outcomes(answers, "given"), strict=True):
            if answered.best is None:
                marks.append(Mark(outcome.answerable, False, False, False, False, None))
                continue
            confidence = policy.verdict(self.calibration, answered.best).confidence
            is_given = confidence.suffices
            marks.append(
                Mark(outcome.answerable, is_given, is_given and outcome.right, True, outcome.right, confidence.value)
            )
        return marks
