"""Who answers in `whole_files`: ReflectNet, BM25 alone, or a peer on BM25's passages."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import reflectnet
from benchmarks.shared.dev_sets import Question
from benchmarks.shared.peers import PEERS
from reflectnet.datasets.replies import Reply
from reflectnet.documents.loading import load
from reflectnet.errors import UserError
from reflectnet.reading.answer import Answer
from reflectnet.retrieval.collection import InMemory
from reflectnet.retrieval.finding import PAGE_CHUNKS, Findings
from reflectnet.retrieval.vectors import Embeds
from reflectnet.system import progress

Read = Callable[[Sequence[Question]], list[Reply]]


class WordsOnly(InMemory):
    """A collection that never finds by meaning."""

    def find(self, question: str, embedder: Embeds | None, count: int, page_chunks: int = PAGE_CHUNKS) -> Findings:
        return super().find(question, None, count, page_chunks)


def ours(model: str | None, words_only: bool, speed: Any, device: str | None, dtype: Any) -> Read:
    reader = reflectnet.Reader.from_pretrained(model, speed=speed, device=device, dtype=dtype)
    collection_type = WordsOnly if words_only else InMemory

    def read(questions: Sequence[Question]) -> list[Reply]:
        collections = {
            question.id: _parsed(question.file, collection_type, reader.is_exhaustive) for question in questions
        }
        readable = {
            question.id: (question.text, collection)
            for question in questions
            if (collection := collections[question.id])
        }
        answers = dict(zip(readable, reader.ask_each(readable.values()), strict=True))
        return [_reply(question.id, answers.get(question.id, Answer())) for question in questions]

    return read


def bm25(count: int) -> Read:
    """Plain search: it shows its best chunks, and never answers."""

    def search(question: Question) -> Reply:
        collection = _parsed(question.file, InMemory, False)
        hits = collection.find(question.text, None, count).hits if collection else []
        closest = [hit.chunk.body for hit in hits if hit.word_rank]
        return Reply(question.id, given=False, answer=[], best_guess=[], closest=closest)

    return lambda questions: [search(question) for question in questions]


def peer(name: str, device: str | None, searches: Mapping[str, Reply]) -> Read:
    """It reads each of BM25's passages, and always answers with the span that it scores highest."""
    ask = PEERS[name](device)

    def read_one(question: Question) -> Reply:
        if question.id not in searches:
            raise UserError(f"BM25's file lacks the question {question.id}. Give both runs the same --sets and --every")
        passages = searches[question.id].closest
        spans = []
        for passage in passages:
            start, end, score = ask(question.text, passage)
            spans.append((float(score), passage[start:end]))
        if not spans:
            return searches[question.id]
        confidence, text = max(spans)
        return Reply(question.id, True, [text], [text], "single_span", confidence, closest=passages)

    return lambda questions: [read_one(question) for question in questions]


@lru_cache(maxsize=1)  # questions on one file follow each other
def _parsed(path: Path, collection_type: type[InMemory], whole: bool) -> InMemory | None:
    try:
        return collection_type(load(path, warn=progress.note), whole)
    except UserError as error:
        progress.note(str(error))
        return None


def _reply(question_id: str, answer: Answer) -> Reply:
    """With the very texts that the user sees."""
    best = answer.best_guess or answer
    return Reply(
        id=question_id,
        given=bool(answer),
        answer=[answer.text] if answer else [],
        best_guess=[best.text] if best else [],
        type=best.type,
        confidence=best.confidence,
        file=None if best.source is None else str(best.source),
        closest=[passage.text for passage in answer.closest],
    )
