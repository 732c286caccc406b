"""The numbers before list items and headings, which the file does not hold as text."""

from itertools import islice
from typing import Any

from reflectnet.documents.office.counting import numeral
from reflectnet.documents.opendocument.package import STYLE, TEXT
from reflectnet.documents.styled import BULLET

_LEVELS = 10
_NUMERALS = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}
_LONGEST_AFFIX = 50


class Numbering:
    """One list, with the lists within it and those that continue it. Levels count from 0."""

    def __init__(self, style: Any) -> None:
        formats = () if style is None else islice(style, _LEVELS)
        self._formats = {int(level.get(f"{TEXT}level", "0")) - 1: level for level in formats}
        self._numbers: dict[int, int] = {}

    def next_label(self, level: int, restart: str | None = None) -> str:
        level = min(level, _LEVELS - 1)
        following = self._numbers[level] + 1 if level in self._numbers else self._first(level)
        # A level that was skipped counts as begun.
        self._numbers = {above: self._numbers.get(above, self._first(above)) for above in range(level)}
        self._numbers[level] = int(restart) if restart else following
        format = self._formats.get(level)
        if format is None or format.tag.endswith(("bullet", "image")):
            return BULLET
        shown = range(max(0, level + 1 - int(format.get(f"{TEXT}display-levels", "1"))), level + 1)
        number = ".".join(filter(None, map(self._numeral, shown))) if self._numeral(level) else ""
        prefix, suffix = (format.get(f"{STYLE}num-{side}", "")[:_LONGEST_AFFIX] for side in ("prefix", "suffix"))
        return f"{prefix}{number}{suffix}".strip()

    def _first(self, level: int) -> int:
        return int(self._formats[level].get(f"{TEXT}start-value", "1")) if level in self._formats else 1

    def _numeral(self, level: int) -> str:
        style = self._formats[level].get(f"{STYLE}num-format") if level in self._formats else "1"
        return numeral(self._numbers[level], _NUMERALS.get(style, "decimal")) if style else ""
