"""Several models' verdicts as one. Equal answers add up their confidences, and each member weighs the same."""

from collections.abc import Callable, Iterable, Sequence
from math import fsum
from operator import attrgetter
from typing import Any

from reflectnet.methods.ordering import distinct
from reflectnet.scoring.verdict import Confidence, Verdict

_Part = Callable[[Verdict], Confidence]
_LONG: _Part = attrgetter("long")
_SHORT: _Part = attrgetter("short")
_GIVEN: _Part = attrgetter("confidence")


def merge_ranked(by_member: Sequence[list[Verdict]]) -> list[Verdict]:
    """Only each member's best verdict decides the first, so asking for more cannot change it."""
    if not any(by_member):
        return []
    members = len(by_member)
    first = merge([verdicts[0] for verdicts in by_member if verdicts], members)
    equal = _groups((verdict for verdicts in by_member for verdict in verdicts), attrgetter("document", "answer"))
    rest = sorted((merge(group, members) for group in equal.values()), key=lambda verdict: -verdict.confidence.value)
    return list(distinct([first, *rest]))


def merge(verdicts: Sequence[Verdict], members: int) -> Verdict:
    """The long answer with the most confidence behind it, and then the short answer in it with the most."""
    same_long = _strongest(verdicts, attrgetter("answer.long", "document"), _LONG)
    same_short = _strongest(same_long, attrgetter("answer.short", "answer.yes_no"), _SHORT)
    return same_short[0]._replace(
        long=_pooled(same_long, verdicts, _LONG, members),
        short=_pooled(same_short, verdicts, _SHORT, members),
        confidence=_pooled(same_short, verdicts, _GIVEN, members),
    )


def _groups(verdicts: Iterable[Verdict], key: Callable[[Verdict], Any]) -> dict[Any, list[Verdict]]:
    groups: dict[Any, list[Verdict]] = {}
    for verdict in verdicts:
        groups.setdefault(key(verdict), []).append(verdict)
    return groups


def _strongest(verdicts: Sequence[Verdict], key: Callable[[Verdict], Any], part: _Part) -> list[Verdict]:
    """Of the groups of equal answers, that with the highest sum. Of equal sums the earliest wins, in any order."""
    groups = _groups(verdicts, key)
    earliest_first = [groups[answer] for answer in sorted(groups)]
    return max(earliest_first, key=lambda group: fsum(part(verdict).value for verdict in group))


def _pooled(backing: Sequence[Verdict], every: Sequence[Verdict], part: _Part, members: int) -> Confidence:
    """A member that disagrees adds nothing, which nobody has fitted: only a unanimous answer stays calibrated."""
    return Confidence(
        value=fsum(part(verdict).value for verdict in backing) / members,
        threshold=fsum(part(verdict).threshold for verdict in every) / len(every),
        calibrated=len(backing) == members and all(part(verdict).calibrated for verdict in backing),
    )
