"""Headings that only a colour, italics or an underline marks.

Those also mark links, captions, titles of books and warnings. So a style counts only where the document keeps it
mostly for short lone lines, and several of those stand over text.
"""

import re
from collections import Counter

from reflectnet.documents import typography
from reflectnet.documents.parts import Part
from reflectnet.documents.pdf.flow import Block, Style
from reflectnet.documents.pdf.page import Emphasis

# A caption, a quotation or its author, an aside, an address, or half a sentence.
_NO_TITLE = re.compile(
    r"^(?:(?i:fig(?:ure)?|table|source|photo)\b\.? ?[\d:]|[-\u2013\u2014*(\[\"\u201c])|://|www\.|@|[,;]$"
)
_MAX_WORDS = 10
_PROSE_CHARACTERS = 80
_MAX_INDENT = 4  # ems, past the text under it


def headings(blocks: list[Block], style: Style) -> set[int]:
    """Their indexes."""
    emphases = [_emphasis(block, style) for block in blocks]
    titles = [
        index
        for index, emphasis in enumerate(emphases[:-1])
        if emphasis and emphasis != emphases[index + 1] and _is_title(*blocks[index : index + 2])
    ]
    uses, title_uses = Counter(emphases), Counter(emphases[index] for index in titles)
    # Over a short line, it is a label with its value, or an entry in a schedule.
    over_text = [index for index in titles if _is_body(blocks[index + 1])]
    counts = Counter(emphases[index] for index in over_text)
    styles = {
        emphasis for emphasis, count in counts.items() if count > 1 and 2 * title_uses[emphasis] >= uses[emphasis]
    }
    return {index for index in over_text if emphases[index] in styles}


def _emphasis(block: Block, style: Style) -> Emphasis | None:
    """What sets all of it apart from the usual text. Bold and larger type need no other mark, and are left out."""
    found = {style.emphasis_of(line.piece) for line in block.lines}
    if len(found) != 1 or block.lines[0].piece.is_bold or not style.is_usual_size(block.lines[0].piece):
        return None
    emphasis = found.pop()
    is_link = emphasis is not None and emphasis.is_underlined and emphasis.colour != style.emphasis.colour
    return None if is_link else emphasis


def _is_title(block: Block, following: Block) -> bool:
    if not isinstance(block.part, Part) or block.part.kind != "paragraph" or len(block.lines) > 1:
        return False
    text, line = block.part.text, block.lines[0]
    indent = line.indent - (following.lines[0].indent if following.lines else 0)
    is_in_line = indent < _MAX_INDENT * line.piece.size or line.is_centred
    is_brief = len(text.split()) <= _MAX_WORDS and typography.could_be_heading(text)
    return is_in_line and is_brief and not line.is_tabular and not _NO_TITLE.search(text)


def _is_body(block: Block) -> bool:
    return not isinstance(block.part, Part) or block.part.kind == "list" or len(block.part.text) > _PROSE_CHARACTERS
