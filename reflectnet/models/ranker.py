"""The ranker: a pretrained cross-encoder that says how well a text suits a question. It is only run, never tuned."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from tokenizers import Encoding
from torch import Tensor, nn
from transformers import AutoModelForSequenceClassification

from reflectnet.errors import UserError
from reflectnet.models.batch import Batch
from reflectnet.models.companion import cast_linear_layers, load_companion
from reflectnet.models.encoder import reads_segments
from reflectnet.models.pretrained import Source

_MAX_LENGTH = 320  # sub-words of a question and a text together
_BATCH_TOKENS = 2**14
_CPU_BATCH_TOKENS = 768  # there, padding costs more than a full batch gains


class Ranker(nn.Module):
    def __init__(self, source: Source) -> None:
        super().__init__()
        self.source, self._tokenizer, self.network = load_companion(source, AutoModelForSequenceClassification)
        if self.network.config.num_labels != 1:
            raise UserError(f"'{source.name}' is no ranker, as it gives several scores. Name a cross-encoder")
        max_positions = self.network.config.max_position_embeddings - 2  # RoBERTa cannot use its first two
        self._tokenizer.enable_truncation(min(_MAX_LENGTH, max_positions))

    @torch.no_grad()
    def forward(self, question: str, texts: Sequence[str]) -> NDArray[np.float32]:
        """A logit for each text. No batch holds two questions, so one cannot change another's scores."""
        pairs = self._tokenizer.encode_batch_fast([(question, text) for text in texts])
        device = self.network.device
        batch_tokens = _CPU_BATCH_TOKENS if device.type == "cpu" else _BATCH_TOKENS
        scores = torch.empty(len(texts), device=device)
        for indices in _batches_by_length([len(pair) for pair in pairs], batch_tokens):
            scores[indices] = self._score([pairs[index] for index in indices])
        return scores.cpu().numpy()

    def freeze(self, dtype: torch.dtype) -> None:
        cast_linear_layers(self.network, dtype)

    def _score(self, pairs: Sequence[Encoding]) -> Tensor:
        """(pairs,), in fp32."""
        config = self.network.config
        ids = [np.array(pair.ids) for pair in pairs]
        segments = [np.array(pair.type_ids) for pair in pairs]
        batch = Batch.of(ids, segments, config.pad_token_id or 0, self.network.device)
        inputs = {"input_ids": batch.ids, "attention_mask": batch.attention}
        if reads_segments(config):
            inputs["token_type_ids"] = batch.segments
        logits: Tensor = self.network(**inputs).logits  # (pairs, 1)
        return logits[:, 0].float()


def _batches_by_length(lengths: Sequence[int], max_tokens: int) -> Iterator[list[int]]:
    """Indices, the longest first, in batches of up to `max_tokens` with their padding."""
    waiting = sorted(range(len(lengths)), key=lambda index: -lengths[index])
    while waiting:
        longest = lengths[waiting[0]]
        size = max(max_tokens // longest, 1)
        yield waiting[:size]
        del waiting[:size]
