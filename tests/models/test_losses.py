"""Both losses, against values worked out by hand."""

from math import log

import pytest
import torch

from reflectnet.models.mrc import MrcLabels, MrcOutput, mrc_loss
from reflectnet.models.reflection import reflection_loss, rival_loss
from reflectnet.windows.labels import IGNORED


def test_the_mrc_loss_sums_type_start_end_a_quarter_of_each_tag_and_row_or_table(device):
    def logits(probabilities):
        return torch.tensor([probabilities] * 2, device=device).log() + 3

    tags = [[0.2, 0.3, 0.5], [0.6, 0.3, 0.1], [0.1, 0.8, 0.1]]
    types, wholes = [0.1, 0.2, 0.3, 0.25, 0.1, 0.05], [[0.5, 0.5], [0.1, 0.9], [0.3, 0.7]]
    output = MrcOutput(*map(logits, (types, [0.5, 0.3, 0.2], [0.1, 0.2, 0.7], tags, wholes)))
    labels = [2, 3], [1, 0], [2, 1], [[IGNORED] * 3, [IGNORED, 0, 1]], [1, IGNORED]
    losses = mrc_loss(output, MrcLabels(*(torch.tensor(each, device=device) for each in labels)))
    assert losses.sum(1).tolist() == pytest.approx(
        [-log(0.3 * 0.3 * 0.7 * 0.9), -log(0.25 * 0.5 * 0.2) - log(0.6 * 0.8) / 4]
    )


def test_the_reflection_loss_is_the_long_and_the_short_answers_cross_entropy(device):
    logits = torch.tensor([[0.9, 0.2], [0.4, 0.7]], device=device).logit()
    losses = reflection_loss(logits, torch.tensor([[1.0, 0.0], [0.0, 1.0]], device=device))
    assert losses.ravel().tolist() == pytest.approx([-log(0.9), -log(0.8), -log(0.6), -log(0.7)])


def test_the_rival_loss_goes_by_the_gap_on_the_outputs_that_differ():
    right, wrong, short_only = torch.tensor([[-5.0, log(3)]]), torch.zeros(1, 2), torch.tensor([[0.0, 1.0]])
    for shift in (0, 7):
        assert rival_loss(right + shift, wrong + shift, short_only).item() == pytest.approx(-log(0.75))
