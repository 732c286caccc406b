"""The one table of speeds. Everything else asks an `Effort` what to do, and never compares a speed's name."""

import math
from dataclasses import dataclass, replace

from reflectnet.config import Speed
from reflectnet.retrieval.finding import PAGE_CHUNKS


@dataclass(frozen=True)
class Effort:
    """How much to rank, read and reflect on."""

    speed: Speed
    """The row's name, under which a model keeps its calibration."""
    reads_everything: bool
    """If so, no collection is narrowed, and a sure answer does not end the reading."""
    page_budget: float
    """With no ranker: how many sub-words are read of a text the size of a page."""
    rounds: int
    """With a ranker: how many times more text is ranked, and the best of it read."""
    checked_rounds: int
    """In how many of the first rounds a checker reads too."""
    max_candidates: int | None
    """The most that reflection chooses among, if that is fewer than the model's own number."""
    ranked_chunks: int
    """With a judge: how many of the chunks that words and meaning propose are ranked."""
    page_chunks: int
    """A lone document of up to this many is searched by its words alone, and is not embedded."""
    judged_chunks: int
    """How many of the best the judge may read."""
    screens: bool
    """Whether it is spared those that the small models are sure of, either way."""

    # The rest is the caller's, and is the same in every row.
    answers: int = 1
    """How many different answers are wanted. Asking for more never changes the first."""
    max_words: int | None = None
    """The longest answer that is wanted."""
    may_stop: bool = True
    """Whether `propose` may leave out what comes after a sure answer. It changes no answer of the present scorer."""

    def in_full(self) -> "Effort":
        """For candidates that are kept, and that another scorer may choose among."""
        return replace(self, may_stop=False)

    def for_heuristic(self) -> "Effort":
        """For answers that go by the heuristic score, which needs no more than the MRC model."""
        return replace(self, may_stop=False, checked_rounds=0, judged_chunks=0, screens=False)


EXHAUSTIVE = Effort(
    "exhaustive",
    reads_everything=True,
    page_budget=math.inf,
    rounds=4,
    checked_rounds=3,
    max_candidates=None,
    ranked_chunks=200,
    page_chunks=PAGE_CHUNKS,
    judged_chunks=6,
    screens=False,
)
BALANCED = Effort(
    "balanced",
    reads_everything=False,
    page_budget=2048,
    rounds=3,
    checked_rounds=3,
    max_candidates=None,
    ranked_chunks=12,
    page_chunks=PAGE_CHUNKS,
    judged_chunks=4,
    screens=True,
)
FAST = Effort(
    "fast",
    reads_everything=False,
    page_budget=640,
    rounds=1,
    checked_rounds=0,
    max_candidates=2,
    ranked_chunks=6,
    page_chunks=1000,
    judged_chunks=0,
    screens=False,
)

EFFORTS: dict[Speed, Effort] = {effort.speed: effort for effort in (EXHAUSTIVE, BALANCED, FAST)}
"""From slow to fast."""
