"""QANet (Yu, Dohan, Luong, Zhao, Chen, Norouzi and Le, arXiv 1804.09541): convolutions and self-attention only."""

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention
from transformers.modeling_layers import GradientCheckpointingLayer

from reflectnet.models.word_level.attention import Similarity, fuse
from reflectnet.models.word_level.embedding import WordLevelConfig
from reflectnet.models.word_level.network import WordLevelForQuestionAnswering, WordLevelModel


class QanetConfig(WordLevelConfig):
    model_type = "qanet"

    character_size: int = 200
    character_filters: int = 200
    width: int = 128
    heads: int = 8
    model_blocks: int = 7
    word_dropout: float = 0.1
    character_dropout: float = 0.05
    dropout: float = 0.1
    layer_dropout: float = 0.1
    """Stochastic depth: how often an encoder's last layer is skipped. For those before it, the rate falls to zero."""

    @property
    def state_size(self) -> int:
        """The width of each M."""
        return self.width

    @property
    def hidden_size(self) -> int:
        """The width of [M0; M1; M2]."""
        return 3 * self.width


class SeparableConvolution(nn.Module):
    def __init__(self, width: int, kernel: int) -> None:
        super().__init__()
        self.depthwise = nn.Conv1d(width, width, kernel, padding=kernel // 2, groups=width, bias=False)
        self.pointwise = nn.Linear(width, width)

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        channels = (inputs * mask[..., None]).mT  # (batch, width, tokens), with zeros for padding
        convolved = self.depthwise(channels).mT  # (batch, tokens, width)
        outputs: Tensor = self.pointwise(convolved)
        return outputs.relu()


class SelfAttention(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.inputs = nn.Linear(width, 3 * width)  # to queries, keys and values
        self.output = nn.Linear(width, width)

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        projected = self.inputs(inputs).unflatten(-1, (3, self.heads, -1))  # (batch, tokens, 3, heads, width / heads)
        query, key, value = projected.permute(2, 0, 3, 1, 4)  # each (batch, heads, tokens, width / heads)
        attended = scaled_dot_product_attention(query, key, value, mask[:, None, None])
        outputs: Tensor = self.output(attended.transpose(1, 2).flatten(2))  # (batch, tokens, width)
        return outputs


class FeedForward(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width))

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        outputs: Tensor = self.layers(inputs)
        return outputs


class Residual(GradientCheckpointingLayer):  # type: ignore[misc]
    """f(layernorm(x)) + x. Stochastic depth skips f for some windows of a batch, so every weight has a gradient."""

    def __init__(self, layer: nn.Module, config: QanetConfig, depth: float) -> None:
        """`depth` rises to 1 for an encoder's last layer."""
        super().__init__()
        self.norm = nn.LayerNorm(config.width)
        self.layer = layer
        self.dropout = nn.Dropout(config.dropout)
        self.skip = nn.Dropout1d(depth * config.layer_dropout)

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        change = self.dropout(self.layer(self.norm(inputs), mask))
        kept: Tensor = self.skip(change.flatten(1))  # Dropout1d drops whole rows
        return inputs + kept.view_as(inputs)


class EncoderLayer(nn.Module):
    """The positional encoding, then blocks of [convolution, ..., self-attention, feed-forward]."""

    def __init__(self, config: QanetConfig, blocks: int, convolutions: int, kernel: int) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        for _ in range(blocks):
            layers += [SeparableConvolution(config.width, kernel) for _ in range(convolutions)]
            layers += [SelfAttention(config.width, config.heads), FeedForward(config.width)]
        self.layers = nn.ModuleList(
            Residual(layer, config, depth=number / len(layers)) for number, layer in enumerate(layers, start=1)
        )

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        states = inputs + _positional_encoding(inputs)
        for layer in self.layers:
            states = layer(states, mask)
        return states


class QanetModel(WordLevelModel):
    config_class = QanetConfig

    def __init__(self, config: QanetConfig) -> None:
        super().__init__(config)
        self.embedding_encoder = EncoderLayer(config, blocks=1, convolutions=4, kernel=7)
        self.similarity = Similarity(config.width)
        self.narrowing = nn.Sequential(nn.Dropout(config.dropout), nn.Linear(4 * config.width, config.width))
        self.model_encoder = EncoderLayer(config, blocks=config.model_blocks, convolutions=2, kernel=5)
        self.post_init()

    def read(self, context: Tensor, query: Tensor, context_mask: Tensor, query_mask: Tensor) -> Tensor:
        """The letters are those of the paper."""
        c = self.embedding_encoder(context, context_mask)  # (batch, context, d)
        q = self.embedding_encoder(query, query_mask)  # (batch, query, d)
        s = self.similarity(c, q, context_mask, query_mask)  # (batch, context, query)
        by_row = s.softmax(2)
        by_column = s.softmax(1)
        a = by_row @ q  # context-to-query attention: (batch, context, d)
        b = by_row @ (by_column.mT @ c)  # query-to-context attention: (batch, context, d)
        m0 = self.model_encoder(self.narrowing(fuse(c, a, b)), context_mask)
        m1 = self.model_encoder(m0, context_mask)  # the three share their weights
        m2 = self.model_encoder(m1, context_mask)
        return torch.cat([m0, m1, m2], dim=-1)


class QanetForQuestionAnswering(WordLevelForQuestionAnswering):
    config_class = QanetConfig
    reader_class = QanetModel


def _positional_encoding(inputs: Tensor) -> Tensor:
    """(tokens, width): sines and cosines, with wavelengths from 2π to 10,000 times that."""
    _, tokens, width = inputs.shape
    frequencies = 1e-4 ** (torch.arange(0, width, 2, device=inputs.device) / width)
    angles = torch.arange(tokens, device=inputs.device)[:, None] * frequencies
    return torch.cat([angles.sin(), angles.cos()], dim=-1)
