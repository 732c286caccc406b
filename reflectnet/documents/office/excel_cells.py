"""The text that an Excel cell shows, from its stored value and its style."""

from datetime import datetime
from typing import Any, NamedTuple

from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils.datetime import CALENDAR_MAC_1904, CALENDAR_WINDOWS_1900, from_ISO8601, to_excel
from openpyxl.utils.escape import unescape

from reflectnet.documents import dingbats, typography
from reflectnet.documents.office import cell_formats
from reflectnet.documents.office.package import TRUE, Member

X = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
# Excel shows its own short dates by the reader's region, so they are written in the one way that all regions read.
_BUILT_IN = BUILTIN_FORMATS | dict.fromkeys([14, *range(27, 32), 36, *range(50, 59)], "yyyy-mm-dd")
_BUILT_IN |= {22: "yyyy-mm-dd h:mm", 44: '"$"#,##0.00;"$"(#,##0.00);"$"-', 47: "mm:ss.0"}
_BUILT_IN |= dict.fromkeys(range(32, 36), "h:mm:ss")


class _Font(NamedTuple):
    name: str = ""
    is_struck: bool = False
    is_raised: bool = False
    is_white: bool = False


class _Style(NamedTuple):
    number_format: str = "General"
    font: _Font = _Font()
    is_white_on_white: bool = False
    hides_text: bool = False


_Text = str | list[tuple[str, _Font | None]]
"""Plain, or in runs. A run without a font of its own has the cell's."""
_PLAIN = _Style()


class Cells:
    """What the cells of a workbook share: strings, styles and a calendar."""

    def __init__(self, workbook: Member) -> None:
        self._is_1904 = any(setting.get("date1904") in TRUE for setting in workbook.root.iterfind(f"{X}workbookPr"))
        self._styles = _styles(workbook.linked_root("styles"))
        self._strings = [
            _text(string) for member in workbook.all_linked("sharedStrings")[:1] for string in member.streamed(f"{X}si")
        ]

    def shown(self, cell: Any, stored: str) -> str:
        """`stored` is the text of the cell's value."""
        kind, style = cell.get("t", "n"), self._style(cell)
        if kind == "inlineStr":
            text = _shown_text(next(map(_text, cell.iterchildren(f"{X}is")), stored), style)
        elif not stored:
            return ""
        elif kind == "s":
            text = _shown_text(self._strings[int(stored)], style)
        elif kind == "b":
            text = _shown_text(str(stored in TRUE).upper(), style)
        elif kind not in ("n", "d"):  # a formula's text, or an error
            text = _shown_text(stored, style)
        elif style.font.is_struck:
            return ""
        else:
            number = self._days(stored) if kind == "d" else float(stored)
            if kind == "d" and style.number_format == "General":
                return stored
            if style.number_format == "General" and stored.isdecimal():  # every digit of a long code
                return str(int(stored))
            return cell_formats.shown(number, style.number_format, self._is_1904)
        return " ".join(unescape(text).split())

    def is_white_on_white(self, cell: Any) -> bool:
        return self._style(cell).is_white_on_white

    def _style(self, cell: Any) -> _Style:
        return self._styles.get(cell.get("s") or "0", _PLAIN)

    def _days(self, written: str) -> float:
        """Strict Open XML writes a date out."""
        epoch: datetime = CALENDAR_MAC_1904 if self._is_1904 else CALENDAR_WINDOWS_1900
        return float(to_excel(from_ISO8601(written), epoch))


def _styles(sheet: Any) -> dict[str, _Style]:
    """By their number as a cell writes it."""
    codes = {str(number): code for number, code in _BUILT_IN.items()}
    codes |= {code.get("numFmtId"): code.get("formatCode", "") for code in sheet.iterfind(f"{X}numFmts/{X}numFmt")}
    fonts = {str(number): _font(font) for number, font in enumerate(sheet.iterfind(f"{X}fonts//{X}font"))}
    styles = {}
    for number, style in enumerate(sheet.iterfind(f"{X}cellXfs/{X}xf")):
        code, font = codes.get(style.get("numFmtId"), "General"), fonts.get(style.get("fontId", "0"), _Font())
        # The first fill is always none, and a number format can give a colour of its own, as in "[Red]".
        is_white_on_white = font.is_white and style.get("fillId", "0") == "0" and "[" not in code
        styles[str(number)] = _Style(code, font, is_white_on_white, cell_formats.hides_text(code))
    return styles


def _font(font: Any) -> _Font:
    settings = {setting.tag.removeprefix(X): setting.get("val", "true") for setting in font}
    colour = next((dict(colour.attrib) for colour in font.iterchildren(f"{X}color")), {})
    return _Font(
        name=settings.get("name") or settings.get("rFont", ""),
        is_struck=settings.get("strike") in TRUE,
        is_raised=settings.get("vertAlign") == "superscript",
        is_white=colour == {"theme": "0"} or colour.get("rgb", "").upper().endswith("FFFFFF"),
    )


def _text(string: Any) -> _Text:
    """Without the phonetic guide that Japanese text has."""
    runs = [
        (run.findtext(f"{X}t", ""), next(map(_font, run.iterchildren(f"{X}rPr")), None))
        for run in string.iterchildren(f"{X}r")
    ]
    plain: str = string.findtext(f"{X}t", "")
    return [(plain, None), *runs] if runs else plain


def _shown_text(text: _Text, style: _Style) -> str:
    if style.hides_text:
        return ""
    if isinstance(text, str):
        return "" if style.font.is_struck else dingbats.read(text, style.font.name)
    runs = [(written, font or style.font) for written, font in text if written]
    return typography.joined(
        (" ", False) if font.is_struck else (dingbats.read(written, font.name), font.is_raised)
        for written, font in runs
    )
