import random

import numpy as np
import pytest

from reflectnet.config import WindowConfig
from reflectnet.documents.annotation import AnswerType
from reflectnet.windows.labels import CLS, IGNORED, Tag, label_window, split_windows, target_of
from reflectnet.windows.preparation import prepare
from reflectnet.windows.sampling import WindowSampler
from reflectnet.windows.slicing import Layout, Slicer
from reflectnet.windows.tokens import Target
from tests.builders import example, record, tokens_of, word_tokenizer, write_lines

WORDS = ["the", "bridge", "1932", "Rotterdam", ",", "\u200b", "<Td>"]


def test_windows_hold_every_subword_and_every_short_span_whatever_the_step_and_question():
    rng, tokenizer = random.Random(0), word_tokenizer()
    for _ in range(150):
        config = WindowConfig(length=rng.randrange(16, 80), step=rng.randrange(1, 200), max_answer=rng.randrange(1, 6))
        slicer = Slicer(config, tokenizer.pair)
        source = " ".join(["<P>", *rng.choices(WORDS, k=rng.randrange(80)), "</P>"])
        tokens = tokens_of(tokenizer, example(source, question="why " * rng.choice([0, 3, 300])))
        lengths = slicer.lengths(len(tokens.question), len(tokens.document.ids))
        windows = [slicer.window(tokens, index) for index in range(len(lengths))]
        runs = [(w.document.start + w.shift, w.document.stop + w.shift) for w in windows]
        assert [len(window.ids) for window in windows] == lengths
        assert max(lengths) <= config.length
        for window, (start, end) in zip(windows, runs, strict=True):
            assert window.ids[window.document].tolist() == tokens.document.ids[start:end].tolist()
        size = min(config.max_answer, 3)
        for at in range(len(tokens.document.ids)):
            assert any(start <= at and min(at + size, len(tokens.document.ids)) <= end for start, end in runs)


def test_positive_and_negative_windows_follow_their_definition():
    rng = random.Random(0)
    for _ in range(3000):
        room, length = rng.randrange(2, 20), rng.randrange(1, 90)
        step = rng.randrange(1, room)
        starts = [at for at in range(0, length, step) if at == 0 or at - step + room < length]
        start = rng.randrange(length)
        end = rng.randrange(start + 1, min(start + 30, length) + 1)
        holding = [n for n, at in enumerate(starts) if at <= start and end <= at + room]
        cut = [max(n for n, at in enumerate(starts) if at <= start)]
        touching = [n for n, at in enumerate(starts) if at < end and start < at + room]
        target = Target(AnswerType.SINGLE_SPAN, ((start, end),))
        positive, spared = split_windows(Layout(0, room, step, len(starts)), target)
        assert (list(positive), list(spared)) == (holding or cut, touching)


def test_answer_cut_by_the_window_edge_makes_no_positive_window():
    positive, spared = split_windows(Layout(0, room=10, step=6, total=4), Target(AnswerType.SINGLE_SPAN, ((8, 11),)))
    assert (list(positive), list(spared)) == ([1], [0, 1])


def test_a_negative_window_points_at_cls_and_teaches_no_tags():
    tokenizer = word_tokenizer()
    item = example("<P> a , b " + "the " * 60 + "</P>", [(1, 2), (3, 4)])
    tokens = tokens_of(tokenizer, item)
    window = Slicer(WindowConfig(length=32), tokenizer.pair).window(tokens, 2)
    label = label_window(window, tokens.document, target_of(tokens.document, item.annotations))
    assert label[:3] == (AnswerType.NO_ANSWER, CLS, CLS)
    assert set(label.tags) == {IGNORED}


def test_a_single_span_teaches_the_tags_of_its_own_passage():
    tokenizer, item = word_tokenizer(), example("<P> a </P> <P> the a the the </P>", [(5, 7)])
    tokens = tokens_of(tokenizer, item)
    window = Slicer(WindowConfig(), tokenizer.pair).window(tokens, 0)
    label = label_window(window, tokens.document, target_of(tokens.document, item.annotations))
    assert label.tags[window.passage == 1].tolist() == [Tag.OUTSIDE, Tag.BEGIN, Tag.INSIDE, Tag.OUTSIDE]
    assert set(label.tags[window.passage != 1]) == {label.whole} == {IGNORED}


@pytest.mark.parametrize("answer_first", [True, False])
def test_a_hard_negative_is_the_window_most_like_the_question_that_lacks_the_answer(tmp_path, answer_first):
    tokenizer, words = word_tokenizer(), ["the"] * 600
    answer, decoy = (30, 400) if answer_first else (400, 30)
    words[answer], words[decoy] = "bridge", "bridge"
    source, asked = " ".join(["<P>", *words, "</P>"]), "which bridge"
    items = [record(source, [(answer + 1, answer + 2)], question=asked, name=n) for n in range(10)]
    store = prepare([write_lines(tmp_path / "a", items)], tokenizer, tmp_path)
    slicer = Slicer(WindowConfig(length=32, step=99, max_answer=4), tokenizer.pair)

    def decoys(hard):
        sampler = WindowSampler(store, range(10), slicer, negatives=1, hard=hard)
        rows = sampler.draw(np.random.default_rng(0)).tolist()
        read = [(excerpt.document, window) for excerpt, window, _ in map(sampler.window, rows)]
        return sum(decoy + 1 in own.words[w.document.start + w.shift : w.document.stop + w.shift] for own, w in read)

    assert decoys(0) <= 2 and 8 <= decoys(0.8) <= 10


@pytest.mark.parametrize("hard", [0, 0.5])
@pytest.mark.parametrize("ratio", [0, 1, 2.5, 1000])
def test_each_epoch_keeps_the_positives_and_draws_negatives_afresh(tmp_path, ratio, hard):
    tokenizer, source = word_tokenizer(), "<P> " + "the " * 400 + "</P>"
    items = [record(source, [(20 * n + 1, 20 * n + 9)] if n % 2 else [], name=n) for n in range(12)]
    store = prepare([write_lines(tmp_path / "a", items)], tokenizer, tmp_path)
    slicer = Slicer(WindowConfig(length=32, step=12, max_answer=4), tokenizer.pair)
    positives, negatives = set(), set()
    for question in range(12):
        layout = slicer.layout(*store.sizes(question))
        positive, spared = split_windows(layout, store.target(question))
        positives |= {(question, index) for index in positive}
        negatives |= {(question, index) for index in range(layout.total) if index not in spared}
    sampler = WindowSampler(store, range(12), slicer, ratio, hard)
    epochs = [{tuple(row[:2]) for row in sampler.draw(np.random.default_rng(seed)).tolist()} for seed in (0, 1)]
    for epoch in epochs:
        assert positives <= epoch <= positives | negatives
        assert len(epoch) == len(sampler) == len(positives) + min(round(ratio * len(positives)), len(negatives))
    assert (epochs[0] != epochs[1]) == (0 < ratio < 1000)


def test_the_answerable_windows_are_those_in_which_an_answer_can_lie():
    rng, tokenizer = random.Random(0), word_tokenizer()
    slicer, left_out = Slicer(WindowConfig(length=24, step=7, max_answer=4), tokenizer.pair), 0
    for _ in range(100):
        parts = [rng.choice(["<P> {}</P>", "{}x"]).format("the " * rng.randrange(25)) for _ in range(rng.randint(1, 5))]
        tokens = tokens_of(tokenizer, example(" ".join(parts)))
        sizes = len(tokens.question), len(tokens.document.ids)
        windows = [slicer.window(tokens, index) for index in range(slicer.layout(*sizes).total)]
        expected = [index for index, window in enumerate(windows) if (window.passage >= 0).any()]
        assert slicer.answerable(*sizes, tokens.document.passages).tolist() == expected
        left_out += len(windows) - len(expected)
    assert left_out > 50


def test_no_negative_is_drawn_from_outside_the_passages(tmp_path):
    tokenizer = word_tokenizer()
    item = record("<P> " + "the " * 100 + "</P> " + "bridge " * 100 + "x", [(1, 2)], question="which bridge")
    store = prepare([write_lines(tmp_path / "a", [item])], tokenizer, tmp_path)
    sampler = WindowSampler(store, [0], Slicer(WindowConfig(length=32), tokenizer.pair), negatives=1000, hard=0.5)
    windows = [sampler.window(row).window for row in sampler.draw(np.random.default_rng(0)).tolist()]
    assert len(windows) > 5 and all((window.passage >= 0).any() for window in windows)


@pytest.mark.parametrize("hard_unanswerable", [False, True])
def test_an_unanswerable_page_gives_a_hard_negative_only_if_asked(tmp_path, hard_unanswerable):
    tokenizer = word_tokenizer()
    unanswerable = record("<P> " + "the " * 2000 + "bridge </P>", question="which bridge", name=2)
    store = prepare([write_lines(tmp_path / "a", [record("<P> a </P>", [(1, 2)]), unanswerable])], tokenizer, tmp_path)
    slicer = Slicer(WindowConfig(length=32, step=99, max_answer=4), tokenizer.pair)
    sampler = WindowSampler(store, [0, 1], slicer, negatives=1, hard=0.9, hard_unanswerable=hard_unanswerable)
    _, (_, window, _) = sampler.draw(np.random.default_rng(0))
    assert (window >= slicer.layout(*store.sizes(1)).total - 2) == hard_unanswerable
