"""The ways in which the gate can draw several answers from a ballot."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from reflectnet.documents.annotation import Span
from reflectnet.documents.document import Document
from reflectnet.rewriter.ballot import Ballot
from reflectnet.rewriter.rule import Rule, Thresholds, rewrite

_WEAK = 0.5  # of the best member's exact match


class Listing(NamedTuple):
    rule: Rule
    thresholds: Thresholds
    voters: tuple[int, ...]
    cuts: bool
    """Whether a run such as "Ana, Piet and Omar" is cut into its parts."""

    def of(self, ballot: Ballot) -> list[Span]:
        runs = rewrite(ballot.counts_among(self.voters), self.thresholds, self.rule)
        return [part for run in runs for part in parts(ballot.example.document, run)] if self.cuts else runs


def listings(rule: Rule, exact: Sequence[float]) -> Iterator[Listing]:
    """The plainest first. A weak member's stray answers force the lower threshold up, so it may be left out."""
    strong = tuple(member for member, own in enumerate(exact) if own >= _WEAK * max(exact))
    for cuts in (False, True):
        for voters in dict.fromkeys([tuple(range(len(exact))), strong]):
            yield from (Listing(rule, thresholds, voters, cuts) for thresholds in Thresholds.every(len(voters)))


def parts(document: Document, run: Span) -> list[Span]:
    def is_joint(word: int) -> bool:
        start, end = document.characters[word]
        return document.text[start:end] in ("and", ",", ";") and document.text[end : end + 1].isspace()  # not "1,000"

    groups = (list(words) for joins, words in groupby(range(run.start, run.end), is_joint) if not joins)
    return [Span(words[0], words[-1] + 1) for words in groups] or [run]
