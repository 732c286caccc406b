"""The one table of the formats that are read, and how a file's name or its bytes tell which it is."""

import re
from io import BytesIO
from pathlib import PurePath
from typing import Literal, NamedTuple
from zipfile import ZipFile

from reflectnet.documents.office import archive

Format = Literal[
    "text", "markdown", "rst", "html", "csv", "tsv", "pdf", "docx", "pptx", "xlsx",
    "odt", "ods", "odp", "rtf", "epub", "eml", "mbox", "msg", "picture",
]  # fmt: skip


class Parser(NamedTuple):
    module: str
    """In `reflectnet.documents`. It has a function `document`, and is imported when its format is first read."""
    endings: str
    takes_bytes: bool = False
    """If not, it takes decoded text."""
    arguments: tuple[str, ...] = ()
    """What `document` takes after the content."""


PARSERS: dict[Format, Parser] = {
    "text": Parser("text", ".txt .text"),
    "markdown": Parser("markdown", ".md .markdown .mdx"),
    "rst": Parser("rst", ".rst"),
    "html": Parser("html", ".html .htm .xhtml"),
    "csv": Parser("delimited", ".csv"),
    "tsv": Parser("delimited", ".tsv", arguments=("\t",)),
    "pdf": Parser("pdf", ".pdf", takes_bytes=True),
    "docx": Parser("office.word", ".docx .docm .dotx", takes_bytes=True),
    "pptx": Parser("office.slides", ".pptx .pptm .ppsx", takes_bytes=True),
    "xlsx": Parser("office.excel", ".xlsx .xlsm .xltx", takes_bytes=True),
    "odt": Parser("opendocument.writer", ".odt .ott", takes_bytes=True),
    "ods": Parser("opendocument.sheets", ".ods .ots", takes_bytes=True),
    "odp": Parser("opendocument.slides", ".odp .otp", takes_bytes=True),
    "rtf": Parser("rtf", ".rtf", takes_bytes=True),
    "epub": Parser("epub", ".epub", takes_bytes=True),
    "eml": Parser("mail", ".eml", takes_bytes=True, arguments=("eml",)),
    "mbox": Parser("mail", ".mbox", takes_bytes=True, arguments=("mbox",)),
    "msg": Parser("mail", ".msg", takes_bytes=True, arguments=("msg",)),
    "picture": Parser("pictures", ".png .jpg .jpeg .tif .tiff", takes_bytes=True),
}
NAMES = "text, Markdown, HTML, PDF, Word, PowerPoint, Excel, CSV, OpenDocument, RTF, EPUB or e-mail"
BY_ENDING = {ending: format for format, parser in PARSERS.items() for ending in parser.endings.split()}
OPENING_BYTES = 4096
"""How much of a file `takes_bytes` looks at."""

_BARE_NAMES = "README LICENSE LICENCE COPYING NOTICE AUTHORS CHANGELOG CHANGES NEWS INSTALL CONTRIBUTING FAQ MBOX"
_UNREAD_ENDINGS = (
    ".doc .dot .xls .xlsb .ppt .pps .fodt .fods .fodp .wpd .pages .numbers .one .mobi .djvu .xps .ps .chm "
    ".pst .ost .emlx .mht .mhtml .tex .adoc .asciidoc .org .ipynb .gdoc .gsheet .gslides .zip"
)
_SIGNATURES: dict[Format, tuple[bytes, ...]] = {
    "pdf": (b"%PDF-",),
    "rtf": (b"{\\rtf",),
    "picture": (b"\x89PNG\r\n", b"\xff\xd8\xff", b"II*\0", b"MM\0*"),
}
_MEDIA_TYPES: dict[bytes, Format] = {
    b"application/vnd.oasis.opendocument.text": "odt",
    b"application/vnd.oasis.opendocument.spreadsheet": "ods",
    b"application/vnd.oasis.opendocument.presentation": "odp",
    b"application/epub+zip": "epub",
}
_ZIP, _COMPOUND = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_OUTLOOK_STREAM = "__substg1.0_".encode("utf-16-le")
# Header lines only, down to one that no person would type.
_MAIL_HEADERS = re.compile(
    rb"(From [^\n]*\n)?(?:[\w-]+:[^\n]*\n(?:[ \t][^\n]*\n)*+)*?(?:Message-ID|MIME-Version|Received):", re.IGNORECASE
)


def of_name(name: str) -> Format | None:
    return BY_ENDING.get(PurePath(name).suffix.lower())


def of_content(content: bytes, named: Format | None) -> Format | None:
    """The format that the bytes prove, or else the one that was named. A container that is not read is refused."""
    for format, signatures in _SIGNATURES.items():
        if content.startswith(signatures):
            return format
    if content.startswith(_ZIP) and (packed := _of_media_type(content, named)):
        return packed
    if content.startswith(_COMPOUND) and _OUTLOOK_STREAM in content:
        return "msg"
    if named in (None, "msg") and (headers := _MAIL_HEADERS.match(content[:OPENING_BYTES])):
        return "mbox" if headers[1] else "eml"
    if packed := archive.kind(content):
        return packed
    if named not in (None, "pdf", "eml", "mbox") and takes_bytes(named):  # only those three may open in any way
        raise ValueError(f"it is no {named} file, or it is damaged. Open it and save it again")
    return named


def takes_bytes(format: Format | None, opening: bytes = b"") -> bool:
    """Whether a file of this format, or one that opens so, is parsed as bytes and not as text."""
    signatures = (signature for signatures in _SIGNATURES.values() for signature in signatures)
    return (format is not None and PARSERS[format].takes_bytes) or opening.startswith((*archive.MAGIC, *signatures))


def is_read(name: str) -> bool:
    """Of a file in a folder, or attached to a message. Most pictures there have no text, and OCR takes seconds."""
    return of_name(name) not in (None, "picture") or name.upper() in _BARE_NAMES.split()


def is_other_document(name: str) -> bool:
    """Unlike a picture or a program, it is a file that the user may expect to be read."""
    return PurePath(name).suffix.lower() in _UNREAD_ENDINGS.split()


def _of_media_type(content: bytes, named: Format | None) -> Format | None:
    """OpenDocument and EPUB files state their type. For one that was zipped by hand, its name must do."""
    with archive.reading(), ZipFile(BytesIO(content)) as package:
        names = package.namelist()
        if "mimetype" in names:
            with package.open("mimetype") as stream:
                if found := _MEDIA_TYPES.get(stream.read(100).strip().removesuffix(b"-template")):
                    return found
    is_office = "[Content_Types].xml" in names
    return named if named in _MEDIA_TYPES.values() and not is_office else None
