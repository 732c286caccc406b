"""A model that ranks, proposes several answers, has them checked, and chooses."""

import math
import random
from dataclasses import replace
from itertools import pairwise
from unittest.mock import Mock

import pytest
import torch
from msgspec.structs import replace as struct_replace

from reflectnet import Reader, parse
from reflectnet.config import SPEEDS
from reflectnet.documents.annotation import AnswerType
from reflectnet.methods.effort import BALANCED
from reflectnet.methods.ranked.packed.method import SURE
from reflectnet.methods.ranked.packed.shortlist import best_rough_score
from reflectnet.models.checker import WORDS, Checker, Reply
from reflectnet.models.mrc import MASKED
from reflectnet.models.ranker import Ranker
from reflectnet.reading.driver import find
from reflectnet.reading.policy import Policy
from reflectnet.reading.predictor import Predictor
from reflectnet.windows.tokens import Excerpt
from tests.builders import CPU
from tests.methods.ranked.packed.builders import choosing_model, judge

QUESTION = "when was the bridge opened"
LAKES = [f"The bridge was by lake {number}." for number in range(250)]
PAGE = "\n\n".join(LAKES)


@pytest.fixture
def model(encoder, ranker):
    return choosing_model(encoder, ranker, length=128)


def prefer(model, *words):
    """The span head points at these words, the first the most."""
    ids = [model.tokenizer._spaced.encode(word, add_special_tokens=False).ids for word in words]

    def point(_, inputs, output):
        start, end = (sum((50.0 - rank) * (inputs[0].ids == own[at]) for rank, own in enumerate(ids)) for at in (0, -1))
        hidden = ~inputs[0].pointable
        return output._replace(start=start.masked_fill(hidden, MASKED), end=end.masked_fill(hidden, MASKED))

    model.mrc.type_head.bias.data[AnswerType.SINGLE_SPAN] = 100
    model.mrc.register_forward_hook(point)


def replying(monkeypatch, text, likelihood, others=-9.0):
    """The checker gives this answer to everything."""

    def read(_, prompts, answers):
        return [Reply(text, likelihood, dict.fromkeys([*WORDS.values(), *own], others)) for own in answers]

    monkeypatch.setattr(Checker, "read", read)


def propose(model, page, effort=BALANCED):
    """In every round."""
    queries = model.tokenizer.queries([(QUESTION, [page])])
    return Predictor(model, CPU).method.propose(queries, effort.in_full())[0]


def ask(model, documents, speed="balanced", **options):
    return Reader(Predictor(model, CPU, speed=speed)).ask(QUESTION, documents, always_answer=True, **options)


def windows_read(model, *arguments):
    counts = []
    with model.mrc.register_forward_hook(lambda _, inputs, __: counts.append(len(inputs[0].ids))):
        ask(model, *arguments)
    return sum(counts)


def test_reading_stops_at_a_sure_answer_and_goes_on_without_one(model, monkeypatch):
    judge(monkeypatch, lambda _: SURE - 0.01)
    unsure = {speed: windows_read(model, PAGE, speed) for speed in SPEEDS}
    judge(monkeypatch, lambda _: SURE)
    sure = {speed: windows_read(model, PAGE, speed) for speed in SPEEDS}
    assert (unsure["fast"], unsure["balanced"], sure["fast"], sure["balanced"]) == (1, BALANCED.rounds, 1, 1)
    assert sure["exhaustive"] == unsure["exhaustive"] > 20


def test_looking_further_finds_a_passage_that_shares_no_word_with_the_question(model, monkeypatch):
    prefer(model, " 1932")
    judge(monkeypatch, lambda candidate: 3.0 if candidate.texts == ["1932"] else -3.0)
    monkeypatch.setattr(Ranker, "__call__", lambda _, __, texts: [9.0 * ("1932" in text) - 5 for text in texts])
    page = f"{PAGE}\n\nTraffic first crossed in 1932."
    assert ask(model, page, "fast").text != "1932"
    assert ask(model, page).text == "1932"


def test_an_answer_says_when_only_part_was_read(model):
    assert [ask(model, PAGE, speed).read_in_part for speed in ("fast", "balanced", "exhaustive")] == [True, True, False]
    assert not ask(model, LAKES[0], "fast").read_in_part


def test_reflection_can_choose_an_answer_that_the_span_head_put_second(model, monkeypatch):
    prefer(model, " bridge", " lake")
    judge(monkeypatch, lambda candidate: float(candidate.texts == ["lake"]))
    assert ask(model, LAKES[0]).text == "lake"
    model.reflection.shape = struct_replace(model.reflection.shape, without=("choice",))
    assert ask(model, LAKES[0]).text == "bridge"


def test_every_likely_type_is_among_the_candidates(model, monkeypatch):
    shown, model.settings["candidates"] = judge(monkeypatch, lambda _: 0.0), 99
    model.mrc.type_head.weight.data.zero_()
    model.mrc.type_head.bias.data = torch.tensor([0, 0, 0.1, -9, 0, 0])
    ask(model, LAKES[0])
    assert {candidate.answer.type for candidate in shown} == set(AnswerType) - {
        AnswerType.NO_ANSWER,
        AnswerType.MULTI_SPAN,
    }
    assert len(model.reflection.shape.features) == 42 + 37
    assert all(candidate.features.keys() >= set(model.reflection.shape.features) for candidate in shown)


def test_a_list_that_turns_out_to_have_one_part_keeps_the_probability_of_a_list(model):
    model.mrc.type_head.weight.data.zero_()
    model.mrc.type_head.bias.data = torch.tensor([0, -99, 0, math.log(3), -99, -99])
    [best] = [candidate for candidate in propose(model, parse(LAKES[0])) if candidate.is_best_span]
    assert (len(best.answer.short), best.type_log_probability) == (1, pytest.approx(math.log(0.75)))


@pytest.mark.parametrize(
    ("text", "format", "is_in_row"),
    [
        ("| Name | Opened | Closed |\n|---|---|---|\n| bridge | 1932 | 1960 |", "markdown", True),
        ("The bridge is old. Opened 1932. Closed 1960.", "text", False),
    ],
)
def test_an_answer_is_told_whether_its_own_column_or_sentence_is_the_one_asked_for(
    model, monkeypatch, text, format, is_in_row
):
    prefer(model, " 1932", " 1960")
    shown, model.settings["candidates"] = judge(monkeypatch, lambda _: 0.0), 99
    ask(model, parse(text.encode(), format))
    asked, other = (next(candidate for candidate in shown if candidate.texts == [year]) for year in ("1932", "1960"))
    assert asked.overlap[:2] == other.overlap[:2] and asked.is_in_row == is_in_row
    assert asked.overlap.question_in_sentence > 0 == other.overlap.question_in_sentence
    assert (asked.overlap.lead_in_in_question, other.overlap.lead_in_in_question) == (1, 0)


@pytest.mark.parametrize(("speed", "every_window"), [("fast", True), ("balanced", True), ("balanced", False)])
def test_neither_top_k_nor_the_order_of_documents_changes_the_first_answer(
    encoder, ranker, checker, speed, every_window
):
    model, rng = choosing_model(encoder, ranker, checker, length=96), random.Random(0)
    model.settings["checks_every_window"] = every_window
    for _ in range(3):
        documents = ["\n\n".join(rng.sample(LAKES, 4)) for _ in range(3)]
        alone, among = ask(model, documents, speed), ask(model, documents[::-1], speed, top_k=5)
        assert (among.type, among.spans, among.document) == (alone.type, alone.spans, alone.document)
        assert among.confidence == pytest.approx(alone.confidence, abs=1e-5) and among.runners_up


def test_a_runner_up_is_never_a_lone_preposition_or_full_stop(model):
    prefer(model, " bridge", " in", ".", " the")
    answer = ask(model, "A bridge was in the lake. Its ferry, too.", top_k=8)
    others = [each.text for each in answer.runners_up]
    assert answer.text and len(others) >= 2
    assert all(set(text.replace(".", " ").replace(",", " ").split()) - {"in", "the", "was"} for text in others)


def test_reflecting_on_every_round_gives_what_stopping_early_does(encoder, ranker, checker):
    model, page, stopped_early = choosing_model(encoder, ranker, checker, length=96), parse(PAGE[:900]), set()
    for bias in (-9.0, 9.0):
        model.reflection.scorer.output.bias.data.fill_(bias)
        predictor, queries = Predictor(model, CPU), model.tokenizer.queries([(QUESTION, [page])])
        [[found]] = find(predictor, queries, Policy())
        [[replayed]] = predictor.method.reflect([propose(model, page)], BALANCED)
        assert struct_replace(found.candidate, state=b"") == replayed.candidate
        assert (found.long, found.given) == pytest.approx((replayed.long, replayed.given), abs=1e-5)
        stopped_early.add(len(predictor.method.propose(queries, BALANCED)[0]) < len(propose(model, page)))
    assert stopped_early == {False, True}


def test_reflections_encoder_reads_no_candidate_twice(model):
    read = []
    model.reflection.scorer.output.bias.data.fill_(9.0)
    with model.reflection.encoder.register_forward_hook(lambda _, inputs, __: read.append(len(inputs[0].ids))):
        ask(model, PAGE)
    assert sum(read) == model.settings["candidates"]


@pytest.mark.parametrize(
    ("reply", "max_words", "expected"),
    [
        ("ann  LEE", None, ["Ann Lee"]),
        ("1932, by", None, ["1932, by"]),
        ("Tom ; Ann Lee", None, ["Ann Lee", "Tom"]),
        ("Ann Lee", 2, ["Ann Lee"]),
        ("Ann Lee", 1, None),
        ("Tom ; Ann Lee", 2, None),
        ("Ann Le", None, None),  # not whole words
        ("Tom ; Eva", None, None),  # a part is not in the text
        ("Tom ; Tom", None, None),
        ("Tom. Ferries", None, None),  # across two passages
        ("Works", None, None),  # only in the context
        ("", None, None),
    ],
)
def test_the_checkers_reply_is_a_candidate_only_as_the_text_has_it(
    encoder, ranker, checker, monkeypatch, reply, max_words, expected
):
    replying(monkeypatch, reply, -0.5)
    model = choosing_model(encoder, ranker, checker, length=128)
    prefer(model, " Built", " Ferries", " stop")
    page = parse("Built in 1932, by Ann Lee and Tom.\n\nFerries stop.")
    page = replace(page, passages=[passage._replace(context="Works") for passage in page.passages])
    located = [
        candidate
        for candidate in propose(model, page, replace(BALANCED, max_words=max_words))
        if candidate.is_from_checker
    ]
    assert [page.answer_texts(candidate.answer) for candidate in located] == ([expected] if expected else [])
    assert all(candidate.check.answer == -0.5 and math.isfinite(candidate.score) for candidate in located)


def test_a_sparing_checker_reads_a_later_round_only_where_it_has_the_best_answer_so_far(
    encoder, ranker, checker, monkeypatch
):
    replying(monkeypatch, "unanswerable", 0.0)
    model, seen = choosing_model(encoder, ranker, checker, length=96), set()
    rng = random.Random(0)
    for _ in range(6):
        page = parse("\n\n".join(rng.sample(LAKES, 40)))
        model.settings["checks_every_window"] = True
        everything = propose(model, page)
        own = [struct_replace(candidate, check=None) for candidate in everything]
        leads = [best_rough_score([candidate for candidate in own if candidate.round == number]) for number in range(3)]
        expected = {0} | {number for number in (1, 2) if leads[number] > max(leads[:number])}
        model.settings["checks_every_window"] = False
        assert all(candidate.check for candidate in everything)
        assert {candidate.round for candidate in propose(model, page) if candidate.check} == expected
        seen.add(len(expected))
    assert len(seen) > 1


@pytest.mark.parametrize(("reply", "is_backed"), [("lake 0", True), ("a ferry", False), ("no", False), ("", False)])
def test_an_untuned_checker_backs_a_passage_by_quoting_from_it(encoder, ranker, checker, monkeypatch, reply, is_backed):
    replying(monkeypatch, reply, -0.5)
    model = choosing_model(encoder, ranker, checker, length=128, checker_rank=0)
    model.mrc.type_head.bias.data[AnswerType.LONG_ONLY] = 100
    candidates = propose(model, parse(f"No. {LAKES[0]}"))
    assert [g.check.answer for g in candidates if g.answer.type == AnswerType.LONG_ONLY] == [
        -0.5 if is_backed else -9.0
    ]


@pytest.mark.parametrize("kind", [AnswerType.YES, AnswerType.NO, AnswerType.SINGLE_SPAN])
def test_the_type_head_tells_the_checker_whether_a_yes_or_no_is_wanted(encoder, ranker, checker, monkeypatch, kind):
    model = choosing_model(encoder, ranker, checker, length=128)
    model.mrc.type_head.bias.data[kind] = 100
    predictor = Predictor(model, CPU)
    network = predictor.method.checker.network
    monkeypatch.setattr(network, "prompts", prompts := Mock(wraps=network.prompts))
    Reader(predictor).ask(QUESTION, LAKES[0])
    assert [each.wants_yes_no for each in prompts.call_args.args[0]] == [kind != AnswerType.SINGLE_SPAN]


def test_of_two_places_for_the_checkers_reply_the_span_head_chooses(encoder, ranker, checker, monkeypatch):
    replying(monkeypatch, "the lake", 0.0, others=-99.0)
    judge(monkeypatch, lambda candidate: float(candidate.is_from_checker))
    text = "Red the lake boat, and the lake ferry."
    for sign, start in ((-1, text.index("the lake")), (1, text.rindex("the lake"))):

        def slope(_, inputs, output, sign=sign):
            logits = (sign * torch.arange(inputs[0].ids.shape[1]) / 9).masked_fill(~inputs[0].pointable, MASKED)
            return output._replace(start=logits, end=logits)

        model = choosing_model(encoder, ranker, checker, length=128)
        model.mrc.register_forward_hook(slope)
        assert ask(model, text).spans == (("the lake", start, start + 8),)


def random_page(rng):
    """Markdown whose headings and column headers reach the model again as contexts and cues."""

    def words(count):
        return " ".join(rng.choices(["lake", "1932,", "Zoë", "§", "¶", "日本", "**bold**", "a:b"], k=count))

    def table():
        rows = ["| Kind | Year |", "|---|---|", *(f"| {words(1)} | {words(2)} |" for _ in range(rng.randint(1, 5)))]
        return "\n".join(rows)

    blocks = [lambda: f"{'#' * rng.randint(1, 3)} Title {words(1)}", lambda: words(rng.randint(1, 30)), table]
    blocks += [lambda: "\n".join(f"- {words(2)}" for _ in range(rng.randint(1, 4)))]
    return "\n\n".join(rng.choice(blocks)() for _ in range(rng.randint(2, 8)))


@pytest.mark.parametrize("architecture", ["bert", "roberta"])
def test_markers_contexts_and_cues_are_read_but_never_quoted(encoders, ranker, architecture):
    rng, model, added = random.Random(0), choosing_model(encoders(architecture), ranker), 0
    reader = Reader(Predictor(model, CPU))
    for _ in range(25):
        page = parse(text := random_page(rng), "markdown")
        bare = replace(page, cues={}, passages=[passage._replace(context="") for passage in page.passages])
        tokens, plain = model.tokenizer.document(page), model.tokenizer.document(bare)
        assert tokens.ids[tokens.quotable > 0].tolist() == plain.ids[plain.quotable > 0].tolist()
        added += len(tokens.ids) - len(plain.ids)
        excerpt = Excerpt(model.tokenizer.question(QUESTION), tokens)
        for index in range(model.slicer.layout(len(excerpt.question), len(tokens.ids)).total):
            window = model.slicer.window(excerpt, index)
            assert tokens.quotable[(window.can_start | window.can_end).nonzero()[0] + window.shift].all()

        model.mrc.type_head.bias.data = 3 * torch.tensor([rng.random() for _ in AnswerType])
        answer = reader.ask(QUESTION, page, always_answer=True, top_k=4)
        for each in (answer, *answer.runners_up):
            assert each.spans and all(quote and quote == text[start:end] for quote, start, end in each.spans)
            assert all(a.end <= b.start for a, b in pairwise(each.spans))
            assert text[each.passage_start :].startswith(each.passage)
    assert added > 500
