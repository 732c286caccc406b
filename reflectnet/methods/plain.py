"""A question-answering checkpoint from the Hub, as it is. It has a span head, and nothing else of ours.

Its confidence is the span head's probability, and it abstains where that head finds no answer the likelier.
"""

from collections.abc import Sequence

from scipy.special import logit

from reflectnet.methods.base import Candidate, Method, Scored
from reflectnet.methods.effort import Effort
from reflectnet.methods.runner import Runner
from reflectnet.methods.windowed import WindowedMethod
from reflectnet.models.scorer import Scorer
from reflectnet.windows.tokens import Query


class PlainMethod(WindowedMethod):
    @property
    def can_reflect(self) -> bool:
        return True

    def propose(self, queries: Sequence[Query], effort: Effort) -> list[list[Candidate]]:
        return self.top_answers(queries, effort)

    def reflect(
        self, candidates: Sequence[Sequence[Candidate]], effort: Effort, scorer: Scorer | None = None
    ) -> list[list[Scored]]:
        return [list(map(_by_span_head, top)) for top in candidates]

    def by_heuristic(self, candidates: Sequence[Sequence[Candidate]], effort: Effort) -> list[list[Scored]]:
        return [list(map(Scored.from_heuristic, top)) for top in candidates]

    def shortlists(self, candidates: Sequence[Candidate], effort: Effort) -> list[list[Candidate]]:
        """It has no scorer to show them to."""
        return []

    def covers(self, query: Query, candidates: Sequence[Candidate], done: Effort, wanted: Effort) -> bool:
        return self.reads_whole(query, done, wanted)


def load(runner: Runner) -> Method[Query, Candidate]:
    return PlainMethod(runner)


def _by_span_head(candidate: Candidate) -> Scored:
    features = candidate.features
    span = float(logit(features["start_probability"] * features["end_probability"]))
    no_answer = features["start_probability_cls"] * features["end_probability_cls"]
    return Scored(candidate, long=span, short=span, given=span, threshold=no_answer)
