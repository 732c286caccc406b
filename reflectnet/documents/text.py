"""Plain text, hard-wrapped or with a paragraph on each line."""

from collections.abc import Iterator

import regex

from reflectnet.documents.assembly import in_place
from reflectnet.documents.document import Document
from reflectnet.documents.limits import require_elements
from reflectnet.documents.parts import Part, Run

_WRAPPED = 120  # nobody wraps text wider than this
_LINE = regex.compile(r"([^\r\n\f\u2029]*)(\r\n|[\r\n\f\u2029]|\Z)")
_ITEM = regex.compile(r"\s*+(?:[-*+\u2022]|\d{1,2}[.)])[ \t]+\S")
_RULES = "=-~^*#+"  # under a heading, from the outermost to the innermost
_UNDERLINED = regex.compile(
    rf"\s*+(?P<over>(?P<rule>[{regex.escape(_RULES)}])(?P=rule){{2,}}+[ \t]*+(?:\r\n?|\n)[ \t]*+)?"
    rf"(?P<title>[\w\[][^\r\n]{{0,100}})(?:\r\n?|\n)[ \t]*+"
    rf"(?P<under>(?P<rule>[{regex.escape(_RULES)}])(?P=rule){{2,}}+)[ \t]*+(?:\r\n?|\n|\Z)\s*+"
)
_NO_TITLE = regex.compile(r"\w(?: {3}|\t)\s*+\w|/s/|^By:")  # the names of columns, or a signature
_SENTENCE_END = regex.compile(r"(?r)\p{Sentence_Terminal}[\p{Pe}\p{Pf}\"']*(\s?\[\d+\])*\s*")  # matched from the right


def document(text: str) -> Document:
    stretches, start = list[tuple[int, int]](), 0
    for line in _LINE.finditer(text):
        content, ending = line.groups()
        if ending in ("", "\u2029") or ends_paragraph(content):
            if text[start : line.end()].strip():
                stretches.append((start, line.end()))
                require_elements(len(stretches))
            start = line.end()
    return in_place(text, (part for stretch in stretches for part in _typed(text, *stretch)))


def paragraph(text: str) -> Document:
    """One paragraph, whatever its line breaks."""
    return in_place(text, [_part(text, 0, len(text))])


def ends_paragraph(line: str) -> bool:
    """A blank line does, and a sentence that ends a line too long to have been wrapped."""
    length = len(line.strip())
    return not length or (length > _WRAPPED and ends_sentence(line))


def ends_sentence(line: str) -> bool:
    return bool(_SENTENCE_END.match(line.rstrip()[-200:]))


def _typed(text: str, start: int, end: int) -> Iterator[Part]:
    """A line with a rule under it is a heading. A bullet or a number starts a list."""
    while (heading := _UNDERLINED.match(text, start, end)) and not _NO_TITLE.search(heading["title"]):
        # With text right below it, a rule of another length may only divide two lines.
        is_fitted = abs(len(heading["under"]) - len(heading["title"].rstrip())) <= 3
        if not (is_fitted or heading["over"] or heading.end() == end or _ITEM.match(text, heading.end(), end)):
            break
        level = 1 + 2 * _RULES.index(heading["rule"]) + (not heading["over"])
        yield _part(text, *heading.span("title"))._replace(kind="heading", level=level)
        start = heading.end()
    if start < end:
        yield _part(text, start, end)._replace(kind="list" if _ITEM.match(text, start, end) else "paragraph")


def _part(text: str, start: int, end: int) -> Part:
    content = text[start:end]
    return Part("paragraph", content, runs=[Run(content, start, end)])
