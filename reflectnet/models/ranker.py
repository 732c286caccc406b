"""The ranker: a pretrained cross-encoder that says how well a text suits a question. It is only run, never tuned."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from tokenizers import Encoding
from torch import Tensor

from reflectnet.errors import UserError
from reflectnet.models.batch import Batch
from reflectnet.models.companion import cast_linear_layers, load_companion
from reflectnet.models.encoder import reads_segments
from reflectnet.models.network import Network, Parts, token_rows
from reflectnet.models.runtime import Runtime
from reflectnet.models.sources import Source, pinned
from reflectnet.windows.tokenizer import plain_tokenizer

_MAX_LENGTH = 320  # sub-words of a question and a text together
_BATCH_TOKENS = 2**14
_CPU_BATCH_TOKENS = 768  # there, padding costs more than a full batch gains


class _CrossEncoder(Network):
    def __init__(self, transformer: Any) -> None:
        super().__init__()
        self.transformer = transformer

    def forward(self, ids: Tensor, segments: Tensor, attention: Tensor) -> tuple[Tensor]:
        """(pairs,), in fp32."""
        inputs = {"input_ids": ids, "attention_mask": attention}
        if reads_segments(self.transformer.config):
            inputs["token_type_ids"] = segments
        return (self.transformer(**inputs).logits[:, 0].float(),)

    def example(self) -> tuple[Tensor, ...]:
        return token_rows(3)


def _build(source: Source, dtype: torch.dtype) -> Parts:
    from transformers import AutoModelForSequenceClassification

    _, tokenizer, transformer = load_companion(source, AutoModelForSequenceClassification)
    config = transformer.config
    if config.num_labels != 1:
        raise UserError(f"'{source.name}' is no ranker, as it gives several scores. Name a cross-encoder")
    cast_linear_layers(transformer, dtype)
    max_positions = config.max_position_embeddings - 2  # RoBERTa cannot use its first two
    facts = {"max_length": min(_MAX_LENGTH, max_positions), "padding": config.pad_token_id or 0}
    return Parts(tokenizer.to_str(), facts, {"ranker": _CrossEncoder(transformer)})


class Ranker:
    def __init__(self, source: Source, runtime: Runtime) -> None:
        parts = runtime.load("ranker", source, _build)
        self.source = pinned(source)
        self._runtime = runtime
        self._network = parts.networks["ranker"]
        self._padding = parts.facts["padding"]
        self._tokenizer = plain_tokenizer(parts.tokenizer)
        self._tokenizer.enable_truncation(parts.facts["max_length"])

    @torch.no_grad()
    def __call__(self, question: str, texts: Sequence[str]) -> NDArray[np.float32]:
        """A logit for each text. No batch holds two questions, so one cannot change another's scores."""
        pairs = self._tokenizer.encode_batch_fast([(question, text) for text in texts])
        device = self._runtime.device
        batch_tokens = self._runtime.batch_limit(_CPU_BATCH_TOKENS if device.type == "cpu" else _BATCH_TOKENS)
        scores = torch.empty(len(texts), device=device)
        batches = list(_batches_by_length([len(pair) for pair in pairs], batch_tokens))
        by_batch = self._runtime.map(self._score, ([pairs[index] for index in indices] for indices in batches))
        for indices, batch_scores in zip(batches, by_batch, strict=True):
            scores[indices] = batch_scores
        return scores.cpu().numpy()

    def _score(self, pairs: Sequence[Encoding]) -> Tensor:
        ids = [np.array(pair.ids) for pair in pairs]
        segments = [np.array(pair.type_ids) for pair in pairs]
        batch = Batch.of(ids, segments, self._padding, self._runtime.device)
        with self._runtime.autocast():
            logits: Tensor = self._network(batch.ids, batch.segments, batch.attention)[0]
        return logits


def _batches_by_length(lengths: Sequence[int], max_tokens: int) -> Iterator[list[int]]:
    """Indices, the longest first, in batches of up to `max_tokens` with their padding."""
    waiting = sorted(range(len(lengths)), key=lambda index: -lengths[index])
    while waiting:
        longest = lengths[waiting[0]]
        size = max(max_tokens // longest, 1)
        yield waiting[:size]
        del waiting[:size]
