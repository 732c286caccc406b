"""Fitting `sigmoid(A · gelu(W · [h ; features]))` to a few thousand candidates, by binary cross-entropy.

With so few labels, `h` is read through its leading principal components, and several small networks are averaged.
Both are linear, so they fold into the weights of one `Scorer`.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, gelu

from reflectnet.models.scorer import Scorer


class Settings(NamedTuple):
    """Chosen by leaving out one training corpus at a time."""

    components: int = 192
    state_scale: float = 9.0
    """The length of a typical `h`, where a feature has a deviation of 1."""
    networks: int = 4
    width: int = 8
    """Of each network's hidden layer."""
    decay: float = 80.0
    """The weight of the squared weights, beside a loss that is summed over the candidates."""
    iterations: int = 50

    @property
    def hidden_size(self) -> int:
        return self.networks * self.width


class Rows(NamedTuple):
    """One for each candidate."""

    states: Tensor  # (rows, state); zero where the judge did not read
    features: Tensor  # (rows, features)
    targets: Tensor  # (rows, 2): whether the long and the short answer are right
    weights: Tensor  # (rows, 2)

    def where(self, wanted: Tensor) -> "Rows":
        return Rows(*(column[wanted] for column in self))


def fit(rows: Rows, feature_names: Sequence[str], settings: Settings) -> Scorer:
    scorer = Scorer(rows.states.shape[1], feature_names, settings.hidden_size).requires_grad_(False)
    scorer.standardise_like(rows.features)
    projection = _projection(rows.states, settings)  # (state, components)
    inputs = scorer.joined(rows.states @ projection, rows.features)
    centre = inputs.mean(0)
    hidden, hidden_bias, output, output_bias = _fit_networks(inputs - centre, rows, settings)

    of_components, of_features = hidden.tensor_split([projection.shape[1]])
    scorer.hidden.weight.copy_(torch.cat([projection @ of_components, of_features]).T)
    scorer.hidden.bias.copy_(hidden_bias - centre @ hidden)
    scorer.output.weight.copy_(output.flatten(0, 1).T / settings.networks)
    scorer.output.bias.copy_(output_bias.mean(0))
    return scorer


def _projection(states: Tensor, settings: Settings) -> Tensor:
    """Onto the directions in which the judged states differ most, and at right angles to their mean.

    The mean then goes to zero, as the state of a chunk that was not judged does.
    """
    judged = states[states.any(1)]
    if not len(judged) or not settings.components:
        return states.new_zeros(states.shape[1], 0)
    deviation = judged.std(0).clamp(min=1e-6)
    scaled = judged / deviation
    mean_direction = torch.nn.functional.normalize(scaled.mean(0), dim=0)
    across = scaled - torch.outer(scaled @ mean_direction, mean_direction)
    _, directions = torch.linalg.eigh(across.T @ across)  # by rising variance
    kept = directions[:, -settings.components :]
    length = (across @ kept).square().sum(1).mean().sqrt()
    projection: Tensor = kept / deviation[:, None] * settings.state_scale / length
    return projection


def _fit_networks(inputs: Tensor, rows: Rows, settings: Settings) -> list[Tensor]:
    """They lie side by side in one hidden layer, but each has its own output and its own loss."""
    generator = torch.Generator().manual_seed(0)
    hidden = 0.05 * torch.randn(inputs.shape[1], settings.hidden_size, generator=generator)
    output = 0.3 * torch.randn(settings.networks, settings.width, 2, generator=generator)
    hidden_bias = torch.zeros(settings.hidden_size)
    output_bias = torch.zeros(settings.networks, 2)
    parameters = [tensor.requires_grad_() for tensor in (hidden, hidden_bias, output, output_bias)]
    optimizer = torch.optim.LBFGS(
        parameters, max_iter=settings.iterations, history_size=10, line_search_fn="strong_wolfe"
    )

    def loss() -> Tensor:
        optimizer.zero_grad()
        activations = gelu(inputs @ hidden + hidden_bias).view(len(inputs), settings.networks, settings.width)
        logits = torch.einsum("rnw,nwo->rno", activations, output) + output_bias  # (rows, networks, 2)
        targets = rows.targets[:, None].expand_as(logits)
        misfit = binary_cross_entropy_with_logits(logits, targets, rows.weights[:, None], reduction="sum")
        total = (misfit + settings.decay * (hidden.square().sum() + output.square().sum()) / 2) / len(inputs)
        total.backward()
        return total

    optimizer.step(loss)
    return [tensor.detach() for tensor in parameters]
