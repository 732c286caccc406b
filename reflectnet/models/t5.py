"""Putting a question to an instruction-tuned T5, and reading off how likely it finds given answers."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor

from reflectnet.models.batch import pad

ANSWER_PROMPT = 'Read this and answer the question. If the question is unanswerable, say "unanswerable". {text} Question: {question}'  # noqa: E501
YES_NO_PROMPT = "{text} Question: {question} Yes or no?"  # to the other prompt, it would reply with a quote
UNANSWERABLE = "unanswerable"
YES_NO_SPELLINGS = "yes", "no", "Yes", "No"
MAX_REPLY = 40  # sub-words


class Decoder(NamedTuple):
    """A T5 decoder, on the prompts that its encoder has read."""

    logits: Callable[[Tensor, Tensor], Tensor]
    """(batch, tokens, vocabulary), from the ids and an additive mask of (batch, 1, tokens, tokens)."""
    start: int
    padding: int
    device: torch.device


def answer_likelihoods(
    decoder: Decoder, tokenizer: Tokenizer, answers: Sequence[Sequence[str]]
) -> list[dict[str, float]]:
    """For each prompt, the log-probability of each of its answers.

    A prompt's answers lie end to end in one row of the decoder, and each is masked from the others. That works because
    T5's positions are relative.
    """
    device = decoder.device
    rows = [
        [np.array(reply.ids[:MAX_REPLY]) for reply in tokenizer.encode_batch_fast(list(texts))] for texts in answers
    ]
    most_answers = max(map(len, rows))
    # For each position, the number of the answer that it belongs to. Padding has a number past the last.
    numbers = [np.repeat(np.arange(len(row)), list(map(len, row))) for row in rows]
    owner = pad(numbers, most_answers, device)  # (batch, tokens)
    targets = pad([np.concatenate(row) for row in rows], decoder.padding, device)
    # Each answer is fed its own previous sub-word, or at its start, the start token.
    shifted = torch.where(owner == owner.roll(1, 1), targets.roll(1, 1), decoder.start)
    shifted[:, 0] = decoder.start
    sees = (owner[:, :, None] == owner[:, None, :]).tril()[:, None]  # (batch, 1, tokens, tokens)
    mask = torch.where(sees, 0.0, -1e9)
    logits = decoder.logits(shifted, mask)
    by_subword = logits.float().log_softmax(2).gather(2, targets[..., None])[..., 0]  # (batch, tokens)
    by_answer = by_subword.new_zeros(len(rows), most_answers + 1).scatter_add(1, owner, by_subword)
    return [dict(zip(texts, values, strict=False)) for texts, values in zip(answers, by_answer.tolist(), strict=True)]


def yes_no_likelihoods(likelihoods: Mapping[str, float]) -> dict[str, float]:
    """For each of `YES_NO_SPELLINGS`, the log-probability of that word in either spelling.

    Flan-T5 leans to "yes" over "no", and to "No" over "Yes". The mean of the two log-odds is even.
    """
    yes, no, capital_yes, capital_no = (likelihoods[word] for word in YES_NO_SPELLINGS)
    either = float(np.logaddexp.reduce([yes, no, capital_yes, capital_no]))
    odds = (yes - no + capital_yes - capital_no) / 2
    even = {"yes": either - float(np.logaddexp(0, -odds)), "no": either - float(np.logaddexp(0, odds))}
    return {word: even[word.lower()] for word in YES_NO_SPELLINGS}
