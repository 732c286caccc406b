"""Tuning the two layers that turn reflection's states and features into logits, held near their old weights."""

import copy
import math
from collections.abc import Sequence
from typing import NamedTuple, cast

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from reflectnet.documents.document import Integers
from reflectnet.reading.calibrating import outcomes
from reflectnet.reading.guess import Guess
from reflectnet.reading.policy import Policy
from reflectnet.reading.search import candidates
from reflectnet.scoring.labels import is_exact
from reflectnet.training.reflecting import NEAR
from reflectnet.training.teaching.lessons import FOLDS, Lesson
from reflectnet.training.teaching.recall import Recall

_REACHES = 0.5, 1.0, 2.0, 4.0, 8.0  # about how far the prior lets each group of weights move a logit
_ITERATIONS = 30


class _Rows(NamedTuple):
    """One for each candidate."""

    inputs: Tensor
    column: Tensor
    """Which of the two logits `ask` goes by."""
    right: Tensor
    weight: Tensor
    lesson: Tensor

    def where(self, wanted: Tensor) -> "_Rows":
        return _Rows(*(each[wanted] for each in self))

    def loss(self, logits: Tensor) -> Tensor:
        given = logits.gather(1, self.column[:, None])[:, 0]
        return binary_cross_entropy_with_logits(given, self.right, self.weight, reduction="sum")


def tuned(recall: Recall, lessons: Sequence[Lesson], folds: Integers) -> tuple[nn.Sequential, list[nn.Sequential]]:
    """A scorer tuned on all the lessons, and for each fold one that has not seen it.

    The hold on the weights is loosened for as long as that lowers the loss on the unseen folds.
    """
    rows = _rows(recall, lessons)
    fold_of = torch.from_numpy(folds)[rows.lesson]
    lowest, chosen, scorers = math.inf, 0.0, [recall.scorer] * FOLDS
    for reach in _REACHES:
        tried = [_fit(recall, rows.where(fold_of != fold), reach) for fold in range(FOLDS)]
        unseen = (rows.where(fold_of == fold) for fold in range(FOLDS))
        loss = sum(float(own.loss(scorer(own.inputs))) for scorer, own in zip(tried, unseen, strict=True))
        if not loss < lowest:
            break
        lowest, chosen, scorers = loss, reach, tried
    return _fit(recall, rows, chosen), scorers


def _rows(recall: Recall, lessons: Sequence[Lesson]) -> _Rows:
    """The candidates after the first round and after the last, as reading may stop at either."""
    guesses, columns, labels, weights, owners = list[Guess](), [], [], [], []
    for number, lesson in enumerate(lessons):
        rounds = [guess.round for guess in lesson.guesses]
        stops = sorted({min(rounds), max(rounds)}) if rounds else []
        for stop in stops:
            read = [guess for guess in lesson.guesses if guess.round <= stop]
            for guess in candidates(recall.model, read, Policy(), recall.speed):
                guesses.append(guess)
                columns.append(int(guess.answer.has_short or bool(guess.evidence)))
                labels.append(_label(lesson, guess))
                weights.append(1 / len(stops))
                owners.append(number)
    column, lesson_of = torch.tensor(columns, dtype=torch.long), torch.tensor(owners, dtype=torch.long)
    return _Rows(recall.inputs(guesses), column, torch.tensor(labels), torch.tensor(weights), lesson_of)


def _label(lesson: Lesson, guess: Guess) -> float:
    answered = lesson.answered([guess])
    [outcome] = outcomes([answered], "heuristic")["given"]
    label = lesson.label
    is_near = label and label.answers and guess.evidence and not is_exact(label, answered.guesses[0].texts)
    return outcome.right * (NEAR if is_near else 1.0)


def _fit(recall: Recall, rows: _Rows, reach: float) -> nn.Sequential:
    """The likeliest weights under a normal prior around the old ones.

    Steps are scaled so that each of the states, the features, the hidden layer and the bias moves a logit by about
    `reach` at one standard deviation. So one range of `reach` serves models of any size.
    """
    scorer = copy.deepcopy(recall.scorer)
    if not len(rows.inputs):
        return scorer
    first, activation, last = cast(tuple[nn.Linear, nn.Module, nn.Linear], tuple(scorer))
    before, mean = first(rows.inputs), rows.inputs.mean(0)  # (rows, hidden), (inputs,)
    centred, gain = rows.inputs - mean, _size(last.weight) / 2  # the activation's slope is about a half
    groups = centred.tensor_split([-recall.feature_count], dim=1)
    first_scale = torch.cat([torch.full(group.shape[1:], reach / gain / _size(group)) for group in groups])
    last_scale = reach / _size(activation(before))
    steps = [torch.zeros_like(weight, requires_grad=True) for weight in (first.weight, last.weight, last.bias)]
    optimizer = torch.optim.LBFGS(steps, max_iter=_ITERATIONS, history_size=8, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimizer.zero_grad()
        hidden = activation(before + centred @ (steps[0] * first_scale).T)
        logits = last(hidden) + hidden @ (steps[1] * last_scale).T + steps[2] * reach  # (rows, 2)
        total = rows.loss(logits) + sum(step.square().sum() for step in steps) / 2
        total.backward()
        return total

    optimizer.step(loss)
    with torch.no_grad():
        first.weight.add_(steps[0] * first_scale)
        first.bias.sub_((steps[0] * first_scale) @ mean)
        last.weight.add_(steps[1] * last_scale)
        last.bias.add_(steps[2] * reach)
    return scorer


def _size(rows: Tensor) -> float:
    """The root mean square of the rows' lengths, kept from zero."""
    return max(float(rows.square().sum(1).mean().sqrt()), 1e-2)
