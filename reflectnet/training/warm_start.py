"""Fitting the scorer on the features alone, so that the encoder starts level with that and has only to add to it."""

import torch
from torch import Tensor

from reflectnet.models.reflection import reflection_loss
from reflectnet.models.scorer import Scorer

# The weight of the squared weights, beside a loss that is summed over the rows. So it counts for less with more data.
_DECAY = 4.0
_ITERATIONS = 50
_MAX_ROWS = 50_000  # ample for 42 features, and they take a few seconds on a CPU


def fit_on_features(scorer: Scorer, features: Tensor, right: Tensor, seed: int) -> None:
    """From (rows, features) and (rows, 2). The weights of `h` end at zero."""
    stride = 1 + (len(features) - 1) // _MAX_ROWS
    features = features[::stride]
    right = right[::stride]
    no_states = features.new_zeros(len(features), 0)
    torch.manual_seed(seed)  # so that it starts alike with and without an encoder
    alone = Scorer(0, scorer.feature_names, scorer.hidden.out_features)
    alone.feature_mean.copy_(scorer.feature_mean)
    alone.feature_scale.copy_(scorer.feature_scale)
    # The output weights stay as they were drawn. Decay would take many to zero, and with them the encoder's gradient.
    fitted = [alone.hidden.weight, alone.hidden.bias, alone.output.bias]
    optimizer = torch.optim.LBFGS(fitted, max_iter=_ITERATIONS, history_size=10, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimizer.zero_grad()
        misfit = reflection_loss(alone(no_states, features), right).sum()
        penalty = _DECAY * sum(weight.square().sum() for weight in fitted) / 2
        total = (misfit + penalty) / len(features)
        total.backward()
        return total

    optimizer.step(loss)
    weights = alone.state_dict()
    weights["hidden.weight"] = torch.nn.functional.pad(weights["hidden.weight"], (scorer.state_size, 0))
    scorer.load_state_dict(weights)
