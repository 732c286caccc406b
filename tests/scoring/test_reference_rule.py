"""The rule for "right" against the reference data's own judge, on its real labels."""

import random
import runpy
from collections import Counter
from types import SimpleNamespace

import pytest

from reflectnet.datasets import read_labels
from reflectnet.datasets.replies import Reply
from reflectnet.documents.annotation import AnswerType
from reflectnet.scoring import tally
from reflectnet.scoring.labels import holds_answer, is_right
from tests.builders import SHARED, needs_shared, read_lines

pytestmark = needs_shared
INTRUDERS = ["not", "can't", "and", "of", "the", "12", "1,000", "days", "roughly", "|", ",", "<b>", "[x](y.md)"]


@pytest.fixture(scope="module")
def judge():
    return SimpleNamespace(**runpy.run_path(SHARED / "judge.py"))


@pytest.fixture(scope="module")
def labelled():
    """Each question as the judge reads it, with its label as we do."""
    pairs = []
    for path in sorted([*SHARED.glob("documents/*/dev.jsonl"), *SHARED.glob("workplace/*/*.jsonl")]):
        labels = read_labels([path])
        pairs += [(row, labels[str(row["id"])]) for row in read_lines(path)]
    return pairs


def perturbed(rng, text):
    """With up to three words dropped, added or swapped."""
    words = text.split()
    for _ in range(rng.choice([0, 0, 1, 1, 2, 3])):
        start = rng.randrange(len(words) + 1)
        words[start : start + rng.randrange(2)] = rng.sample(INTRUDERS, rng.randrange(2))
    return " ".join(words) or text


def excerpt(rng, label, longest):
    """A run of the words of the label's evidence and answers."""
    words = " ".join([rng.choice(label.quotes or ["nothing here"]), *rng.choice(label.answers or [()])]).split()
    start = rng.choice([0, rng.randrange(len(words))])
    return " ".join(words[start : start + rng.randint(1, longest)])


def some_passage(rng, label):
    return perturbed(rng, excerpt(rng, label, 100)) + " more" * rng.choice([0, 0, 10, 100])


def some_answer(rng, label):
    """Its texts and its type."""
    answer_type = rng.choice(list(AnswerType)[1:] + [AnswerType.SINGLE_SPAN, AnswerType.MULTI_SPAN] * 2)
    if answer_type in (AnswerType.YES, AnswerType.NO):
        return [answer_type.name.lower()], answer_type
    if answer_type == AnswerType.LONG_ONLY:
        return [some_passage(rng, label)], answer_type
    parts = list(rng.choice(label.answers or [()]))
    rng.shuffle(parts)
    if rng.random() < 0.2:
        parts = parts[1:]
    if not parts or rng.random() < 0.3:
        parts.append(excerpt(rng, label, 6))
    parts = [perturbed(rng, part) for part in parts]
    if answer_type == AnswerType.SINGLE_SPAN or rng.random() < 0.3:
        parts = [rng.choice([" and ", " | ", ", "]).join(parts)]
    return parts, answer_type


def test_answers_and_passages_are_judged_as_the_reference_judges_them(judge, labelled):
    rng = random.Random(0)
    seen = Counter()
    for row, label in labelled * 3:
        texts, answer_type = some_answer(rng, label)
        expected = judge.is_right(row, ", ".join(texts), answer_type.name.lower())
        assert is_right(label, texts, answer_type) == expected, (row, texts, answer_type)
        passage = some_passage(rng, label)
        assert holds_answer(label, passage) == judge.holds(row, passage), (row, passage)
        seen[label.kind, expected] += 1
    assert all(seen[kind, right] > 20 for kind in ("span", "several", "yes-no", "passage") for right in (True, False))


@pytest.mark.parametrize("seed", range(5))
def test_the_figures_are_the_references(judge, labelled, seed):
    rng = random.Random(seed)
    gold, replies, pairs = {}, [], []
    # So few that one question changes a figure by more than the reference's rounding.
    for number, (row, label) in enumerate(rng.sample(labelled, 80)):
        texts, answer_type = some_answer(rng, label)
        given = rng.random() < 0.7
        closest = [some_passage(rng, label) for _ in range(rng.randrange(5))]
        fields = {"type": answer_type.name.lower(), "confidence": rng.random()}
        gold[str(number)] = label
        replies.append(Reply(str(number), given, texts if given else [], texts, closest=closest, **fields))
        pairs.append((row, {"given": given, "said": ", ".join(texts), "shown": closest, **fields}))
    ours = tally.tally(tally.mark(gold, replies)["all"])
    expected = judge.tally(pairs)
    assert ours.questions == expected.pop("asked")
    assert {name: round(getattr(ours, name.replace(" ", "_")), 2) for name in expected} == expected
