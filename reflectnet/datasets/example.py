"""A question with its document and its label, and a row of a prediction file."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from msgspec import UNSET, Struct, UnsetType

from reflectnet.documents.annotation import Annotation
from reflectnet.documents.document import Document

DataSet = Literal["nq", "squad", "drop", "files"]
Kind = Literal["span", "several", "yes-no", "passage", "none"]
Accepted = tuple[tuple[str, ...], ...]
"""Answers that are each right, each as its parts."""


class Label(Struct, frozen=True):
    """The right answer to a question on a user's file, as text, so that it holds however the file is parsed."""

    kind: Kind
    answers: Accepted = ()
    evidence: str = ""
    """A quote of the passage or the row that holds the answer."""
    also_evidence: tuple[str, ...] | UnsetType = UNSET
    """Quotes of other places that hold it. Unset, it stays out of the encoding, which run folders have digests of."""

    @property
    def quotes(self) -> tuple[str, ...]:
        """All the evidence, the main quote first."""
        others = () if self.also_evidence is UNSET else self.also_evidence
        return (self.evidence, *others) if self.evidence else others


@dataclass(frozen=True)
class Example:
    id: str
    question: str
    document: Document
    annotations: tuple[Annotation, ...] = ()
    """Where the answer is in `document`. An unanswerable question has annotations that give no answer.

    Empty if the question is unlabelled, or if its answer is given as text and was not found.
    """
    page: str = ""
    """What names the page, if the source does. Questions on one page stay on one side of a split."""
    data_set: DataSet = "nq"
    """Whose rules and prediction format go with the question."""
    texts: Accepted | None = None
    """What SQuAD's or DROP's rule accepts. None if the question is unlabelled, or is scored by another rule."""
    label: Label | None = None
    """Of a labelled question on a user's file."""
    others: Sequence[Document] = ()
    """If the question is on a folder: its other documents, which are asked too."""
    ambiguous: bool = False
    """Whether the answer's text stands in several passages, and the label does not say which is meant.

    `annotations` then has each of those in `document`, the one that is most like the question first.
    """

    @property
    def is_labelled(self) -> bool:
        return bool(self.annotations) or self.texts is not None or self.label is not None


class Prediction(NamedTuple):
    id: str
    answer: Annotation
    long_score: float
    short_score: float
