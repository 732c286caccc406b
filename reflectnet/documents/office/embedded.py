"""What a page or a slide shows from another member of the file: a chart, SmartArt, or a whole embedded document."""

import email
import email.policy
from collections.abc import Iterable, Iterator
from importlib import import_module
from typing import Any

from reflectnet.documents.decoding import decode
from reflectnet.documents.limits import require
from reflectnet.documents.office import archive, charts, drawings
from reflectnet.documents.office.package import Member, Package, R
from reflectnet.documents.office.word_styles import W
from reflectnet.documents.parts import Part, Table

_DIAGRAM = "{http://schemas.openxmlformats.org/drawingml/2006/diagram}relIds"
_OBJECTS = (
    "{urn:schemas-microsoft-com:office:office}OLEObject",
    "{http://schemas.openxmlformats.org/presentationml/2006/main}oleObj",
    f"{W}objectEmbed",
)
CHUNK = f"{W}altChunk"  # a stretch of a Word file's body, in another format
TAGS = (*charts.TAGS, _DIAGRAM, *_OBJECTS)
_READERS = {"docx": "word", "pptx": "slides", "xlsx": "excel"}
_MAX_DEPTH = 3
_ASIDE_LEVEL = 20  # below every heading of the text around it


def parts(element: Any, owner: Member) -> Iterator[Part | Table]:
    """What a `CHUNK` or one of `TAGS` stands for, the first time that it is met."""
    member = owner.linked(element.get(f"{R}id") or element.get(f"{R}dm"))
    if member is None:
        owner.package.notify("not read, as the file does not hold it: a linked chart or object")
    elif not member.claim():
        return
    elif element.tag in charts.TAGS:
        yield from charts.parts(member.root)
    elif element.tag == _DIAGRAM:
        lines = map(drawings.text, member.root.iter(f"{drawings.A}p"))
        yield from (Part("list", f"- {line}") for line in lines if line)
    elif element.tag == CHUNK:
        yield from _chunk(member)
    else:
        yield from aside(_office_file(member, element.get("ProgID") or element.get("progId")))


def aside(content: Iterable[Part | Table]) -> Iterator[Part | Table]:
    """Its headings end with it, and the text around it goes on under its own."""
    has_headings = False
    for part in content:
        if isinstance(part, Part) and part.kind == "heading":
            has_headings = True
            yield part._replace(level=_ASIDE_LEVEL + part.level)
        else:
            yield part
    if has_headings:
        yield Part("heading", "", _ASIDE_LEVEL)


def _office_file(member: Member, program: str | None = None) -> list[Part | Table]:
    """Its own sheets and slides are no places in the file around it."""
    content, package = member.content(), member.package
    try:
        kind = archive.kind(content)
    except archive.Refusal:  # another program's object
        kind = None
    if kind is None or package.depth >= _MAX_DEPTH:
        name = program[:40] if program else member.name.rpartition("/")[2][:40]
        package.notify(f"not read: an embedded object ({name}). Save it as a file of its own")
        return []
    reader = import_module(f"reflectnet.documents.office.{_READERS[kind]}")
    found = reader.parts(Package(content, package))
    return [part._replace(place=None) if isinstance(part, Part) else part._replace(places=()) for part in found]


def _chunk(member: Member) -> Iterable[Part | Table]:
    """Report generators leave it to Word to convert their HTML, web archive or text when the file is opened."""
    from reflectnet.documents import html

    content = member.content()
    if content.startswith((*archive.MAGIC, b"{\\rtf")):
        return _office_file(member)
    if member.name.lower().endswith((".mht", ".mhtml")):
        _count_text(member, content)
        page: Any = email.message_from_bytes(content, policy=email.policy.default).get_body(("html",))
        markup = page.get_content() if page.get_content_charset() else decode(page.get_payload(decode=True))
    else:
        markup = decode(content)
        if not markup.lstrip().startswith("<"):
            _count_text(member, content)
        if member.name.lower().endswith(".txt"):
            return [Part("paragraph", " ".join(line.split())) for line in markup.splitlines()]
    return html.parts(markup)


def _count_text(member: Member, content: bytes) -> None:
    """What does not begin as XML does has not been counted against the limits yet."""
    used = member.package.used
    used.xml_bytes += len(content)
    used.nodes += content.count(b"\n") + content.count(b"<")
    require(used.xml_bytes, archive.MAX_XML_BYTES, "bytes of text and XML")
    require(used.nodes, archive.MAX_NODES, "lines and elements")
