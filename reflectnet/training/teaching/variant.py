"""A model with another scorer or calibration, to be tried on lessons."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, replace

from reflectnet.config import Speed
from reflectnet.methods.effort import EFFORTS, Effort
from reflectnet.models.scorer import Scorer
from reflectnet.reading.calibrating import Answered
from reflectnet.reading.labelling import judge
from reflectnet.reading.policy import Policy
from reflectnet.reading.predictor import Predictor
from reflectnet.scoring.calibration import Calibration
from reflectnet.scoring.tally import Mark
from reflectnet.training.teaching.lessons import Lesson


@dataclass(frozen=True)
class Variant:
    predictor: Predictor
    effort: Effort
    scorer: Scorer
    calibration: Calibration

    @classmethod
    def as_it_is(cls, predictor: Predictor) -> "Variant":
        scorer = copy.deepcopy(predictor.runner.reflection.scorer).cpu().requires_grad_(False)
        return cls(predictor, predictor.effort, scorer, predictor.calibration)

    def at_speed(self, speed: Speed) -> "Variant":
        """With the model's own calibration for that speed."""
        return replace(self, effort=EFFORTS[speed], calibration=self.predictor.model.calibration(speed))

    def answers(self, lessons: Sequence[Lesson]) -> list[Answered]:
        """What `ask` would find with this scorer."""
        candidates = [lesson.candidates for lesson in lessons]
        found = self.predictor.method.reflect(candidates, self.effort, self.scorer)
        return [
            Answered.quoting(lesson.truth, scored, lesson.documents)
            for lesson, scored in zip(lessons, found, strict=True)
        ]

    def marks(self, answers: Sequence[Answered], precision: float) -> list[Mark]:
        """How the replies fare that `ask` would give at this precision."""
        policy = Policy(precision=precision)
        return [self._mark(answered, policy) for answered in answers]

    def _mark(self, answered: Answered, policy: Policy) -> Mark:
        truth, best = answered
        silent = Mark(
            answerable=truth.has_long,
            given=False,
            right=False,
            guessed=False,
            guessed_right=False,
            confidence=None,
            has_short_answer=truth.has_short,
        )
        if best is None:
            return silent
        verdict = policy.most_that_is_sure(self.calibration, best)
        reply = best.passage if best.passage and verdict.answer != best.answer else best
        is_right = judge(truth, reply.candidate).given
        return silent._replace(
            given=verdict.confidence.suffices,
            right=verdict.confidence.suffices and is_right,
            guessed=True,
            guessed_right=is_right,
            confidence=verdict.confidence.value,
            long_only=not reply.answer.has_short,
        )
