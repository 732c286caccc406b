"""The number that Word shows before a paragraph. The file holds only the rules for counting."""

import re
from collections import defaultdict
from typing import Any, NamedTuple

from reflectnet.documents import dingbats
from reflectnet.documents.office.counting import numeral
from reflectnet.documents.office.word_styles import Properties, W, stated, value

_LONGEST_PATTERN = 60
_MAX_LEVELS = 9
_BOXES = ("☐", "☑", "☒")


class _List(NamedTuple):
    definition: str
    """Lists with one definition share their count, unless one restarts it."""
    levels: dict[int, Any]
    restarts: dict[int, int]
    """By level, the number that this list's first item has."""


class Numbering:
    """Counts list items as they are met."""

    def __init__(self, numbering: Any) -> None:
        definitions = {element.get(f"{W}abstractNumId"): element for element in numbering.iterfind(f"{W}abstractNum")}
        levels = {key: _levels(definition, f"{W}lvl") for key, definition in definitions.items()}
        # A definition may only name a list style, whose levels are in the definition that has that name.
        by_style = {value(definition, f"{W}styleLink", "none"): key for key, definition in definitions.items()}
        leads_to = {key: by_style.get(value(element, f"{W}numStyleLink"), key) for key, element in definitions.items()}
        self._lists: dict[str, _List] = {}
        for element in numbering.iterfind(f"{W}num"):
            key = leads_to.get(value(element, f"{W}abstractNumId"), "")
            overrides = _levels(element, f"{W}lvlOverride")
            starts = {depth: value(override, f"{W}startOverride") for depth, override in overrides.items()}
            self._lists[element.get(f"{W}numId")] = _List(
                definition=key,
                levels=levels.get(key, {}) | _levels(element, f"{W}lvlOverride/{W}lvl"),
                restarts={depth: int(start) for depth, start in starts.items() if start},
            )
        self._counts = defaultdict[str, dict[int, int]](dict)

    def next_label(self, paragraph: Properties) -> str:
        """Such as "4.2" or "(b)"; "-" for a bullet; empty for a paragraph that is in no list."""
        if paragraph.get("numId") not in self._lists:
            return ""
        definition, levels, restarts = self._lists[paragraph["numId"]]
        depth, counts = _depth(paragraph, levels), self._counts[definition]

        def start(level: int) -> int:
            return int(value(levels.get(level), f"{W}start", "1"))

        def shown(found: re.Match[str]) -> str:
            level = int(found[1]) - 1
            style = "decimal" if value(levels[depth], f"{W}isLgl") else value(levels.get(level), f"{W}numFmt")
            return "" if style == "none" else numeral(counts.setdefault(level, start(level)), style)

        counts[depth] = restarts.pop(depth, counts.get(depth, start(depth) - 1) + 1)
        for level in list(counts):
            # A level starts again after any above it, unless it names how many of the top levels do that to it.
            if depth < min(level, int(value(levels.get(level), f"{W}lvlRestart", str(level)))):
                del counts[level]
        if value(levels.get(depth), f"{W}numFmt", "bullet") == "bullet":
            return _bullet(levels.get(depth))
        return re.sub(r"%([1-9])", shown, value(levels[depth], f"{W}lvlText")[:_LONGEST_PATTERN]).strip()


def _depth(paragraph: Properties, levels: dict[int, Any]) -> int:
    """A level may name the style whose paragraphs it numbers, in place of the style naming the level."""
    if "ilvl" in paragraph:
        return min(max(int(paragraph["ilvl"]), 0), _MAX_LEVELS - 1)
    style = paragraph.get("pStyle")
    return next((depth for depth, level in levels.items() if value(level, f"{W}pStyle") == style), 0)


def _bullet(level: Any) -> str:
    """A checklist's bullets say what is ticked."""
    font = "" if level is None else stated(level.find(f"{W}rPr")).get("font", "")
    shape = dingbats.read(value(level, f"{W}lvlText")[:1], font)
    return f"- {shape}" if shape in _BOXES else "-"


def _levels(element: Any, path: str) -> dict[int, Any]:
    return {int(level.get(f"{W}ilvl", "0")): level for level in element.findall(path)[:_MAX_LEVELS]}
