"""The RC-rewriter (Takahashi, Taniguchi, Taniguchi and Ohkuma): several answers from models that each give one."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Literal, NamedTuple

from reflectnet.documents.annotation import Span

Rule = Literal["consensus", "paper"]


class Thresholds(NamedTuple):
    """In votes."""

    upper: int
    lower: int

    @classmethod
    def from_shares(cls, upper: float, lower: float, members: int) -> "Thresholds":
        # As decimals: in floating point, 0.2 of 15 is a little over 3.
        return cls(*(math.ceil(Fraction(str(share)) * members) for share in (upper, lower)))

    @classmethod
    def every(cls, members: int) -> list["Thresholds"]:
        """The strictest first."""
        return [cls(upper, lower) for upper in range(members, (members - 1) // 2, -1) for lower in range(upper, 0, -1)]


def count_votes(members: Iterable[Sequence[Span]]) -> Counter[int]:
    """For each word, how many members' spans cover it."""
    return Counter(word for spans in members for word in {w for span in spans for w in range(span.start, span.end)})


def rewrite(votes: Counter[int], thresholds: Thresholds, rule: Rule) -> list[Span]:
    """Runs of words between the thresholds, from the left, until the first run that reaches the upper one.

    The paper gives that run together with those before it. Consensus gives it alone.
    """
    agreed = _runs(word for word, count in votes.items() if count >= thresholds.upper)[:1]
    if agreed and rule == "consensus":
        return agreed
    end = agreed[0].start if agreed else math.inf
    return _runs(word for word, count in votes.items() if count >= thresholds.lower and word < end) + agreed


def _runs(words: Iterable[int]) -> list[Span]:
    runs: list[Span] = []
    for word in sorted(words):
        runs.append(Span(runs.pop().start if runs and runs[-1].end == word else word, word + 1))
    return runs
