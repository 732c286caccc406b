"""What this method knows of a candidate, beyond what every method does."""

from typing import NamedTuple

from reflectnet.documents.annotation import Annotation
from reflectnet.methods.base import Candidate
from reflectnet.windows.tokens import UNRANKED

FLOOR = -12.0  # lower log-probabilities all mean the same


class Relevance(NamedTuple):
    """The ranker's scores."""

    chunk: float = UNRANKED
    """For the chunk that holds the answer."""
    best_in_window: float = UNRANKED


class Overlap(NamedTuple):
    """Shares of terms that the question, the answer and the text around it have in common."""

    question_in_passage: float = 0.0
    answer_in_question: float = 0.0
    question_in_sentence: float = 0.0
    """The answer's own sentence or cell, without the answer."""
    lead_in_in_question: float = 0.0
    """The lead-in is what stands before the answer there. A cell's is its column's headers."""


class Check(NamedTuple):
    """What the checker made of a candidate's window. The numbers are log-probabilities."""

    answer: float
    no_answer: float
    reply: float
    """Of what the checker would answer by itself."""
    reply_text: str
    odds_over_opposite: float = 0.0
    """For a yes or a no, its log-odds against the other."""


class Exact(NamedTuple):
    """A candidate as it is given once it is chosen."""

    answer: Annotation
    texts: list[str]
    log_probability: float
    """The MRC model's, of just this type and these edges, if the candidate is right."""


class RankedCandidate(Candidate, frozen=True, array_like=True):
    round: int = 0
    is_best_span: bool = True
    """Whether it is its window's best span of the likeliest type: the one answer that the paper decodes."""
    type_log_probability: float = 0.0
    """Given that there is an answer."""
    relevance: Relevance = Relevance()
    overlap: Overlap = Overlap()
    is_in_row: bool = False
    """Whether its passage is a row or an item."""
    check: Check | None = None
    is_from_checker: bool = False
    exact: Exact | None = None
