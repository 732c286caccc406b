import anyio
import pytest
from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever
from langchain_core.runnables import RunnablePassthrough

from reflectnet import UserError
from reflectnet.serving.langchain import ReflectNetRunnable

DOCUMENTS = [
    Document("The ferry stopped in winter.", metadata={"source": "ferry.txt"}),
    Document("The bridge was opened in 1932.", metadata={"source": "bridge.txt", "page": 3}),
]


class Retriever(BaseRetriever):
    def _get_relevant_documents(self, query):
        return DOCUMENTS


def chain(runnable):
    return {"question": RunnablePassthrough(), "documents": Retriever()} | runnable


def test_after_a_retriever_it_gives_the_librarys_answer(reader):
    question, options = "when was the bridge opened", {"always_answer": True, "top_k": 2}
    expected = reader.ask(question, [document.page_content for document in DOCUMENTS], **options)
    steps = chain(ReflectNetRunnable(reader, **options))
    reply = steps.invoke(question)
    assert (reply["answer"], reply["details"], reply["document"]) == (
        expected.text,
        expected,
        DOCUMENTS[expected.source],
    )
    assert anyio.run(steps.ainvoke, question) == reply and list(steps.stream(question)) == [reply]


def test_a_batch_is_one_call_and_each_answer_keeps_its_document(scripted):
    given, withheld = chain(ReflectNetRunnable(scripted, precision=0.9)).batch(["when", "doubt"])
    assert (given["answer"], given["document"].metadata) == ("1932", {"source": "bridge.txt", "page": 3})
    assert (withheld["answer"], withheld["document"], withheld["confidence"]) == (None, None, 0.2)
    assert scripted.batches == [(["when", "doubt"], {"precision": 0.9})]


def test_with_return_exceptions_a_question_fails_alone(scripted):
    given, failed = chain(ReflectNetRunnable(scripted)).batch(["when", "refuse"], return_exceptions=True)
    assert given["answer"] == "1932" and isinstance(failed, UserError)


def test_another_input_is_told_the_shape(scripted):
    runnable = ReflectNetRunnable(scripted)
    with pytest.raises(UserError, match='"question", and "documents"'):
        runnable.invoke("when")
    assert "documents" in str(runnable.get_input_jsonschema())


def test_an_abstention_has_its_reason_and_where_to_look_but_no_answer(scripted):
    documents = [*DOCUMENTS, Document("It was opened in 1958.")]
    inputs = [{"question": question, "documents": documents} for question in ("doubt", "dispute", "why")]
    unsure, conflict, passage = ReflectNetRunnable(scripted).batch(inputs)
    assert (unsure["answer"], unsure["reason"], unsure["disagreeing"]) == (None, "unsure", [])
    assert [near["document"] for near in unsure["closest"]] == documents[1:]
    assert (conflict["answer"], conflict["document"], conflict["reason"]) == (None, None, "conflict")
    quotes = [other["document"].page_content[other["start"] : other["end"]] for other in conflict["disagreeing"]]
    assert quotes == ["1932", "1958"]
    assert (passage["answer"], passage["document"], passage["reason"]) == (
        documents[1].page_content,
        documents[1],
        None,
    )
