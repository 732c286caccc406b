"""Putting one question's answers in order, with no two alike."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Protocol, TypeVar

from msgspec.structs import replace

from reflectnet.documents.annotation import Annotation
from reflectnet.documents.document import Document
from reflectnet.methods.base import CandidateT, Scored


class _Answer(Protocol):
    @property
    def answer(self) -> Annotation: ...

    @property
    def document(self) -> int: ...

    @property
    def texts(self) -> Sequence[str]: ...


AnswerT = TypeVar("AnswerT", bound=_Answer)


def top_by_heuristic(candidates: Sequence[CandidateT], count: int) -> list[CandidateT]:
    """The top-1 answer, and after it the next best as runners-up. Of equal scores, the earlier wins."""
    if not candidates:
        return []
    top, *rest = sorted(candidates, key=lambda candidate: (candidate.is_runner_up, -candidate.score))
    rest.sort(key=lambda candidate: -candidate.score)
    kept = islice(distinct([top, *rest]), count)
    return [replace(candidate, is_runner_up=rank > 0) for rank, candidate in enumerate(kept)]


def top_by_reflection(answers: Iterable[Scored], count: int) -> list[Scored]:
    """By falling logit, but no runner-up comes before an answer that is none."""
    ordered = sorted(answers, key=lambda scored: (scored.candidate.is_runner_up, -scored.given))
    return list(islice(distinct(ordered), count))


def as_passage(scored: Scored, document: Document) -> Scored:
    """Its long answer alone."""
    answer = Annotation(scored.answer.long)
    candidate = replace(scored.candidate, answer=answer, texts=document.answer_texts(answer))
    return Scored(candidate, scored.long, -math.inf, given=scored.long, threshold=scored.threshold)


def distinct(best_first: Iterable[AnswerT]) -> Iterator[AnswerT]:
    """Without any answer that overlaps or repeats a better one."""
    taken_texts: set[str] = set()
    taken_words: set[tuple[int, int]] = set()
    for item in best_first:
        text = squeezed(item.texts)
        words = {(item.document, word) for span in item.answer.short for word in range(span.start, span.end)}
        if text not in taken_texts and taken_words.isdisjoint(words):
            taken_texts.add(text)
            taken_words |= words
            yield item


def squeezed(texts: Sequence[str]) -> str:
    """An answer without its case and spaces, for comparing."""
    return "".join("".join(texts).casefold().split())
