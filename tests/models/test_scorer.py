import pytest
import torch
from torch.nn.functional import gelu

from reflectnet.errors import UserError
from reflectnet.models.scorer import Scorer


@pytest.mark.parametrize("state_size", [0, 5])
def test_it_is_the_papers_two_layers_over_the_state_and_the_standardised_features(state_size):
    torch.manual_seed(0)
    scorer, states, features = Scorer(state_size, ["a", "b"], 4), torch.randn(9, state_size), 3 + 7 * torch.randn(9, 2)
    scorer.standardise_like(features)
    joined = torch.cat([states, (features - features.mean(0)) / features.std(0, correction=0)], dim=1)
    hidden = gelu(joined @ scorer.hidden.weight.T + scorer.hidden.bias)
    torch.testing.assert_close(scorer(states, features), hidden @ scorer.output.weight.T + scorer.output.bias)


def test_it_picks_its_features_by_name_and_names_one_that_is_missing():
    scorer = Scorer(0, ["b", "a"], 4)
    assert scorer.columns([{"a": 1, "other": 9, "b": 2}]).tolist() == [[2, 1]]
    with pytest.raises(UserError, match="does not give: 'b'"):
        scorer.columns([{"a": 1}])


def test_a_feature_that_never_varied_in_training_does_not_explode_later():
    scorer = Scorer(0, ["a"], 4)
    scorer.standardise_like(torch.zeros(9, 1))
    assert scorer.joined(torch.zeros(1, 0), torch.ones(1, 1)).item() == pytest.approx(20)
