"""What every method does, and the frozen values that pass through it.

(question, Collection) --prepare--> query --propose--> Candidate --reflect--> Scored
"""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, Protocol, TypeVar

import numpy as np
from msgspec import Struct

from reflectnet.config import Config, ReflectionConfig
from reflectnet.documents.annotation import Annotation, Span
from reflectnet.documents.document import Integers
from reflectnet.methods.effort import Effort
from reflectnet.models.reflection import ReflectionShape
from reflectnet.models.scorer import Scorer
from reflectnet.retrieval.collection import Collection, Selection
from reflectnet.windows.tokens import Query

if TYPE_CHECKING:  # only training needs Arrow, which is slow to import
    from reflectnet.windows.sampling import Drawn
    from reflectnet.windows.store import TokenStore


class Question(NamedTuple):
    text: str
    collection: Collection
    wants_span: bool = False
    """Whether it is scored by a data set's own rule, so that a passage will not do in place of a short answer."""


class Quotation(Struct, frozen=True, array_like=True):
    """Some words of a document."""

    span: Span
    text: str


class Candidate(Struct, frozen=True, array_like=True):
    """An answer that stage one proposes, with all that reflection reads of it. A method may subclass it."""

    answer: Annotation
    document: int
    """Its document's place in the query's selection."""
    texts: list[str]
    """The answer's parts as the model read them: good for comparing, but never for quoting."""
    score: float
    """The heuristic score."""
    features: dict[str, float]
    """By name. A scorer takes those that it was trained on, and ignores the rest."""
    window: bytes = b""
    """What reflection's encoder reads, from `models.reflection.pack_window`."""
    state: bytes = b""
    """The scorer's `h` in float32, if it is known already. No encoder then runs."""
    is_runner_up: bool = False
    """Whether it was sought only to follow the answer, and so must have no say in which one comes first."""
    is_judged_as_given: bool = False
    """What the scorer's second output means. In the paper, that the short answer is right by NQ's rule.

    If this is set: that the answer is right as `ask` gives it, where a near span, or a passage alone, may do.
    """
    read_in_part: bool = False
    """Whether some of the selection was still unread when it was proposed."""
    chunk: Quotation | None = None
    """The sentences around it, if the method may give those in its place. The scorer's first output is about them."""

    @property
    def given_output(self) -> int:
        """Which of the scorer's two outputs `ask` goes by."""
        return 1 if self.answer.has_short or (self.is_judged_as_given and not self.chunk) else 0

    @property
    def is_like_training(self) -> bool:
        """Whether the scorer learnt from such candidates. The paper's has only ever seen top-1 answers."""
        return self.is_judged_as_given or not self.is_runner_up


class Scored(Struct, frozen=True):
    """A candidate as it is to be given, with the logits of its being right."""

    candidate: Candidate
    long: float
    short: float
    """Minus infinity if it has no short answer."""
    given: float
    """Of the answer as `ask` gives it: the short answer if there is one, or else the passage."""
    short_is_exact: bool = False
    """Whether `short` is for being right to the word, even by a label that would pass a near span."""
    threshold: float | None = None
    """The confidence that it needs, if the method sets that itself, and no calibration does."""
    passage: "Scored | None" = None
    """Of a short answer: the `long_only` one to give in its place, if that is sure where this is not."""
    closest: tuple["Scored", ...] = ()
    """Of a question's best answer: the best few passages as `long_only` answers, if the method has several."""
    contradiction: "Scored | None" = None
    """Of a question's best answer: one from another file that is likely too, and that excludes it."""

    @classmethod
    def from_outputs(cls, candidate: Candidate, outputs: Sequence[float]) -> "Scored":
        """From the scorer's two logits."""
        long, second = outputs
        short = second if candidate.answer.has_short else -math.inf
        return cls(candidate, long, short, given=outputs[candidate.given_output])

    @classmethod
    def from_heuristic(cls, candidate: Candidate) -> "Scored":
        return cls(candidate, candidate.score, candidate.score, candidate.score)

    @property
    def answer(self) -> Annotation:
        return self.candidate.answer

    @property
    def document(self) -> int:
        return self.candidate.document

    @property
    def texts(self) -> list[str]:
        return self.candidate.texts


QueryT = TypeVar("QueryT")
CandidateT = TypeVar("CandidateT", bound=Candidate)


class Prepared(NamedTuple, Generic[QueryT]):
    query: QueryT
    """In whatever form the method's `propose` takes."""
    selection: Selection
    """The documents that its candidates point into, and their sources."""
    question_cut: bool = False
    """Whether the question is too long to be read whole."""
    meaning_is_complete: bool = True
    """False if the method finds by meaning, and some of the collection could only be searched by its words."""


class Method(Protocol[QueryT, CandidateT]):
    """A model's way of answering. Each list of lists has one list for each question."""

    @property
    def can_reflect(self) -> bool:
        """Not if the model's run stopped after its first stage."""

    def prepare(self, questions: Sequence[Question], effort: Effort) -> list[Prepared[QueryT]]:
        """Take what is to be read from each question's collection."""

    def propose(self, queries: Sequence[QueryT], effort: Effort) -> list[list[CandidateT]]:
        """Stage one."""

    def reflect(
        self, candidates: Sequence[Sequence[CandidateT]], effort: Effort, scorer: Scorer | None = None
    ) -> list[list[Scored]]:
        """Stage two: up to `effort.answers` different answers, best first. A `scorer` stands in for the model's own."""

    def by_heuristic(self, candidates: Sequence[Sequence[CandidateT]], effort: Effort) -> list[list[Scored]]:
        """As `reflect`, but by the heuristic score. No network runs."""

    def shortlists(self, candidates: Sequence[CandidateT], effort: Effort) -> list[list[CandidateT]]:
        """What the scorer is shown of one question, with all its features, at each point where reading may stop."""

    def covers(self, query: QueryT, candidates: Sequence[CandidateT], done: Effort, wanted: Effort) -> bool:
        """Whether candidates that were proposed in full at `done` give, reflected at `wanted`, what it would give."""


class Sampler(Protocol):
    """The windows that the MRC model trains on."""

    positives: int

    def __len__(self) -> int:
        """Windows in an epoch."""

    def draw(self, random: np.random.Generator) -> Integers:
        """An epoch: one row for each window, whose last column is its length."""

    def window(self, row: Sequence[int]) -> "Drawn": ...


class Trainable(Method[Query, CandidateT], Protocol[CandidateT]):
    """A method that `reflectnet train` can train. Its queries are stored tokens, so a run joins it at `propose`."""

    candidate_type: type[CandidateT]

    @property
    def mining_effort(self) -> Effort: ...

    def sampler(self, store: "TokenStore", questions: Sequence[int], config: Config, cache: Path) -> Sampler: ...

    def reflection_shape(self, settings: ReflectionConfig) -> ReflectionShape: ...

    def training_candidates(self, mined: Sequence[CandidateT], random: np.random.Generator) -> Iterator[CandidateT]:
        """Those of one question that reflection trains on, with all their features."""


AnyMethod = Method[Any, Any]
