"""An answer with its confidences."""

from collections.abc import Sequence
from typing import NamedTuple

from reflectnet.datasets.example import Example, Prediction
from reflectnet.documents.annotation import Annotation


class Confidence(NamedTuple):
    value: float
    threshold: float
    """Below it, the answer is not given."""
    calibrated: bool

    @property
    def suffices(self) -> bool:
        return self.value >= self.threshold


class Verdict(NamedTuple):
    """An answer, and how far its long and its short part can be trusted."""

    answer: Annotation
    long: Confidence
    short: Confidence
    confidence: Confidence
    """In the answer as `ask` gives it: the short answer if there is one."""
    document: int = 0
    texts: Sequence[str] = ()
    """For comparing answers, never for quoting."""

    def withheld(self) -> "Verdict":
        """Without the parts that fall below their thresholds."""
        short = self.answer if self.short.suffices else Annotation()
        long = self.answer.long if self.long.suffices else None
        return self._replace(answer=Annotation(long, short.short, short.yes_no))

    def prediction(self, example: Example) -> Prediction:
        return Prediction(example.id, example.document.with_bytes(self.answer), self.long.value, self.short.value)


_NONE = Confidence(0.0, 1.0, False)
SILENCE = Verdict(Annotation(), _NONE, _NONE, _NONE)
