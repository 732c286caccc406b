"""A linear layer that multiplies in eight bits, for answering on a CPU."""

import torch
from torch import Tensor, nn


class Int8Linear(nn.Module):
    """The weights are quantised once, and the inputs at each call.

    Each token has a scale of its own. With one scale for the whole input, an answer would depend on its batch.
    """

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.rounded, self.scale = _quantise(linear.weight.detach())  # (outputs, inputs), (outputs, 1)
        self.bias = torch.zeros(linear.out_features) if linear.bias is None else linear.bias.detach()

    def forward(self, inputs: Tensor) -> Tensor:
        rounded_inputs, input_scale = _quantise(inputs.flatten(0, -2))  # (tokens, inputs), (tokens, 1)
        outputs = torch._int_mm(rounded_inputs, self.rounded.T).float()  # (tokens, outputs)
        # outputs = bias + outputs * input scale * weight scale, in place
        outputs.mul_(input_scale)
        torch.addcmul(self.bias, outputs, self.scale.T, out=outputs)
        return outputs.view(*inputs.shape[:-1], -1)


def _quantise(rows: Tensor) -> tuple[Tensor, Tensor]:
    """Integers from -127 to 127, and a scale for each row, whose product is near `rows`."""
    largest_magnitude = rows.amax(1, keepdim=True).maximum(-rows.amin(1, keepdim=True))  # abs() would copy the rows
    scale = largest_magnitude.clamp(min=1e-12) / 127
    return (rows / scale).round_().to(torch.int8), scale
