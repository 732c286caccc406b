"""The rewriter's thresholds, tuned on held-out questions."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from reflectnet.datasets.example import Example
from reflectnet.documents.annotation import Span
from reflectnet.rewriter.ballot import Ballot
from reflectnet.rewriter.rule import Rule, Thresholds
from reflectnet.scoring import drop, nq

EXACT, F1 = 0, 1


def accepted(example: Example) -> drop.Accepted:
    """Whatever the data set, answers are tuned by DROP's metric: it is the one for sets of spans."""
    if example.texts is not None:
        return example.texts
    answers = example.annotations if nq.gold_has_short(example.annotations) else ()
    return [[example.document.quote(span) for span in answer.short] for answer in answers if answer.short]


class HeldOut:
    def __init__(self, ballots: Sequence[Ballot], rule: Rule) -> None:
        self.ballots, self.rule, self.members = ballots, rule, len(ballots[0].votes)
        self._accepted = [accepted(ballot.example) for ballot in ballots]
        self._known: dict[tuple[int, tuple[Span, ...]], tuple[float, float]] = {}
        self.is_multi_span = np.array([drop.is_multi_span(each) for each in self._accepted])

    def figures(self, answers: Sequence[Sequence[Span]]) -> NDArray[np.float64]:
        """(questions, 2): the exact match and F1 of an answer to each."""
        keys = list(enumerate(map(tuple, answers)))
        for at, spans in keys:
            if (at, spans) not in self._known:
                self._known[at, spans] = drop.match(self._accepted[at], self.ballots[at].texts(spans))
        return np.array([self._known[key] for key in keys])

    def rewritten(self, thresholds: Thresholds) -> NDArray[np.float64]:
        return self.figures([ballot.rewritten(thresholds, self.rule) for ballot in self.ballots])

    def best_thresholds(self) -> Thresholds:
        """Those with the best F1; of equals, the strictest."""
        return max(Thresholds.every(self.members), key=lambda thresholds: self.rewritten(thresholds)[:, F1].mean())
