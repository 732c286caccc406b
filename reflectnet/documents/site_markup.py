"""What site generators add to Markdown, and never show: the tags of Jekyll, Hugo, GitBook, MkDocs and MDX."""

import re
from collections.abc import Iterator

from reflectnet.documents.parts import Run

MASK = "\x7f"  # stands in for each byte of a tag, so that offsets stay and Markdown sees only a word there
# No pattern reads past the next opening of its own kind, so one that is never closed costs no more than its length.
_TAGS = (
    rb"\{%-?\s*comment\s*-?%\}(?:[^{]++|\{(?!%-?\s*(?:end)?comment))*+\{%-?\s*endcomment\s*-?%\}",
    rb"\{::comment\}(?:[^{]++|\{(?!:))*+\{:/\w*\}",
    rb"\{/\*(?:[^{*]++|\{(?!/\*)|\*(?!/\}))*+\*/\}",
    rb"(?P<call>\{\{[<%][^{}]*+\}\}|\{%(?:[^{%]++|\{(?!%)|%(?!\}))*+%\})",  # of Hugo, or of Liquid
    rb"\{\{-?\s*(?:site|page|include)\.[^{}]*+\}\}",  # a value that only the site knows
    rb"\{(?::[ .#:/]|:(?:toc|[\w-]++=)| ?\.[a-zA-Z])[^{}\n]*+\}",  # attributes, such as {: .note}
    rb"\{[\w-]++=\"[^\"\n]*+\"\}",
    rb"(?<= )\{#[\w:.-]++\}(?=[ \t]*+\r?$)",  # a heading's anchor
    rb"^:::++[ \t]*+\w*+(?=[ \t]*+\r?$)",  # the fence around a note
    rb"^import [\w{}*, ]{1,300} from [\"'][^\"'\n]*+[\"'];?(?=[ \t]*+\r?$)",
)
_CODE = (
    rb"^[ \t>]*+(?P<fence>```++|~~~++)[^`\n]*+\n(?s:.*?)(?:^[ \t>]*+(?P=fence)|\Z)",
    rb"(?P<ticks>``?+)[^`\n]{1,500}+(?P=ticks)",
)
_RAW = rb"(?P<raw>\{%-?\s*raw\s*-?%\})(?P<kept>(?s:.*?))(?P<endraw>\{%-?\s*endraw\s*-?%\}|\Z)"
_MARKUP = re.compile(b"|".join([*_CODE, _RAW, b"(?P<tag>" + b"|".join(_TAGS) + b")"]), re.MULTILINE)
_SHOWN_ARGUMENT = re.compile(
    rb"(?P<name>(?:title|content|text|body|message|caption|note) ?= ?)"
    rb"(?P<quote>[\"'])(?P<value>(?:\\.|(?!(?P=quote)).)*+)(?P=quote)|\w++|.",
    re.DOTALL,
)
_MAY_HAVE_ANY = re.compile(rb"\{|:::|import ")
_MASKED_LINE = re.compile(rb"^[ \t]*+\x7f[\x7f \t]*+(?=\r?$)", re.MULTILINE)
_WITHIN_LINE = re.compile(rb"[^\r\n]")
_PIECE = re.compile(rb"(\x7f+)|[^\x7f]+")


def masked(source: bytes) -> bytes:
    """As long as the source. A line that has nothing but tags is blank, and code is left as it is."""
    if not _MAY_HAVE_ANY.search(source):
        return source
    return _MASKED_LINE.sub(lambda line: b" " * len(line[0]), _MARKUP.sub(_mask, source))


def unmasked(source: bytes, start: int, end: int) -> Iterator[Run]:
    """What is read of these bytes of a masked source. The words on either side of a tag stay apart."""
    for piece in _PIECE.finditer(source, start, end):
        if not piece[1]:
            yield Run(piece[0].decode(), *piece.span())
        elif source[piece.end() : piece.end() + 1].isalnum():
            yield Run(" ", *piece.span())


def _mask(found: re.Match[bytes]) -> bytes:
    if found["raw"]:
        return _blotted(found["raw"]) + found["kept"] + _blotted(found["endraw"])
    if found["call"]:
        return _SHOWN_ARGUMENT.sub(_mask_call, found[0])
    return _blotted(found[0]) if found["tag"] else found[0]


def _mask_call(found: re.Match[bytes]) -> bytes:
    """A note's words are often an argument of the tag that draws it. Its title ends with a colon."""
    if not found["value"]:
        return _blotted(found[0])
    ending = b":" if found["name"].startswith(b"title") and found["value"][-1:].isalnum() else MASK.encode()
    return _blotted(found["name"] + found["quote"]) + found["value"] + ending


def _blotted(tag: bytes) -> bytes:
    return _WITHIN_LINE.sub(MASK.encode(), tag)
