"""What an RTF file's control words mean: where its text goes, how it looks, and whether it is seen at all."""

import re
from collections import defaultdict
from typing import Any, Literal, NamedTuple

from striprtf.striprtf import charset_map, destinations, specialchars

from reflectnet.documents import dingbats, limits, styled
from reflectnet.documents.office import typed
from reflectnet.documents.parts import Part, Table
from reflectnet.documents.rtf.story import CellLayout, Story
from reflectnet.documents.rtf.tokens import Control, Tokens

_Target = Literal["text", "label", "fonts", "styles", "colours", "code", "form", "inner row", "nowhere"]

_MAX_DEPTH = 1000
_TARGETS: dict[str, _Target] = {
    **dict.fromkeys(("listtext", "pntext"), "label"),
    **dict.fromkeys(("shp", "shpinst", "shpgrp", "object", "upr"), "nowhere"),  # but groups within them have text
    **dict.fromkeys(("result", "ud"), "text"),
    "fonttbl": "fonts",
    "stylesheet": "styles",
    "colortbl": "colours",
    "fldinst": "code",
    "formfield": "form",
    "nesttableprops": "inner row",
}
_ASIDES = ("footnote", "shptxt")
_MARGINS = tuple(f"{side}{pages}" for side in ("header", "footer") for pages in ("", "l", "r", "f"))
_SWITCHES = {"b": "is_bold", "v": "is_hidden", "deleted": "is_deleted", "strike": "is_struck", "striked": "is_struck"}
_SWITCHES |= {"super": "is_raised", "up": "is_raised", "intbl": "is_in_table"}
_SWITCHES |= {"highlight": "is_highlighted", "cb": "is_highlighted", "chcbpat": "is_highlighted", "cbpat": "is_shaded"}
_SETTINGS = {"f": "font", "s": "style", "cf": "colour", "uc": "fallback_length"}
_SETTINGS |= {"outlinelevel": "outline_level", "itap": "table_depth"}
_CHARACTERS = {name: text for name, text in specialchars.items() if name not in ("row", "cell", "nestcell")}
_CHARACTERS |= {"-": "", "_": "-"}
_PARAGRAPH_ENDS = ("par", "sect", "page", "\n", "\r", "cell", "nestcell")
_ROW_WORDS = ("trowd", "trhdr", "clmrg", "clvmrg", "cellx", "row", "nestrow")
_BACKDROP = re.compile(rb"\\(shp|background|do|posx)\b")
_HEADING_STYLE = re.compile(r"heading (\d)")
_PAGE_FIELD = re.compile(r"\s*(PAGE|NUMPAGES|SECTIONPAGES)\b")
_CHECK_BOX, _UNSET = 1, 25  # a form field's type, and its result while it has its default
_LAST_OUTLINE_LEVEL = 8


class _Group(NamedTuple):
    """What holds between a pair of braces, and is inherited by those within."""

    story: Story
    target: _Target = "text"
    fallback_length: int = 1
    """How many characters follow a Unicode one, for programs that cannot show it."""
    # Of the paragraph:
    style: int = 0
    outline_level: int | None = None
    is_in_table: bool = False
    table_depth: int = 0
    is_shaded: bool = False
    # Of the characters:
    font: int | None = None
    colour: int = 0
    is_bold: bool = False
    is_raised: bool = False
    is_hidden: bool = False
    is_deleted: bool = False
    is_struck: bool = False
    is_highlighted: bool = False


_PLAIN_PARAGRAPH = {
    name: _Group._field_defaults[name] for name in ("style", "outline_level", "is_in_table", "table_depth", "is_shaded")
}
_PLAIN_CHARACTERS = {name: _Group._field_defaults[name] for name in _Group._fields[_Group._fields.index("font") :]}


class Reader:
    def __init__(self, content: bytes) -> None:
        self.is_cut_short = True
        self._tokens, self._has_white_pages = Tokens(content), not _BACKDROP.search(content)
        self._body = Story()
        self._group, self._outer_groups = _Group(self._body), list[_Group]()
        self._margins: list[Part | Table] = []
        self._encoding, self._default_font = "cp1252", 0
        self._encodings: dict[int | None, str] = {}
        self._font_names, self._style_names = defaultdict[int | None, str](str), defaultdict[int, str](str)
        self._brightness = [0]  # of each colour: the sum of its red, green and blue
        self._form: dict[str, int] = {}
        self._undecoded = bytearray()  # a character may take two bytes
        self._to_skip = self._element_count = 0
        self._is_optional = False

    def read(self) -> list[Part | Table]:
        for token in self._tokens:
            if isinstance(token, bytes):
                self._undecoded += token[self._to_skip :]
                self._to_skip = max(0, self._to_skip - len(token))
                continue
            self._decode()
            self._to_skip = 0
            if token.name == "}" and len(self._outer_groups) <= 1:
                self.is_cut_short = False
                break
            self._obey(token)
        self._decode()
        self._end_paragraph()
        return [*typed.mended(self._body.finished()), *styled.margins(self._margins)]

    def _obey(self, control: Control) -> None:
        name, number = control
        was_optional, self._is_optional = self._is_optional, name == "*"
        if name in _SWITCHES and not was_optional:
            self._set(**{_SWITCHES[name]: number != 0})
        elif name in _SETTINGS and not was_optional:
            self._set(**{_SETTINGS[name]: max(number or 0, 0)})
        elif name == "{":
            self._outer_groups.append(self._group)
            limits.require(len(self._outer_groups), _MAX_DEPTH, "groups within each other")
        elif name == "}":
            self._close_group()
        elif name in _TARGETS and self._group.target in ("text", "nowhere", "code"):
            self._set(target=_TARGETS[name])
        elif name in _ASIDES or name in _MARGINS:
            self._open_story(is_margin=name in _MARGINS)
        elif was_optional or name in destinations:  # a group marked * may be passed over by who does not know it
            self._tokens.skip_group()
        elif name == "u":
            self._add(dingbats.symbol((number or 0) % 0x10000, self._font_name()))  # the number is signed
            self._to_skip = self._group.fallback_length
        elif name in _PARAGRAPH_ENDS:
            self._meet_paragraph_end(name)
        elif name in _CHARACTERS:
            self._add(_CHARACTERS[name])
        elif name in _ROW_WORDS:
            self._describe_row(name, number or 0)
        else:
            self._describe(name, number or 0)

    def _describe_row(self, name: str, number: int) -> None:
        table = self._group.story.table(max(self._group.table_depth, 2) if self._group.target == "inner row" else 1)
        match name:
            case "trowd":
                table.layouts, table.is_header_row = [CellLayout()], False
            case "trhdr":
                table.is_header_row = True
            case "clmrg":
                table.layouts[-1].goes_on_across = True
            case "clvmrg":
                table.layouts[-1].goes_on_down = True
            case "cellx":
                table.layouts[-1].right = number
                table.layouts.append(CellLayout())
            case "row" | "nestrow":
                table.end_row()

    def _describe(self, name: str, number: int) -> None:
        match name:
            case "pard":
                self._set(**_PLAIN_PARAGRAPH)
            case "plain":
                self._set(**_PLAIN_CHARACTERS)
            case "nosupersub" | "sub":
                self._set(is_raised=False)
            case "chpgn":
                self._group.story.numbers_the_page = True
            case "ansicpg" if number:
                self._encoding = "mac_roman" if number == 10000 else f"cp{number}"
            case "mac":
                self._encoding = "mac_roman"
            case "deff":
                self._default_font = number
            case "fcharset" if number in charset_map:
                self._encodings[self._group.font] = charset_map[number]
            case "red" | "green" | "blue":
                self._brightness[-1] += number
            case "fftype" | "ffres" | "ffdefres":
                self._form[name] = number

    def _set(self, **changes: Any) -> None:
        self._group = self._group._replace(**changes)

    def _open_story(self, is_margin: bool) -> None:
        if self._is_unseen():
            self._tokens.skip_group()
            return
        story = Story(is_in_margin=is_margin or self._group.story.is_in_margin)
        self._group = _Group(story, fallback_length=self._group.fallback_length)

    def _close_group(self) -> None:
        inner, outer = self._group, self._outer_groups.pop()
        if inner.story is not outer.story:
            self._end_paragraph()
            (self._margins if inner.story.is_in_margin else outer.story.asides).extend(inner.story.finished())
        elif inner.target == "form" and outer.target != "form":
            if self._form.get("fftype") == _CHECK_BOX and not self._is_unseen():
                result = self._form.get("ffres", _UNSET)
                is_ticked = self._form.get("ffdefres") if result == _UNSET else result
                outer.story.runs.append(styled.Run("☒ " if is_ticked else "☐ "))
            self._form = {}
        self._group = outer

    def _meet_paragraph_end(self, name: str) -> None:
        if name.endswith("cell"):
            self._set(is_in_table=True, table_depth=1 if name == "cell" else max(self._group.table_depth, 2))
        # A paragraph whose mark is hidden or deleted runs on into the next.
        is_removed = (self._group.is_hidden or self._group.is_deleted) and not name.endswith("cell")
        if is_removed and not any(run.text.strip() for run in self._group.story.runs):
            self._group.story.label = []
        if self._group.target == "text" and not is_removed:
            self._end_paragraph()
            if name.endswith("cell"):
                self._group.story.table(self._group.table_depth).end_cell()

    def _end_paragraph(self) -> None:
        self._element_count += 1
        limits.require_elements(self._element_count)
        style, level = self._style_names[self._group.style].strip("; ").lower(), None
        if style.startswith(("toc ", "contents ")):
            self._group.story.runs = []
        elif style == "title":
            level = 0
        elif heading := _HEADING_STYLE.fullmatch(style):
            level = int(heading[1])
        elif self._group.outline_level is not None and self._group.outline_level <= _LAST_OUTLINE_LEVEL:
            level = self._group.outline_level + 1
        self._group.story.end_paragraph(level, max(self._group.table_depth, self._group.is_in_table))

    def _decode(self) -> None:
        if self._undecoded:
            is_symbols = dingbats.is_symbol_font(self._font_name()) or self._font_name() == "Symbol"
            encoding = "latin-1" if is_symbols else self._encodings.get(self._font(), self._encoding)
            try:
                text = self._undecoded.decode(encoding, errors="replace")
            except LookupError as error:
                raise ValueError(f"its text is in {encoding}, which is not read. Save it as .docx") from error
            self._undecoded.clear()
            self._add("".join(dingbats.symbol(ord(code), self._font_name()) for code in text) if is_symbols else text)

    def _font(self) -> int:
        return self._default_font if self._group.font is None else self._group.font

    def _font_name(self) -> str:
        return self._font_names[self._font()].strip("; ") if self._group.target in ("text", "label") else ""

    def _add(self, text: str) -> None:
        group, story = self._group, self._group.story
        match group.target:
            case "text" if self._is_unseen():
                story.runs.append(styled.Run(" " * (" " in text and not group.is_deleted)))
            case "text":
                story.runs.append(styled.Run(text, group.is_raised, group.is_bold))
            case "label":
                story.label.append(text)
            case "fonts":
                self._font_names[group.font] = (self._font_names[group.font] + text)[:100]
            case "styles":
                self._style_names[group.style] = (self._style_names[group.style] + text)[:100]
            case "colours":
                self._brightness += [0] * text.count(";")
            case "code":
                story.numbers_the_page |= bool(_PAGE_FIELD.match(text))

    def _is_unseen(self) -> bool:
        group = self._group
        is_white = self._brightness[group.colour : group.colour + 1] == [3 * 255]
        has_backdrop = group.is_highlighted or group.is_shaded or group.is_in_table or not self._has_white_pages
        return group.is_hidden or group.is_deleted or group.is_struck or (is_white and not has_backdrop)
