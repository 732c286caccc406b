"""An RTF file as its control words, braces and text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from reflectnet.documents import limits

MAX_CONTROLS = 20 * 10**6

_TOKEN = re.compile(
    rb"\\(?P<word>[a-zA-Z]{1,32})(?P<number>-?\d{1,10})? ?"
    rb"|\\'(?P<byte>[0-9a-fA-F]{2})"
    rb"|\\(?P<escaped>[\\{}])"
    rb"|\\(?P<symbol>.)"
    rb"|(?P<brace>[{}])"
    rb"|(?P<text>[^\\{}]+)",
    re.DOTALL,
)
_WITHIN_GROUP = re.compile(rb"\\bin(\d{1,10}) ?|\\.|[{}]", re.DOTALL)


class Control(NamedTuple):
    name: str
    """A word, a symbol such as "~", or a brace."""
    number: int | None = None


class Tokens:
    def __init__(self, content: bytes) -> None:
        limits.require(content.count(b"\\") + content.count(b"{"), MAX_CONTROLS, "formatting marks")
        self._content, self._position = content, 0

    def __iter__(self) -> Iterator[Control | bytes]:
        """Text is in the font's code page."""
        while token := _TOKEN.match(self._content, self._position):
            self._position = token.end()
            word, number, byte, escaped, symbol, brace, text = token.groups()
            if word == b"bin":  # that many bytes of a picture follow
                self._position += max(int(number or 0), 0)
            elif word or symbol or brace:
                yield Control((word or symbol or brace).decode("latin-1"), int(number) if number else None)
            else:
                yield bytes([int(byte, 16)]) if byte else escaped or text.translate(None, b"\r\n\0")

    def skip_group(self) -> None:
        """Up to the brace that closes the open group."""
        depth = 0
        while token := _WITHIN_GROUP.search(self._content, self._position):
            depth += (token[0] == b"{") - (token[0] == b"}")
            if depth < 0:
                self._position = token.start()
                return
            self._position = token.end() + int(token[1] or 0)
        self._position = len(self._content)
