"""Text in a font of symbols. Its letters stand for other shapes: in Wingdings 2, "R" is a ticked box."""

from functools import lru_cache

from reflectnet.documents import typography

_PRIVATE_AREA = 0xF000  # Office stores a symbol's code either as it is, or added to this
# By font, the codes of each shape that changes what a form says.
_SHAPES = {
    "wingdings": {"☒": "x\xfd\xfe", "☐": "opqr\xa8", "✓": "\xfc", "✗": "\xfb", "◉": "\xa4", "○": "m\xa1\xa2"},
    "wingdings 2": {"☒": "QRST", "☐": "*05\xa3", "✓": "P", "✗": "O", "◉": "8\x9d\x9e", "○": "\x81\x99\x9a"},
    "wingdings 3": {},
    "webdings": {"☐": "1c", "✓": "a", "✗": "r"},
}


def read(text: str, font: str) -> str:
    """The text as it looks in this font."""
    if (shapes := _shapes(font)) is not None:
        return text.translate(shapes)
    return typography.symbols(text, font) if "symbol" in font.lower() else text


def is_symbol_font(font: str) -> bool:
    return _shapes(font) is not None


def symbol(code: int, font: str) -> str:
    """A character that is given by its code in a font."""
    if code <= 0xFF and font.lower() == "symbol":
        code += _PRIVATE_AREA
    return typography.symbols(read(chr(code), font), font)


@lru_cache(64)
def _shapes(font: str) -> dict[int, str] | None:
    """None for a font of letters. A shape that says nothing is read as a bullet."""
    name = font.lower()
    if name not in _SHAPES:
        return None
    codes = range(ord("!"), 0x100)
    is_known = name == "wingdings"
    shapes = {code: typography.symbols(chr(_PRIVATE_AREA + code), font) if is_known else "•" for code in codes}
    shapes |= {ord(code): shape for shape, letters in _SHAPES[name].items() for code in letters}
    shapes |= {ord(" "): " ", ord("\xa0"): " "}
    return shapes | {_PRIVATE_AREA + code: shape for code, shape in shapes.items()}
