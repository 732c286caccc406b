"""The zip that an Office file is: which format it holds, and whether it unpacks to a size that can be read."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import BytesIO
from typing import Literal
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from reflectnet.documents.limits import OverLimit, require_elements

Kind = Literal["docx", "pptx", "xlsx"]

MAX_UNPACKED_BYTES = 1000 * 10**6
MAX_XML_BYTES = 100 * 10**6
MAX_NODES = 10 * 10**6  # elements and attributes, each of which takes up to 250 bytes in a tree
MAX_MEMBERS = 50_000

_ZIP, _COMPOUND = b"PK\x03\x04", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
MAGIC = (_ZIP, _COMPOUND)
_FOLDERS: dict[str, Kind] = {"word": "docx", "ppt": "pptx", "xl": "xlsx"}
_PARAGRAPH_AND_CELL_ENDS = (b"</w:p>", b"</a:p>", b"</c>", b"</x:c>")
_BEFORE_XML = b"\xef\xbb\xbf\xfe\xff\0 \t\r\n"


@dataclass
class Usage:
    """How much of each limit has been taken."""

    members: int = 0
    unpacked_bytes: int = 0
    xml_bytes: int = 0
    nodes: int = 0
    elements: int = 0


class Refusal(ValueError):
    """Has its own cause, which `reading` does not put down to damage."""


@contextmanager
def reading() -> Iterator[None]:
    try:
        yield
    except (Refusal, OverLimit, MemoryError):
        raise
    except Exception as error:  # the libraries check little, so a malformed part can raise anything
        raise Refusal("the file is damaged or cut short. Open it in Office, and save it again") from error


def kind(content: bytes) -> Kind | None:
    """None for what is neither a zip nor one of Office's older containers."""
    if content.startswith(_COMPOUND):
        if "EncryptedPackage".encode("utf-16-le") in content:
            raise Refusal("the file needs a password. Save a copy without one")
        raise Refusal("an Office file of the older, binary kind. Save it as .docx, .pptx or .xlsx")
    if not content.startswith(_ZIP):
        return None
    with reading(), ZipFile(BytesIO(content)) as archive:
        names = archive.namelist()
    found = next((_FOLDERS[top] for name in names if (top := name.partition("/")[0]) in _FOLDERS), None)
    if not found or "[Content_Types].xml" not in names or "xl/workbook.bin" in names:
        raise Refusal("a zip, but no .docx, .pptx or .xlsx file. Save it as one of those, or unpack it")
    return found


def checked(content: bytes, used: Usage | None = None) -> BytesIO:
    """The file, if it is within the limits. A zip is never unpacked past the sizes that it declares.

    A file that is embedded in another is given that one's `used`, so that the limits hold for them together.
    """
    used = used or Usage()
    with reading(), ZipFile(BytesIO(content)) as archive:
        members = archive.infolist()
        used.members += len(members)
        used.unpacked_bytes += sum(member.file_size for member in members)
        _require(used.members, MAX_MEMBERS, "parts")
        _require(used.unpacked_bytes, MAX_UNPACKED_BYTES, "bytes")
        for member in members:
            if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
                raise BadZipFile(f"{member.filename} is packed in a way that Office does not use")
            with archive.open(member) as stream:
                opening = stream.read(64)
                if opening.lstrip(_BEFORE_XML)[:1] not in (b"<", b""):
                    continue
                used.xml_bytes += member.file_size
                _require(used.xml_bytes, MAX_XML_BYTES, "bytes of XML")
                xml = (opening + stream.read(member.file_size)).replace(b"\0", b"")  # so UTF-16 is counted too
            used.nodes += xml.count(b"<") - xml.count(b"</") + xml.count(b'="') + xml.count(b"='")
            used.elements += sum(map(xml.count, _PARAGRAPH_AND_CELL_ENDS))
            _require(used.nodes, MAX_NODES, "XML elements and attributes")
            require_elements(used.elements)
            if b"<!ENTITY" in xml and not member.filename.endswith(".svg"):
                raise BadZipFile(f"{member.filename} declares entities, which Office does not allow")
    return BytesIO(content)


def _require(count: int, limit: int, unit: str) -> None:
    if count > limit:
        raise Refusal(f"it unpacks to over the limit of {limit:,} {unit}. Split it into smaller files")
