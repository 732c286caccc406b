"""The checker: a second reader, unlike the first, that writes its answer out. It is never quoted.

Where two unlike readers agree they are seldom wrong, so reflection is told how likely the checker finds each answer.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy
from transformers import AutoModelForSeq2SeqLM

from reflectnet.config import AdapterConfig
from reflectnet.documents.annotation import AnswerType
from reflectnet.documents.document import Integers
from reflectnet.errors import UserError
from reflectnet.models.batch import pad
from reflectnet.models.companion import cast_linear_layers, load_companion
from reflectnet.models.encoder import Encoder, StageModel
from reflectnet.models.pretrained import Source
from reflectnet.windows.labels import IGNORED

WORDS = {AnswerType.NO_ANSWER: "unanswerable", AnswerType.LONG_ONLY: "passage", AnswerType.YES: "yes"}
WORDS |= {AnswerType.NO: "no"}
BETWEEN_PARTS = " ; "
_PROMPT = 'Read this and answer the question. If the question is unanswerable, say "unanswerable". {text} Question: {question}'  # noqa: E501
_YES_NO_PROMPT = "{text} Question: {question} Yes or no?"  # to the other, an untuned checker replies with a quote
_MAX_REPLY = 40  # sub-words
_SPELLINGS = "yes", "no", "Yes", "No"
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
    def __init__(self, source: Source, rank: int) -> None:
        """With a `rank` of 0 it is used as published."""
        super().__init__()
        self.rank, self.every_window = rank, True
        self.source, self._tokenizer, network = load_companion(source, AutoModelForSeq2SeqLM)
        if network.config.model_type != "t5":  # `likelihoods` relies on positions being relative
            raise UserError(f"'{source.name}' is a {network.config.model_type} model. A checker is a T5")
        self.encoder = Encoder(network, AdapterConfig(rank), "checker")
        self._start, self.padding = network.config.decoder_start_token_id, network.config.pad_token_id

    @property
    def is_tuned(self) -> bool:
        """If not, it knows nothing of our `WORDS`: a yes or no must be asked for, and comes in either spelling."""
        return self.rank > 0

    def tuned(self) -> dict[str, Tensor]:
        return super().tuned() if self.is_tuned else {}

    def prompts(self, asked: Sequence[Asked]) -> list[Integers]:
        texts = [
            (_YES_NO_PROMPT if wants_yes_no and not self.is_tuned else _PROMPT).format(
                question=question,
                text=text.replace("¶", "|"),  # T5 has no sub-word for the markers' pilcrow
            )
            for question, text, wants_yes_no in asked
        ]
        return [np.array(each.ids) for each in self._tokenizer.encode_batch_fast(texts)]

    def replies(self, texts: Sequence[str]) -> list[Integers]:
        return [np.array(each.ids[:_MAX_REPLY]) for each in self._tokenizer.encode_batch_fast(list(texts))]

    def forward(self, prompts: Tensor, replies: Tensor) -> Tensor:
        """(batch,): minus the log-probability of each reply. Replies are padded with IGNORED."""
        network = self.encoder.transformer
        shifted = network.prepare_decoder_input_ids_from_labels(replies)
        logits = network(prompts, prompts != self.padding, decoder_input_ids=shifted, use_cache=False).logits
        return cross_entropy(logits.float().transpose(1, 2), replies, ignore_index=IGNORED, reduction="none").sum(1)

    @torch.no_grad()
    def read(self, prompts: Sequence[Integers], answers: Sequence[Sequence[str]]) -> list[Reply]:
        """For each prompt, the checker's own answer, and how likely it finds each of `answers`."""
        network = self.encoder.transformer
        ids = pad(prompts, self.padding, network.device)
        read: dict[str, Any] = {"attention_mask": ids != self.padding}
        read["encoder_outputs"] = network.get_encoder()(ids, **read)
        spellings = () if self.is_tuned else _SPELLINGS
        asked = [list(dict.fromkeys([*WORDS.values(), *spellings, *more])) for more in answers]
        likelihoods = [_in_one_spelling(each) if spellings else each for each in self._likelihoods(read, asked)]
        own = [max(each, key=each.__getitem__) for each in likelihoods]
        # Writing is slow, and an answer that is likelier than all others together is what it would write.
        if unsure := [row for row, each in enumerate(likelihoods) if each[own[row]] <= _EVEN]:
            texts = self._write(read)
            for row in unsure:
                own[row] = max("yes", "no", key=likelihoods[row].__getitem__) if texts[row] in spellings else texts[row]
            if any(own[row] not in likelihoods[row] for row in unsure):
                for row, new in enumerate(self._likelihoods(read, [[text] for text in own])):
                    likelihoods[row] = new | likelihoods[row]
        return [Reply(text, each[text], each) for text, each in zip(own, likelihoods, strict=True)]

    def freeze(self, dtype: torch.dtype) -> None:
        """For answering only, as `Encoder.frozen`, but in place."""
        network = self.encoder.transformer
        for name in [name for name, layer in network.named_modules() if hasattr(layer, "base_layer")]:
            layer = network.get_submodule(name)
            layer.merge()
            network.set_submodule(name, layer.base_layer)
        cast_linear_layers(network, dtype)
        self.encoder = Encoder(network, AdapterConfig(), "checker")

    def _write(self, read: dict[str, Any]) -> list[str]:
        written = self.encoder.transformer.generate(**read, max_new_tokens=_MAX_REPLY, do_sample=False, num_beams=1)
        return [text.strip() for text in self._tokenizer.decode_batch(written.tolist())]

    def _likelihoods(self, read: dict[str, Any], answers: Sequence[Sequence[str]]) -> list[dict[str, float]]:
        """A prompt's answers lie end to end in one row, and each is masked from the others."""
        network, rows = self.encoder.transformer, [self.replies(texts) for texts in answers]
        numbers = [np.repeat(np.arange(len(row)), list(map(len, row))) for row in rows]
        most = max(map(len, rows))
        owner = pad(numbers, most, network.device)  # (batch, tokens)
        targets = pad([np.concatenate(row) for row in rows], self.padding, network.device)
        shifted = torch.where(owner == owner.roll(1, 1), targets.roll(1, 1), self._start)
        shifted[:, 0] = self._start
        sees = (owner[:, :, None] == owner[:, None, :]).tril()[:, None]  # (batch, 1, tokens, tokens)
        mask = torch.where(sees, 0.0, -1e9)
        logits = network(**read, decoder_input_ids=shifted, decoder_attention_mask=mask, use_cache=False).logits
        each: Tensor = logits.float().log_softmax(2).gather(2, targets[..., None])[..., 0]  # (batch, tokens)
        sums = each.new_zeros(len(rows), most + 1).scatter_add(1, owner, each).tolist()  # (batch, answers)
        return [dict(zip(texts, values, strict=False)) for texts, values in zip(answers, sums, strict=True)]


def _in_one_spelling(likelihoods: dict[str, float]) -> dict[str, float]:
    """An untuned checker leans to "yes" over "no", and to "No" over "Yes". The mean of the two log-odds is even."""
    values = yes, no, capital_yes, capital_no = [likelihoods[word] for word in _SPELLINGS]
    either, odds = float(np.logaddexp.reduce(values)), (yes - no + capital_yes - capital_no) / 2
    even = {"yes": either - float(np.logaddexp(0, -odds)), "no": either - float(np.logaddexp(0, odds))}
    return likelihoods | {word: even[word.lower()] for word in _SPELLINGS}
