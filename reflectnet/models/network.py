"""What a pretrained checkpoint is made into, in a form that torch can run and that can be converted to a graph."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn


class Network(nn.Module):
    """Tensors in, and a tuple of tensors out. The first dimension of each is the batch."""

    def example(self) -> tuple[Tensor, ...]:
        """Inputs with a batch of one. A dimension of one of the `VARYING` sizes may be of any size later."""
        raise NotImplementedError

    def has_outliers(self, layer_name: str) -> bool:
        """Whether a few inputs of this linear layer are so large that one scale for a token would erase the rest."""
        return False


# Small enough for any window, and unlike the size of any layer.
TOKENS = 11
REPLY_TOKENS = 7
VARYING = TOKENS, REPLY_TOKENS


def token_rows(count: int) -> tuple[Tensor, ...]:
    """For an example: some inputs of (1, tokens), such as ids, segments and the attention mask."""
    return tuple(torch.ones(1, TOKENS, dtype=torch.long) for _ in range(count))


class Parts(NamedTuple):
    """All that is needed to run a checkpoint."""

    tokenizer: str
    """The content of a tokenizer.json."""
    facts: dict[str, Any]
    """What the caller must know of the networks, such as their padding id. It is kept as JSON."""
    networks: Mapping[str, Network]


Build = Callable[[], Parts]
