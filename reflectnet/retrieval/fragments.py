"""A document cut into fragments for the search engine, and narrowed again to the fragments that were found."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import PurePath
from typing import NamedTuple

from reflectnet.documents.annotation import Span
from reflectnet.documents.document import Document, Passage

_FRAGMENT_WORDS = 120  # short passages are searched together, or BM25 would favour each scrap under a good heading
_OVERLAP_WORDS = 20  # between the fragments of a longer passage
_HEADING_WORDS = 20  # the most that are kept of the heading before a passage
_NEIGHBOUR_WORDS = 30  # passages that lie within this many words of a fragment go with it
_LONG_PASSAGE_WORDS = 600  # a longer passage is given only in part
_NAME_PARTS = 3  # of a path: the file's name, and the folders nearest to it


class Fragment(NamedTuple):
    """What the search engine scores as one unit. `start` and `end` are word numbers."""

    start: int
    end: int
    text: str
    """Its words, with all that tells what they are about: the file's name, contexts and cues."""


def fragments(document: Document) -> Iterator[Fragment]:
    """In order. Together they cover every passage."""
    words = document.spaced_words()
    for word_number, cue in document.cues.items():
        words[word_number] = f" {cue} {words[word_number]}"
    name = searched_name(document.source or "")
    previous_end = 0
    for group in _groups(document.passages):
        context = " ".join(dict.fromkeys(passage.context for passage in group))
        start_with_heading = max(previous_end, group[0].start - _HEADING_WORDS)
        for span in _overlapping_spans(start_with_heading, group[-1].end):
            body = "".join(words[span.start : span.end])
            yield Fragment(span.start, span.end, f"{name} {context} {body}")
        previous_end = group[-1].end


def searched_name(source: str) -> str:
    return " ".join(PurePath(source).parts[-_NAME_PARTS:])


def _groups(passages: Iterable[Passage]) -> Iterator[list[Passage]]:
    """Runs of passages that fit one fragment. A longer passage is a group by itself."""
    group: list[Passage] = []
    for passage in passages:
        if group and passage.end - group[0].start > _FRAGMENT_WORDS:
            yield group
            group = []
        group.append(passage)
    if group:
        yield group


def _overlapping_spans(start: int, end: int) -> Iterator[Span]:
    """The last one is made longer, rather than leave a few words for another."""
    while end - start > _FRAGMENT_WORDS + 2 * _OVERLAP_WORDS:
        yield Span(start, start + _FRAGMENT_WORDS + _OVERLAP_WORDS)
        start += _FRAGMENT_WORDS
    yield Span(start, end)


def narrowed(document: Document, spans: Iterable[Span]) -> Document:
    """Only the passages at these spans and close by. Other words become empty, so that no number or offset moves."""
    nearby = (passage for span in _joined(spans) for passage in _passages_near(document, span))
    passages = list(dict.fromkeys(nearby))
    words = [""] * len(document.words)
    unspaced: list[int] = []
    cues: dict[int, str] = {}
    for passage in passages:
        start = _heading_start(document, passage)
        end = passage.end
        words[start:end] = document.words[start:end]
        # `unspaced` is sorted, so the word numbers from `start` to `end` are a slice of it.
        unspaced += document.unspaced[bisect_left(document.unspaced, start) : bisect_left(document.unspaced, end)]
        cues |= {number: document.cues[number] for number in range(start, end) if number in document.cues}
    return replace(document, words=words, unspaced=unspaced, passages=passages, cues=cues)


def _joined(spans: Iterable[Span]) -> list[Span]:
    """In order, and far enough apart that their neighbourhoods do not meet."""
    joined: list[Span] = []
    for span in sorted(spans):
        if joined and span.start - joined[-1].end <= 2 * _NEIGHBOUR_WORDS:
            joined[-1] = Span(joined[-1].start, max(joined[-1].end, span.end))
        else:
            joined.append(span)
    return joined


def _passages_near(document: Document, span: Span) -> Iterator[Passage]:
    """Those that the span overlaps, and those that lie wholly in its neighbourhood."""
    near = Span(span.start - _NEIGHBOUR_WORDS, span.end + _NEIGHBOUR_WORDS)
    # Passages are in order, so those that overlap the neighbourhood are a slice.
    first = bisect_right(document.passages, near.start, key=lambda passage: passage.end)
    last = bisect_left(document.passages, near.end, key=lambda passage: passage.start)
    for passage in document.passages[first:last]:
        is_found = passage.start < span.end and span.start < passage.end
        is_neighbour = near.start <= passage.start and passage.end <= near.end
        if is_found and passage.end - passage.start > _LONG_PASSAGE_WORDS:
            yield passage._replace(start=max(passage.start, near.start), end=min(passage.end, near.end))
        elif is_found or is_neighbour:
            yield passage


def _heading_start(document: Document, passage: Passage) -> int:
    """Words between two passages are the second one's heading."""
    earlier_count = bisect_left(document.passages, passage.start, key=lambda other: other.start)
    previous_end = document.passages[earlier_count - 1].end if earlier_count else 0
    # A part from the middle of a long passage finds that passage as its previous one, and has no heading.
    return min(max(previous_end, passage.start - _HEADING_WORDS), passage.start)
