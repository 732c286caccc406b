"""The titles of a changelog's releases. Often only the newest are marked as headings, and the rest are plain lines."""

import re
from collections.abc import Iterator, Sequence

from reflectnet.documents.blocks import Block

_DATE = r"(?:\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{2,4}|(?:\d\d?\w{0,2} )?[A-Z][a-z]{2,8}\.?(?: \d\d?\w{0,2})?,? \d{4})"
_RELEASE = re.compile(
    rf"^(?P<name>(?:[^\W\d][\w-]*+ ){{0,3}})(?:\[?[vV]?\d++\.\d++(?:[.+-]?\w++){{0,3}}\]?|{_DATE})"
    rf"(?:[ ,:/\u2013\u2014-]*+(?:\([^()\r\n]{{1,40}}\)|(?:[Rr]eleased (?:on )?)?{_DATE}|(?i:unreleased)))?"
    r":?[ \t]*+(?=[\r\n]|\Z)",
    re.MULTILINE,
)
_USUAL_NAMES = ("", "version ", "release ")


def with_releases(blocks: Sequence[Block]) -> Iterator[Block]:
    """After a heading that names a version or a date, each line that does so in the same words is one too."""
    level, names = None, set(_USUAL_NAMES)
    for block in blocks:
        if block.kind == "heading" and (release := _RELEASE.fullmatch(block.text.strip())):
            level = max(block.level, 1)
            names.add(release["name"].lower())
        elif block.kind == "heading" and level and block.level < level:
            level = None
        if level and block.kind in ("paragraph", "list"):
            yield from _split(block, level, names)
        else:
            yield block


def _split(block: Block, level: int, names: set[str]) -> Iterator[Block]:
    done = 0
    for release in _RELEASE.finditer(block.text):
        before = block.text[done : release.start()]
        # The last line of a wrapped sentence may be a version too.
        is_title = not before.strip() or block.text[release.end() : release.end() + 20].lstrip()[:1] in ("-", "*", "+")
        if is_title and release["name"].lower() in names:
            if before.strip():
                yield block.cut(done, release.start())
            yield block.cut(*release.span())._replace(kind="heading", level=level)
            done = release.end()
    if block.text[done:].strip():
        yield block.cut(done, len(block.text))
