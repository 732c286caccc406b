"""The embedder's network: a text's vector is the mean of its sub-words' states."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from reflectnet.models.batch import Batch
from reflectnet.models.companion import cast_linear_layers, load_companion
from reflectnet.models.network import Network, Parts, token_rows
from reflectnet.models.runtime import Runtime
from reflectnet.models.sources import Source
from reflectnet.windows.tokenizer import plain_tokenizer

_MAX_LENGTH = 256  # sub-words
_BATCH_SIZE = 8


class _Summed(Network):
    def __init__(self, transformer: Any) -> None:
        super().__init__()
        self.transformer = transformer

    def forward(self, ids: Tensor, attention: Tensor) -> tuple[Tensor]:
        """(batch, hidden): the sum points the way that the mean does."""
        hidden = self.transformer(ids, attention).last_hidden_state.float()  # (batch, tokens, hidden)
        return ((hidden * attention[..., None]).sum(1),)

    def example(self) -> tuple[Tensor, ...]:
        return token_rows(2)


def _build(source: Source, dtype: torch.dtype) -> Parts:
    from transformers import AutoModel

    _, tokenizer, transformer = load_companion(source, AutoModel)
    cast_linear_layers(transformer, dtype)
    config = transformer.config
    facts = {
        "max_length": min(_MAX_LENGTH, config.max_position_embeddings - 2),
        "padding": config.pad_token_id or 0,
        "size": config.hidden_size,
    }
    return Parts(tokenizer.to_str(), facts, {"embedder": _Summed(transformer)})


class MeanPooler:
    def __init__(self, source: Source, runtime: Runtime) -> None:
        parts = runtime.load("embedder", source, _build)
        self._runtime = runtime
        self._network = parts.networks["embedder"]
        self._facts = parts.facts
        self._tokenizer = plain_tokenizer(parts.tokenizer)
        self._tokenizer.enable_truncation(parts.facts["max_length"])

    @torch.no_grad()
    def __call__(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """(texts, dimensions), each of length 1."""
        ids = [np.array(encoding.ids) for encoding in self._tokenizer.encode_batch_fast(texts)]
        by_length = sorted(range(len(ids)), key=lambda index: len(ids[index]))
        vectors = torch.empty(len(ids), self._facts["size"])
        batch_size = self._runtime.batch_limit(_BATCH_SIZE)
        batches = [by_length[first : first + batch_size] for first in range(0, len(ids), batch_size)]
        by_batch = self._runtime.map(self._sums, ([ids[index] for index in indices] for indices in batches))
        for indices, sums in zip(batches, by_batch, strict=True):
            vectors[indices] = sums
        return nn.functional.normalize(vectors).numpy()

    def _sums(self, rows: Sequence[NDArray[np.int64]]) -> Tensor:
        batch = Batch.of(rows, rows, self._facts["padding"], self._runtime.device)
        with self._runtime.autocast():
            sums: Tensor = self._network(batch.ids, batch.attention)[0]
        return sums.cpu()
