"""The embedder: a pretrained E5 model, which puts a question near the passages that answer it. It is never tuned."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn
from transformers import AutoModel

from reflectnet.models.batch import Batch
from reflectnet.models.companion import load_companion
from reflectnet.models.pretrained import Source

DEFAULT_EMBEDDER = Source("intfloat/e5-small-v2", "ffb93f3bd4047442299a41ebb6fa998a38507c52")
Vectors = NDArray[np.float32]
_MAX_LENGTH = 256  # sub-words
_BATCH_SIZE = 8


class Embedder(nn.Module):
    def __init__(self, source: Source) -> None:
        super().__init__()
        self.source, self._tokenizer, self.network = load_companion(source, AutoModel)
        self._tokenizer.enable_truncation(min(_MAX_LENGTH, self.network.config.max_position_embeddings - 2))

    @property
    def name(self) -> str:
        """Vectors of two embedders can be compared only if this is the same."""
        return f"{self.source.name}@{self.source.revision}"

    def question(self, text: str) -> Vectors:
        """(dimensions,), of length 1."""
        vector: Vectors = self._embed([f"query: {text}"])[0]
        return vector

    def passages(self, texts: Sequence[str]) -> Vectors:
        """(texts, dimensions), each of length 1."""
        return self._embed([f"passage: {text}" for text in texts])

    @torch.no_grad()
    def _embed(self, texts: Sequence[str]) -> Vectors:
        ids = [np.array(encoding.ids) for encoding in self._tokenizer.encode_batch_fast(texts)]
        by_length = sorted(range(len(ids)), key=lambda index: len(ids[index]))
        vectors = torch.empty(len(ids), self.network.config.hidden_size)
        for first in range(0, len(ids), _BATCH_SIZE):
            indices = by_length[first : first + _BATCH_SIZE]
            rows = [ids[index] for index in indices]
            batch = Batch.of(rows, rows, self.network.config.pad_token_id or 0, self.network.device)
            hidden = self.network(batch.ids, batch.attention).last_hidden_state.float()  # (batch, tokens, hidden)
            vectors[indices] = (hidden * batch.attention[..., None]).sum(1).cpu()
        return nn.functional.normalize(vectors).numpy()
