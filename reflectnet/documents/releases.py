"""The titles of a changelog's releases. Often only the newest are marked as headings, and the rest are plain lines."""

import re
from collections.abc import Iterator, Sequence

from reflectnet.documents.blocks import Block

_DATE = r"(?:\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{2,4}|(?:\d\d?\w{0,2} )?[A-Z][a-z]{2,8}\.?(?: \d\d?\w{0,2})?,? \d{4})"
_RELEASE = re.compile(
    rf"^(?P<name>(?:[^\W\d][\w-]*+ ){{0,3}})(?:\[?[vV]?\d++\.\d++(?:[.+-]?\w++){{0,3}}\]?|(?P<date>{_DATE}))"
    rf"(?:[ ,:/\u2013\u2014-]*+(?:\([^()\r\n]{{1,40}}\)|(?:[Rr]eleased (?:on )?)?{_DATE}|(?i:unreleased)))?"
    r":?[ \t]*+(?=[\r\n]|\Z)",
    re.MULTILINE,
)
_USUAL_NAMES = ("version ", "release ")


def with_releases(blocks: Sequence[Block]) -> Iterator[Block]:
    """After a heading that names a version or a date, each line that does so in the same way is one too."""
    level, forms = 0, set[str]()
    for block in blocks:
        if block.kind == "heading" and (release := _RELEASE.fullmatch(block.text.strip())):
            level = block.level
            forms.add(_form(release))
        elif block.kind == "heading" and block.level <= level:
            level, forms = 0, set()
        if level and block.kind in ("paragraph", "list"):
            yield from _split(block, level, forms)
        else:
            yield block


def _form(release: re.Match[str]) -> str:
    """Its opening words, and for a date the pattern of its digits and letters."""
    name = release["name"].lower()
    pattern = re.sub(r"\d+", "9", re.sub(r"[A-Za-z]+", "a", release["date"] or ""))
    return pattern if name in _USUAL_NAMES else name + pattern


def _split(block: Block, level: int, forms: set[str]) -> Iterator[Block]:
    done = 0
    for release in _RELEASE.finditer(block.text):
        before = block.text[done : release.start()]
        # The last line of a wrapped sentence may be a version too.
        is_title = not before.strip() or block.text[release.end() : release.end() + 20].lstrip()[:1] in ("-", "*", "+")
        if is_title and _form(release) in forms:
            if before.strip():
                yield block.cut(done, release.start())
            yield block.cut(*release.span())._replace(kind="heading", level=level)
            done = release.end()
    if block.text[done:].strip():
        yield block.cut(done, len(block.text))
