"""From a parser's parts to a `Document`: words, passages with their context, cues and places."""

import re
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from reflectnet.documents import tables, words
from reflectnet.documents.document import Document, Integers, Place
from reflectnet.documents.outline import Outline
from reflectnet.documents.parts import Part, Run, Table

MAX_CHARACTERS = 50 * 10**6
_BETWEEN_CELLS = " | "
_FIELD = re.compile(r"(?<![^\r\n])[ \t]*+(\w)[^\r\n:.]{0,40}:[ \t]+\S")  # the encoder sees no line break before it


def extracted(parts: Iterable[Part | Table], notices: Sequence[str] = ()) -> Document:
    """A document whose text is that of the parts, with a blank line between them and a row on each line."""
    draft = _Draft(parts, is_extracted=True)
    return replace(draft.document("".join(draft.shown)), notices=tuple(notices))


def in_place(text: str, parts: Iterable[Part | Table]) -> Document:
    """A document whose text is the user's own, which the parts' runs lie in."""
    return _Draft(parts, is_extracted=False).document(text)


class _Draft:
    """Writes down what is read. Everything is counted in characters of that until it is split into words."""

    def __init__(self, parts: Iterable[Part | Table], is_extracted: bool) -> None:
        self.shown: list[str] = []
        self._read: list[str] = []
        self._length, self._is_extracted = 0, is_extracted
        self._runs = array("q")  # for each: its start and length in what is read, its start and end in the user's text
        self._outline = Outline()
        self._cue_starts, self._cues = array("q"), list[str]()
        self._places: list[tuple[int, Place]] = []
        for part in parts:
            if isinstance(part, Table):
                self._add_table(part)
            elif part.text.strip():
                self._add_part(part)
            elif part.kind == "heading":
                self._outline.end_section(part.level)

    def document(self, text: str) -> Document:
        found, characters = words.split("".join(self._read))
        starts, ends = characters.T
        unspaced = (np.flatnonzero(starts[1:] == ends[:-1]) + 1).tolist()
        passages = self._outline.passages(starts)
        cues = dict(zip(starts.searchsorted(self._cue_starts).tolist(), self._cues, strict=True))
        if found and not self._is_extracted:
            characters = self._in_source(characters)
        if found and text[characters[0, 0] - 1 : characters[0, 0]] != " ":  # blank lines at the top change nothing
            unspaced.insert(0, 0)
        return Document(
            text, found, unspaced, characters, passages, cues=cues, is_extracted=self._is_extracted, places=self._places
        )

    def _add_part(self, part: Part) -> None:
        self._separate("\n" if part.kind == "list" and self._outline.is_in_list else "\n\n")
        start, first = self._length, len(self._read)
        self._write(part.text, part.runs)
        if part.kind == "paragraph" and len(fields := list(_FIELD.finditer("".join(self._read[first:])))) > 1:
            self._cue_starts.extend(start + field.start(1) for field in fields[1:])
            self._cues += ";" * (len(fields) - 1)
        self._enter(start, part.place)
        for offset, place in part.turns:
            self._enter(start + offset, place)
        self._outline.add_part(start, self._length, part)

    def _add_table(self, table: Table) -> None:
        written, known = list[tuple[int, int, tuple[str, ...]]](), dict[str, str]()
        for number, entries, labels in tables.rows(table):
            self._separate("\n" if written else "\n\n")
            start = self._length
            place = table.places[number] if table.places else None
            for index, (cue, cell, _) in enumerate(entries if self._is_extracted else tables.unrepeated(entries)):
                if index:
                    self._separate(_BETWEEN_CELLS)
                self._enter(self._length, place._replace(remark=cell.remark) if place and cell.remark else place)
                if cue:
                    self._cue_starts.append(self._length)
                    self._cues.append(known.get(cue) or known.setdefault(cue, cue.encode(errors="replace").decode()))
                self._write(cell.text, cell.runs)
            written.append((start, self._length, labels))
        self._outline.add_rows(written, has_caption=bool(table.caption))

    def _separate(self, separator: str) -> None:
        if self._read:
            self.shown.append(separator)
            self._read.append(" " * len(separator))
            self._length += len(separator)

    def _write(self, text: str, runs: Sequence[Run]) -> None:
        if self._is_extracted:
            self.shown.append(text)
            self._read.append(text)
            self._length += len(text)
            if self._length > MAX_CHARACTERS:
                raise ValueError(f"its text is over the limit of {MAX_CHARACTERS:,} characters")
            return
        for piece, start, end in runs:
            if piece:
                self._runs.extend((self._length, len(piece), start, end))
                self._read.append(piece)
                self._length += len(piece)

    def _enter(self, start: int, place: Place | None) -> None:
        if place is not None and not (self._places and self._places[-1][1] == place):
            self._places.append((start, place))

    def _in_source(self, characters: Integers) -> Integers:
        """A run that is spelt otherwise than it is read, such as "&minus;", is quoted whole."""
        runs = np.frombuffer(self._runs, np.int64).reshape(-1, 4)
        at, length, start, end = runs.T
        is_literal = end - start == length
        for side, whole in enumerate((start, end)):
            edges = characters[:, side]
            run = at.searchsorted(edges - side, "right") - 1
            characters[:, side] = np.where(is_literal[run], edges + (start - at)[run], whole[run])
        # What the source does not spell, such as the "^" of an exponent, stands where the word before it ends.
        return np.maximum.accumulate(characters.clip(0).ravel()).reshape(-1, 2)
