"""A document as words and passages, whatever format it came in."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reflectnet.documents.annotation import Annotation, Span

Integers = NDArray[np.integer]
PassageKind = Literal["paragraph", "table", "list", "heading"]
JOINTS = frozenset({",", ";", "and", "or"})  # what stands between the parts of a list in running text
_CITED = {  # a place's fields, in the order that a citation gives them
    "message": "message {}",
    "attachment": "attachment {}",
    "chapter": 'chapter "{}"',
    "page": "page {}",
    "slide": "slide {}",
    "sheet": "sheet {}",
    "row": "row {}",
    "line": "line {}",
    "read_by": "read by {}",
    "remark": "{}",
}


class Place(NamedTuple):
    """Where a person finds something in a file. Numbers count from 1."""

    # An index stores the fields by position, so a new one goes last.
    page: int | None = None
    slide: int | None = None
    sheet: str | None = None
    row: int | None = None
    line: int | None = None
    message: str | None = None
    """Which e-mail, such as "from Accounts on 3 March 2026"."""
    attachment: str | None = None
    """The name of the attached file that the page, slide, sheet or line is in."""
    chapter: str | None = None
    """Its title in a book's table of contents."""
    read_by: Literal["OCR"] | None = None
    remark: str | None = None
    """What a person must know to find it, such as "hidden column"."""

    def within(self, outer: "Place") -> "Place":
        """With what `outer` adds, such as the message that a page was attached to."""
        return Place._make(theirs if ours is None else ours for ours, theirs in zip(self, outer, strict=True))

    def __str__(self) -> str:
        fields = self._asdict()
        return ", ".join(wording.format(fields[name]) for name, wording in _CITED.items() if fields[name] is not None)


class Passage(NamedTuple):
    """What can be a long answer, in words."""

    start: int
    end: int
    kind: PassageKind = "paragraph"
    context: str = ""
    """What the model reads before it, such as its headings. Never quoted."""
    whole: Span | None = None
    """Of a row or an item: the table or list that it is part of."""
    headings: tuple[str, ...] = ()
    """The title and headings above it, outermost first."""


@dataclass(frozen=True)
class Document:
    text: str = field(repr=False)
    words: Sequence[str] = field(repr=False)
    """As they are read: empty for a tag of NQ's, and without Markdown's markup."""
    unspaced: Sequence[int] = field(repr=False)
    """The words that have no space before them in `text`."""
    characters: Integers = field(repr=False)
    """(words, 2): where each word starts and ends in `text`."""
    passages: Sequence[Passage] = field(repr=False)
    """In order, and apart from each other."""
    bytes: Integers | None = field(default=None, repr=False)
    """(words, 2): where each word starts and ends in the page's HTML, if the source says."""
    cues: Mapping[int, str] = field(default_factory=dict, repr=False)
    """What the model reads just before a word, by the word's number, such as a cell's column header. Never quoted."""
    source: str | None = None
    is_extracted: bool = False
    """Whether `text` was drawn from another format, so that the user has no copy of it."""
    places: Sequence[tuple[int, Place]] = field(default=(), repr=False)
    """Of extracted text: each character at which a page, a slide or a sheet's row begins, in order."""
    notices: Sequence[str] = ()
    """What the user must be told of the file, such as pages that could not be read."""
    doubts: Mapping[int, float] = field(default_factory=dict, repr=False)
    """The figures that OCR was unsure of, by the word's number: the chance that each was recognised rightly."""

    def certainty(self, span: Span) -> float:
        """The chance that the span's figures are as they are printed: 1, unless OCR was unsure of one."""
        if not self.doubts:
            return 1.0
        return min((self.doubts.get(word, 1.0) for word in range(span.start, span.end)), default=1.0)

    def quote(self, span: Span) -> str:
        return self.text[self.characters[span.start, 0] : self.characters[span.end - 1, 1]]

    def rendered(self, span: Span, with_cues: bool = False) -> str:
        """The words as they are read, without markup. Where there is none, this is the quote."""
        quote, words = self.quote(span), self.words[span.start : span.end]
        if not with_cues and (self.is_extracted or "".join(quote.split()) == "".join(words)):
            return quote
        unspaced = set(self.unspaced[bisect_left(self.unspaced, span.start) : bisect_left(self.unspaced, span.end)])
        pieces = []
        for number, word in enumerate(words, span.start):
            if cue := self.cues.get(number):
                pieces.append(cue if with_cues else ";" * (number > span.start))
            pieces.append(f" {word}" if word and number not in unspaced else word)
        return "".join(pieces).strip()

    def joined(self, spans: Sequence[Span]) -> list[Span]:
        """Neighbours with only joints between them become one, so that "cash or card" keeps its "or"."""
        runs = list(spans[:1])
        for span in spans[1:]:
            start, end = runs[-1][:2]
            between = set(self.words[end : span.start]) - {""}
            if between and between <= JOINTS and self.holder(end - 1) == self.holder(span.start):
                runs[-1] = Span(start, span.end)
            else:
                runs.append(span)
        return runs

    def answer_texts(self, answer: Annotation) -> list[str]:
        """The short answers, or else yes or no, or else the long answer."""
        if answer.yes_no != "NONE":
            return [answer.yes_no.lower()]
        return [self.quote(span) for span in answer.short or filter(None, [answer.long])]

    def words_at(self, start: int, end: int) -> Span:
        """The words that these characters of `text` touch."""
        starts, ends = self.characters.T
        return Span(bisect_right(ends, start), bisect_left(starts, end))

    def holder(self, word: int) -> Passage | None:
        index = bisect_right(self.passages, word, key=lambda passage: passage.start) - 1
        return self.passages[index] if index >= 0 and word < self.passages[index].end else None

    def passage_at(self, word: int) -> Span | None:
        return Span(passage.start, passage.end) if (passage := self.holder(word)) else None

    def place_at(self, character: int) -> Place:
        if not self.is_extracted:
            feeds, returns, both = (self.text.count(ending, 0, character) for ending in ("\n", "\r", "\r\n"))
            return Place(line=1 + feeds + returns - both)
        index = bisect_right(self.places, character, key=lambda begun: begun[0]) - 1
        return self.places[index][1] if index >= 0 else Place()

    def spaced_words(self) -> list[str]:
        """Each word with the space before it, if it has one. Joined, they are the text without its tags."""
        unspaced = set(self.unspaced)
        return [f" {word}" if word and index not in unspaced else word for index, word in enumerate(self.words)]

    def with_bytes(self, answer: Annotation) -> Annotation:
        """The same answer, with byte offsets if this document has them."""

        def locate(span: Span) -> Span:
            if self.bytes is None:
                return span
            start, end = int(self.bytes[span.start, 0]), int(self.bytes[span.end - 1, 1])
            return Span(span.start, span.end, start, end) if 0 <= start < end else span

        return Annotation(answer.long and locate(answer.long), tuple(map(locate, answer.short)), answer.yes_no)
