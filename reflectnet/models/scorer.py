"""The scorer: confidence = sigmoid(A · gelu(W · [h ; features])), for any state `h` and any named features."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu

from reflectnet.errors import UserError

_MIN_SCALE = 0.05  # a feature that hardly varied in training, such as a type never predicted, must not explode later


class Scorer(nn.Module):
    """It gives two logits, as NQ scores the long and the short answer apart. The sigmoid is the calibrator's."""

    feature_mean: Tensor
    feature_scale: Tensor

    def __init__(self, state_size: int, feature_names: Sequence[str], hidden_size: int) -> None:
        """With a `state_size` of 0 it reads the features alone."""
        super().__init__()
        self.state_size = state_size
        self.feature_names = tuple(feature_names)
        self.hidden = nn.Linear(state_size + len(feature_names), hidden_size)  # W
        self.output = nn.Linear(hidden_size, 2)  # A
        self.register_buffer("feature_mean", torch.zeros(len(feature_names)))
        self.register_buffer("feature_scale", torch.ones(len(feature_names)))

    def forward(self, states: Tensor, features: Tensor) -> Tensor:
        """(batch, 2), from (batch, state) and (batch, features). It runs in fp32: in bf16, many scores would tie."""
        with torch.autocast(features.device.type, enabled=False):
            logits: Tensor = self.output(gelu(self.hidden(self.joined(states, features))))
        return logits

    def joined(self, states: Tensor, features: Tensor) -> Tensor:
        """(batch, state + features): [h ; standardised features]."""
        return torch.cat([states, (features - self.feature_mean) / self.feature_scale], dim=1)

    def columns(self, rows: Sequence[Mapping[str, float]]) -> Tensor:
        """(rows, features): those that this scorer reads, picked by name."""
        try:
            values = [[row[name] for name in self.feature_names] for row in rows]
        except KeyError as error:
            raise UserError(f"The model's scorer reads a feature that its method does not give: {error}") from error
        columns = torch.tensor(values, dtype=torch.float32, device=self.feature_mean.device)
        return columns.view(len(rows), len(self.feature_names))

    def standardise_like(self, features: Tensor) -> None:
        """Take each feature's mean and deviation from these training rows."""
        mean = features.mean(0)
        deviation = features.std(0, correction=0) if self.feature_names else mean
        self.feature_mean.copy_(mean)
        self.feature_scale.copy_(deviation.clamp(min=_MIN_SCALE))
