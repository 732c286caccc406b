"""Parsed files, kept by their content, so that asking them again does not parse them again."""

import hashlib
import threading
from collections import OrderedDict

from reflectnet.documents.document import Document
from reflectnet.documents.formats import Format
from reflectnet.documents.loading import parse

_MAX_CHARACTERS = 5 * 10**6  # about 150 MB as documents


class RememberingParser:
    """As `parse`. A file is still read each time, so a change to it is always seen."""

    def __init__(self) -> None:
        self._documents: OrderedDict[tuple[bytes, Format | None, str], Document] = OrderedDict()
        self._characters = 0
        self._lock = threading.Lock()

    def __call__(self, content: bytes, format: Format | None, source: str) -> Document:
        key = hashlib.sha256(content).digest(), format, source
        with self._lock:
            if key in self._documents:
                self._documents.move_to_end(key)
                return self._documents[key]
        document = parse(content, format, source)
        with self._lock:
            if key not in self._documents:
                self._documents[key] = document
                self._characters += len(document.text)
            while self._characters > _MAX_CHARACTERS:
                _, oldest = self._documents.popitem(last=False)
                self._characters -= len(oldest.text)
        return document
