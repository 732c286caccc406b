import torch

from reflectnet.models.reflection import reflection_loss
from reflectnet.models.scorer import Scorer
from reflectnet.training.warm_start import fit_on_features


def test_a_warm_scorer_has_learnt_the_features_and_does_not_yet_depend_on_the_state():
    torch.manual_seed(0)
    features = 50 + 10 * torch.randn(4000, 3)
    true_logits = (features[:, :2] - 50) / 5
    right = torch.bernoulli(true_logits.sigmoid())
    scorer = Scorer(8, "abc", 128)
    scorer.standardise_like(features)
    fit_on_features(scorer, features, right, seed=0)

    logits = scorer(torch.randn(4000, 8), features)
    assert torch.equal(logits, scorer(torch.randn(4000, 8), features))
    loss = reflection_loss(logits, right).mean()
    assert loss < reflection_loss(true_logits, right).mean() + 0.01


def test_features_that_tell_nothing_leave_the_encoder_a_gradient():
    torch.manual_seed(0)
    features = torch.randn(30, 3)
    right = torch.bernoulli(torch.full((30, 2), 0.5))
    scorer = Scorer(8, "abc", 16)
    fit_on_features(scorer, features, right, seed=0)
    reflection_loss(scorer(torch.randn(30, 8), features), right).mean().backward()
    assert scorer.hidden.weight.grad[:, :8].norm() > 0.01
