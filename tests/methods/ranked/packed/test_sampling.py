import numpy as np
import pytest

from reflectnet.config import Config, MrcConfig
from reflectnet.documents.annotation import AnswerType
from reflectnet.methods.effort import BALANCED, EFFORTS
from reflectnet.reading.driver import find
from reflectnet.reading.policy import Policy
from reflectnet.reading.predictor import Predictor
from reflectnet.training import checking
from reflectnet.training.mining import mine
from reflectnet.windows.labels import CLS, label_window
from reflectnet.windows.preparation import prepare
from tests.builders import CPU, record, write_lines
from tests.methods.ranked.packed.builders import choosing_model


def page(place, count=40):
    """Paragraphs of five tokens each. The answer is in the one at `place`, and its word is also in the last."""
    words = ["Rotterdam" if number in (place, count - 1) else str(number) for number in range(count)]
    return " ".join(f"<P> {'our' if n == place else 'the'} lake {word} </P>" for n, word in enumerate(words))


@pytest.fixture(params=[True, False], ids=["ranker", "bm25"])
def drawn(request, encoder, ranker, tmp_path):
    def draw(items, negatives=1.0, seed=0):
        """Each window's question, text, answer's type and answer."""
        model = choosing_model(encoder, ranker)
        store = prepare([write_lines(tmp_path / "a", items)], model.tokenizer, tmp_path)
        config = Config(mrc=MrcConfig(negatives=negatives, ranked=request.param))
        sampler = Predictor(model, CPU).method.sampler(store, range(len(items)), config, tmp_path)
        text, found = model.tokenizer.text, []
        for row in sampler.draw(np.random.default_rng(seed)).tolist():
            excerpt, window, target = sampler.window(row)
            kind, start, end, *_ = label_window(window, excerpt.document, target)
            answer = "" if start == CLS else text(window.ids[start : end + 1]).strip()
            assert len(window.ids) <= model.windows.length
            found.append((row[0], text(window.ids[window.document]), kind, answer))
        assert len(found) == len(sampler)
        return found

    return draw


def test_a_positive_window_holds_the_answer_and_a_negative_one_no_copy_of_it(drawn):
    items = [record(page(at), [(5 * at + 3, 5 * at + 4)], name=at) for at in range(0, 39, 2)]
    epochs = [drawn(items, seed=seed) for seed in (0, 1)]
    for windows in epochs:
        positive, negative = windows[: len(items)], windows[len(items) :]
        assert [question for question, *_ in positive] == sorted(each[0] for each in negative) == list(range(20))
        for _, text, *label in positive:
            assert "our lake Rotterdam" in text and text.count("¶") > 3
            assert label == [AnswerType.SINGLE_SPAN, "Rotterdam"]
        for _, text, *label in negative:
            assert "Rotterdam" not in text and text.count("¶") > 3
            assert label == [AnswerType.NO_ANSWER, ""]
    assert epochs[0][:20] != epochs[1][:20]  # the answer's company changes
    assert len(drawn(items, negatives=0.25)) == 25


def test_each_other_kind_of_question_gets_the_windows_that_it_can_teach(drawn):
    items = [
        record(page(7), name=0),
        record(page(7), long=7, name=1),
        record(page(7), long=7, yes_no="NO", name=2),
        record("<P> only 1932 </P>", [(2, 3)], name=3),  # nothing is left for a negative window
        record("no passage", name=4),
    ]
    assert sorted((question, kind, answer) for question, _, kind, answer in drawn(items)) == [
        (0, AnswerType.NO_ANSWER, ""),
        (1, AnswerType.NO_ANSWER, ""),
        (1, AnswerType.LONG_ONLY, "our lake Rotterdam"),
        (2, AnswerType.NO_ANSWER, ""),
        (2, AnswerType.NO, "our lake Rotterdam"),
        (3, AnswerType.SINGLE_SPAN, "1932"),
    ]


def test_ordered_by_bm25_a_negative_window_has_the_passage_most_like_the_question(encoder, ranker, tmp_path):
    passages = ["the red tram" if number == 30 else f"a lake {number}" for number in range(60)]
    item = record(" ".join(f"<P> {text} </P>" for text in passages), question="which tram")
    model = choosing_model(encoder, ranker)
    store = prepare([write_lines(tmp_path / "a", [item])], model.tokenizer, tmp_path)
    sampler = Predictor(model, CPU).method.sampler(store, [0], Config(mrc=MrcConfig(ranked=False)), tmp_path)
    [row] = sampler.draw(np.random.default_rng(0)).tolist()
    assert "red tram" in model.tokenizer.text(sampler.window(row).excerpt.document.ids)


def test_an_answer_longer_than_a_window_is_taught_by_a_window_full_of_it(drawn):
    source = "<P> the lake </P> <P> Rotterdam " + "bridge " * 500 + "</P>"
    [(_, text, kind, answer), _] = drawn([record(source, long=1)])
    assert kind == AnswerType.LONG_ONLY and text.split() == ["¶", *answer.split()] and answer.count("bridge") > 20


@pytest.mark.parametrize(
    ("speed", "has_checker", "held"),
    [("fast", False, [0, 1]), ("fast", True, []), ("balanced", True, [0, 1]), ("exhaustive", True, [0])],
)
def test_calibration_reuses_mined_guesses_only_where_that_speed_reads_the_same(
    encoder, ranker, checker, tmp_path, speed, has_checker, held
):
    predictor = Predictor(choosing_model(encoder, ranker, checker if has_checker else None), CPU, speed=speed)
    items = [record(page(1, count), [(8, 9)], name=count) for count in (12, 80)]
    store = prepare([write_lines(tmp_path / "a", items)], predictor.model.tokenizer, tmp_path)
    mined = mine(predictor, store, tmp_path, 4, "Mining", BALANCED)
    assert [question for question in (0, 1) if mined.covers(question, predictor.method, EFFORTS[speed])] == held
    replayed = checking.reflect(predictor, mined, held)
    for old, [new] in zip(replayed, find(predictor, store.queries(held), Policy()), strict=True):
        assert old.answer == new.answer and (old.long, old.given) == pytest.approx((new.long, new.given), abs=1e-4)
