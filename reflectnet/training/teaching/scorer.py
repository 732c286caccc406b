"""Tuning the scorer on rows of states and features, held near its old weights."""

import copy
import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, gelu, normalize

from reflectnet.config import Speed
from reflectnet.documents.document import Integers
from reflectnet.methods.base import Candidate
from reflectnet.methods.effort import EFFORTS
from reflectnet.methods.runner import scorer_rows
from reflectnet.models.scorer import Scorer
from reflectnet.reading.labelling import as_quoted, targets
from reflectnet.training.teaching.lessons import FOLDS, Lesson
from reflectnet.training.teaching.variant import Variant

_PRIOR_WIDTHS = 0.25, 0.5, 1.0, 2.0, 4.0, 8.0  # about how far the prior lets each group of weights move a logit
_ITERATIONS = 30
_OTHER_SPEED_WEIGHT = 0.3  # of a question as a speed reads it that is not the one taught
_LEAST_DEVIATION = 1e-3  # of a state's number, as a share of the numbers' usual size


class Tuned(NamedTuple):
    on_all: Scorer
    without_fold: list[Scorer]
    """For each fold, one that has not seen it."""


class _Rows(NamedTuple):
    """One for each candidate."""

    states: Tensor
    features: Tensor
    targets: Tensor  # (rows, 2)
    weights: Tensor  # (rows, 2); zero for an output that `ask` does not go by
    lesson: Tensor

    def where(self, wanted: Tensor) -> "_Rows":
        return _Rows(*(column[wanted] for column in self))

    def loss(self, logits: Tensor) -> Tensor:
        return binary_cross_entropy_with_logits(logits, self.targets, self.weights, reduction="sum")


def tuned(variant: Variant, lessons: Mapping[Speed, Sequence[Lesson]], folds: Integers) -> Tuned:
    """The prior is widened for as long as that lowers the loss on the unseen folds."""
    rows = _rows(variant, lessons)
    fold_of_row = torch.from_numpy(folds)[rows.lesson]
    lowest_loss = math.inf
    best_width = 0.0
    best_scorers = [variant.scorer] * FOLDS
    for width in _PRIOR_WIDTHS:
        scorers = [_fit(variant.scorer, rows.where(fold_of_row != fold), width) for fold in range(FOLDS)]
        loss = 0.0
        for fold, scorer in enumerate(scorers):
            unseen = rows.where(fold_of_row == fold)
            loss += float(unseen.loss(scorer(unseen.states, unseen.features)))
        if not loss < lowest_loss:
            break
        lowest_loss = loss
        best_width = width
        best_scorers = scorers
    return Tuned(_fit(variant.scorer, rows, best_width), best_scorers)


def _rows(variant: Variant, lessons: Mapping[Speed, Sequence[Lesson]]) -> _Rows:
    """The first shortlist of each lesson and its last, as reading may stop at either."""
    candidates: list[Candidate] = []
    row_targets = []
    row_weights = []
    lesson_numbers = []
    for speed, speed_lessons in lessons.items():
        speed_weight = 1.0 if speed == variant.effort.speed else _OTHER_SPEED_WEIGHT
        for number, lesson in enumerate(speed_lessons):
            shortlists = variant.predictor.method.shortlists(lesson.candidates, EFFORTS[speed])
            del shortlists[1:-1]
            for candidate in (candidate for shortlist in shortlists for candidate in shortlist):
                candidates.append(candidate)
                row_targets.append(targets(lesson.truth, as_quoted(candidate, lesson.documents)))
                row_weights.append([is_used * speed_weight / len(shortlists) for is_used in _used_outputs(candidate)])
                lesson_numbers.append(number)
    return _Rows(
        *scorer_rows(candidates, variant.scorer),
        targets=torch.tensor(row_targets).view(len(candidates), 2),
        weights=torch.tensor(row_weights).view(len(candidates), 2),
        lesson=torch.tensor(lesson_numbers, dtype=torch.long),
    )


def _used_outputs(candidate: Candidate) -> list[bool]:
    """Where there are chunks, the first output chooses among them, and the second among a chunk's answers."""
    return [candidate.chunk is not None or output == candidate.given_output for output in range(2)]


def _fit(old: Scorer, rows: _Rows, width: float) -> Scorer:
    """The likeliest weights under a normal prior around the old ones.

    Changes are scaled so that each of the states, the features, the hidden layer and the bias moves a logit by about
    `width` at one standard deviation. So one range of widths serves models of any size.
    """
    scorer = copy.deepcopy(old)
    if not len(rows.lesson):
        return scorer
    inputs = scorer.joined(rows.states, rows.features)  # (rows, inputs)
    old_hidden = scorer.hidden(inputs)  # (rows, hidden), before the activation
    mean = inputs.mean(0)
    transform = torch.block_diag(_state_transform(rows.states), torch.eye(rows.features.shape[1]))  # (inputs, inputs)
    centred = (inputs - mean) @ transform

    gain = _size(scorer.output.weight) / 2  # the activation's slope is about a half
    groups = centred.tensor_split([scorer.state_size], dim=1)  # the states, and the features
    hidden_scale = torch.cat([torch.full(group.shape[1:], width / gain / _size(group)) for group in groups])
    output_scale = width / _size(gelu(old_hidden))

    # In standard deviations of the prior.
    hidden_change = torch.zeros_like(scorer.hidden.weight, requires_grad=True)
    output_change = torch.zeros_like(scorer.output.weight, requires_grad=True)
    bias_change = torch.zeros_like(scorer.output.bias, requires_grad=True)
    changes = [hidden_change, output_change, bias_change]
    optimizer = torch.optim.LBFGS(changes, max_iter=_ITERATIONS, history_size=8, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimizer.zero_grad()
        hidden = gelu(old_hidden + centred @ (hidden_change * hidden_scale).T)
        logits = scorer.output(hidden) + hidden @ (output_change * output_scale).T + bias_change * width  # (rows, 2)
        total = rows.loss(logits) + sum(change.square().sum() for change in changes) / 2
        total.backward()
        return total

    optimizer.step(loss)
    with torch.no_grad():
        weight_change = (hidden_change * hidden_scale) @ transform.T  # (hidden, inputs)
        scorer.hidden.weight.add_(weight_change)
        scorer.hidden.bias.sub_(weight_change @ mean)  # the change was fitted on centred inputs
        scorer.output.weight.add_(output_change * output_scale)
        scorer.output.bias.add_(bias_change * width)
    return scorer


def _state_transform(states: Tensor) -> Tensor:
    """(state, state): it gives each number a deviation of 1, and removes the direction of the states' mean.

    The state of a chunk that was not judged is zero, and the others lie far from it. That one difference would use up
    the prior, and a change along it would move every judged chunk against every unjudged one, at all speeds.
    """
    known = states[states.any(1)]
    if not len(known):
        return states.new_zeros(states.shape[1], states.shape[1])
    deviation = known.std(0, correction=0).clamp(min=_LEAST_DEVIATION * float(known.abs().mean()))
    mean_direction = normalize(known.mean(0) / deviation, dim=0)
    across_mean = torch.eye(len(deviation)) - torch.outer(mean_direction, mean_direction)
    return across_mean / deviation[:, None]


def _size(rows: Tensor) -> float:
    """The root mean square of the rows' lengths, kept from zero."""
    return max(float(rows.square().sum(1).mean().sqrt()), 1e-2)
