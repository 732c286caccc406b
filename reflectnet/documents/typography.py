"""What raised type, bold type and bullets mean, in formats that say how text looks and not what it is."""

from collections.abc import Callable, Iterable
from itertools import groupby
from typing import TypeVar

import regex

from reflectnet.documents.text import ends_sentence

T = TypeVar("T")
_SUPERSCRIPTS = str.maketrans("0123456789+-\u2212", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")
_MARK = regex.compile(r"[\[(]?(?:(?:\d{1,3}|[a-z]|[*\u2217†‡§¶]+)(?:[,\u2013-] ?|\b|$))+[\])]?")
_POWER = regex.compile(r"[-+\u2212]?\d+|\d?[-+\u2212]")
_UNIT = regex.compile(r"(?<!\p{L})(?:[cdkmnµμ]?m|ft|yd|mi|(?<=[\d/] ?)in|(?<!['\u2019])[a-zRE\p{Greek}])$")
_BASE = regex.compile(r"(?<![\d.,])(?:10|2)$")
_PRICE = regex.compile(r"\p{Sc}\d{1,4}$")
_OPERATOR = regex.compile(r"\s*[=+\u00d7\u2212]")
_NAMED_VALUE = regex.compile(r"[^:\d]+: +\S")
_BULLET = regex.compile(r"(?:[•◦▪▫■●○‣✔\u2043➢►▶❖◆\p{Co}]\s*|[-\u2013*·]\s+|o\s+(?=\p{Lu})|\ufffd\s+(?=\p{L}))(?=\S)")
_ITEM_NUMBER = regex.compile(r"\(?(?:\d{1,2}(?:\.\d{1,2})*|[a-zA-H]|[ivx]{2,4})[.)]\s+\S")
# Office gives the characters of symbol fonts private codes. These are the ones that change what a text says.
_SYMBOL = str.maketrans(
    "abgdelmpsDSW-\xa3\xb3\xb4\xb8\xb9\xbb\xae\xb7\xa5", "\u03b1β\u03b3δελμπ\u03c3ΔΣΩ\u2212≤≥\u00d7÷≠≈→•∞"
)
_WINGDINGS = {
    "\xfc": "✓",
    "\xfb": "✗",
    "\xfe": "☒",
    "\xfd": "☒",
    "\xa8": "☐",
    "o": "☐",
    "\xe0": "→",
    "\xe8": "→",
    "J": "☺",
}
_PRIVATE = regex.compile("[\uf020-\uf0ff]")
_LABEL = regex.compile(r"\p{L}[\w/&()'\u2019#.-]*(?: [\w/&()'\u2019#.-]+){0,3} ?:(?: |$)")
_ADDRESS = regex.compile(r"https?:|www\.|\S{1,64}@")
_UNFINISHED = regex.compile(
    r"(?:\b(?:an?|the|of|to|in|on|at|by|for|with|from|and|or|is|are|was|were|be|that|than|y?our|their|its|Mr?s?\.|Dr\.)|[,&]|\w-)$"
)
_NEARBY = 12  # characters
_LONGEST_HEADING = 100


def raised(before: str, text: str, after: str = "") -> str:
    """How raised text is read: a footnote mark not at all, a power so that it joins no number, the rest as it is."""
    before, mark = before[-_NEARBY:], text.strip()
    space = " " * text[-1:].isspace()
    if not mark or len(mark) > 2 * _NEARBY:
        return text
    if not before.strip():  # a footnote's own number
        return f"{mark} "
    if _POWER.fullmatch(mark):
        is_signed = not mark.isdigit()
        if before[-1].isdigit() and (is_signed or _BASE.search(before) or _OPERATOR.match(after)):
            return f"^{mark}{space}"
        is_isotope = before[-1].isspace() and after[:1].isupper()
        if is_signed or is_isotope or _UNIT.search(before) or _OPERATOR.match(after):
            return mark.translate(_SUPERSCRIPTS) + space
        if len(mark) == 2 and _PRICE.search(before):
            return f".{mark}{space}"
    elif (_BASE.search(before) and len(mark) == 1 and mark in "iknx") or _UNIT.search(before):
        return f"^{mark}{space}"
    if _MARK.fullmatch(mark):
        return " " if space or after[:1].isalnum() else ""
    return f"^{mark}{space}" if before[-1].isdigit() and mark[0].isdigit() else text


def joined(runs: Iterable[tuple[str, bool]]) -> str:
    """The text of these runs, each with whether it is raised."""
    groups = [("".join(run[0] for run in group), is_up) for is_up, group in groupby(runs, key=lambda run: run[1])]
    if len(groups) == 1:
        return groups[0][0]
    texts = ["", *(text for text, _ in groups), ""]
    return "".join(raised(*texts[at : at + 3]) if is_up else text for at, (text, is_up) in enumerate(groups))


def symbols(text: str, font: str) -> str:
    """The text with the private codes of Symbol and Wingdings replaced."""

    def replaced(found: regex.Match[str]) -> str:
        code = chr(ord(found[0]) & 0xFF)
        return code.translate(_SYMBOL) if "symbol" in font.lower() else _WINGDINGS.get(code, "•")

    return str(_PRIVATE.sub(replaced, text))


def item(line: str) -> str:
    """The line as a list item, if a bullet or a number was typed before it. Otherwise it is empty."""
    if bullet := _BULLET.match(line):
        return f"- {line[bullet.end() :]}"
    return line if _ITEM_NUMBER.match(line) else ""


def is_labelled(line: str) -> bool:
    """Such as "Office hours: Mondays"."""
    return bool(_LABEL.match(line[:_LONGEST_HEADING]))


def fields(row: Iterable[T], text: Callable[[T], str]) -> list[list[T]]:
    """The stretches of a line that wide gaps part, grouped so that each label is with its own value."""
    found: list[list[T]] = []
    for each in row:
        if found and not (is_labelled(text(each)) and is_labelled(text(found[-1][0]))):
            found[-1].append(each)
        else:
            found.append([each])
    return found


def is_unfinished(line: str) -> bool:
    """Whether it ends in a way that no sentence does."""
    return bool(_UNFINISHED.search(line[-_NEARBY:]))


def runs_on(above: str, line: str) -> bool:
    """Whether the words alone show that a sentence goes on from one line to the next."""
    if item(line):  # unless a number that ends the sentence only looks like an item's
        return line[0].isdigit() and is_unfinished(above) and not above.endswith((",", "and", "or"))
    if is_labelled(line) and (is_labelled(above) or not is_unfinished(above)):
        return False
    return is_unfinished(above) or (line[:1].islower() and not _ADDRESS.match(line))


def fits_heading(text: str) -> bool:
    """Of a line that is styled as a heading: authors also use those styles for emphasis."""
    return len(text) <= (1 if ends_sentence(text) else 2) * _LONGEST_HEADING


def could_be_heading(text: str) -> bool:
    """Of a line in bold: it may also be a warning, or a label with its value."""
    is_sentence = ends_sentence(text) and not text.endswith("?")
    is_worded = any(map(str.isalpha, text)) and not text[0].islower()
    return len(text) <= _LONGEST_HEADING and is_worded and not is_sentence and not _NAMED_VALUE.match(text)
