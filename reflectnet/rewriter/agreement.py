"""Voting with no labels: the answer that the members agree on most, or a list where the question asks for several.

Members that err scatter just as members do who each found another part of a list. Only the question tells which it is.
"""

import re
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from reflectnet.documents.annotation import Span
from reflectnet.rewriter.ballot import Ballot, ScoreScales
from reflectnet.rewriter.listing import Listing
from reflectnet.rewriter.rule import Thresholds

_PLURAL = r"(?!(?:was|has|does|its)\b)(?-i:[a-z]+[^\Wisu]s|people|children|men|women)"
_AFTER_VERB = r"(?:the|an?|in|on|at|to|for|from|with|by)\b"  # "which river crosses the" has no plural
_ASKS_FOR_SEVERAL = re.compile(
    rf"""
      \b(?:which|what)\ (?:of\ the\ )?{_PLURAL}\b                               # which rivers
    | \b(?:which|what)\ (?:of\ the\ )?[\w-]+\ {_PLURAL}\b(?!\ {_AFTER_VERB})    # which age groups
    | \b(?:which|what|who)\ (?:two|three|four|five|all|are|were)\b              # which two, who were
    | \beach\ of\b | ^list\b
    """,
    re.IGNORECASE | re.VERBOSE,
)
_OFFERS_A_CHOICE = re.compile(r"\bor\b(?! (?:more|less|fewer|higher|lower|over|under)\b)")


class Agreement:
    """A member weighs as much as it agrees with the others, over all questions. A weak one agrees with nobody."""

    def __init__(self, ballots: Iterable[Ballot], members: int, thresholds: Thresholds) -> None:
        self._listing = Listing("consensus", thresholds, tuple(range(members)), cuts=True)
        # Starting from one keeps a weight above zero where there is no other member, or next to no question.
        self.weights = np.ones(members)
        votes = []  # not the ballots, which hold their documents
        for ballot in ballots:
            votes.append(ballot.votes)
            similarities = _similarities(ballot)
            self.weights += similarities.sum(1) - similarities.diagonal()
        self._scales = ScoreScales(votes)

    def choose(self, ballot: Ballot) -> Sequence[Span]:
        if asks_for_several(ballot.example.question) and len(several := self._listing.of(ballot)) > 1:
            return several
        support = _similarities(ballot) @ self.weights  # (members,)
        # Any two members are equals. Of equals the surer wins, and then the answer that stands first in the document.
        scores = self._scales.standardised(ballot)
        best = np.flatnonzero(np.isclose(support, support.max())).tolist()
        _, spans = min((-scores[member], ballot.votes[member].answer.short) for member in best)
        return spans


def asks_for_several(question: str) -> bool:
    """By its wording, in English."""
    return bool(_ASKS_FOR_SEVERAL.search(question)) and not _OFFERS_A_CHOICE.search(question)


def _similarities(ballot: Ballot) -> NDArray[np.float64]:
    """(members, members). An answer that is not in the document is like none, not even itself."""
    answers = [frozenset(" ".join(ballot.texts(vote.answer.short)).casefold().split()) for vote in ballot.votes]
    is_cast = np.array([not vote.is_lost for vote in ballot.votes])
    similarities = np.array([[_similarity(first, second) for second in answers] for first in answers])
    return np.where(np.outer(is_cast, is_cast), similarities, 0.0)


def _similarity(first: frozenset[str], second: frozenset[str]) -> float:
    """The mean of exact match and F1, over words."""
    if first == second:
        return 1.0
    return len(first & second) / (len(first) + len(second))
