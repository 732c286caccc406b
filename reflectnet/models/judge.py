"""The judge: a frozen, instruction-tuned T5 that reads a question with a passage. It writes nothing that is quoted.

Asked whether the passage answers the question, its hidden state is the `h` that reflection scores. Asked the question
itself, it says how likely it finds each of the reader's short answers.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple, cast

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from reflectnet.errors import UserError
from reflectnet.models.batch import pad
from reflectnet.models.companion import load_companion
from reflectnet.models.network import REPLY_TOKENS, TOKENS, Network, Parts, token_rows
from reflectnet.models.runtime import Runtime
from reflectnet.models.sources import Source
from reflectnet.models.t5 import ANSWER_PROMPT, YES_NO_PROMPT, Decoder, answer_likelihoods
from reflectnet.windows.tokenizer import plain_tokenizer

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


class _Half(Network):
    """T5's encoder or its decoder."""

    def __init__(self, t5: Any) -> None:
        super().__init__()
        self.t5 = t5

    def has_outliers(self, layer_name: str) -> bool:
        return layer_name.endswith(".wo")  # the feed-forward block's output


class _Encoder(_Half):
    def forward(self, ids: Tensor, attention: Tensor) -> tuple[Tensor]:
        """(batch, tokens, hidden)"""
        return (self.t5.encoder(ids, attention).last_hidden_state,)

    def example(self) -> tuple[Tensor, ...]:
        return token_rows(2)


class _Decoder(_Half):
    def forward(self, encoded: Tensor, attention: Tensor, ids: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """(batch, reply tokens, hidden), and the logits of the next sub-word. `mask` is that of self-attention."""
        states = self.t5.decoder(
            ids, mask, encoder_hidden_states=encoded, encoder_attention_mask=attention, use_cache=False
        ).last_hidden_state
        return states.float(), self.t5.lm_head(states)

    def example(self) -> tuple[Tensor, ...]:
        encoded = torch.zeros(1, TOKENS, self.t5.config.d_model)
        ids = torch.ones(1, REPLY_TOKENS, dtype=torch.long)
        return encoded, *token_rows(1), ids, torch.zeros(1, 1, REPLY_TOKENS, REPLY_TOKENS)


def _build(source: Source, dtype: torch.dtype) -> Parts:
    from transformers import AutoModelForSeq2SeqLM

    dtype = torch.float32 if dtype == torch.float16 else dtype  # T5 overflows in fp16
    _, tokenizer, t5 = load_companion(source, AutoModelForSeq2SeqLM, dtype)
    if t5.config.model_type != "t5":
        raise UserError(f"'{source.name}' is a {t5.config.model_type} model. A judge is a T5")
    # The layers' outputs are added onto the embeddings. In fp32 that sum keeps its small terms.
    for stack in (t5.encoder, t5.decoder):
        stack.embed_tokens.register_forward_hook(lambda _layer, _ids, embedded: embedded.float())
    # The same function as Flan-T5's activation, in one operation where that takes seven.
    for layer in t5.modules():
        if type(getattr(layer, "act", None)).__name__ == "NewGELUActivation":
            layer.act = nn.GELU(approximate="tanh")
    yes, no = (t5.lm_head.weight[tokenizer.encode(word).ids[0]].float() for word in ("yes", "no"))
    facts = {
        "start": t5.config.decoder_start_token_id,
        "padding": t5.config.pad_token_id,
        "towards_yes": (yes - no).tolist(),
        # The first T5s share their output weights with their embeddings, and scale their states down before them.
        "logit_scale": t5.config.d_model**-0.5 if t5.config.scale_decoder_outputs else 1.0,
    }
    return Parts(tokenizer.to_str(), facts, {"encoder": _Encoder(t5), "decoder": _Decoder(t5)})


class Judge:
    def __init__(self, source: Source, runtime: Runtime) -> None:
        parts = runtime.load("judge", source, _build, is_large=True)
        self._runtime = runtime
        self._tokenizer = plain_tokenizer(parts.tokenizer)
        self._encoder = parts.networks["encoder"]
        self._decoder = parts.networks["decoder"]
        self._start = parts.facts["start"]
        self._padding = parts.facts["padding"]
        self._logit_scale = parts.facts["logit_scale"]
        self._towards_yes = np.array(parts.facts["towards_yes"], np.float32)  # (hidden,)

    @torch.no_grad()
    def judge(self, pairs: Sequence[tuple[str, str]]) -> list[Judgement]:
        """For each question and passage, whether the one answers the other."""
        prompts = [_JUDGE_PROMPT.format(question=question, text=text) for question, text in pairs]
        judgements = {}
        for indices, encoded, attention in self._encode(prompts):
            first_step = attention.new_full((len(indices), 1), self._start)
            sees_itself = encoded.new_zeros(len(indices), 1, 1, 1)
            states, _ = self._decoder(encoded, attention, first_step, sees_itself)
            for index, state in zip(indices, states[:, 0].cpu().numpy(), strict=True):
                judgements[index] = Judgement(state, float(state @ self._towards_yes))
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
            decoder = Decoder(partial(self._logits, encoded, attention), self._start, self._padding, encoded.device)
            answers = [quizzes[index].answers for index in indices]
            likelihoods |= zip(indices, answer_likelihoods(decoder, self._tokenizer, answers), strict=True)
        return [likelihoods[index] for index in range(len(quizzes))]

    def _logits(self, encoded: Tensor, attention: Tensor, ids: Tensor, mask: Tensor) -> Tensor:
        _, logits = self._decoder(encoded, attention, ids, mask)
        return cast(Tensor, logits * self._logit_scale)

    def _encode(self, prompts: Sequence[str]) -> Iterator[tuple[list[int], Tensor, Tensor]]:
        """Batches for the decoder: the prompts' indices, the encoder's states, and the mask of their padding.

        The decoder takes so few steps that its time goes on fetching weights, so its batches are always full.
        """
        device = self._runtime.device
        batch_size = self._runtime.batch_limit(_BATCH_SIZE)
        ids = [self._subwords(prompt) for prompt in prompts]
        by_length = sorted(range(len(ids)), key=lambda index: len(ids[index]))
        for first in range(0, len(ids), batch_size):
            indices = by_length[first : first + batch_size]
            states: dict[int, Tensor] = {}
            for batch in _of_like_length(indices, ids):
                padded = pad([ids[index] for index in batch], self._padding, device)
                [hidden] = self._encoder(padded, (padded != self._padding).long())  # (batch, tokens, hidden)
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
