"""Finding the numbers of clauses in a text, such as "14.2 Term." or "ARTICLE IV", and the series that they form."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from reflectnet.documents.blocks import Block
from reflectnet.documents.limits import require_elements

Number = tuple[int, ...]
"""(14, 2) for "14.2"."""

_OPENING = re.compile(
    r"(?<!\S)(?P<label>(?:(?P<word>ARTICLE|Article|SECTION|Section|CLAUSE|Clause|§)\s{0,4}+)?"
    r"(?P<number>\d{1,2}(?:\.\d{1,2}){0,3}|[IVXL]{1,6})(?P<stop>[.):]?))"
    r"(?:\s++[-\u2013\u2014]{1,2}(?=\s))?(?:\s++|\Z|(?<=\.)(?=[A-Z][a-zA-Z]))"
)
_OPENS_A_SENTENCE = re.compile(r"[\"\u201c\[]|\(\w\)|\Z")
# What stands before a number that refers to a clause, or is no clause's at all.
_REFERS = re.compile(
    r"(?:\b(?:(?:sub-?)?(?:section|clause|paragraph)s?|articles?|exhibit|schedule|annex|appendix|attachment|item|table"
    r"|figure|version|page|rule|of|in|to|under|through|nos?\.)|[,$§&])\Z",
    re.IGNORECASE,
)
_ENDS_A_CLAUSE = re.compile(r"(?:[.:;\]][\"\u201d')]?|; (?:and|or))(?:\s+-? ?\d{1,3} ?-?)?\Z")  # and a page number
# A title ends at a full stop, a colon, a dash or a wide gap, with its line, or where capitals give way to a sentence.
_TITLES = (
    re.compile(r"[^\W\d_](?:[^.:\"\u201c\r\n]|\.(?=\S)){1,120}?(?:[.:](?!\S)|\s[-\u2013\u2014]{1,2}(?!\S)|(?=\s*+\Z))"),
    re.compile(r"[^\W\d_][^.:\"\u201c\r\n]{1,100}?(?=(?:[ \t]*+[\r\n]|\s\s)\s*+(?:[A-Z][a-z ]|\(\w\)))"),
    re.compile(r"[A-Z][^a-z.:\r\n]{4,100}?(?=\s++(?:(?:The|This|Each|In|If|Any|All|No|Except|Subject)\b|\(\w\)))"),
)
_VERB = re.compile(r"\b(?:shall|will|is|are|may|must|means?|has|have|agrees?|be|do|does|hereby)\b", re.IGNORECASE)
_ABBREVIATION = re.compile(r"\b(?:Mr?s?|Dr|St|No|Inc|Ltd|Corp|Co|[A-Z]\.[A-Z])\.\Z")
_SMALL_WORD = 6  # letters; a title leaves words such as "of" and "under" without a capital
_TITLE_WORDS, _PLAIN_TITLE_WORDS = 14, 6  # with capitals, and without
_ROMAN_DIGITS = {"I": 1, "V": 5, "X": 10, "L": 50}
_MOST_SKIPPED = 3  # numbers that may be missing from a series
_OPEN_SERIES = 6
_NEARBY = 200  # characters


class Form(NamedTuple):
    """What the clauses at one depth of a series share."""

    word: str
    """Such as "article"."""
    is_roman: bool
    has_bracket: bool


class Opening(NamedTuple):
    """A number that may start a clause. Places are characters of its block's text."""

    block_index: int
    number: Number
    label: str
    """The number as it is written, such as "Section 4.2"."""
    form: Form
    start: int
    title_end: int | None
    is_heading: bool
    """Whether its block is styled as one."""
    is_plain: bool
    """Whether it can hardly be anything else, as it opens its block and a sentence."""


@dataclass
class _Series:
    members: list[Opening] = field(default_factory=list)
    last_by_depth: dict[int, Opening] = field(default_factory=dict)

    def add(self, opening: Opening) -> None:
        self.members.append(opening)
        self.last_by_depth[len(opening.number)] = opening

    def misfit(self, opening: Opening) -> float:
        """It grows with the numbers left out, and with how the clause differs from the last of its depth."""
        missing = skipped(self.members[-1].number, opening.number)
        peer = self.last_by_depth.get(len(opening.number), opening)
        has_title, peer_has_title = opening.title_end is not None, peer.title_end is not None
        if peer.form != opening.form or (opening.is_heading and not peer_has_title and len(peer.number) == 1):
            return math.inf
        is_alike = has_title and peer_has_title and peer is not opening
        if missing > _MOST_SKIPPED * opening.is_plain + has_title and not (opening.is_plain and is_alike):
            return math.inf
        return missing + 0.4 * (peer.is_heading != opening.is_heading) + 0.4 * (has_title != peer_has_title)


def series(blocks: Sequence[Block]) -> list[list[Opening]]:
    """The numbers that count on from one another. A numbered list within a clause is a series of its own."""
    found, still_open = list[_Series](), list[_Series]()  # the innermost last
    for count, opening in enumerate(_openings(blocks)):
        require_elements(count)
        misfits = [candidate.misfit(opening) for candidate in still_open]
        if (least := min(misfits, default=math.inf)) < math.inf:
            del still_open[len(misfits) - misfits[::-1].index(least) :]
        elif opening.is_plain or set(opening.number) == {1}:
            if len(still_open) == _OPEN_SERIES:  # the longest is likely the document's own
                del still_open[min(range(_OPEN_SERIES), key=lambda index: len(still_open[index].members))]
            found.append(_Series())
            still_open.append(found[-1])
        else:
            continue
        still_open[-1].add(opening)
    return [candidate.members for candidate in found]


def skipped(number: Number, following: Number) -> float:
    """How many clauses are missing between the two; infinity if the second does not come later."""
    if following <= number:
        return math.inf
    depth = shared_depth(number, following)
    before = number[depth] if depth < len(number) else 0
    return max(following[depth] - before - 1, 0) + sum(max(level - 1, 0) for level in following[depth + 1 :])


def shared_depth(number: Number, other: Number) -> int:
    differences = (depth for depth, (ours, theirs) in enumerate(zip(number, other, strict=False)) if ours != theirs)
    return next(differences, min(len(number), len(other)))


def title_end(text: str, start: int, end: int) -> int | None:
    """Where the title that begins at `start` ends, if those characters begin with one."""
    for pattern in _TITLES:
        if (found := pattern.match(text, start, end)) and _is_title(found[0], text[found.end() : end][:_NEARBY]):
            return found.end()
    return None


def _is_title(text: str, rest: str) -> bool:
    words = text.rstrip("-\u2013\u2014").split()
    if len(words) > _TITLE_WORDS or not text[0].isupper() or text.endswith((",", ";")) or rest.lstrip()[:1].islower():
        return False
    if _ABBREVIATION.search(text) or re.search(r"[$\xa3\u20ac%]|\d\d", text):  # a figure must stay quotable
        return False
    if all(not word[0].islower() for word in words if len(word) > _SMALL_WORD) and not words[-1][0].islower():
        return not _VERB.search(text) or text.istitle()
    is_sentence = text[-1] in ".:" and (len(words) > _PLAIN_TITLE_WORDS / 2 or not rest.strip())
    return len(words) <= _PLAIN_TITLE_WORDS and not _VERB.search(text) and not is_sentence


def _openings(blocks: Sequence[Block]) -> Iterator[Opening]:
    for block_index, block in enumerate(blocks):
        if block.kind in ("table", "code"):
            continue
        text, is_heading = block.text, block.kind == "heading"
        indent = len(text) - len(text.lstrip())
        numbers = [_OPENING.match(text, indent)] if is_heading else _OPENING.finditer(text)
        matches = [match for match in numbers if match and _may_open_a_clause(match, indent)]
        ends = [match.start() for match in matches[1:]] + [len(text)]
        for match, end in zip(matches, ends, strict=False):
            number, is_roman = _number(match["number"]), not match["number"][0].isdigit()
            title = len(text) if is_heading else title_end(text, match.end(), min(end, match.end() + _NEARBY))
            is_bare = not match["word"] and len(match["number"].split(".")) == 1
            if is_bare and title is None and (is_roman or not match["stop"] or match.end() == len(text)):
                continue  # such as an initial, or a page's number
            yield Opening(
                block_index,
                number,
                label=" ".join(match["label"].split()).rstrip(".):"),
                form=Form((match["word"] or "").lower() * (len(number) == 1), is_roman, match["stop"] == ")"),
                start=match.start(),
                title_end=title,
                is_heading=is_heading,
                is_plain=match.start() == indent and _opens_a_sentence(match) and bool(match["stop"] or not is_bare),
            )


def _may_open_a_clause(match: re.Match[str], indent: int) -> bool:
    """Text that was drawn from a PDF often has several clauses on one line."""
    has_levels, is_sentence = "." in match["number"], _opens_a_sentence(match)
    if match["word"] and not is_sentence:  # "Section 4 applies"
        return False
    if match.start() == indent:
        return True
    if not (has_levels or match["word"] or match["stop"] in (".", ")")):
        return False
    nearby = match.string[max(match.start() - _NEARBY, 0) : match.start()]
    before = nearby.rstrip()[-30:]
    if _REFERS.search(before):
        return False
    if _ENDS_A_CLAUSE.search(before):
        return is_sentence or has_levels or "\n" in nearby[-8:]
    is_apart = len(nearby) - len(nearby.rstrip()) > 1 or nearby[-1] in "\r\n"
    follows_a_title = (has_levels or bool(match["word"])) and not before.rpartition(" ")[2].islower()
    return is_sentence and (is_apart or follows_a_title) and not before.endswith((" and", " or"))


def _opens_a_sentence(match: re.Match[str]) -> bool:
    return match.string[match.end() : match.end() + 1].isupper() or bool(
        _OPENS_A_SENTENCE.match(match.string, match.end())
    )


def _number(text: str) -> Number:
    if text[0].isdigit():
        levels = tuple(map(int, text.split(".")))
        return levels[:1] if levels[1:] == (0,) else levels
    digits = [_ROMAN_DIGITS[letter] for letter in text]
    return (sum(-digit if digit < after else digit for digit, after in zip(digits, [*digits[1:], 0], strict=True)),)
