"""The one labeller: whether a candidate is right. Training, calibration and teaching all ask here."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from reflectnet.datasets.example import Example, Label
from reflectnet.documents.annotation import Annotation, AnswerType
from reflectnet.documents.document import Document
from reflectnet.methods.base import Candidate
from reflectnet.scoring import nq
from reflectnet.scoring.labels import is_exact, is_right

NEAR = 0.75  # the target of an answer that would pass, but is not the exact one: of the two, the exact one should win


class Truth(NamedTuple):
    """What is known of a question's answer."""

    annotations: tuple[Annotation, ...]
    label: Label | None = None
    """Of a question on a user's file. Where there is one, it is the judge."""
    short_texts: tuple[str, ...] = ()
    """With no label: the words of NQ's short answer. Only `targets` needs them, to tell a near span."""

    @classmethod
    def with_texts(
        cls, annotations: tuple[Annotation, ...], label: Label | None, texts_of: Callable[[Annotation], Sequence[str]]
    ) -> "Truth":
        accepted = nq.accepted_answer(annotations)
        return cls(annotations, label, tuple(texts_of(accepted)) if accepted.has_short and not label else ())

    @classmethod
    def of(cls, example: Example) -> "Truth":
        return cls.with_texts(example.annotations, example.label, example.document.answer_texts)

    @property
    def has_long(self) -> bool:
        return self.label.kind != "none" if self.label else nq.gold_has_long(self.annotations)

    @property
    def has_short(self) -> bool:
        return bool(self.label.answers) if self.label else nq.gold_has_short(self.annotations)


class Rightness(NamedTuple):
    long: bool
    short: bool
    """False if the candidate has no short answer."""
    given: bool
    """As `ask` gives it: the short answer if there is one, or else the passage."""
    exact: bool
    """Whether its short answer is right to the word."""


def judge(truth: Truth, candidate: Candidate) -> Rightness:
    """By the label's text if there is a label, or else by NQ's rule."""
    answer = candidate.answer
    long = nq.long_is_right(truth.annotations, answer)
    short = nq.short_is_right(truth.annotations, answer)
    if not truth.label:
        return Rightness(long, short, given=short if answer.has_short else long, exact=short)
    given = is_right(truth.label, candidate.texts, answer.type)
    exact = answer.has_short and (short or is_exact(truth.label, candidate.texts))
    long = is_right(truth.label, [candidate.chunk.text], AnswerType.LONG_ONLY) if candidate.chunk else long or given
    return Rightness(long, short=given and answer.has_short, given=given, exact=exact)


def targets(truth: Truth, candidate: Candidate) -> tuple[float, float]:
    """What the scorer's two outputs are trained towards."""
    right = judge(truth, candidate)
    if not truth.label and not candidate.is_judged_as_given:
        return float(right.long), float(right.short)  # the paper's two labels
    if not candidate.answer.has_short and candidate.chunk:
        return float(right.long), 0.0
    if not candidate.answer.has_short:
        return float(right.long), _target_of_passage(truth) if right.given else 0.0
    if right.exact:
        return float(right.long), 1.0
    is_near = right.given if truth.label else _is_near_nq_answer(truth, candidate)
    return float(right.long), NEAR if is_near else 0.0


def as_quoted(candidate: Candidate, documents: Sequence[Document]) -> Candidate:
    """With the texts that `ask` would give, rather than those that the model read."""
    if candidate.chunk:  # its method reads the user's own text
        return candidate
    return replace(candidate, texts=documents[candidate.document].answer_texts(candidate.answer))


def _target_of_passage(truth: Truth) -> float:
    """Of the right passage with no short answer. Where there is one, a scorer that chooses must prefer it."""
    if not truth.has_short:
        return 1.0
    return NEAR if truth.label else 0.0  # a label's rule passes the passage that holds its answer, and NQ's does not


def _is_near_nq_answer(truth: Truth, candidate: Candidate) -> bool:
    """Whether it would pass if NQ's answer were a label on a file."""
    accepted = nq.accepted_answer(truth.annotations)
    if not accepted.has_short:
        return False
    if accepted.type == AnswerType.MULTI_SPAN:
        label = Label("several", (truth.short_texts,))
    else:
        label = Label("span" if accepted.short else "yes-no", (truth.short_texts,))
    return is_right(label, candidate.texts, candidate.answer.type)
