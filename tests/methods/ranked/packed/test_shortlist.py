import math
import random

import pytest

from reflectnet.documents.annotation import Annotation, Span
from reflectnet.methods.ranked.packed.candidate import Check, RankedCandidate, Relevance
from reflectnet.methods.ranked.packed.features import GROUPS, features_among
from reflectnet.methods.ranked.packed.shortlist import shortlist


def guess(text, score, **fields):
    parts = text.split(" ; ")
    answer = Annotation(Span(0, 9), tuple(Span(at, at + 1) for at in range(len(parts))))
    return RankedCandidate(
        Annotation(Span(0, 9), yes_no="YES") if text == "yes" else answer, 0, parts, score, {}, **fields
    )


def test_an_answer_that_stands_in_several_places_takes_one_place_on_the_list():
    listed = shortlist([guess("Ann Lee", 3), guess("ann lee", 9), guess("Tom", 1), guess("Eva", 2)], 2, runners_up=5)
    assert [(each.texts, each.is_runner_up) for each in listed] == [
        (["ann lee"], False),
        (["Eva"], False),
        (["Tom"], True),
    ]


def test_the_checker_and_the_ranker_can_lift_an_answer_onto_the_list():
    doubted = guess("Tom", 9, check=Check(-9, -9, 0, "Eva"))
    assert shortlist([doubted, guess("Eva", 1, check=Check(0, -9, 0, "Eva"))], 1)[0].texts == ["Eva"]
    assert shortlist([guess("Tom", 3), guess("Eva", 1, relevance=Relevance(5, 5))], 1)[0].texts == ["Eva"]


def test_runners_up_change_neither_the_candidates_nor_their_features():
    rng = random.Random(0)

    def some(**fields):
        texts = rng.choices(["Ann", "Ann Lee", "Tom", "1932", "in 1932", "red"], k=rng.randint(1, 8))
        checks = [None, Check(-rng.expovariate(0.1), -1, -0.5, "Tom")]
        return [guess(text, rng.gauss(0, 900), check=rng.choice(checks), **fields) for text in texts]

    for _ in range(200):
        own = some()
        listed = shortlist([*some(is_runner_up=True), *own], 3, runners_up=4)
        assert [each for each in listed if not each.is_runner_up] == shortlist(own, 3)
        assert all(len(each.features) == 37 for each in listed)
        assert all(math.isfinite(value) for each in listed for value in each.features.values())


def test_a_close_rival_counts_against_an_answer_and_a_copy_of_it_does_not():
    own = guess("Ann Lee", 6)
    told = features_among(own, [own, guess("Tom", 4), guess("Ann Lee", 6)])
    assert (told["support_margin"], told["log_copies"]) == (2, math.log(2))
    assert (told["support_share"], told["agreement"]) == pytest.approx((1 / (2 + math.exp(-1)), 2 / (2 + math.exp(-1))))


def test_the_odds_of_yes_against_no_count_only_as_far_as_the_checker_would_say_either():
    def odds(yes, no):
        check = Check(math.log(yes), -9, 0, "Tom", math.log(yes / no))
        return features_among(guess("yes", 6, check=check), [])["checker_yes_no_odds"]

    assert (odds(0.8, 0.2), odds(8e-6, 2e-6)) == pytest.approx((math.log(4), 0), abs=1e-4)


def test_an_answer_is_told_how_likely_a_list_is_of_which_it_is_only_a_part():
    listed = guess("Ann Lee ; Tom", 4, type_log_probability=math.log(0.7))
    told = [
        features_among(guess(text, 6), [listed])["part_of_list_probability"]
        for text in ("Ann Lee", "Eva", "Ann Lee, Tom")
    ]
    assert told == pytest.approx([0.7, 0, 0])


@pytest.mark.parametrize(
    ("fields", "group"),
    [
        ({"relevance": Relevance(3.0, 4.0)}, "ranker"),
        ({"check": Check(-1, -2, -0.5, "Tom", 2)}, "checker"),
    ],
)
def test_what_a_source_says_fills_just_its_own_features_so_that_an_ablation_can_leave_it_out(fields, group):
    changed = set()
    for text in ("Tom ; Ann", "yes"):
        without, given = (features_among(guess(text, 6, **each), [guess("Eva", 4)]) for each in ({}, fields))
        changed |= {name for name in without if without[name] != given[name]}
    assert changed == set(GROUPS[group])
