"""A document's parts once they are written down, which is how its outline sees them."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from reflectnet.documents.parts import PartKind

RowEdges = tuple[int, int, tuple[str, ...]]
"""A table row's start, end and labels."""


class Block(NamedTuple):
    kind: PartKind | Literal["table", "number"]
    """A "number" takes no characters. It opens a clause that has no title, and is how that clause is cited."""
    text: str
    start: int = 0
    """In characters of all that is read. `text` follows from there."""
    level: int = 1
    rows: Sequence[RowEdges] = ()
    has_caption: bool = False
    """Of a table."""

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    def cut(self, start: int, end: int) -> "Block":
        """Those characters of its text."""
        return self._replace(text=self.text[start:end], start=self.start + start)


def section_end(level: int) -> Block:
    return Block("heading", "", level=level)
