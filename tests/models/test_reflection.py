"""Reflection must read the answer: on a task where the text and the features say nothing, only the marks can tell."""

import numpy as np
import pytest
import torch

from reflectnet.config import ReflectionConfig
from reflectnet.documents.annotation import AnswerType
from reflectnet.models.batch import Batch
from reflectnet.models.reflection import ReflectionModel, ReflectionShape, mark_answer, reflection_loss
from tests.builders import CPU, untrained_model

RIGHT, WRONG, LENGTH = 7, 8, 8


def examples(random, count):
    """Each window has a right word and a wrong one among others, and one of the two is marked."""
    ids, right, marks = random.integers(10, 20, (count, LENGTH)), random.random(count) < 0.5, []
    ids[:, 0] = 0
    for row, is_right in zip(ids, right, strict=True):
        places = 1 + random.permutation(LENGTH - 1)[:2]
        row[places], at = (RIGHT, WRONG), places[0 if is_right else 1]
        marks.append(mark_answer(np.arange(LENGTH) > 0, AnswerType.SINGLE_SPAN, [(at, at + 1)]))
    inputs = Batch.of(list(ids), list(ids * 0), 1, CPU), torch.tensor(np.array(marks)), torch.zeros(count, 1)
    return inputs, torch.tensor(right).float()[:, None].expand(-1, 2)


@pytest.mark.parametrize(
    ("span_states", "without", "learns"),
    [
        (False, [], True),
        (False, ["answer_embedding"], False),
        (True, [], True),
        (True, ["answer_embedding"], True),
        (True, ["answer_embedding", "span_states"], False),
    ],
)
def test_it_learns_a_task_that_only_the_marks_can_solve(encoder, span_states, without, learns):
    settings = ReflectionConfig(hidden_size=16, without=without)
    shape = ReflectionShape.of(settings, {"head_features": ["nothing"]}, span_states)
    reflection = ReflectionModel(untrained_model(encoder).mrc.encoder, shape).eval()
    random = np.random.default_rng(0)
    reflection.unfreeze()
    optimiser = torch.optim.Adam(reflection.parameters(), 3e-3)
    for _ in range(250):
        inputs, right = examples(random, 32)
        optimiser.zero_grad()
        reflection_loss(reflection(*inputs), right).mean().backward()
        optimiser.step()
    inputs, right = examples(random, 1000)
    accuracy = ((reflection(*inputs) > 0) == right).float().mean()
    assert accuracy > 0.95 if learns else accuracy < 0.56


@pytest.mark.parametrize(
    ("without", "names", "inputs"),
    [([], "abc", 64 + 3), (["rivals", "span_states"], "a", 32 + 1), (["encoder"], "abc", 3)],
)
def test_the_scorer_has_no_input_for_what_is_left_out(encoder, without, names, inputs):
    groups = {"head_features": ["a"], "rivals": ["b", "c"]}
    shape = ReflectionShape.of(ReflectionConfig(without=without), groups, span_states=True)
    scorer = ReflectionModel(untrained_model(encoder).mrc.encoder, shape).scorer
    assert (scorer.feature_names, scorer.hidden.in_features) == (tuple(names), inputs)
