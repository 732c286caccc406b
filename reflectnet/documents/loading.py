"""From what a user names (text, files, folders) to documents, within stated limits."""

import os
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import BinaryIO

from reflectnet.documents import formats
from reflectnet.documents.assembly import MAX_CHARACTERS
from reflectnet.documents.decoding import decode
from reflectnet.documents.document import Document
from reflectnet.documents.folders import Warn, files_in
from reflectnet.documents.formats import Format
from reflectnet.errors import UserError

Input = str | PathLike[str] | Document
Parse = Callable[[bytes, Format | None, str], Document]

MAX_TEXT_BYTES = 50 * 10**6
MAX_BINARY_BYTES = 500 * 10**6  # pictures take most of it
_CONTROLS = [chr(code) for code in range(27) if not chr(code).isspace()]
_HTML = re.compile(r"\s*(<\?xml[^>]*>\s*|<!--.{0,1000}?-->\s*)*+<(!doctype html|html|head|body)\b", re.I | re.DOTALL)


def parse(content: str | bytes, format: Format | None = None, source: str | None = None) -> Document:
    """A document that is already in memory.

    Pictures and PDF, Office, OpenDocument, EPUB and RTF files are known from their bytes. Otherwise `format` decides,
    then the ending of `source`, and then whether it begins as HTML or e-mail does.
    """
    with _blaming(source):
        if format not in (None, *formats.PARSERS):
            raise ValueError(f"the format {format!r} is none of {', '.join(formats.PARSERS)}")
        named = formats.of_name(source or "")
        if isinstance(content, bytes):
            document = _from_bytes(content, format or named)
        else:
            document = _from_text(content, format or (None if formats.takes_bytes(named) else named))
    notices = document.notices or (() if document.words else ("it has no text that can be read",))
    return replace(document, source=source, notices=notices)


def read_stream(stream: BinaryIO, format: Format | None, source: str, parse: Parse = parse) -> Document:
    """A file that is too large is refused from its size. A pipe has none, and is read no further than the limit."""
    opening = stream.read(formats.OPENING_BYTES)
    limit = MAX_BINARY_BYTES if formats.takes_bytes(format, opening) else MAX_TEXT_BYTES
    if not stream.seekable():
        return parse(opening + stream.read(limit + 1 - len(opening)), format, source)
    start = stream.tell() - len(opening)
    with _blaming(source):
        _require_size(stream.seek(0, os.SEEK_END) - start, limit)
    stream.seek(start)
    return parse(stream.read(limit + 1), format, source)


@contextmanager
def _blaming(source: str | None) -> Iterator[None]:
    """Parsers give only the cause of a refusal."""
    try:
        yield
    except ValueError as error:
        raise UserError(f"{source or 'The document'}: {error}") from error


def load(
    inputs: Input | Iterable[Input], format: Format | None = None, warn: Warn = warnings.warn, parse_file: Parse = parse
) -> list[Document]:
    """A string is a document's text, and a path names a file or a folder. Each file is read once.

    `warn` is told of all that is left out, and the documents' notices are then cleared.
    """
    documents, characters, seen = [], 0, set[str]()
    for item in [inputs] if isinstance(inputs, str | bytes | PathLike | Document) else inputs:
        for document in _documents(item, format, seen, warn, parse_file):
            characters += len(document.text)
            if characters > MAX_CHARACTERS:
                raise UserError(
                    f"The documents are over the limit of {MAX_CHARACTERS:,} characters. "
                    "Ask fewer at once, or give them to `reflectnet index`"
                )
            for notice in document.notices:
                warn(f"{document.source or 'The document'}: {notice}")
            documents.append(replace(document, notices=()) if document.notices else document)
    return documents


def _documents(
    item: object, format: Format | None, seen: set[str], warn: Warn, parse_file: Parse
) -> Iterator[Document]:
    if isinstance(item, Document):
        yield item
    elif isinstance(item, str):
        if item.endswith(tuple(formats.BY_ENDING)) and os.path.isfile(item):  # noqa: PTH113 (Path raises on long text)
            warn(f"The string {item!r} is read as a document's text. To read that file, give Path({item!r})")
        yield replace(parse(item, "text"), notices=())
    elif not isinstance(item, PathLike):
        raise TypeError(f"A document is a str, a Path, or what reflectnet.parse gives; not {type(item).__name__}")
    else:
        # Unlike Path's, these do not raise for a name such as "~$draft.txt", or in a folder that may not be entered.
        path = Path(item if os.path.lexists(item) else os.path.expanduser(item))  # noqa: PTH111
        if os.path.isdir(path):  # noqa: PTH112
            yield from _folder(path, seen, warn, parse_file)
        else:
            yield from _file(path, format, seen, parse_file)


def _file(path: Path, format: Format | None, seen: set[str], parse_file: Parse) -> Iterator[Document]:
    if (real := os.path.realpath(path)) not in seen:
        try:
            with path.open("rb") as stream:
                document = read_stream(stream, format or formats.of_name(path.name), str(path), parse_file)
        except OSError as error:
            raise UserError(f"{path}: {error.strerror}") from error
        seen.add(real)
        yield document


def _folder(folder: Path, seen: set[str], warn: Warn, parse_file: Parse) -> Iterator[Document]:
    """One file that cannot be read does not stop the rest, but the user is told of it."""
    left_out, is_empty = list[str](), True
    for path in files_in(folder, left_out.append):
        try:
            yield from _file(path, None, seen, parse_file)
            is_empty = False
        except UserError as error:
            left_out.append(f"Left out {error}")
    if is_empty:
        cause = f". {left_out[0]}" if left_out else ""
        raise UserError(f"{folder} holds no {formats.NAMES} file that can be read{cause}")
    for message in sorted(left_out):
        warn(message)


def _from_bytes(content: bytes, format: Format | None) -> Document:
    _require_size(len(content), MAX_BINARY_BYTES)
    format = formats.of_content(content, format)
    if format and formats.takes_bytes(format):
        return _parsed(content, format)
    _require_size(len(content), MAX_TEXT_BYTES)
    document = _from_text(_text_of(content), format)
    if "\ufffd" in document.text and "\ufffd".encode() not in content:
        lost = document.text.count("\ufffd")
        notice = f"{lost:,} of its characters could not be decoded. Save it as UTF-8"
        return replace(document, notices=(*document.notices, notice))
    return document


def _from_text(text: str, format: Format | None) -> Document:
    if formats.takes_bytes(format):
        raise ValueError(f"{format} files must be given as bytes")
    _require_size(len(text), MAX_TEXT_BYTES)
    return _parsed(text, format or ("html" if _HTML.match(text[:4096]) else "text"))


def _parsed(content: str | bytes, format: Format) -> Document:
    parser = formats.PARSERS[format]
    document: Document = import_module(f"reflectnet.documents.{parser.module}").document(content, *parser.arguments)
    return document


def _text_of(content: bytes) -> str:
    text = decode(content)
    is_binary = "\0" in text and sum(map(text.count, _CONTROLS)) > max(1, len(text) / 100)  # a stray NUL is not
    if is_binary:
        raise ValueError(f"a binary file, not {formats.NAMES}. Save it as one of those; text as UTF-8")
    return text


def _require_size(size: int, limit: int) -> None:
    if size > limit:
        raise ValueError(f"over the limit of {limit // 10**6} MB")
