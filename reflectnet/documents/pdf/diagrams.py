"""A diagram's labels, which stand at no common heights and so are no table's cells, and must not be read across."""

from collections.abc import Iterator
from itertools import chain, groupby, pairwise

from reflectnet.documents.grid import is_figure
from reflectnet.documents.pdf.page import Piece, Row, merged

_LABEL_WORDS = 3  # on one line
_MAX_LINES = 60


def with_labels_apart(rows: list[Row]) -> Iterator[Row]:
    """The rows, with each label of a diagram in one of its own."""
    for are_short, group in groupby(rows, _is_short):
        run = list(group)
        lines = list(chain.from_iterable(run))
        labels = _labels(lines) if are_short and len(lines) <= _MAX_LINES else []
        yield from [[merged(label)] for label in labels] if _are_scattered(labels) else run


def _is_short(row: Row) -> bool:
    return all(piece.text and piece.text.count(" ") < _LABEL_WORDS and not is_figure(piece.text) for piece in row)


def _labels(lines: list[Piece]) -> list[list[Piece]]:
    """Lines that were drawn one after the other, each centred under the last, are one label."""
    labels: list[list[Piece]] = []
    for line in sorted(lines, key=lambda line: line.order):
        above = labels[-1][-1] if labels else None
        if above and 0 < line.base - above.base < 1.6 * line.size and abs(_middle(line) - _middle(above)) < 1:
            labels[-1].append(line)
        else:
            labels.append([line])
    return sorted(labels, key=lambda label: (label[0].base, label[0].left))


def _are_scattered(labels: list[list[Piece]]) -> bool:
    """Whether several have more than one line, and they keep neither to rows nor to columns."""
    firsts = [label[0] for label in labels]
    drops = [(below.base - above.base) / below.size for above, below in pairwise(firsts)]
    middles = sorted(map(_middle, firsts))
    aligned_count = sum(right - left < 1 for left, right in pairwise(middles)) + sum(drop < 0.05 for drop in drops)
    is_staggered = sum(0.05 < drop < 0.85 for drop in drops) > 1
    return sum(len(label) > 1 for label in labels) > 1 and is_staggered and aligned_count < len(labels) / 4


def _middle(line: Piece) -> float:
    return (line.left + line.right) / 2
