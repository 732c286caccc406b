import random
from math import log

import pytest

from reflectnet.scoring import risk
from reflectnet.scoring.nq import Outcome


def answers(*pairs):
    return [Outcome(True, True, right, score) for right, score in pairs]


def test_log_loss_is_that_of_what_happened_and_survives_a_certainty():
    assert risk.log_loss(answers((True, 0.8), (False, 0.4)))[0] == pytest.approx(-log(0.8 * 0.6) / 2)
    assert risk.log_loss(answers((False, 1.0)))[0] < 20


def test_the_area_is_the_mean_risk_at_each_answers_own_threshold():
    rng = random.Random(0)
    for _ in range(5):
        pairs = [(rng.random() < 0.6, rng.randrange(6)) for _ in range(rng.randint(1, 20))]
        accepted = [[right for right, other in pairs if other >= score] for _, score in pairs]
        expected = sum(group.count(False) / len(group) for group in accepted) / len(pairs)
        assert risk.area_under_risk_coverage(answers(*pairs))[0] == pytest.approx(expected)


def test_differences_are_paired():
    pairs = [(number % 3 == 0, number / 30) for number in range(30)]
    same_order = [(right, score**2) for right, score in pairs]
    first, second = (risk.area_under_risk_coverage(answers(*system)) for system in (pairs, same_order))
    assert risk.estimate(first).low < risk.estimate(first).high and risk.estimate(first - second) == (0, 0, 0)


def test_a_tie_counts_as_half_a_preference():
    assert risk.share_preferred([2.0, 0.1, 0.0, -3.0])[0] == 0.625
