import random

import pytest
from scipy.stats import binomtest

from reflectnet.datasets.example import Label
from reflectnet.datasets.replies import Reply
from reflectnet.documents.annotation import AnswerType
from reflectnet.scoring import tally
from reflectnet.scoring.labels import holds_answer, is_right

DATE = Label("span", (("3 May 1932",), ("the opening day",)))
SEVERAL = Label("several", (("Wales", "Northern Ireland", "Scotland"),))
PASSAGE = Label("passage", evidence="Late work loses ten points a day, unless you ask first.")


@pytest.mark.parametrize(
    ("label", "texts", "right"),
    [
        (DATE, ["Opening day."], True),
        (DATE, ["1932"], True),
        (DATE, ["on 3 May 1932 at 10"], True),
        (DATE, ["3 May 1933"], False),
        (DATE, ["1932, by the mayor"], False),
        (DATE, [], False),
        (Label("span", (("5th century",),)), ["6th century"], False),
        (Label("span", (("A",),)), ["A"], True),
        (Label("span", (("A",),)), [], False),
        (DATE, ["May"], False),
        (Label("span", (("6 weeks",),)), ["6 days"], False),
        (Label("span", (("6 weeks",),)), ["within 6 weeks"], True),
        (Label("span", (("not allowed",),)), ["allowed"], False),
        (Label("span", (("allowed",),)), ["isn't allowed"], False),
        (Label("span", (("1,932",),)), ["1932"], True),
        (Label("span", (("Team plan",),)), ["Team plan | 10"], False),
        (SEVERAL, ["Scotland", "Northern Ireland", "Wales"], True),
        (SEVERAL, ["Scotland", "Northern Ireland"], False),
        (SEVERAL, ["Scotland, Wales and Northern Ireland"], True),
        (SEVERAL, ["Scotland", "Wales"], False),
        (Label("yes-no", (("no",),)), ["no"], True),
        (Label("yes-no", (("no",),)), ["yes"], False),
        (Label("yes-no", (("no",),)), ["no refunds"], False),
        (PASSAGE, ["ten points"], True),
        (PASSAGE, ["ten point"], False),
        (PASSAGE, ["the"], False),
        (PASSAGE, ["Deadlines are firm. Late work loses ten points a day."], True),
        (Label("none"), [], True),
        (Label("none"), ["no"], False),
    ],
)
def test_each_kind_has_its_rule(label, texts, right):
    assert is_right(label, texts) is right


def test_a_further_part_makes_a_span_wrong_though_a_comma_within_one_span_does_not():
    label = Label("span", (("Ann Lee",),))
    assert is_right(label, ["Ann Lee, mayor"], AnswerType.SINGLE_SPAN)
    assert not is_right(label, ["Ann Lee", "Tom"], AnswerType.MULTI_SPAN)
    assert not is_right(label, ["Ann Lee, Tom"], AnswerType.MULTI_SPAN)


def test_a_passage_is_right_if_it_is_short_and_has_the_answer_and_the_evidence():
    label = Label("span", (("1932",),), "The bridge was opened in 1932", ("Traffic first crossed in 1932",))
    passage = "After six years of work, the [bridge](https://example.org/a-b-c) was <b>opened</b> in 1932."
    assert is_right(label, [passage], AnswerType.LONG_ONLY)
    assert not is_right(label, [passage], AnswerType.SINGLE_SPAN)
    assert holds_answer(label, "Traffic first crossed in 1932.")
    assert not holds_answer(label, "The ferry stopped in 1932.")
    assert not holds_answer(label, "The bridge was opened in May.")
    assert holds_answer(label, label.evidence + " word" * 115)
    assert not holds_answer(label, label.evidence + " word" * 116)
    assert not holds_answer(Label("yes-no", (("yes",),)), "yes")
    assert not holds_answer(Label("none"), passage)


def system(rng, gold):
    guesses = {name: [rng.choice(["1932", "never"])] for name in gold}
    given = {name: rng.random() < 0.6 for name in gold}
    return [Reply(n, given[n], guesses[n] if given[n] else [], guesses[n], confidence=rng.random()) for n in gold]


def test_the_kinds_add_up_and_the_intervals_are_wilsons():
    rng = random.Random(0)
    for _ in range(10):
        gold = {str(number): rng.choice([DATE, SEVERAL, Label("none")]) for number in range(rng.randrange(10, 40))}
        marks = tally.mark(gold, system(rng, gold))
        total, *kinds = map(tally.tally, marks.values())
        for name in ("questions", "given", "right", "wrong", "silent"):
            assert getattr(total, name) == sum(getattr(kind, name) for kind in kinds)
        assert total.right + total.wrong + total.silent == len(gold)
        expected = binomtest(total.right, total.given).proportion_ci(method="wilson")
        assert tally.intervals(marks)["all"]["precision"] == pytest.approx((total.precision, *expected))


def test_differences_are_paired():
    gold = {str(number): DATE if number % 6 else Label("none") for number in range(60)}
    one, other = (tally.mark(gold, system(random.Random(seed), gold)) for seed in (1, 2))
    assert set(tally.differences(one, one)["all"].values()) == {(0, 0, 0)}
    value, low, high = tally.differences(one, other)["all"]["recall"]
    assert low < value == pytest.approx(tally.tally(one["all"]).recall - tally.tally(other["all"]).recall)
    assert value < high
