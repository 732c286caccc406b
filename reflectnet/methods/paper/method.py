"""The paper's path: slide over the document, decode each window, take the top-1 answer, and reflect on it.

    step            what it computes                                     where
    slide           windows of [CLS] question [SEP] document [SEP]       windows/slicing.py
    MRC model       logits of the type, the start, the end and B/I/O     models/mrc.py
    decode          start[s] + end[e] - start[CLS] - end[CLS]            models/decoding.py, methods/spans.py
    top-1           the window whose span scores highest                 methods/windowed.py
    head features   42 numbers from those logits                         models/features.py
    reflect         h, from the window with its answer embedding         models/reflection.py
    confidence      sigmoid(A · gelu(W · [h ; head features]))           models/scorer.py

Reflection changes the score, never the answer.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from reflectnet.config import ReflectionConfig
from reflectnet.methods.base import Candidate, Scored
from reflectnet.methods.effort import EXHAUSTIVE, Effort
from reflectnet.methods.ordering import top_by_reflection
from reflectnet.methods.windowed import WindowedMethod
from reflectnet.models.features import HeadFeatures
from reflectnet.models.reflection import ReflectionShape
from reflectnet.models.scorer import Scorer
from reflectnet.windows.tokens import Query


class PaperMethod(WindowedMethod):
    candidate_type = Candidate
    mining_effort = EXHAUSTIVE  # mining reads every window of every question

    def propose(self, queries: Sequence[Query], effort: Effort) -> list[list[Candidate]]:
        return self.top_answers(queries, effort)

    def reflect(
        self, candidates: Sequence[Sequence[Candidate]], effort: Effort, scorer: Scorer | None = None
    ) -> list[list[Scored]]:
        """The top-1 answer stays first. Only the runners-up are put in reflection's order."""
        return [top_by_reflection(scored, effort.answers) for scored in self.runner.score(candidates, scorer)]

    def by_heuristic(self, candidates: Sequence[Sequence[Candidate]], effort: Effort) -> list[list[Scored]]:
        return [list(map(Scored.from_heuristic, top)) for top in candidates]

    def shortlists(self, candidates: Sequence[Candidate], effort: Effort) -> list[list[Candidate]]:
        return [list(candidates)] if candidates else []

    def covers(self, query: Query, candidates: Sequence[Candidate], done: Effort, wanted: Effort) -> bool:
        return self.reads_whole(query, done, wanted)

    def reflection_shape(self, settings: ReflectionConfig) -> ReflectionShape:
        return ReflectionShape.of(settings, {"head_features": HeadFeatures._fields})

    def training_candidates(self, mined: Sequence[Candidate], random: np.random.Generator) -> Iterator[Candidate]:
        """Reflection trains on each question's top-1 answer, right or wrong."""
        return iter(mined)
