"""A document cut into chunks of a few sentences or rows: what is found, judged, and quoted as a long answer."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import PurePath
from typing import NamedTuple

import numpy as np

from reflectnet.documents.annotation import Span
from reflectnet.documents.document import Document, Integers, Passage

CHUNKING = 1  # raise it with any change to where ordinary text is cut or how it reads: stored vectors go by it
MAX_WORDS = 110
_MAX_CHARACTERS = 2000  # of what a model reads. Only a chunk of enormous words, such as a hex dump, has more
_BLOB_CHARACTERS = 1000  # a longer word is left out of every chunk, so that it crowds out no sentence
_WORD = re.compile(r"[^\W_]+")
_NAMELESS = {"readme", "index"}  # such a file goes by its folder's name
# How good a place to cut a long paragraph follows each of these.
_PAUSES = {".": 3, "!": 3, "?": 3, "\u3002": 3, ";": 2, ":": 1, ",": 1}


class Chunk(NamedTuple):
    start: int
    end: int
    """In the document's words."""
    title: str
    """Where it stands, as in "Initech contract > Termination"."""
    body: str
    """Its words without markup, each cell after its column's header."""

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)

    @property
    def text(self) -> str:
        """What every model reads."""
        return f"{self.title}. {self.body}" if self.title else self.body


def chunks(document: Document) -> list[Chunk]:
    """In order, and apart from each other. None reaches across a heading, or from prose into a table."""
    name = file_title(document.source)
    words_before = _words_before(document)
    found = []
    for (context, _), passages in groupby(_body_passages(document), _section):
        title = _title(name, context)
        pieces = [piece for passage in passages for piece in _pieces(document, passage, words_before)]
        for group in _groups(pieces, words_before):
            body = " ".join(document.rendered(piece, with_cues=True) for piece in group)
            start, end = group[0].start, group[-1].end
            is_blob = max(map(len, document.words[start:end])) > _BLOB_CHARACTERS
            if body.strip() and not is_blob:
                found.append(Chunk(start, end, title, body[:_MAX_CHARACTERS]))
    return found


def file_title(source: str | None) -> str:
    """The file's name as words. Its folders are left out, as they depend on where the question is asked from."""
    path = PurePath(source or "")
    name = path.parent.name if path.stem.casefold() in _NAMELESS else path.stem
    return " ".join(re.split(r"[\s_]+", name.encode(errors="replace").decode())).strip()


def _title(name: str, headings: str) -> str:
    """A name that only repeats the headings is left out."""
    is_repeated = set(_WORD.findall(name.casefold())) <= set(_WORD.findall(headings.casefold()))
    return headings if is_repeated else " > ".join(filter(None, [name, headings]))


def _words_before(document: Document) -> Integers:
    """For each place in the document, how many words a model reads before it. Punctuation is none, and cues count."""
    counts = [1 if word.isalnum() else len(_WORD.findall(word)) for word in document.words]
    for blob_index in np.flatnonzero(np.fromiter(map(len, document.words), np.int64) > _BLOB_CHARACTERS):
        counts[blob_index] = MAX_WORDS  # so no other word is grouped with it
    for word_index, cue in document.cues.items():
        counts[word_index] += len(_WORD.findall(cue))
    return np.append(0, np.cumsum(counts, dtype=np.int64))


def _body_passages(document: Document) -> Iterator[Passage]:
    """All but the headings that something stands under, which are read in its title."""
    for passage, following in zip(document.passages, [*document.passages[1:], None], strict=False):
        has_section = following is not None and len(following.headings) > len(passage.headings)
        if passage.kind != "heading" or not has_section:
            yield passage


def _section(passage: Passage) -> tuple[str, bool]:
    return passage.context, passage.kind == "table"


def _pieces(document: Document, passage: Passage, words_before: Integers) -> Iterator[Span]:
    """The passage, or if it is too long, pieces of about equal size that end at the best pause."""
    start = passage.start
    while (left := words_before[passage.end] - words_before[start]) > MAX_WORDS:
        even_size = left / math.ceil(left / MAX_WORDS)
        # The places at which a piece would have from a third of the most words to the most.
        limits = words_before[start] + np.array([MAX_WORDS // 3, MAX_WORDS])
        earliest, latest = np.maximum(words_before.searchsorted(limits, "right") - 1, start + 1).tolist()
        ends = range(earliest, latest + 1)
        misfits = np.abs(words_before[earliest : latest + 1] - words_before[start] - even_size)
        pauses = [_pause(document, end) for end in ends]
        # The best pause, and among those the nearest to an even size.
        end = ends[np.lexsort([misfits, np.negative(pauses)])[0]]
        yield Span(start, end)
        start = end
    if start < passage.end:
        yield Span(start, passage.end)


def _pause(document: Document, word_index: int) -> int:
    """How good a place to cut lies before this word. With no space there, as in "README.md", it is no place."""
    if word_index == len(document.words):
        return 0
    gap = document.text[document.characters[word_index - 1, 1] : document.characters[word_index, 0]]
    before = document.words[word_index - 1]
    if not gap and before.isascii():
        return -1
    if word_index in document.cues:
        return _PAUSES[";"]
    # A line's end is a pause too, unless the text was only wrapped there.
    opens_line = "\n" in gap and not document.words[word_index][:1].islower()
    return _PAUSES.get(before, int(opens_line))


def _groups(pieces: Sequence[Span], words_before: Integers) -> Iterator[list[Span]]:
    """Neighbours go together for as long as they fit."""
    group: list[Span] = []
    for piece in pieces:
        if group and words_before[piece.end] - words_before[group[0].start] > MAX_WORDS:
            yield group
            group = []
        group.append(piece)
    if group:
        yield group
