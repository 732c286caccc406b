"""What every format's parser gives: a file's paragraphs, headings, list items and tables, in reading order."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from reflectnet.documents.document import Place

PartKind = Literal["paragraph", "heading", "list", "code"]


class Run(NamedTuple):
    """Text as it is read, and the stretch of the user's own text that spells it."""

    text: str
    start: int = -1
    end: int = -1


class Part(NamedTuple):
    kind: PartKind
    """A "list" is one item, with its bullet or number and the items below it."""
    text: str
    level: int = 1
    """Of a heading: 0 for the document's title, then 1 for the outermost. One with no text only ends a section."""
    place: Place | None = None
    """None for the same place as the part before."""
    turns: Sequence[tuple[int, Place]] = ()
    """Each character of `text` at which it goes on in another place, such as the next page."""
    runs: Sequence[Run] = ()
    """Where offsets index the user's own text: the pieces that `text` is made of."""


class Cell(NamedTuple):
    text: str
    columns: int = 1
    rows: int = 1
    is_header: bool = False
    runs: Sequence[Run] = ()
    remark: str | None = None
    """For the citation of this cell alone, such as "hidden column"."""


class Table(NamedTuple):
    rows: Sequence[Sequence[Cell]]
    """As in HTML: an empty cell is there, and what another cell spans is left out."""
    caption: str = ""
    """Context for every row. To be quoted as well, it must also be a part."""
    places: Sequence[Place] = ()
    """One for each row, or none."""


def placed(parts: Iterable[Part | Table], place: Place) -> Iterator[Part | Table]:
    """The parts, all within one place, such as a chapter."""
    for part in parts:
        if isinstance(part, Table):
            yield part._replace(places=[row.within(place) for row in part.places] or [place] * len(part.rows))
        else:
            turns = [(offset, turn.within(place)) for offset, turn in part.turns]
            yield part._replace(place=part.place.within(place) if part.place else place, turns=turns)
