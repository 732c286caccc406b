"""The text of reStructuredText's lines, without the marks of emphasis, code, roles and links."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from reflectnet.documents.parts import Run

_LINE_BREAK = Run("\n")
# Of each kind of markup, the one group that matches is what is read.
_MARKUP = re.compile(
    r"(?<![\w*`\\])(?:``(\S.{0,500}?)``|\*\*([^\s*][^*]{0,500}+)\*\*|\*([^\s*][^*]{0,500}+)(?<!\s)\*"
    r"|(?::[\w:.+-]{1,40}:)?`[~!]?([^\s`][^`]{0,500}?)(?:\s<[^<>`]{1,500}+>)?`_{0,2}"
    r"|\[(?:\d{1,3}|[#*][\w-]{0,40})\]_()"
    r"|:([\w][\w ]{0,40}:)(?=\s)"
    r"|([A-Za-z][A-Za-z\d]{1,40}+)_(?=[\s.,;:)]|\Z))(?![\w*`])",
    re.DOTALL,
)


def joined(lines: Sequence[Run]) -> list[Run]:
    """As they are written, with the breaks between them."""
    return [piece for line in lines for piece in (_LINE_BREAK, line)][1:]


def runs(lines: Sequence[Run]) -> list[Run]:
    """Markup may open on one line and close on the next."""
    pieces = joined(lines)
    starts = [0, *accumulate(len(piece.text) for piece in pieces)]
    read = []
    for start, end in _read_spans("".join([piece.text for piece in pieces])):
        index = bisect_right(starts, start) - 1
        while start < end:
            piece, last = pieces[index], min(end, starts[index + 1])
            first = start - starts[index]
            text = piece.text[first : last - starts[index]]
            read.append(
                piece if piece is _LINE_BREAK else Run(text, piece.start + first, piece.start + first + len(text))
            )
            start, index = last, index + 1
    return read


def _read_spans(text: str) -> Iterator[tuple[int, int]]:
    done = 0
    for markup in _MARKUP.finditer(text):
        yield done, markup.start()
        yield markup.span(markup.lastindex or 0)
        done = markup.end()
    yield done, len(text)
