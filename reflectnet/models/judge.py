"""The judge: a frozen, instruction-tuned T5 that reads a question with a passage. It writes nothing that is quoted.

Asked whether the passage answers the question, its hidden state is the `h` that reflection scores. Asked the question
itself, it says how likely it finds each of the reader's short answers.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModelForSeq2SeqLM
from transformers.modeling_outputs import BaseModelOutput

from reflectnet.errors import UserError
from reflectnet.models.batch import pad
from reflectnet.models.companion import load_companion
from reflectnet.models.pretrained import Source
from reflectnet.models.t5 import ANSWER_PROMPT, YES_NO_PROMPT, answer_likelihoods

_JUDGE_PROMPT = (
    '{text}\nDoes that passage have the information to answer the question "{question}"?\nOPTIONS:\n- no\n- yes'
)
_MAX_PROMPT = 512  # sub-words. A longer prompt loses the middle of its passage
_BATCH_SIZE = 12
_MAX_PADDING = 1.1  # the encoder reads prompts together if the longest is at most this many times the shortest
# T5 has no sub-word for these, so a ticked box would read as an empty one.
_SPELLED_OUT = str.maketrans(
    {"☒": "[x]", "☑": "[x]", "✓": "[x]", "✔": "[x]", "☐": "[ ]", "≤": " at most ", "≥": " at least ", "<": " under "}
)


class Judgement(NamedTuple):
    state: NDArray[np.float32]
    """(hidden,): the decoder's last hidden state, as it is about to say yes or no."""
    odds: float
    """The log-odds of "yes, the passage answers the question"."""


class Quiz(NamedTuple):
    """A question on a passage, and the answers to choose from."""

    question: str
    text: str
    answers: tuple[str, ...]
    wants_yes_no: bool


class Judge(nn.Module):
    def __init__(self, source: Source, dtype: torch.dtype) -> None:
        super().__init__()
        self.source, self._tokenizer, self.network = load_companion(source, AutoModelForSeq2SeqLM, dtype)
        if self.network.config.model_type != "t5":
            raise UserError(f"'{source.name}' is a {self.network.config.model_type} model. A judge is a T5")
        # The layers' outputs are added onto the embeddings. In fp32 that sum keeps its small terms.
        for stack in (self.network.encoder, self.network.decoder):
            stack.embed_tokens.register_forward_hook(lambda _layer, _ids, embedded: embedded.float())
        # The same function as Flan-T5's activation, in one operation where that takes seven.
        for layer in self.network.modules():
            if type(getattr(layer, "act", None)).__name__ == "NewGELUActivation":
                layer.act = nn.GELU(approximate="tanh")
        self._yes, self._no = (self._tokenizer.encode(word).ids[0] for word in ("yes", "no"))

    @torch.no_grad()
    def judge(self, pairs: Sequence[tuple[str, str]]) -> list[Judgement]:
        """For each question and passage, whether the one answers the other."""
        prompts = [_JUDGE_PROMPT.format(question=question, text=text) for question, text in pairs]
        output_weights = self.network.lm_head.weight
        towards_yes = output_weights[self._yes].float() - output_weights[self._no].float()  # (hidden,)
        judgements = {}
        for indices, encoded, attention in self._encode(prompts):
            first_step = attention.new_full((len(indices), 1), self.network.config.decoder_start_token_id)
            decoded = self.network.decoder(
                first_step, encoder_hidden_states=encoded, encoder_attention_mask=attention, use_cache=False
            )
            states = decoded.last_hidden_state[:, 0].float()  # (batch, hidden)
            for index, state, odds in zip(indices, states.cpu().numpy(), (states @ towards_yes).tolist(), strict=True):
                judgements[index] = Judgement(state, odds)
        return [judgements[index] for index in range(len(pairs))]

    @torch.no_grad()
    def check(self, quizzes: Sequence[Quiz]) -> list[dict[str, float]]:
        """For each quiz, the log-probability that the judge would write each of its answers."""
        prompts = [
            (YES_NO_PROMPT if quiz.wants_yes_no else ANSWER_PROMPT).format(question=quiz.question, text=quiz.text)
            for quiz in quizzes
        ]
        likelihoods: dict[int, dict[str, float]] = {}
        for indices, encoded, attention in self._encode(prompts):
            read: dict[str, Any] = {"encoder_outputs": BaseModelOutput(encoded), "attention_mask": attention}
            answers = [quizzes[index].answers for index in indices]
            likelihoods |= zip(indices, answer_likelihoods(self.network, self._tokenizer, read, answers), strict=True)
        return [likelihoods[index] for index in range(len(quizzes))]

    def _encode(self, prompts: Sequence[str]) -> Iterator[tuple[list[int], Tensor, Tensor]]:
        """Batches for the decoder: the prompts' indices, the encoder's states, and the mask of their padding.

        The decoder takes so few steps that its time goes on fetching weights, so its batches are always full.
        """
        device, padding = self.network.device, self.network.config.pad_token_id
        ids = [self._subwords(prompt) for prompt in prompts]
        by_length = sorted(range(len(ids)), key=lambda index: len(ids[index]))
        for first in range(0, len(ids), _BATCH_SIZE):
            indices = by_length[first : first + _BATCH_SIZE]
            states: dict[int, Tensor] = {}
            for batch in _of_like_length(indices, ids):
                padded = pad([ids[index] for index in batch], padding, device)
                hidden = self.network.encoder(padded, padded != padding).last_hidden_state  # (batch, tokens, hidden)
                states |= {index: row[: len(ids[index])] for index, row in zip(batch, hidden, strict=True)}
            attention = pad([np.ones_like(ids[index]) for index in indices], 0, device)
            yield indices, pad_sequence([states[index] for index in indices], batch_first=True), attention

    def _subwords(self, prompt: str) -> NDArray[np.int64]:
        ids = self._tokenizer.encode(prompt.translate(_SPELLED_OUT)).ids
        if len(ids) > _MAX_PROMPT:
            ids = ids[: _MAX_PROMPT // 2] + ids[-_MAX_PROMPT // 2 :]
        return np.array(ids, np.int64)


def _of_like_length(shortest_first: Sequence[int], ids: Sequence[NDArray[np.int64]]) -> Iterator[list[int]]:
    batch: list[int] = []
    for index in shortest_first:
        if batch and len(ids[index]) > _MAX_PADDING * len(ids[batch[0]]):
            yield batch
            batch = []
        batch.append(index)
    yield batch
