import random
import re
from dataclasses import replace

import numpy as np
import pytest

from reflectnet.datasets.example import Example, Prediction
from reflectnet.documents import text
from reflectnet.documents.annotation import Annotation, Span
from reflectnet.rewriter.agreement import Agreement, asks_for_several
from reflectnet.rewriter.ballot import collect
from reflectnet.rewriter.listing import listings, parts
from reflectnet.rewriter.rule import Thresholds, count_votes, rewrite
from tests.builders import example

PASSAGE = "Anna Berg and Carl Dorn built it. Eva Falk paid, and Carl Dorn opened it."
ITEM = Example("1", "who", text.paragraph(PASSAGE), data_set="drop")


def voted(*answers, upper=0.9, lower=0.2, rule="consensus"):
    ballot = collect(ITEM, [[answer] if answer else [] for answer in answers])
    return ballot.texts(ballot.rewritten(Thresholds.from_shares(upper, lower, len(answers)), rule))


def at(start, end, long=None):
    return Prediction("1", Annotation(long, (Span(start, end),)), 0, 0)


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        (["Anna Berg"] * 5, ["Anna Berg"]),
        (["Anna Berg"] * 9 + ["Eva Falk"], ["Anna Berg"]),
        (["Anna Berg"] * 8 + ["Eva Falk"] * 2, ["Anna Berg", "Eva Falk"]),
        (["Anna Berg"] * 5 + ["Eva Falk"] * 4 + ["paid"], ["Anna Berg", "Eva Falk"]),
        (["Anna", "Berg"], ["Anna Berg"]),
        (["Anna Berg"] * 3 + ["Berg"] * 7, ["Berg"]),
        (["Anna", "built", "Eva", "paid", "opened", "Berg"], []),
        (["", "", "Nobody"], []),
        (["anna  berg", "Anna Berg"], ["Anna Berg"]),
        (["paid , and"] * 2, ["paid, and"]),
    ],
)
def test_worked_examples(answers, expected):
    assert voted(*answers) == expected


def test_selection_stops_at_the_first_run_that_reaches_the_upper_threshold():
    assert voted("Eva Falk", "Anna Berg", upper=0.5) == ["Anna Berg"]


def test_the_paper_keeps_lesser_answers_before_the_agreed_one_but_not_after_it():
    answers = ["Anna Berg"] * 2 + ["Eva Falk"] * 6 + ["opened"] * 2
    assert voted(*answers, upper=0.6, rule="paper") == ["Anna Berg", "Eva Falk"]
    assert voted(*answers, upper=0.6) == ["Eva Falk"]
    assert voted(*["Anna Berg"] * 3, *["Berg"] * 7, rule="paper") == ["Anna", "Berg"]


def test_shares_are_exact():
    assert Thresholds.from_shares(0.9, 0.2, 15) == (14, 3) and Thresholds.from_shares(0.55, 0.07, 100) == (55, 7)


def test_a_repeated_text_votes_where_the_others_gather_or_else_first():
    def place(*others):
        return collect(ITEM, [["Carl Dorn"], *others]).votes[0].answer.short

    assert place() == place(["Carl Dorn"]) == (Span(3, 5),)
    assert place(["Dorn opened"]) == place(at(13, 15)) == (Span(13, 15),)


def test_a_text_matches_whole_words_before_parts_of_them():
    item = replace(ITEM, document=text.paragraph("A 123-yard run, then 23 more by Bergman"))
    assert [collect(item, [[each]]).votes[0].answer.short for each in ("23", "berg")] == [
        (Span(7, 8),),
        (Span(10, 11),),
    ]


def test_each_rule_equals_a_plain_reading_of_it_in_any_order_of_members():
    rng = random.Random(0)
    for _ in range(500):
        starts = rng.choices(range(12), k=rng.randint(1, 9))
        members = [[Span(start, start + rng.randint(1, 4))] for start in starts]
        upper = rng.randint((len(members) + 1) // 2, len(members))
        thresholds = Thresholds(upper, rng.randint(1, upper))
        f = [sum(span.start <= word < span.end for [span] in members) for word in range(17)]
        levels = "".join("u" if n >= upper else "l" if n >= thresholds.lower else "." for n in f)
        selected = []
        for run in re.finditer("u+|l+", levels):
            selected.append(Span(*run.span()))
            if "u" in run[0]:
                break
        rng.shuffle(members)
        for rule, expected in {"paper": selected, "consensus": selected[-1:] if "u" in levels else selected}.items():
            assert rewrite(count_votes(members), thresholds, rule) == expected
            assert rewrite(count_votes(members[:1] * len(members)), thresholds, rule) == members[0]


def test_members_by_text_and_by_position_give_the_same_votes_in_any_order():
    rng, words = random.Random(0), len(ITEM.document.words)
    for _ in range(200):
        spans = [Span(start, min(start + rng.randint(1, 3), words)) for start in rng.choices(range(words), k=5)]
        entries = [rng.choice([[ITEM.document.quote(span)], at(*span[:2])]) for span in spans]
        assert collect(ITEM, entries).counts == collect(ITEM, rng.sample(entries, 5)).counts


def test_in_nq_the_long_answer_follows_the_spans_and_yes_or_no_competes_with_them():
    item, first, second = example("<P> a b </P> <P> c d </P>"), Span(0, 4), Span(4, 8)

    def merged(*entries):
        ballot = collect(item, entries)
        return ballot.prediction(ballot.rewritten(Thresholds(4, 2), "paper"), 2)[1:]

    spans = merged(at(5, 6, second), ["c"], at(1, 2, first), [])
    assert spans == (Annotation(second, (Span(5, 6),)), 0.5, 0.5)
    yes = Prediction("1", Annotation(first, yes_no="YES"), 0, 0)
    assert merged(yes, yes, ["Yes"], ["c"], ["c"]) == (Annotation(first, yes_no="YES"), 0.4, 0.6)
    assert merged(yes, ["c"], [], []) == (Annotation(), 0, 0)


def test_a_span_given_only_in_bytes_is_placed_on_the_words():
    item = example("<P> a b </P>")
    item = replace(item, document=replace(item.document, bytes=np.array([[0, 3], [3, 4], [5, 6], [6, 10]])))
    in_bytes = Prediction("1", Annotation(None, (Span(-1, -1, 3, 6),)), 0, 0)
    assert collect(item, [in_bytes]).votes[0].answer.short == (Span(1, 3),)


@pytest.mark.parametrize(
    ("run", "expected"),
    [
        ("Ana Roos, Piet Lund, and Omar", ["Ana Roos", "Piet Lund", "Omar"]),
        ("1,000 tons; 2,500 tons", ["1,000 tons", "2,500 tons"]),
        ("Sandra Anders", ["Sandra Anders"]),
        ("and", ["and"]),
    ],
)
def test_a_run_is_cut_between_its_parts_and_never_inside_one(run, expected):
    document = text.paragraph(f"{run} .")
    assert list(map(document.quote, parts(document, Span(0, len(document.words) - 1)))) == expected


def test_the_gate_may_leave_out_a_member_that_is_less_than_half_as_good_as_the_best():
    ballot = collect(ITEM, [["Anna Berg"], ["paid"], ["Eva Falk"]])
    ways = [way for way in listings("paper", [0.5, 0.2, 0.3]) if way.thresholds == (2, 1)]
    sets = {way.voters: ballot.texts(way.of(ballot)) for way in ways}
    assert sets == {(0, 1, 2): ["Anna Berg", "Eva Falk paid"], (0, 2): ["Anna Berg", "Eva Falk"]}


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Which rivers cross the town?", True),
        ("in what border towns was it sold", True),
        ("Which two built it?", True),
        ("Who were the founders?", True),
        ("Which bridges carry 100 or more trains?", True),
        ("Which river crosses the town?", False),
        ("What was the address?", False),
        ("Which class won?", False),
        ("Which Lions player scored?", False),
        ("Which were older, the towers or the walls?", False),
    ],
)
def test_a_questions_wording_tells_whether_it_asks_for_several(question, expected):
    assert asks_for_several(question) == expected


def test_with_no_labels_a_list_is_given_only_where_it_is_asked_for_and_two_weak_members_lose_to_a_strong_one():
    def ballot(question, *answers):
        return collect(replace(ITEM, question=question), [[answer] for answer in answers])

    earlier = [ballot("who", "Eva Falk", "Eva Falk", "Eva Falk", "built", "opened")] * 9
    agreement = Agreement(earlier, 5, Thresholds(5, 1))

    def chosen(*given):
        return ballot(*given).texts(agreement.choose(ballot(*given)))

    assert chosen("who", "Eva Falk", "Nobody", "Nobody", "built", "built") == ["Eva Falk"]
    lists = ["Anna Berg and Carl Dorn"] * 3 + ["Eva Falk"] * 2
    assert chosen("which firm", *lists) == ["Anna Berg and Carl Dorn"]
    assert chosen("which people", *lists) == ["Anna Berg", "Carl Dorn", "Eva Falk"]


def test_of_two_members_the_one_that_is_surer_by_its_own_scale_wins():
    def ballot(first_score, second_score):
        return collect(ITEM, [at(0, 2)._replace(short_score=first_score), at(8, 10)._replace(short_score=second_score)])

    ballots = [ballot(20, 0.1), ballot(10, 0.9)]
    agreement = Agreement(ballots, 2, Thresholds(2, 1))
    assert list(map(agreement.choose, ballots)) == [(Span(0, 2),), (Span(8, 10),)]
