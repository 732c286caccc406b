"""The gate: a small classifier that chooses between the one best answer and the rewritten set."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import hstack
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.preprocessing import StandardScaler

from reflectnet.documents.annotation import Span
from reflectnet.errors import UserError
from reflectnet.rewriter.ballot import Ballot, ScoreScales
from reflectnet.rewriter.listing import Listing, listings
from reflectnet.rewriter.tuning import EXACT, F1, HeldOut

MIN_QUESTIONS = 10  # of each kind
ALLOWED_LOSS = 0.01  # of single-span exact match, beside the best member
_WORDS = HashingVectorizer(n_features=2**14, binary=True, norm=None)
_PATTERN_SCALE = 0.3  # about a word's spread, so that one penalty suits both


class _Sets(NamedTuple):
    """What one way of listing makes of each held-out question."""

    figures: NDArray[np.float64]
    has_several: NDArray[np.bool_]

    @classmethod
    def of(cls, held_out: HeldOut, way: Listing) -> "_Sets":
        answers = list(map(way.of, held_out.ballots))
        return cls(held_out.figures(answers), np.array([len(spans) > 1 for spans in answers]))


class Gate:
    """Fitted on held-out questions, together with the way in which its sets are drawn."""

    def __init__(self, held_out: HeldOut) -> None:
        multi, ballots = held_out.is_multi_span, held_out.ballots
        if cause := shortage(held_out):
            raise UserError(cause)
        self._exact = np.array(
            [
                held_out.figures([ballot.votes[member].answer.short for ballot in ballots])[~multi, EXACT].mean()
                for member in range(held_out.members)
            ]
        )
        sets = {way: _Sets.of(held_out, way) for way in listings(held_out.rule, self._exact.tolist())}
        self._described_by = max(sets, key=lambda way: sets[way].figures[multi, F1].mean())
        self._scales = ScoreScales([ballot.votes for ballot in ballots])
        # From one vote each, to the best member deciding.
        self._sharpness = max((0, 1, 2, 4, 8, 16, 64), key=lambda s: self._singles(held_out, s)[~multi, EXACT].mean())

        self._scaler = StandardScaler().fit([self._vote_pattern(ballot) for ballot in ballots])
        features, self._classifier = self._features(ballots), LogisticRegression(max_iter=1000)
        folds = StratifiedKFold(5, shuffle=True, random_state=0)
        chances = cross_val_predict(self._classifier, features, multi, cv=folds, method="predict_proba")[:, 1]
        self._classifier.fit(features, multi)
        self.listing, self._cut = self._choose_cut(held_out, sets, chances)

    def choose(self, ballot: Ballot) -> Sequence[Span]:
        several = self.listing.of(ballot)
        if len(several) > 1 and self._classifier.predict_proba(self._features([ballot]))[0, 1] >= self._cut:
            return several
        return self._single(ballot, self._sharpness)

    def _single(self, ballot: Ballot, sharpness: int) -> Sequence[Span]:
        """The text with the most weight behind it. A member weighs its exact match, to the power of `sharpness`."""
        behind: dict[tuple[str, ...], list[tuple[float, float, tuple[Span, ...]]]] = {}
        for vote, exact, score in zip(ballot.votes, self._exact, self._scales.standardised(ballot), strict=True):
            if not vote.is_lost:
                texts = tuple(ballot.texts(vote.answer.short))
                behind.setdefault(texts, []).append((exact**sharpness, score, vote.answer.short))
        groups = [sorted(group) for group in behind.values()]
        best = max(groups, key=lambda group: (sum(weight for weight, _, _ in group), group[-1]), default=None)
        return best[-1][2] if best else ()

    def _singles(self, held_out: HeldOut, sharpness: int) -> NDArray[np.float64]:
        return held_out.figures([self._single(ballot, sharpness) for ballot in held_out.ballots])

    def _features(self, ballots: Sequence[Ballot]) -> Any:
        """The question's words tell most: "which players" asks for several."""
        pattern = _PATTERN_SCALE * self._scaler.transform([self._vote_pattern(ballot) for ballot in ballots])
        return hstack([pattern, _WORDS.transform([ballot.example.question for ballot in ballots])], "csr")

    def _vote_pattern(self, ballot: Ballot) -> list[float]:
        members, scores = len(ballot.votes), self._scales.standardised(ballot)
        spans, single = self._described_by.of(ballot), self._single(ballot, self._sharpness)
        sizes = [span.end - span.start for span in spans] or [0]
        support = sorted(max(ballot.counts[word] for word in range(*span[:2])) for span in spans) or [0]
        gaps = [after.start - before.end for before, after in pairwise(spans)] or [0]
        return [
            len(spans) > 1,
            len(spans),
            len({vote.answer.short for vote in ballot.votes}) / members,
            sum(vote.answer.short == single for vote in ballot.votes) / members,
            support[-1] / members,
            support[0] / members,
            *np.log1p([min(sizes), max(sizes), min(gaps), max(gaps), sum(span.end - span.start for span in single)]),
            min(scores),
            fmean(scores),
            max(scores),
        ]

    def _choose_cut(
        self, held_out: HeldOut, sets: dict[Listing, _Sets], chances: NDArray[np.float64]
    ) -> tuple[Listing, float]:
        """The strictest with the best multi-span F1 that keeps single-span exact match near the best member's."""
        multi, single, merits = held_out.is_multi_span, self._singles(held_out, self._sharpness), {}
        for way, (several, is_set) in sets.items():
            for cut in np.linspace(1, 0, 21).tolist():
                figures = np.where((is_set & (chances >= cut))[:, None], several, single)
                shortfall = self._exact.max() - ALLOWED_LOSS - figures[~multi, EXACT].mean()
                merits[way, cut] = -max(shortfall, 0), figures[multi, F1].mean()
        return max(merits, key=merits.__getitem__)


def shortage(held_out: HeldOut) -> str | None:
    """Why there are too few questions to fit a gate on, if there are."""
    several = int(held_out.is_multi_span.sum())
    single = len(held_out.ballots) - several
    if min(single, several) >= MIN_QUESTIONS:
        return None
    return (
        f"The gate needs {MIN_QUESTIONS} held-out questions with one answer and {MIN_QUESTIONS} with several, "
        f"but there are {single} and {several}"
    )
