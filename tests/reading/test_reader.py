import math
import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import combinations, pairwise
from pathlib import Path

import pytest

from reflectnet import Answer, Index, Quote, Reader, UserError, parse
from reflectnet.config import SPEEDS
from reflectnet.datasets import read_examples
from reflectnet.documents.annotation import AnswerType
from reflectnet.models.mrc import MASKED
from reflectnet.reading.predictor import Predictor
from reflectnet.retrieval import collection
from reflectnet.retrieval.indexing import update
from reflectnet.scoring.calibration import Calibration, Calibrator, Guarantee
from tests.builders import CPU, ROOT, SAMPLE_DEV, arbitrary_text, predict, untrained_model

TEXT = "The ferry stopped in winter.\n\nThe bridge was opened in 1932, by Zoë of Rotterdam. " + "It is long. " * 30
QUESTION = "when was the bridge opened"


def make_reader(encoder, kind=AnswerType.SINGLE_SPAN, threshold=0.0, batch_size=4, rank=0, likes=None):
    """An untrained model. With `likes`, its span head points at that word wherever it stands."""
    model = untrained_model(encoder, rank)
    model.mrc.type_head.bias.data[kind] = 100
    model.calibrations = dict.fromkeys(SPEEDS, Calibration(given=Calibrator(True, threshold=threshold)))
    if likes:
        ids = model.tokenizer._spaced.encode(likes, add_special_tokens=False).ids

        def point(_, inputs, output):
            start, end = (50.0 * (inputs[0].ids == ids[at]) for at in (0, -1))
            hidden = ~inputs[0].pointable
            return output._replace(start=start.masked_fill(hidden, MASKED), end=end.masked_fill(hidden, MASKED))

        model.mrc.register_forward_hook(point)
    return Reader(Predictor(model, CPU, batch_size))


@pytest.fixture(scope="module", params=["paper", "shipped"])
def reader(request, encoder, tiny_model):
    """For what holds whichever answer a model gives."""
    return make_reader(encoder) if request.param == "paper" else Reader.from_pretrained(tiny_model)


def test_an_answer_is_quoted_with_its_passage_and_source(encoder):
    answer = make_reader(encoder, likes=" 1932").ask(QUESTION, ["Nothing here.", TEXT])
    start = TEXT.index("1932")
    assert (answer.type, answer.text, answer.spans) == ("single_span", "1932", (Quote("1932", start, start + 4),))
    assert (answer.source, answer.document, answer.calibrated) == (1, TEXT, True)
    assert answer.passage == TEXT[answer.passage_start :].strip() and answer.passage.startswith("The bridge")
    assert answer.to_pipeline() == {"answer": "1932", "score": answer.confidence, "start": start, "end": start + 4}


def test_offsets_index_the_extracted_text_of_html(encoder):
    page = parse("<nav>1932</nav><p>Opened in <b>1932</b>.", "html", "bridge.html")
    answer = make_reader(encoder, likes=" 1932").ask(QUESTION, page)
    assert (answer.spans, answer.document, answer.source) == ((("1932", 10, 14),), "Opened in 1932.", "bridge.html")


def test_below_the_threshold_it_abstains_and_keeps_its_best_guess(encoder):
    reader = make_reader(encoder, threshold=0.99)
    answer, forced = reader.ask(QUESTION, TEXT, top_k=2), reader.ask(QUESTION, TEXT, top_k=2, always_answer=True)
    assert not answer and (answer.type, answer.text, answer.spans, answer.runners_up) == ("no_answer", "", (), ())
    assert forced and answer.best_guess == replace(forced, closest=()) and answer.confidence == forced.confidence
    assert answer.closest == forced.closest != () and forced.reason is None
    assert answer.to_pipeline() == {"answer": "", "score": answer.confidence, "start": 0, "end": 0}


def test_a_guaranteed_threshold_is_kept_to_when_asked_for(encoder):
    reader = make_reader(encoder)
    with pytest.raises(UserError, match="has no guarantee"):
        reader.ask(QUESTION, TEXT, guaranteed=True)
    strict = Calibrator(True, threshold=0, guarantee=Guarantee(0.9, 0.1, 5))
    reader._members[0].model.calibrations["balanced"] = Calibration(given=strict)
    assert reader.ask(QUESTION, TEXT) and not reader.ask(QUESTION, TEXT, guaranteed=True)


def test_no_pair_of_options_gets_round_a_guarantee(encoder):
    rng, given, refused = random.Random(0), 0, 0
    options = {"top_k": [1, 3], "max_words": [None, 2], "always_answer": [False, True], "precision": [None, 0.1]}
    for kind in (AnswerType.SINGLE_SPAN, AnswerType.LONG_ONLY, AnswerType.YES):
        reader, questions = make_reader(encoder, kind), [f"what is {rng.random()}" for _ in range(6)]
        threshold = sorted(answer.confidence for answer in reader.ask(questions, TEXT))[3]
        promise = Guarantee(0.9, 0.1, math.log(threshold / (1 - threshold)))
        calibrator = Calibrator(True, 1, 0, 0, 0, promise, spread=(0.9, 0.1, 0.0))
        reader._members[0].model.calibrations["balanced"] = Calibration(given=calibrator)
        for first, second in combinations(options, 2):
            for pair in ({first: a, second: b} for a in options[first] for b in options[second]):
                try:
                    answers = list(filter(None, reader.ask(questions, TEXT, guaranteed=True, **pair)))
                except UserError:
                    refused += 1
                    continue
                given += len(answers)
                assert len(answers) < len(questions)
                assert all(each.confidence >= threshold - 1e-9 for a in answers for each in (a, *a.runners_up))
    assert given and refused


@pytest.mark.parametrize("documents", ["", " \n\t", "\u200b", [], ["", " "], parse("<script>a</script>", "html")])
def test_an_empty_or_blank_document_or_none_gives_no_answer(reader, documents):
    assert reader.ask(QUESTION, documents, top_k=3, always_answer=True) == Answer()


@pytest.mark.parametrize(("kind", "text"), [(AnswerType.YES, "yes"), (AnswerType.LONG_ONLY, "It is open.")])
def test_an_answer_without_a_short_span_quotes_its_passage(encoder, kind, text):
    answer = make_reader(encoder, kind).ask(QUESTION, " It is open. ", top_k=3)
    assert (answer.type, answer.text, answer.runners_up) == (kind.name.lower(), text, ())
    assert answer.spans == (("It is open.", 1, 12),)


def test_several_spans_are_one_stretch_for_the_pipeline():
    answer = Answer("multi_span", (Quote("a", 0, 1), Quote("b", 6, 7)), 0.5, document="a and b.")
    assert (answer.text, answer.to_pipeline()) == ("a, b", {"answer": "a and b", "score": 0.5, "start": 0, "end": 7})


def test_three_words_give_the_answers_that_exist_without_duplicates(encoder):
    answer = make_reader(encoder).ask(QUESTION, ["red tram bell"] * 2, top_k=5, max_words=1)
    assert sorted(each.text for each in (answer, *answer.runners_up)) == ["bell", "red", "tram"]


def test_runners_up_do_not_overlap_and_say_that_they_are_not_calibrated(encoder):
    answer = make_reader(encoder).ask(QUESTION, TEXT, top_k=5)
    spans = sorted(each.spans[0][1:] for each in (answer, *answer.runners_up))
    assert len(spans) == 5 and all(a[1] <= b[0] for a, b in pairwise(spans))
    assert [each.calibrated for each in (answer, *answer.runners_up)] == [True, False, False, False, False]


@pytest.mark.parametrize("kind", [AnswerType.SINGLE_SPAN, AnswerType.MULTI_SPAN, AnswerType.LONG_ONLY])
def test_no_answer_is_longer_than_asked(encoder, kind):
    reader = make_reader(encoder, kind)
    reader._members[0].model.mrc.type_head.bias.data[AnswerType.SINGLE_SPAN] += 50
    answer = reader.ask(QUESTION, " ".join(f"w{n}" for n in range(60)), top_k=12, max_words=2)
    assert {len(each.text.split()) for each in (answer, *answer.runners_up)} == {1, 2}


def test_batch_size_top_k_and_other_questions_change_neither_answer_nor_confidence(encoder):
    alone = make_reader(encoder, batch_size=1).ask(QUESTION, TEXT)
    _, among = make_reader(encoder, batch_size=50).ask(["who", QUESTION], TEXT, top_k=4)
    assert among.spans == alone.spans
    assert 0 < among.confidence == pytest.approx(alone.confidence, abs=1e-5) and among.confidence < 1


def test_neither_other_questions_nor_top_k_change_an_answer(reader):
    alone = reader.ask(QUESTION, TEXT, always_answer=True)
    _, among = reader.ask(["who", QUESTION], TEXT, top_k=4, always_answer=True)
    assert (among.type, among.spans) == (alone.type, alone.spans)
    assert among.confidence == pytest.approx(alone.confidence, abs=1e-5)


@pytest.mark.parametrize("reader", ["paper"], indirect=True)  # the package's judge reads a question as it was typed
def test_a_capital_and_a_question_mark_change_nothing(reader):
    assert reader.ask("When was the bridge opened?", TEXT) == reader.ask(QUESTION, TEXT)


def test_one_relevant_document_among_twenty_wins_in_any_order(encoder):
    reader, rng = make_reader(encoder, likes=" 1932"), random.Random(0)
    alone, documents = reader.ask(QUESTION, TEXT), [TEXT, *(f"The lake is {n} km long." for n in range(40, 60))]
    for _ in range(4):
        rng.shuffle(documents)
        answer = reader.ask(QUESTION, documents)
        assert (answer.spans, documents[answer.source]) == (alone.spans, TEXT)
        assert answer.confidence == pytest.approx(alone.confidence, abs=1e-5)


def test_of_equal_answers_the_same_wins_in_any_order_of_documents(encoder):
    reader = make_reader(encoder, likes=" 1932")
    assert len({reader.ask(QUESTION, order).text for order in (["tram", "bell"], ["bell", "tram"])}) == 1


def test_the_question_and_padding_are_never_the_answer(encoder):
    reader = make_reader(encoder)

    def prefer_the_rest(_, inputs, output):
        outside = 1000.0 * (inputs[0].passage < 0)
        outside[:, 0] = 0
        return output._replace(start=outside, end=outside)

    reader._members[0].model.mrc.register_forward_hook(prefer_the_rest)
    assert reader.ask("a much longer question than its document", ["bell", "tram " * 20]).text in ("bell", "tram")


@pytest.mark.parametrize(
    ("text", "word"), [("日本の首都は東京です。大阪は大きい。", "東"), ("北京是中国的首都。", "北")]
)
def test_text_without_spaces_gives_a_short_span(encoder, text, word):
    answer = make_reader(encoder, likes=word).ask("首都", text)
    assert word in answer.text and len(answer.text) <= 2


@pytest.mark.parametrize("architecture", ["bert", "roberta"])
def test_over_arbitrary_unicode_every_quote_is_a_slice_of_the_document(encoders, architecture):
    rng, quoted = random.Random(0), 0
    readers = [make_reader(encoders(architecture), kind) for kind in (AnswerType.SINGLE_SPAN, AnswerType.MULTI_SPAN)]
    for number in range(120):
        document = arbitrary_text(rng, 60)
        answer = readers[number % 2].ask("q" + arbitrary_text(rng, 80), document, top_k=2)
        for each in filter(None, (answer, *answer.runners_up)):
            assert document[each.passage_start :].startswith(each.passage)
            for text, start, end in each.spans:
                assert text and text == document[start:end] == text.strip(" \n\r\t\u00a0")
                quoted += 1
    assert quoted > 120


def test_each_document_is_tokenised_once_for_many_questions(encoder, monkeypatch):
    reader = make_reader(encoder)
    calls = []
    tokenizer = type(reader._members[0].model.tokenizer)
    original = tokenizer.document
    monkeypatch.setattr(tokenizer, "document", lambda self, item: calls.append(item) or original(self, item))
    assert len(reader.ask(["a", "b", "c"], iter([TEXT, "more"]))) == 3 and len(calls) == 2
    assert reader.ask([], TEXT) == []


def test_many_questions_within_some_files_embed_them_once(tiny_model, monkeypatch):
    calls = []
    original = collection._embedded
    monkeypatch.setattr(collection, "_embedded", lambda files, *rest: calls.append(files) or original(files, *rest))
    documents = [parse(f"Line {number} was opened.", source=f"{number}.txt") for number in range(100, 150)]
    Reader.from_pretrained(tiny_model).ask(["a", "b", "c"], documents, within="1[0-3]*")
    assert list(map(len, calls)) == [40]


def test_ask_gives_what_predict_gives(finished_run):
    reader, items = Reader.from_pretrained(finished_run / "model"), list(read_examples([SAMPLE_DEV], 6))
    for item in items:
        page = parse("".join(item.document.spaced_words()))
        same = type(item)(item.id, item.question, page)
        [prediction] = predict(reader._members[0], [same])
        answer = reader.ask(item.question, page, always_answer=True)
        assert answer.text == ", ".join(same.document.answer_texts(prediction.answer))
        assert answer.confidence == (prediction.short_score if prediction.answer.has_short else prediction.long_score)


def test_threads_that_share_a_reader_get_what_they_would_alone(encoder):
    reader = make_reader(encoder, rank=2)
    for weight in reader._members[0].model.reflection.encoder.tuned().values():
        weight.data.normal_()  # so that reading with the other stage's adapters would show
    questions = [f"question {number}" for number in range(24)]
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(lambda question: reader.ask(question, TEXT), questions))
    assert together == [reader.ask(question, TEXT) for question in questions]


def test_the_closest_passages_are_cited_slices_from_best_to_worst(tiny_model):
    texts = [" ".join(f"The {name} was opened {day} times." for day in range(50)) for name in ("bridge", "gate")]
    closest = Reader.from_pretrained(tiny_model).ask(QUESTION, texts).closest
    assert [passage.type for passage in closest] == ["long_only"] * 3
    assert [passage.confidence for passage in closest] == sorted((near.confidence for near in closest), reverse=True)
    for passage in closest:
        [span] = passage.spans
        assert passage.text == passage.passage == texts[passage.source][span.start : span.end]
        assert len(passage.text.split()) <= 110 and passage.citation == f"document {passage.source}, line 1"


@pytest.mark.parametrize("is_indexed", [False, True])
def test_within_keeps_a_question_to_some_files(reader, tmp_path, is_indexed):
    for name in ("old/a.txt", "new/b.txt"):
        (path := tmp_path / "docs" / name).parent.mkdir(parents=True)
        path.write_text(f"The bridge in {name} was opened in 1932.")
    documents = tmp_path / "docs"
    if is_indexed:
        update([documents], tmp_path / "index", 1)
        documents = Index(tmp_path / "index")

    def sources(answer):
        return {Path(cited.source).name for cited in (answer, *answer.runners_up, *answer.closest)}

    options = {"always_answer": True, "top_k": 3}
    for within, name in [("old", "a.txt"), (tmp_path / "docs/new", "b.txt"), (["b.*", Path("new")], "b.txt")]:
        assert sources(reader.ask(QUESTION, documents, within=within, **options)) == {name}
        assert sources(*reader.ask_each([(QUESTION, documents)], within=within, **options)) == {name}
    assert reader.ask(QUESTION, documents, within=[]) == reader.ask(QUESTION, documents)
    with pytest.raises(UserError, match="matches 'absent'"):
        reader.ask(QUESTION, documents, within="absent")


def test_mistakes_are_named(encoder, finished_run, monkeypatch):
    monkeypatch.chdir(ROOT)
    reader = make_reader(encoder)
    for call, message in [
        (lambda: Reader.from_pretrained(encoder), "no question-answering head"),
        (lambda: Reader.from_pretrained("tests/absent"), "not a ReflectNet model"),
        (lambda: Reader.from_pretrained(finished_run), "Did you mean"),
        (lambda: Reader.from_pretrained(finished_run / "mrc"), "only its first stage"),
        (lambda: Reader.from_pretrained(device="cuda"), "Cannot use the device 'cuda'"),
        (lambda: Reader.from_pretrained(batch_size=0), "batch_size is 0"),
        (lambda: reader.ask(" ", TEXT), "question is empty"),
        (lambda: reader.ask(QUESTION, TEXT, top_k=0), "top_k is 0"),
    ]:
        with pytest.raises(UserError, match=message):
            call()
