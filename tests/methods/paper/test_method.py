import random
from dataclasses import replace

import pytest
import torch

from reflectnet.datasets import read_examples
from reflectnet.datasets.example import Example
from reflectnet.documents import text
from reflectnet.documents.annotation import Annotation, AnswerType, Span
from reflectnet.methods import runner
from reflectnet.methods.effort import EXHAUSTIVE
from reflectnet.models.batch import in_batches
from reflectnet.models.model import Model
from reflectnet.reading.predictor import Predictor
from tests.builders import CPU, SAMPLE_DEV, example, predict, untrained_model
from tests.perfect import round_trip


@pytest.fixture(scope="module")
def model(finished_run):
    return Model.from_pretrained(finished_run / "model")


def test_the_batch_size_changes_neither_answer_nor_confidence(model):
    one, many = (predict(Predictor(model, CPU, size), read_examples([SAMPLE_DEV])) for size in (1, 50))
    assert [prediction.answer for prediction in one] == [prediction.answer for prediction in many]
    for a, b in zip(one, many, strict=True):
        assert a[2:] == pytest.approx(b[2:], abs=1e-5)
        assert 0 < a.long_score < 1 and 0 <= a.short_score < 1


def test_reflection_changes_the_score_and_never_the_answer(model):
    reflected, plain = (
        list(predict(Predictor(model, CPU), read_examples([SAMPLE_DEV]), s)) for s in ("reflection", "heuristic")
    )
    assert [prediction.answer for prediction in reflected] == [prediction.answer for prediction in plain]
    assert all(a.long_score != b.long_score for a, b in zip(reflected, plain, strict=True))


@pytest.mark.parametrize(
    "item",
    [example(""), example("no candidate"), example("<P> \u00a0 </P>"), Example("1", "", text.document(" \n"))],
)
def test_an_empty_or_blank_document_gives_no_answer(model, item):
    assert list(predict(Predictor(model, CPU), [item])) == [("1", Annotation(), 0, 0)]


def test_no_questions_give_no_predictions(model):
    assert list(predict(Predictor(model, CPU), [])) == []


def test_of_equal_answers_in_different_windows_the_first_wins(encoder):
    model = untrained_model(encoder, length=32, step=8)
    for weight in model.mrc.span_head.parameters():
        weight.data.zero_()
    items = [example("<P> a </P> " * 40 + "x")]
    assert {predict(Predictor(model, CPU, size), items)[0].answer.long for size in (1, 3, 64)} == {Span(0, 3)}


def test_one_relevant_passage_among_twenty_is_found_wherever_it_stands(encoder):
    model = untrained_model(encoder)
    for place in range(0, 21, 4):
        passages = [f"<P> the lake {number} </P>" for number in range(20)]
        passages.insert(place, "<P> in Rotterdam 1932 </P>")
        item = example(" ".join(passages), [(5 * place + 2, 5 * place + 3)])
        assert item.document.quote(round_trip(model, item).answer.short[0]) == "Rotterdam"


@pytest.mark.parametrize("architecture", ["bert", "roberta"])
def test_answers_are_whole_words_of_the_source_whatever_its_characters(encoders, architecture):
    model, rng = untrained_model(encoders(architecture)), random.Random(0)
    model.mrc.type_head.bias.data[AnswerType.SINGLE_SPAN] = 100
    words = ["Rotterdam", "Zoe\u0308", "👩\u200d🔬", "Ŋɣʉ", "x\x07y", "\u200b", "\u00a0", "\n", "[SEP]", "1932,"]
    items = [Example(str(n), "who", text.document(" ".join(["a", *rng.choices(words, k=25)]))) for n in range(40)]
    for item, prediction in zip(items, predict(Predictor(model, CPU), items), strict=True):
        [span] = prediction.answer.short
        quote = item.document.quote(span)
        assert "".join(quote.split()) == "".join(item.document.words[span.start : span.end])
        assert quote and quote == quote.strip(" \n\u00a0\u200b")
        assert "otterdam" not in quote.replace("Rotterdam", "") and "[UNK]" not in quote


@pytest.mark.parametrize("pads", [False, True])
@pytest.mark.parametrize("kind", [AnswerType.SINGLE_SPAN, AnswerType.MULTI_SPAN, AnswerType.LONG_ONLY, AnswerType.YES])
def test_decoding_the_winner_alone_gives_the_first_answer_of_decoding_every_window(encoder, monkeypatch, kind, pads):
    if pads:  # as on a GPU
        monkeypatch.setattr(runner, "in_batches", lambda *given: in_batches(*given[:2], torch.device("cuda")))
    model = untrained_model(encoder, length=160, step=64)
    model.mrc.type_head.bias.data[kind] = 100
    model.mrc.tag_head.bias.data.zero_()
    queries = model.tokenizer.queries([(item.question, [item.document]) for item in read_examples([SAMPLE_DEV], 9)])
    method = Predictor(model, CPU, batch_size=5).method
    alone, of_two = (method.propose(queries, replace(EXHAUSTIVE, answers=count)) for count in (1, 2))
    for [winner], (first, *_) in zip(alone, of_two, strict=True):
        assert (winner.answer, winner.texts, winner.window) == (first.answer, first.texts, first.window)
        assert winner.features == pytest.approx(first.features, abs=1e-4)


def test_a_window_outside_every_passage_is_not_read(encoder):
    model, read = untrained_model(encoder), []
    model.mrc.register_forward_pre_hook(lambda _, inputs: read.extend(inputs[0].ids))
    [prediction] = predict(Predictor(model, CPU), [example("<P> a b </P> " + "the " * 400 + "x")], "heuristic")
    assert len(read) == 1 and prediction.answer.long == Span(0, 4)
