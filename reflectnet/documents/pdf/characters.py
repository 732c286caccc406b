"""Asks PDFium for the characters that a reader sees on a page, and tells what it can of those with no Unicode value."""

import math
import re
import zlib
from collections.abc import Iterator
from contextlib import closing, nullcontext
from ctypes import addressof, c_double, c_int, c_uint, create_string_buffer
from itertools import groupby
from typing import Any, NamedTuple

from pypdfium2 import raw

from reflectnet.documents import dingbats, typography
from reflectnet.documents.pdf import unmapped
from reflectnet.documents.pdf.glyphs import Glyph, Type
from reflectnet.documents.pdf.page import Emphasis, upright_box
from reflectnet.documents.pdf.sight import Sight, ink_bounds, set_active

_BOLD = re.compile(r"bold|black|heavy|demi|-medi(?!um)|cmbx|sfbx|cmb10", re.IGNORECASE)
_ITALIC = re.compile(r"(?i:ital|oblique|cmti|sfti)|It$")
_FIXED = re.compile(r"courier|mono|consol|menlo|cmtt|sftt|nimbusmon", re.IGNORECASE)
_SYMBOL_FONT = re.compile(r"(Wingdings|Webdings)[ -]?([23])?")
_MEANINGLESS = re.compile("[\0-\x08\x0e-\x1f\ue000-\uf01f\ufffd]")
_WORD_START = re.compile(r"\w[.,/]?\w|,\d")
_FIGURE_END = re.compile(r"(\d[.,]?|-)\d$")
_LINE_END_HYPHENS = (0x02, 0xFFFE)  # as PDFium gives them
_SOFT_HYPHEN = 0xAD
_SEAL_LETTERS = 6  # of those around a circle, so many in a row may happen to stand level
_TRIED_TEXTS = 200
_DARK = 90  # of 255


class Characters(NamedTuple):
    glyphs: list[Glyph]
    """In the order of drawing, each placed as if its own text were upright."""
    has_hidden: bool
    is_garbled: bool


def read(page: Any, layer: Any, has_layers: bool) -> Characters:
    """PDFium drops a letter that is drawn again in one place, which may be the only one of the two that is seen.

    So it is asked again without the hidden texts, and once more without the partly hidden ones.
    """
    sight = Sight(page, has_layers)
    has_hidden = any(_has_words(handle, layer) for handle in sight.unseen[:_TRIED_TEXTS])
    reader = _Reader(sight)
    with closing(page.get_textpage()) if sight.unseen else nullcontext(layer) as seen_layer:
        glyphs = list(reader.glyphs(seen_layer))
    if partly_hidden := dict(reader.partly_hidden):
        set_active(partly_hidden.values(), False)
        with closing(page.get_textpage()) as other_layer:
            others = list(_Reader(sight).glyphs(other_layer))
        remains = [glyph for glyph in glyphs if glyph.type.owner in partly_hidden]
        glyphs = list(_without_hidden(others + remains if len(others) + len(remains) > len(glyphs) else glyphs))
    glyphs = list(_without_seals(glyphs))
    return Characters(glyphs, has_hidden or bool(partly_hidden), reader.is_garbled(glyphs))


def _has_words(handle: Any, layer: Any) -> bool:
    size = raw.FPDFTextObj_GetText(handle, layer, None, 0)
    buffer = (raw.FPDF_WCHAR * (size // 2))()
    raw.FPDFTextObj_GetText(handle, layer, buffer, size)
    return any(chr(code).isalnum() for code in buffer)


def _without_hidden(glyphs: list[Glyph]) -> Iterator[Glyph]:
    """A word or a figure that is partly hidden is marked. What was typed over may stand in the gap."""
    runs = [list(run) for _, run in groupby(glyphs, lambda glyph: glyph.is_hidden)]
    for before, run, after in zip([[], *runs], runs, [*runs[1:], []], strict=False):
        if run[0].is_hidden:
            continue
        if before and _FIGURE_END.search(_spelt([*before[-2:], run[0]])):
            run[0] = run[0]._replace(text=unmapped.LOST)
        if after and _WORD_START.match(_spelt([run[-1], *after[:2]])):
            run[-1] = run[-1]._replace(text=run[-1].text + unmapped.LOST)
        gap_end = run[-1].right
        for hidden in after:
            if abs(hidden.type.base - run[-1].type.base) < 1 and abs(hidden.left - gap_end) < hidden.type.size:
                gap_end = hidden.right
        run[-1] = run[-1]._replace(hidden_width=gap_end - run[-1].right)
        yield from run


def _spelt(glyphs: list[Glyph]) -> str:
    """Empty unless they are on one line."""
    is_on_one_line = abs(glyphs[0].type.base - glyphs[-1].type.base) < 1
    return "".join(" " * glyph.is_spaced + glyph.text for glyph in glyphs).strip() if is_on_one_line else ""


def _without_seals(glyphs: list[Glyph]) -> Iterator[Glyph]:
    """Words around a circle are slanted, and so not read, but for a few letters at its top and sides."""
    runs = [(quarter, list(run)) for quarter, run in groupby(glyphs, lambda glyph: glyph.type.quarter)]
    for index, (_, run) in enumerate(runs):
        is_between_slants = 0 < index < len(runs) - 1 and runs[index - 1][0] == runs[index + 1][0] == -1
        if not is_between_slants or len(run) > _SEAL_LETTERS:
            yield from run


class _Reader:
    def __init__(self, sight: Sight) -> None:
        self.partly_hidden: dict[int, Any] = {}
        """The texts with a hidden letter, by their addresses."""
        self._sight = sight
        self._mapped_fonts = set[str]()  # those that gave some letter a Unicode value
        self._unmapped_count = 0

    def glyphs(self, text_page: Any) -> Iterator[Glyph]:
        layer, box, known, is_spaced, type = text_page.raw, raw.FS_RECTF(), 0, False, None
        for index in range(text_page.count_chars()):
            code = raw.FPDFText_GetUnicode(layer, index)
            # For want of a Unicode value, PDFium gives the font's own code, which may be any character's.
            is_unmapped = code != ord(" ") and raw.FPDFText_HasUnicodeMapError(layer, index) == 1
            text = chr(min(code, 0x10FFFF))
            if text.isspace() and not is_unmapped:
                is_spaced |= text not in "\r\n"  # PDFium also ends a line at a superscript
                continue
            if not (owner := raw.FPDFText_GetTextObject(layer, index)):
                continue
            if type is None or addressof(owner.contents) != known:
                known, type = addressof(owner.contents), _type(layer, index, owner)
            raw.FPDFText_GetLooseCharBox(layer, index, box)
            left, _, right, _ = upright_box((box.left, box.bottom, box.right, box.top), type.quarter)
            if not abs(left) + abs(right) + abs(type.base) + type.size < 1e9:
                continue
            if not self._sight.shows(known, layer, index, box):
                self.partly_hidden[known] = owner
                yield Glyph(text, left, right, type, is_spaced, is_hidden=True)
                is_spaced = False
                continue
            if is_unmapped or not "!" <= text <= "~" or "dings" in type.font:
                text = self._unusual(layer, index, code, type, is_unmapped)
            else:
                self._mapped_fonts.add(type.font)
            if text.strip():
                yield Glyph(text, left, right, type, is_spaced)
            is_spaced = text == " " or (is_spaced and not text)

    def is_garbled(self, glyphs: list[Glyph]) -> bool:
        """Old fonts give no Unicode values but keep to ASCII. Those with codes of their own make few vowels."""
        text = "".join(glyph.text for glyph in glyphs)
        is_mostly_unmapped = self._unmapped_count > max(len(text) / 2, 40)
        if is_mostly_unmapped and sum(map(text.count, "aeiouAEIOU0123456789")) < 0.2 * len(text):
            return True
        unknown = unmapped.UNKNOWN.findall(text)
        is_few_kinds = len(set(unknown)) < 5  # such as ligatures and signs
        return len(unknown) > max(len(text) / (2 if is_few_kinds else 8), 3)

    def _unusual(self, layer: Any, index: int, code: int, type: Type, is_unmapped: bool) -> str:
        text = chr(min(code, 0x10FFFF))
        if code in _LINE_END_HYPHENS and raw.FPDFText_IsHyphen(layer, index) == 1:
            return "-"
        if (symbols := _SYMBOL_FONT.search(type.font)) and (0x20 < code <= 0xFF or 0xF020 <= code <= 0xF0FF):
            return dingbats.symbol(code, " ".join(filter(None, symbols.groups())))
        if 0xF020 <= code <= 0xF0FF:
            return typography.symbols(text, type.font)
        if not (is_unmapped or code == _SOFT_HYPHEN or _MEANINGLESS.match(text)):
            return text
        left, top, right, bottom = upright_box(ink_bounds(layer, index), type.quarter)
        width, height = (right - left) / type.size, (bottom - top) / type.size
        if code == _SOFT_HYPHEN and not is_unmapped:
            return text if width > 0 else ""
        self._unmapped_count += 1
        if width <= 0 and height <= 0 and (text.isspace() or not text.isprintable()):
            return " " if text.isspace() else ""
        elevation = (type.base - (top + bottom) / 2) / type.size
        if height < 0.2 and width > max(0.15, 2 * height) and 0.12 < elevation < 0.5:
            return "-" if width < 0.9 else "\u2014"
        if "!" <= text <= "~" and type.font not in self._mapped_fonts:
            return text
        if 0.15 < height < 0.5 and abs(width - height) < 0.04 and 0.15 < elevation < 0.5:
            return "•"
        # The same glyph gets the same stand-in on every page.
        identity = zlib.crc32(f"{type.font} {code} {width:.1f}".encode())
        return unmapped.stand_in(identity, is_tall=elevation + height / 2 > 0.55)


def _type(layer: Any, index: int, owner: Any) -> Type:
    matrix, x, y, name, flags = raw.FS_MATRIX(), c_double(), c_double(), create_string_buffer(128), c_int()
    raw.FPDFText_GetMatrix(layer, index, matrix)
    raw.FPDFText_GetCharOrigin(layer, index, x, y)
    raw.FPDFText_GetFontInfo(layer, index, name, len(name), flags)
    size = raw.FPDFText_GetFontSize(layer, index)
    quarters = (
        (math.atan2(matrix.b, matrix.a) / (math.pi / 2) + 2 * (size < 0)) if abs(matrix.a + matrix.b) < 1e9 else 0
    )
    quarter = round(quarters) % 4 if abs(quarters - round(quarters)) < 0.1 else -1
    size = abs(size * (matrix.a * matrix.d - matrix.b * matrix.c)) / max(math.hypot(matrix.a, matrix.b), 1e-9)
    font, base = name.value.decode("latin-1"), upright_box((x.value, y.value) * 2, quarter)[1]
    size = size if size >= 2 else 10  # a bitmap font keeps its scale to itself
    # Word makes a font bold that has no bold face by outlining its letters.
    is_outlined = raw.FPDFTextObj_GetTextRenderMode(owner) == raw.FPDF_TEXTRENDERMODE_FILL_STROKE
    is_bold, is_fixed = is_outlined or bool(_BOLD.search(font)), bool(_FIXED.search(font))
    # A font that has no italic face is slanted by its matrix.
    is_italic = bool(_ITALIC.search(font)) or (quarter == 0 and abs(matrix.c) > 0.1 * abs(matrix.d))
    emphasis = Emphasis(_colour(owner), is_italic)
    return Type(font, size, base, quarter, is_bold, is_fixed, addressof(owner.contents), emphasis)


def _colour(owner: Any) -> int:
    """Text that is pasted in often has a black of its own, so all that look black are 0."""
    red, green, blue = c_uint(), c_uint(), c_uint()
    raw.FPDFPageObj_GetFillColor(owner, red, green, blue, c_uint())
    channels = red.value, green.value, blue.value
    is_black = max(channels) < _DARK and max(channels) - min(channels) < _DARK / 3
    return 0 if is_black else red.value << 16 | green.value << 8 | blue.value
