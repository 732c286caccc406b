import numpy as np
import pytest

from reflectnet.training.loop import like_length_batches, rate_factor


def test_the_rate_warms_up_and_then_decays():
    assert [rate_factor(step, 6, 0.3) for step in range(6)] == pytest.approx([0.5, 1, 1, 0.75, 0.5, 0.25])
    assert rate_factor(0, 1, 0.0) == rate_factor(0, 1, 0.5) == 1


def test_batches_hold_each_window_once_and_need_little_padding():
    random = np.random.default_rng(0)
    rows = np.stack([np.arange(1003), random.integers(20, 512, 1003)], axis=1)
    batches = like_length_batches(rows, 8, random)
    assert sorted(np.concatenate(batches)[:, 0]) == list(range(1003))
    assert sum(len(batch) * batch[:, 1].max() for batch in batches) < 1.05 * rows[:, 1].sum()
