"""`reflectnet extract`: which files its options name, and the line that it ends with."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from reflectnet.cli.index import open_index
from reflectnet.datasets import review
from reflectnet.errors import UserError
from reflectnet.reading.extraction.cells import Table
from reflectnet.retrieval.index import Index
from reflectnet.system.terminal import harmless


def files_to_ask(paths: Sequence[str], index: Path | None, within: Sequence[str]) -> Sequence[str] | Index:
    if index:
        return open_index(index, paths).within(within)
    if within:
        raise UserError("--within goes with --index. Without one, name only the files to read")
    return paths


def summary(table: Table, output: Path) -> str:
    counts = Counter(cell.status for cell in table.cells)
    cells = ", ".join(f"{counts[status]:,} {status}" for status in (review.ANSWERED, review.UNSURE, review.NOT_FOUND))
    line = f"{output}: {_counted(len(table.rows), 'file')}, {_counted(len(table.questions), 'question')}: {cells}"
    unread_count = counts[review.NOT_READ] // len(table.questions)
    if unread_count:
        line += f". {_counted(unread_count, 'file')} could not be read"
    return harmless(line)


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
