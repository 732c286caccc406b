"""Which of a question's candidates reflection scores."""

import math
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from reflectnet.documents.annotation import AnswerType
from reflectnet.methods.ordering import squeezed
from reflectnet.methods.ranked.packed.candidate import FLOOR, RankedCandidate
from reflectnet.methods.ranked.packed.features import features_among


def shortlist(candidates: Sequence[RankedCandidate], count: int, runners_up: int = 0) -> list[RankedCandidate]:
    """The `count` likeliest different answers, and so many more as runners-up, each with all its features."""
    field = [candidate for candidate in candidates if not candidate.is_runner_up]
    different: dict[tuple[AnswerType, str], RankedCandidate] = {}
    for candidate in sorted(candidates, key=lambda candidate: (candidate.is_runner_up, -rough_score(candidate))):
        different.setdefault((candidate.answer.type, squeezed(candidate.texts)), candidate)
    kept = list(different.values())[: count + runners_up]
    return [
        replace(among(candidate, field), is_runner_up=candidate.is_runner_up or rank >= count)
        for rank, candidate in enumerate(kept)
    ]


def among(candidate: RankedCandidate, field: Sequence[RankedCandidate]) -> RankedCandidate:
    """As a scorer that chooses sees it. The right passage is then not enough: its type must be right too."""
    return replace(candidate, features=candidate.features | features_among(candidate, field), is_judged_as_given=True)


def rough_score(candidate: RankedCandidate) -> float:
    """It has only to get the right answer onto the list."""
    checked = max(candidate.check.answer, FLOOR) if candidate.check else 0.0
    return candidate.score / 3 + candidate.type_log_probability + checked + candidate.relevance.chunk / 4


def best_rough_score(candidates: Iterable[RankedCandidate]) -> float:
    """Runners-up have no say, so that asking for more answers cannot change the first."""
    return max((rough_score(candidate) for candidate in candidates if not candidate.is_runner_up), default=-math.inf)


def unchecked(candidates: Iterable[RankedCandidate]) -> list[RankedCandidate]:
    """As they would be if the checker had not read."""
    return [replace(candidate, check=None) for candidate in candidates if not candidate.is_from_checker]
