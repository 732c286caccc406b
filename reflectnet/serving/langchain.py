"""A LangChain runnable that reads what a retriever found."""

from collections.abc import Sequence
from typing import Any, Literal

from langchain_core.documents import Document
from langchain_core.runnables import Runnable, RunnableConfig
from typing_extensions import TypedDict  # LangChain's schemas cannot read the standard one before Python 3.12

from reflectnet import Answer, Reader, UserError
from reflectnet.reading.answer import Reason
from reflectnet.serving.parsing import retrieved


class Question(TypedDict):
    question: str
    documents: Sequence[Document]


class Pointer(TypedDict):
    """Where to look. It is not given as the answer."""

    text: str
    confidence: float
    document: Document
    start: int
    end: int
    """In the document's `page_content`."""


class Reply(TypedDict):
    answer: str | None
    """None where the reader abstains."""
    confidence: float
    document: Document | None
    """The one that holds the answer, as it was given."""
    reason: Reason | None
    """Why the reader abstains. None where it does not."""
    closest: list[Pointer]
    disagreeing: list[Pointer]
    notices: list[str]
    """Such as that the question is not English, so that the confidence is not calibrated."""
    details: Answer
    """Its `source`, and that of each runner-up, is a place among the documents."""


class ReflectNetRunnable(Runnable[Question, Reply]):
    def __init__(
        self, reader: Reader | None = None, *, format: Literal["text", "markdown"] = "text", **options: Any
    ) -> None:
        """By default the reader has the package's model. `options` are those of `Reader.ask`."""
        self._reader, self._format, self._options = reader or Reader.from_pretrained(), format, options

    def invoke(self, input: Question, config: RunnableConfig | None = None, **_: Any) -> Reply:
        return self._call_with_config(lambda question: self._replies([question])[0], input, config)

    def batch(
        self,
        inputs: list[Question],
        config: RunnableConfig | list[RunnableConfig] | None = None,
        *,
        return_exceptions: bool = False,
        **_: Any,
    ) -> list[Reply]:
        """The questions share the model's batches, unless each must be able to fail by itself."""
        if return_exceptions:
            return super().batch(inputs, config, return_exceptions=True)

        def replies(questions: list[Question]) -> list[Reply | Exception]:
            return [*self._replies(questions)]

        return self._batch_with_config(replies, inputs, config)

    def _replies(self, inputs: Sequence[Question]) -> list[Reply]:
        if not all(isinstance(each, dict) and {"question", "documents"} <= each.keys() for each in inputs):
            raise UserError('The input must be a dict with "question", and "documents" from a retriever')
        pairs = [
            (each["question"], retrieved((document.page_content for document in each["documents"]), self._format))
            for each in inputs
        ]
        answers = self._reader.ask_each(pairs, **self._options)
        return [_reply(answer, each["documents"]) for answer, each in zip(answers, inputs, strict=True)]


def _reply(answer: Answer, documents: Sequence[Document]) -> Reply:
    document = documents[answer.source] if isinstance(answer.source, int) else None
    return Reply(
        answer=answer.text or None,
        confidence=answer.confidence,
        document=document,
        reason=answer.reason,
        closest=[_pointer(passage, documents) for passage in answer.closest],
        disagreeing=[_pointer(other, documents) for other in answer.disagreeing],
        notices=list(answer.notices),
        details=answer,
    )


def _pointer(answer: Answer, documents: Sequence[Document]) -> Pointer:
    assert isinstance(answer.source, int)
    quote = answer.to_pipeline()
    return Pointer(
        text=answer.text,
        confidence=answer.confidence,
        document=documents[answer.source],
        start=quote["start"],
        end=quote["end"],
    )
