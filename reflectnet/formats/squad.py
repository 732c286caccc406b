"""SQuAD 1.1 and 2.0. A paragraph is a document with one candidate, and each listed answer is an annotation."""

from collections.abc import Iterator

import msgspec
import numpy as np
from msgspec import Struct

from reflectnet.examples import Annotation, Document, Example, Span
from reflectnet.formats import text


class _Answer(Struct):
    text: str
    answer_start: int


class _Question(Struct):
    id: str | int
    question: str
    answers: list[_Answer] | None = None
    is_impossible: bool = False


class _Paragraph(Struct):
    context: str
    qas: list[_Question]


class _Article(Struct):
    paragraphs: list[_Paragraph]
    title: str = ""


class _File(Struct):
    data: list[_Article]


def examples(record: bytes) -> Iterator[Example]:
    articles = msgspec.json.decode(record, type=_File).data
    if not any(paragraph.qas for article in articles for paragraph in article.paragraphs):
        raise ValueError("the file holds no questions")
    for article in articles:
        for paragraph in article.paragraphs:
            document = text.document(paragraph.context)
            for question in paragraph.qas:
                annotations = _annotations(question, document)
                yield Example(str(question.id), question.question, document, annotations, article.title)


def _annotations(question: _Question, document: Document) -> tuple[Annotation, ...]:
    if question.is_impossible or question.answers == []:
        return (Annotation(),)
    annotations = []
    for answer in question.answers or ():
        start, end = answer.answer_start, answer.answer_start + len(answer.text)
        if start < 0 or document.text[start:end] != answer.text or not answer.text.strip():
            raise ValueError(f"question {question.id}: the context does not have {answer.text!r} at character {start}")
        first = int(np.searchsorted(document.characters[:, 1], start, side="right"))
        last = int(np.searchsorted(document.characters[:, 0], end))
        annotations.append(Annotation(Span(0, len(document.words)), (Span(first, last),)))
    return tuple(annotations)
