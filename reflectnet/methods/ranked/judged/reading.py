"""Reading: the MRC model looks for short answers in each of the best chunks."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np
from msgspec import structs

from reflectnet.documents.annotation import Annotation, AnswerType, Span
from reflectnet.documents.clauses import is_only_a_number
from reflectnet.documents.document import Document
from reflectnet.methods.base import Candidate
from reflectnet.methods.effort import Effort
from reflectnet.methods.ranked.exact import Heads
from reflectnet.methods.ranked.judged.finding import Search
from reflectnet.methods.ranked.judged.question import Form
from reflectnet.methods.runner import Runner
from reflectnet.methods.spans import WindowAnswer, WindowBatch
from reflectnet.retrieval.chunks import Chunk
from reflectnet.windows.tokens import Excerpt

_SPANS = 3  # single spans proposed from each chunk
_FAR_BEHIND = 5.0  # a further span is dropped if its heuristic score is this far below the best
_LIKELY_LIST = 0.1  # the tagged parts of a list are proposed where the type head gives them this much


class Reading(NamedTuple):
    """A short answer in a chunk. Where the question wants a passage, it only marks where the reader would look."""

    place: int
    """Its chunk's, in `Search.found`."""
    answer: Annotation
    """In the whole document's words. The long answer is NQ's: the paragraph, row or table around the span."""
    head_features: dict[str, float]
    score: float
    """The heuristic score."""
    exactness: float
    """The log-probability of just these edges, if the answer is here."""


class _Proposed(Candidate, frozen=True):
    exactness: float = 0.0


def read(
    searches: Sequence[Search], places: Sequence[Sequence[int]], runner: Runner, effort: Effort
) -> list[list[Reading]]:
    """For each question, the answers in the chunks at its `places`, by falling heuristic score."""
    tokenizer = runner.model.tokenizer
    excerpts = []
    for search, search_places in zip(searches, places, strict=True):
        question = tokenizer.question(search.wording.text)
        documents = {place: _alone(search.document_of(place), search.found[place].chunk) for place in search_places}
        excerpts.append([Excerpt(question, tokenizer.document(alone), place) for place, alone in documents.items()])

    def decode(windows: WindowBatch) -> list[list[_Proposed]]:
        forms = [searches[question].wording.form for question in windows.questions]
        return _propose(windows, forms, effort)

    return [
        _without_clause_numbers([_in_document(proposed, search) for proposed in found], search)
        for search, found in zip(searches, runner.slide(excerpts, decode), strict=True)
    ]


def _without_clause_numbers(readings: Sequence[Reading], search: Search) -> list[Reading]:
    """The "16.2" that opens a clause is no amount. A chunk that has no other answer is still proposed, as a passage."""

    def is_number(reading: Reading) -> bool:
        short = reading.answer.short
        return len(short) == 1 and is_only_a_number(search.document_of(reading.place), short[0])

    answered = {reading.place for reading in readings if not is_number(reading)}
    return [
        reading._replace(answer=Annotation(reading.answer.long)) if is_number(reading) else reading
        for reading in readings
        if not (is_number(reading) and reading.place in answered)
    ]


def _alone(document: Document, chunk: Chunk) -> Document:
    """The chunk as a document of its own, under its title. Its words are numbered from 0."""
    start, end = chunk.start, chunk.end
    first = bisect_left(document.passages, start + 1, key=lambda passage: passage.end)
    last = bisect_left(document.passages, end, key=lambda passage: passage.start)

    def clipped(span: Sequence[int]) -> Span:
        return Span(max(span[0], start) - start, min(span[1], end) - start)

    passages = []
    for passage in document.passages[first:last]:
        inside = clipped(passage[:2])
        whole = passage.whole and clipped(passage.whole)
        passages.append(passage._replace(start=inside.start, end=inside.end, context=chunk.title, whole=whole))
    unspaced = document.unspaced[bisect_left(document.unspaced, start + 1) : bisect_left(document.unspaced, end)]
    return replace(
        document,
        words=document.words[start:end],
        unspaced=[word - start for word in unspaced],
        characters=document.characters[start:end],
        passages=passages,
        cues={word - start: document.cues[word] for word in range(start, end) if word in document.cues},
    )


def _propose(windows: WindowBatch, forms: Sequence[Form], effort: Effort) -> list[list[_Proposed]]:
    proposed: list[dict[tuple[object, ...], _Proposed]] = [{} for _ in forms]
    for form in set(forms):
        for found in _answers(windows, form, effort):
            if forms[found.row] == form and not (found.is_filler and proposed[found.row]):
                exact = _with_exact_parts(windows, found, effort)
                proposed[found.row].setdefault((exact.answer.short, exact.answer.yes_no), exact)
    return [_near_the_best(_without_asides(list(by_answer.values()))) for by_answer in proposed]


def _without_asides(answers: Sequence[_Proposed]) -> list[_Proposed]:
    """A span that is cut at its commas has its asides for parts too. A tagged list in it with fewer parts wins."""
    tagged_lists = [proposed.answer.short for proposed in answers if proposed.features["is_multi_span"]]

    def has_asides(parts: Sequence[Span]) -> bool:
        return any(
            1 < len(tagged) < len(parts) and (tagged[0].start, tagged[-1].end) == (parts[0].start, parts[-1].end)
            for tagged in tagged_lists
        )

    return [proposed for proposed in answers if not has_asides(proposed.answer.short)]


def _near_the_best(answers: Sequence[_Proposed]) -> list[_Proposed]:
    """The judge's time goes by how many words it must weigh."""
    best_score = max((answer.score for answer in answers), default=0.0)
    return [answer for answer in answers if answer.score >= best_score - _FAR_BEHIND]


def _answers(windows: WindowBatch, form: Form, effort: Effort) -> Iterator[WindowAnswer]:
    def best(kind: AnswerType, count: int = 1) -> Iterator[WindowAnswer]:
        for decoded in islice(windows.in_turn(effort.max_words, kind), count):
            yield from windows.answers(decoded)

    if form == Form.YES_NO:
        yield from best(AnswerType.YES)
        yield from best(AnswerType.NO)
    elif form == Form.PASSAGE:
        yield from best(AnswerType.LONG_ONLY)
    else:
        yield from best(AnswerType.SINGLE_SPAN, _SPANS)
        if not effort.max_words:
            lists = best(AnswerType.MULTI_SPAN)
            yield from (found for found in lists if found.candidate.features["multi_span_probability"] > _LIKELY_LIST)


def _with_exact_parts(windows: WindowBatch, found: WindowAnswer, effort: Effort) -> _Proposed:
    """A span that is a list is cut into its parts."""
    candidate = _Proposed(**structs.asdict(found.candidate))
    if not found.short:
        return candidate
    heads = Heads.of(windows, found.row)
    parts = found.short if effort.max_words else heads.parts(found.short)
    answer = Annotation(candidate.answer.long, windows.in_words(found.row, parts))
    exactness = heads.exactness(parts)
    return structs.replace(candidate, answer=answer, exactness=exactness if math.isfinite(exactness) else 0.0)


def _in_document(proposed: _Proposed, search: Search) -> Reading:
    place = proposed.document  # each excerpt was numbered by its chunk's place
    chunk, document = search.found[place].chunk, search.document_of(place)
    short = tuple(Span(span.start + chunk.start, span.end + chunk.start) for span in proposed.answer.short)

    # In the chunk, the long answer may have been cut short.
    assert proposed.answer.long
    first, last = (document.holder(word) for word in np.add(proposed.answer.long[:2], [chunk.start, chunk.start - 1]))
    assert first and last
    long = first.whole if first.whole and last != first else Span(first.start, first.end)
    answer = Annotation(long, short, proposed.answer.yes_no)
    return Reading(place, answer, proposed.features, proposed.score, proposed.exactness)
