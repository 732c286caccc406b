"""BiDAF (Seo, Kembhavi, Farhadi and Hajishirzi, arXiv 1611.01603). The names are those of its section 2."""

import torch
from torch import Tensor, nn
from transformers.modeling_layers import GradientCheckpointingLayer

from reflectnet.models.word_level.attention import Similarity, fuse
from reflectnet.models.word_level.embedding import WordLevelConfig
from reflectnet.models.word_level.network import WordLevelForQuestionAnswering, WordLevelModel


class BidafConfig(WordLevelConfig):
    model_type = "bidaf"

    character_dropout: float = 0.2
    dropout: float = 0.2

    @property
    def state_size(self) -> int:
        """The width of M: 2d."""
        return 2 * self.width

    @property
    def hidden_size(self) -> int:
        """The width of [G; M; M²]: 8d + 2d + 2d."""
        return 6 * self.state_size


class BiLstm(GradientCheckpointingLayer):  # type: ignore[misc]
    """A bidirectional LSTM. Each row is reversed within its own length, so padding comes last in both directions."""

    def __init__(self, inputs: int, config: BidafConfig) -> None:
        super().__init__()
        self.dropout = nn.Dropout(config.dropout)
        self.onward = nn.LSTM(inputs, config.width, batch_first=True)
        self.backward = nn.LSTM(inputs, config.width, batch_first=True)

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        """(batch, tokens, 2 * width), in fp32: not every device has an LSTM in half precision."""
        tokens = mask.shape[1]
        lengths = mask.sum(1, keepdim=True)  # (batch, 1)
        # Position i trades places with length - 1 - i. For padding that is negative, and wraps to the row's end.
        mirrored = (lengths - 1 - torch.arange(tokens, device=mask.device))[..., None] % tokens  # (batch, tokens, 1)
        inputs = self.dropout(inputs.float())
        with torch.autocast(inputs.device.type, enabled=False):
            onward, _ = self.onward(inputs)
            backward, _ = self.backward(inputs.take_along_dim(mirrored, dim=1))
        return torch.cat([onward, backward.take_along_dim(mirrored, dim=1)], dim=-1)


class BidafModel(WordLevelModel):
    config_class = BidafConfig

    def __init__(self, config: BidafConfig) -> None:
        super().__init__(config)
        self.contextual = BiLstm(config.width, config)
        self.similarity = Similarity(config.state_size)
        self.modelling = nn.ModuleList([BiLstm(4 * config.state_size, config), BiLstm(config.state_size, config)])
        self.ending = BiLstm(config.state_size, config)
        self.dropout = nn.Dropout(config.dropout)
        self.post_init()

    def read(self, context: Tensor, query: Tensor, context_mask: Tensor, query_mask: Tensor) -> Tensor:
        h = self.contextual(context, context_mask)  # (batch, context, 2d)
        u = self.contextual(query, query_mask)  # (batch, query, 2d)
        s = self.similarity(h, u, context_mask, query_mask)  # (batch, context, query)
        to_query = s.softmax(2) @ u  # (batch, context, 2d)
        to_context = s.amax(2).softmax(1)[:, None] @ h  # (batch, 1, 2d)
        g = fuse(h, to_query, to_context)  # (batch, context, 8d)
        m = g
        for layer in self.modelling:
            m = layer(m, context_mask)  # (batch, context, 2d)
        m2 = self.ending(m, context_mask)  # (batch, context, 2d)
        states: Tensor = self.dropout(torch.cat([g, m, m2], dim=-1))
        return states


class BidafForQuestionAnswering(WordLevelForQuestionAnswering):
    config_class = BidafConfig
    reader_class = BidafModel
