"""The checker: a second reader, unlike the first, that writes its answer out. It is never quoted.

Where two unlike readers agree they are seldom wrong, so reflection is told how likely the checker finds each answer.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, cast

import numpy as np
import torch
from torch import Tensor

from reflectnet.config import AdapterConfig
from reflectnet.documents.annotation import AnswerType
from reflectnet.documents.document import Integers
from reflectnet.errors import UserError
from reflectnet.models.batch import pad
from reflectnet.models.companion import cast_linear_layers, load_companion
from reflectnet.models.encoder import Encoder, StageModel
from reflectnet.models.pretrained import Source
from reflectnet.models.t5 import (
    ANSWER_PROMPT,
    MAX_REPLY,
    UNANSWERABLE,
    YES_NO_PROMPT,
    YES_NO_SPELLINGS,
    Decoder,
    answer_likelihoods,
    yes_no_likelihoods,
)

WORDS = {
    AnswerType.NO_ANSWER: UNANSWERABLE,
    AnswerType.LONG_ONLY: "passage",
    AnswerType.YES: "yes",
    AnswerType.NO: "no",
}
BETWEEN_PARTS = " ; "
_EVEN = math.log(0.5)


class Reply(NamedTuple):
    text: str
    """The checker's own answer."""
    likelihood: float
    """Its log-probability."""
    likelihoods: dict[str, float]
    """Those of the answers that were put to it, and of `WORDS`."""


class Asked(NamedTuple):
    question: str
    text: str
    wants_yes_no: bool = False


def wording(kind: AnswerType, texts: Sequence[str]) -> str:
    """An answer as the checker would write it."""
    return WORDS.get(kind) or BETWEEN_PARTS.join(texts)


class Checker(StageModel):
    def __init__(self, source: Source, rank: int = 0) -> None:
        """It is used as published. Only a stored model has a `rank`, that of the adapters that it was tuned with."""
        from transformers import AutoModelForSeq2SeqLM  # slow to import

        super().__init__()
        self.rank = rank
        self.source, self._tokenizer, network = load_companion(source, AutoModelForSeq2SeqLM)
        if network.config.model_type != "t5":  # `answer_likelihoods` relies on positions being relative
            raise UserError(f"'{source.name}' is a {network.config.model_type} model. A checker is a T5")
        self.encoder = Encoder(network, AdapterConfig(rank), "checker")
        self.padding = network.config.pad_token_id

    @property
    def is_tuned(self) -> bool:
        """If not, it knows nothing of our `WORDS`: a yes or no must be asked for, and comes in either spelling."""
        return self.rank > 0

    def tuned(self) -> dict[str, Tensor]:
        return super().tuned() if self.is_tuned else {}

    def prompts(self, asked: Sequence[Asked]) -> list[Integers]:
        texts = [
            (YES_NO_PROMPT if wants_yes_no and not self.is_tuned else ANSWER_PROMPT).format(
                question=question,
                text=text.replace("¶", "|"),  # T5 has no sub-word for the markers' pilcrow
            )
            for question, text, wants_yes_no in asked
        ]
        return [np.array(encoding.ids) for encoding in self._tokenizer.encode_batch_fast(texts)]

    @torch.no_grad()
    def read(self, prompts: Sequence[Integers], answers: Sequence[Sequence[str]]) -> list[Reply]:
        """For each prompt, the checker's own answer, and how likely it finds each of `answers`."""
        network = self.encoder.transformer
        ids = pad(prompts, self.padding, network.device)
        encoded: dict[str, Any] = {"attention_mask": ids != self.padding}
        encoded["encoder_outputs"] = network.get_encoder()(ids, **encoded)

        def logits(reply_ids: Tensor, mask: Tensor) -> Tensor:
            output = network(**encoded, decoder_input_ids=reply_ids, decoder_attention_mask=mask, use_cache=False)
            return cast(Tensor, output.logits)

        decoder = Decoder(logits, network.config.decoder_start_token_id, self.padding, network.device)
        spellings = () if self.is_tuned else YES_NO_SPELLINGS
        options = [list(dict.fromkeys([*WORDS.values(), *spellings, *given])) for given in answers]
        likelihoods = answer_likelihoods(decoder, self._tokenizer, options)
        if spellings:
            likelihoods = [by_text | yes_no_likelihoods(by_text) for by_text in likelihoods]
        replies = [max(by_text, key=by_text.__getitem__) for by_text in likelihoods]

        # Writing is slow, and an answer that is likelier than all others together is what it would write.
        unsure = [row for row, reply in enumerate(replies) if likelihoods[row][reply] <= _EVEN]
        if unsure:
            written = self._write(encoded)
            for row in unsure:
                is_yes_or_no = written[row] in spellings
                replies[row] = max("yes", "no", key=likelihoods[row].__getitem__) if is_yes_or_no else written[row]
        if any(replies[row] not in likelihoods[row] for row in unsure):
            of_replies = answer_likelihoods(decoder, self._tokenizer, [[reply] for reply in replies])
            for row, new in enumerate(of_replies):
                likelihoods[row] = new | likelihoods[row]
        return [Reply(reply, by_text[reply], by_text) for reply, by_text in zip(replies, likelihoods, strict=True)]

    def freeze(self, dtype: torch.dtype) -> None:
        """For answering only, as `Encoder.frozen`, but in place."""
        network = self.encoder.transformer
        for name in [name for name, layer in network.named_modules() if hasattr(layer, "base_layer")]:
            layer = network.get_submodule(name)
            layer.merge()
            network.set_submodule(name, layer.base_layer)
        cast_linear_layers(network, dtype)
        self.encoder = Encoder(network, AdapterConfig(), "checker")

    def _write(self, encoded: dict[str, Any]) -> list[str]:
        written = self.encoder.transformer.generate(**encoded, max_new_tokens=MAX_REPLY, do_sample=False, num_beams=1)
        return [text.strip() for text in self._tokenizer.decode_batch(written.tolist())]
