"""What stage one finds, and stage two scores."""

import math
from typing import Literal, NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from reflectnet.documents.annotation import Annotation
from reflectnet.windows.tokens import UNRANKED

Score = Literal["reflection", "heuristic"]
FLOOR = -12.0  # lower log-probabilities all mean the same
_CHECKER_ON_EDGES = 0.1  # the weight of its log-probability. Chosen on NQ-mini train


class Check(NamedTuple):
    """What the checker made of a guess's window. The numbers are log-probabilities."""

    guess: float
    no_answer: float
    own: float
    own_text: str
    over_opposite: float = 0.0
    """For a yes or a no, its log-odds against the other."""


class Exact(NamedTuple):
    """A guess as it is given once it is chosen."""

    answer: Annotation
    texts: list[str]
    likelihood: float
    """The MRC model's log-probability of just this type and these edges, if the guess is right."""


class Guess(Struct, array_like=True):
    """An answer that stage one proposes, with all that reflection needs of it."""

    answer: Annotation
    document: int
    texts: list[str]
    """The answer's parts as the encoder read them: good for comparing, but never for quoting."""
    score: float
    """The heuristic score."""
    no_answer_logit: float
    window: bytes
    """What reflection reads: ids, segments and marks, as three rows of int32."""
    features: list[float]
    is_best: bool = True
    """Whether it is its window's best span of the likeliest type: the one answer that the paper decodes."""
    is_spare: bool = False
    """Whether it was sought only as a runner-up, and so must have no say in which answer comes first."""
    round: int = 0
    read_in_part: bool = False
    type_likelihood: float = 0.0
    """The log-probability of its type, given that there is an answer."""
    relevance: tuple[float, float] = (UNRANKED, UNRANKED)
    """The ranker's score for its stretch, and for the best in its window."""
    overlap: tuple[float, float] = (0.0, 0.0)
    """The share of the question's terms that are in its passage, and of its own terms that are in the question."""
    nearby: tuple[float, float] = (0.0, 0.0)
    """The share of the question's terms that are in its own sentence or cell, and of the terms that lead up to it
    there that are in the question. A cell's are its column's headers."""
    is_in_row: bool = False
    """Whether its passage is a row or an item."""
    check: Check | None = None
    is_from_checker: bool = False
    evidence: list[float] = []  # msgspec copies it
    """Once it is on a shortlist of several: what its rivals, the ranker and the checker say."""
    logits: tuple[float, float] | None = None
    """Reflection's, for the long and the short answer, once it has run."""
    exact: Exact | None = None

    @property
    def length(self) -> int:
        return len(self.window) // 12

    def exactly(self) -> "Guess":
        return replace(self, answer=self.exact.answer, texts=self.exact.texts) if self.exact else self

    def scores(self, score: Score) -> tuple[float, float, float]:
        """Of the long answer, the short answer, and the answer as `ask` gives it: the short one if there is one."""
        if score == "heuristic" or not self.logits:
            return self.score, self.score, self.score
        long, short = self.logits
        if self.answer.has_short:
            return long, self._to_the_word(short), short
        # Among rivals, the right passage is not enough: the second logit says whether no short answer is wanted.
        return long, -math.inf, short if self.evidence else long

    def _to_the_word(self, logit: float) -> float:
        """From the logit of being right to that of being exactly right, as NQ's short answer must be."""
        if not self.exact:
            return logit
        likelihood = self.exact.likelihood + (_CHECKER_ON_EDGES * max(self.check.guess, FLOOR) if self.check else 0)
        return likelihood - float(np.logaddexp(-logit, math.log(max(-math.expm1(likelihood), 1e-9))))
