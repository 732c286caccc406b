import json

import pytest
import transformers
from haystack import Document, Pipeline
from haystack.components.preprocessors import DocumentSplitter
from haystack.components.retrievers.in_memory import InMemoryBM25Retriever
from haystack.document_stores.in_memory import InMemoryDocumentStore
from haystack.utils import ComponentDevice

from reflectnet import Reader
from reflectnet.serving.haystack import ReflectNetReader
from tests.builders import save_encoder

QUESTION = "when was the bridge opened"
DOCUMENTS = [
    Document(content=None, meta={"name": "picture"}),
    Document(content="The 🚢 ferry.\f\nThe bridge was opened in 1932 and 1958.", meta={"name": "b", "page_number": 4}),
]


@pytest.fixture
def component(scripted, monkeypatch):
    monkeypatch.setattr(Reader, "from_pretrained", lambda *_, **__: scripted)
    return ReflectNetReader()


def test_after_a_retriever_in_a_saved_pipeline_it_gives_the_librarys_answers(tiny_model, reader):
    store = InMemoryDocumentStore()
    store.write_documents([DOCUMENTS[1], Document(content="The bridge is long.", meta={"name": "c"})])
    pipeline = Pipeline()
    pipeline.add_component("retriever", InMemoryBM25Retriever(store))
    pipeline.add_component("reader", ReflectNetReader(tiny_model, ComponentDevice.from_str("cpu"), score_threshold=0.0))
    pipeline.connect("retriever.documents", "reader.documents")
    pipeline = Pipeline.loads(pipeline.dumps(), allowed_modules=["reflectnet.serving.haystack"])
    inputs = {"retriever": {"query": QUESTION}, "reader": {"query": QUESTION, "top_k": 3, "no_answer": False}}
    result = pipeline.run(inputs, include_outputs_from={"retriever"})
    documents, answers = result["retriever"]["documents"], result["reader"]["answers"]

    best = reader.ask(QUESTION, [document.content for document in documents], top_k=3, always_answer=True)
    expected = [
        (answer.to_pipeline()["answer"], answer.confidence, documents[answer.source].meta)
        for answer in (best, *best.runners_up)
    ]
    given = [(answer.data, answer.score, answer.document.meta) for answer in answers]
    assert len(given) > 1 and given == [expected[0], *sorted(expected[1:], key=lambda found: -found[1])]


@pytest.mark.filterwarnings("error::UserWarning")
def test_in_markdown_offsets_index_the_documents_own_text_and_an_empty_one_is_passed_over(tmp_path):
    spans_only = save_encoder(tmp_path, "roberta", transformers.AutoModelForQuestionAnswering)
    table = Document(content="# Bridges\n\n| Name | Opened |\n|-|-|\n| **Zoë's** bridge | 1932 |\n")
    component = ReflectNetReader(spans_only, format="markdown", score_threshold=0.0, top_k=5, no_answer=False)
    answers = component.run(QUESTION, [DOCUMENTS[0], table])["answers"]
    assert answers and all(answer.document is table for answer in answers)
    assert all(each.data == table.content[each.document_offset.start : each.document_offset.end] for each in answers)


@pytest.mark.parametrize(("question", "words"), [("when", "1932"), ("list", "1932 and 1958")])
def test_an_answer_has_its_document_offsets_and_page(component, question, words):
    answer, *_, nothing = component.run(question, DOCUMENTS)["answers"]
    assert answer.document is DOCUMENTS[1] and answer.meta["answer_page_number"] == 5
    assert answer.data == words == answer.document.content[answer.document_offset.start : answer.document_offset.end]
    assert answer.context[answer.context_offset.start : answer.context_offset.end] == words
    assert (nothing.data, nothing.document, nothing.score) == (None, None, pytest.approx(0.1))


def test_an_abstention_leaves_only_the_no_answer(component):
    assert [(answer.data, answer.score) for answer in component.run("doubt", DOCUMENTS)["answers"]] == [(None, 0.8)]
    assert component.run("doubt", DOCUMENTS, no_answer=False) == component.run("when", []) == {"answers": []}


def test_a_score_threshold_replaces_the_models_but_never_a_guarantee(component, scripted):
    assert [answer.data for answer in component.run("when", DOCUMENTS, score_threshold=0.5)["answers"]] == [
        "1932",
        "1958",
    ]
    [nothing] = component.run("when", DOCUMENTS, score_threshold=0.95)["answers"]
    assert (nothing.data, nothing.meta["reason"]) == (None, "unsure")
    ReflectNetReader(guaranteed=True).run("when", DOCUMENTS, score_threshold=0.5)
    ReflectNetReader(precision=0.9).run("when", DOCUMENTS, score_threshold=0.5)
    assert [options["always_answer"] for _, options in scripted.batches] == [True, True, False, False]
    assert scripted.batches[-1][1]["precision"] == 0.9


def test_the_no_answer_has_the_reason_and_the_closest_passages_as_plain_values(component):
    [nothing] = component.run("doubt", DOCUMENTS)["answers"]
    [closest] = json.loads(json.dumps(nothing.meta))["closest"]
    assert (nothing.document, nothing.meta["reason"], nothing.meta["disagreeing"]) == (None, "unsure", [])
    assert (closest["document_id"], closest["document_meta"]["name"]) == (DOCUMENTS[1].id, "b")
    assert closest["text"] == DOCUMENTS[1].content[closest["start"] : closest["end"]] != ""


@pytest.mark.parametrize("score_threshold", [None, 0.5])
def test_neither_of_two_answers_that_disagree_is_given(component, score_threshold):
    documents = [Document(content="In 1932."), Document(content="In 1958.")]
    [nothing] = component.run("dispute", documents, score_threshold=score_threshold)["answers"]
    assert (nothing.data, nothing.meta["reason"]) == (None, "conflict")
    both = [(answer["text"], answer["document_id"]) for answer in nothing.meta["disagreeing"]]
    assert both == [("1932", documents[0].id), ("1958", documents[1].id)]


def test_a_passage_from_inside_a_paragraph_has_its_own_documents_offsets(tiny_model):
    texts = [" ".join(f"The {name} stopped {day} times that day." for day in range(40)) for name in ("tram", "bus")]
    documents = [DOCUMENTS[0], *(Document(content=text) for text in texts)]
    component = ReflectNetReader(tiny_model, score_threshold=0.0, top_k=6, no_answer=False)
    answers = component.run("why did it stop", documents)["answers"]
    passages = [answer for answer in answers if answer.meta["type"] == "long_only"]
    assert any(answer.document_offset.start > 0 for answer in passages)
    for answer in passages:
        assert answer.data == answer.document.content[answer.document_offset.start : answer.document_offset.end]
        assert answer.data == answer.context[answer.context_offset.start : answer.context_offset.end]


@pytest.mark.parametrize("split_by", ["period", "passage", "page"])
def test_the_page_number_agrees_with_haystacks_splitter(component, split_by):
    pages = Document(content="It was planned.\n\n\fIt was built.\n\n\f\fIt opened in 1932.")
    pieces = DocumentSplitter(split_by=split_by, split_length=1).run([pages])["documents"]
    assert component.run("when", pieces)["answers"][0].meta["answer_page_number"] == 4
