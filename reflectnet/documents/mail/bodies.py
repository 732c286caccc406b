"""A message's body as blocks, each of which is either the sender's own or quoted from an earlier message."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from reflectnet.documents import html, typography
from reflectnet.documents.limits import require_elements
from reflectnet.documents.mail.message import Block
from reflectnet.documents.parts import Part, Table
from reflectnet.documents.text import ends_paragraph

_QUOTE_MARKS = re.compile(r"(?:>(?![=\d$€£]) ?)*+")  # ">10 boats" is no quotation
_GREATER_THAN = re.compile(r"> ?[=\d$€£]")
_BLOCKQUOTE = re.compile(r"<(/?)blockquote\b([^<>]*+)>", re.IGNORECASE)
_OPENED, _CLOSED = "\ufdd0", "\ufdd1"  # Unicode keeps these for a program's own use
_WITHOUT_MARKERS = dict.fromkeys(map(ord, _OPENED + _CLOSED))
_LONGEST_ATTRIBUTION = 1500  # characters; it may list every recipient
_ENDS_ATTRIBUTION = re.compile(r"\b(wrote|schrieb.{0,150}|a écrit|escribió|ha scritto|schreef.{0,150}) ?:")
_WROTE = re.compile(rf"(?=.*\d).{{8,250}}{_ENDS_ATTRIBUTION.pattern}", re.S)
# Outlook marks nothing as quoted. All that follows a rule or a copy of the headers is.
_RULE = re.compile(r"(-+ ?)?(Original Message|(Begin )?Forwarded message:?)( ?-+)?(?=\n|$)|_{20,}(?=\nFrom:)", re.I)
_COPIED_HEADERS = re.compile(  # with a subject, or it may be a journey's "From: Leith"
    r"\*?(From|Von|De|Van|Da) ?:.*\n(.*\n)+?\*?(Subject|Betreff|Objet|Onderwerp|Asunto|Oggetto)\s?:"
)
_HEADER_LINE = re.compile(r"\*?(From|Sent|Date|To|Cc|Subject|Reply-To|Importance):|_{20}")


def from_text(text: str) -> list[Block]:
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    require_elements(len(lines))
    if not any(map(_shows_quoting, lines)):
        return attributed(Block(part, is_quoted=False) for part in _paragraphs(line.rstrip() for line in lines))
    marked = ((_QUOTE_MARKS.match(line), line) for line in lines)
    stripped = ((marks[0].count(">"), line[marks.end() :].rstrip()) for marks, line in marked if marks)
    return attributed(
        Block(part, is_quoted=depth > 0)
        for depth, run in groupby(stripped, key=lambda line: line[0])
        for part in _paragraphs(line for _, line in run)
    )


def from_html(markup: str) -> list[Block]:
    blocks, depth = [], 0
    for part in html.parts(_with_markers(markup)):
        if isinstance(part, Table):
            rows = [[cell._replace(text=cell.text.translate(_WITHOUT_MARKERS)) for cell in row] for row in part.rows]
            blocks.append(Block(part._replace(rows=rows), is_quoted=depth > 0))
        elif _OPENED in part.text or _CLOSED in part.text:
            depth = max(0, depth + part.text.count(_OPENED) - part.text.count(_CLOSED))
            if (rest := part.text.translate(_WITHOUT_MARKERS)).strip("- "):
                blocks.append(Block(part._replace(text=rest), is_quoted=depth > 0))
        elif part.kind != "heading" or part.level:  # no mail program shows the page's title
            blocks.append(Block(part, is_quoted=depth > 0))
    return attributed(blocks)


def attributed(blocks: Iterable[Block]) -> list[Block]:
    """With the lines marked that say whose words follow, and what Outlook quotes below them."""
    found, is_below_headers = list[Block](), False
    for block in blocks:
        text = block.part.text.strip() if isinstance(block.part, Part) else ""
        text = text if len(text) <= _LONGEST_ATTRIBUTION else ""
        is_headers = bool(_RULE.match(text) or _COPIED_HEADERS.match(text))
        is_below_headers |= is_headers
        # Text that follows the headers with no blank line is more than an attribution.
        is_only_headers = all(_HEADER_LINE.match(line) or _RULE.match(line) for line in text.split("\n"))
        is_attribution = (is_below_headers and is_only_headers) or bool(_WROTE.fullmatch(text))
        found.append(Block(block.part, block.is_quoted or is_below_headers, is_attribution))
    return found


def _shows_quoting(line: str) -> bool:
    """In a message with no such line, "> 100 units" keeps its sign."""
    if line.startswith(">"):
        return not _GREATER_THAN.match(line)
    return line.rstrip().endswith(":") and bool(_ENDS_ATTRIBUTION.search(line[-_LONGEST_ATTRIBUTION:]))


def _paragraphs(lines: Iterable[str]) -> Iterator[Part]:
    held: list[str] = []
    for line in lines:
        if held and (ends_paragraph(held[-1]) or not line or _starts_a_paragraph(line, held[-1])):
            yield _paragraph(held)
            held = []
        if line:
            held.append(line.strip())
    if held:
        yield _paragraph(held)


def _starts_a_paragraph(line: str, above: str) -> bool:
    if _RULE.match(line) or (line.startswith("From:") and not _RULE.match(f"{above}\n{line}")):
        return True
    return bool(typography.item(line.strip())) and not typography.runs_on(above, line.strip())


def _paragraph(lines: list[str]) -> Part:
    return Part("list" if typography.item(lines[0]) else "paragraph", "\n".join(lines))


def _with_markers(markup: str) -> str:
    """With a paragraph at each end of a quoted message. Other blockquotes only indent the sender's own words."""
    are_quotes: list[bool] = []

    def marked(tag: re.Match[str]) -> str:
        if tag[1]:
            return f"<p>{_CLOSED}</p>{tag[0]}" if are_quotes and are_quotes.pop() else tag[0]
        are_quotes.append("cite" in tag[2].lower() or "quote" in tag[2].lower())
        return f"{tag[0]}<p>{_OPENED}</p>" if are_quotes[-1] else tag[0]

    return _BLOCKQUOTE.sub(marked, markup)
