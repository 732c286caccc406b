"""The input of both architectures: a token's fixed vector and its spelling, through a highway network."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from transformers import PreTrainedConfig

SPELLING = 16  # how much of a token is spelled out: in UTF-8 bytes, so that no character is unknown
_FILTER_WIDTH = 5


class WordLevelConfig(PreTrainedConfig):  # type: ignore[misc]
    vocab_size: int = 1
    word_size: int = 300
    character_size: int = 8
    character_filters: int = 100
    width: int = 100
    """Both papers' d."""
    word_dropout: float = 0.0
    character_dropout: float = 0.0
    dropout: float = 0.0
    type_vocab_size: int = 2
    max_position_embeddings: int = 4096
    """Neither has a table of positions. This bounds the memory of attention."""


class Highway(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.transform = nn.Linear(width, width)
        self.gate = nn.Linear(width, width)

    def forward(self, inputs: Tensor) -> Tensor:
        gate: Tensor = self.gate(inputs).sigmoid()
        transformed: Tensor = self.transform(inputs).relu()
        return gate * transformed + (1 - gate) * inputs


class WordEmbedding(nn.Module):
    vectors: Tensor  # (vocabulary, word size); never trained
    spellings: Tensor  # (vocabulary, SPELLING); 0 is padding

    def __init__(self, config: WordLevelConfig) -> None:
        super().__init__()
        self.embedding_dim = config.width
        self.register_buffer("vectors", torch.zeros(config.vocab_size, config.word_size))
        self.register_buffer("spellings", torch.zeros(config.vocab_size, SPELLING, dtype=torch.uint8))
        self.characters = nn.Embedding(256, config.character_size, padding_idx=0)
        self.filters = nn.Linear(config.character_size * _FILTER_WIDTH, config.character_filters)
        self.word_dropout = nn.Dropout(config.word_dropout)
        self.character_dropout = nn.Dropout(config.character_dropout)
        self.projection = nn.Linear(config.word_size + config.character_filters, config.width, bias=False)
        self.highway = nn.Sequential(Highway(config.width), Highway(config.width))

    def fill(self, tokens: Sequence[str], vectors: Tensor) -> None:
        """Set the vector and the spelling of each token of the vocabulary."""
        self.vectors.copy_(vectors)
        spelled = b"".join(token.encode()[:SPELLING].ljust(SPELLING, b"\0") for token in tokens)
        self.spellings.copy_(torch.frombuffer(bytearray(spelled), dtype=torch.uint8).view(-1, SPELLING))

    def forward(self, ids: Tensor) -> Tensor:
        """(batch, tokens, width). Each distinct token is worked out once."""
        distinct_ids, inverse = ids.unique(return_inverse=True)  # distinct_ids[inverse] is ids
        spelling_features = self._spelling_features(distinct_ids)  # (distinct, filters)
        word_vectors = self.word_dropout(self.vectors[distinct_ids])  # (distinct, word size)
        joined = torch.cat([word_vectors, spelling_features], dim=-1)
        embedded = self.highway(self.projection(joined)).float()  # (distinct, width)
        return nn.functional.embedding(inverse, embedded)

    def _spelling_features(self, ids: Tensor) -> Tensor:
        """(ids, filters): a convolution over each token's characters, max-pooled."""
        characters = self.character_dropout(self.characters(self.spellings[ids].long()))  # (ids, SPELLING, size)
        # The convolution is a linear layer on n-grams: cuDNN would make a new plan for each number of ids.
        ngrams = characters.unfold(1, _FILTER_WIDTH, 1).flatten(2)  # (ids, n-grams, size * filter width)
        features: Tensor = self.filters(ngrams).relu().amax(1)
        return features
