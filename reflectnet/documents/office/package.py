"""The members of an Office file's zip, and the links between them.

A member is read only when a link to it is followed. python-docx, python-pptx and openpyxl load every member first, and
so refuse a file that Office opens: one with a link to a lost picture, an odd colour, or the names of Strict Open XML.
"""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from io import BytesIO
from typing import Any, NamedTuple
from urllib.parse import unquote
from zipfile import ZipFile

from lxml import etree

from reflectnet.documents.office import archive

R = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
TRUE = ("1", "true", "on")
# What is read here is the same in Strict Open XML, but for how the namespaces are spelt.
_STRICT_NAMESPACE = re.compile(rb"""(=["'])http://purl\.oclc\.org/ooxml/(\w+)/""")
_USUAL_NAMESPACE = rb"\1http://schemas.openxmlformats.org/\2/2006/"
_PARSING: dict[str, Any] = {"resolve_entities": False, "remove_comments": True, "remove_pis": True}


class Package:
    def __init__(self, content: bytes, container: "Package | None" = None) -> None:
        """`container` is the file that this one is embedded in. They share their limits and their notices."""
        self.used: archive.Usage = container.used if container else archive.Usage()
        self.notices: list[str] = container.notices if container else []
        self.depth: int = container.depth + 1 if container else 0
        self.zip = ZipFile(archive.checked(content, self.used))
        self._members = {_key(name): Member(self, name) for name in self.zip.namelist()}
        self.main = Member(self, "").all_linked("officeDocument")[0]

    def find(self, name: str) -> "Member | None":
        return self._members.get(_key(name))

    def notify(self, notice: str) -> None:
        if notice not in self.notices:
            self.notices.append(notice)


class _Link(NamedTuple):
    kind: str
    """Such as "header" or "slideLayout"."""
    target: "Member"


class Member:
    def __init__(self, package: Package, name: str) -> None:
        self.package = package
        self.name = name
        self._is_claimed = False

    def content(self) -> bytes:
        return self.package.zip.read(self.name)

    @cached_property
    def root(self) -> Any:
        return etree.fromstring(self._xml(), etree.XMLParser(**_PARSING))

    def streamed(self, *tags: str) -> Iterator[Any]:
        """Such elements in turn, for a member too large to be kept as a tree. Each is emptied after its turn."""
        for _, element in etree.iterparse(BytesIO(self._xml()), tag=tags, **_PARSING):
            yield element
            element.clear()

    def claim(self) -> bool:
        """True the first time only. A member is read once, however many links lead to it."""
        was_claimed, self._is_claimed = self._is_claimed, True
        return not was_claimed

    def linked(self, link_id: str | None) -> "Member | None":
        """None if the link leads out of the file, or to nothing."""
        link = self._links.get(link_id or "")
        return link.target if link else None

    def all_linked(self, kind: str) -> list["Member"]:
        return [link.target for link in self._links.values() if link.kind == kind]

    def linked_root(self, kind: str) -> Any:
        """The XML of the member of that kind, or an empty element if there is none."""
        return next((member.root for member in self.all_linked(kind)), etree.Element(kind))

    @cached_property
    def _links(self) -> dict[str, _Link]:
        folder, name = posixpath.split(self.name)
        listing = self.package.find(posixpath.join(folder, "_rels", f"{name}.rels"))
        links = {}
        for link in listing.root if listing else ():
            target = self.package.find(posixpath.join(folder, link.get("Target", "")))
            if target and link.get("TargetMode") != "External":
                links[link.get("Id")] = _Link(link.get("Type", "").rpartition("/")[2], target)
        return links

    def _xml(self) -> bytes:
        content = self.content()
        return _STRICT_NAMESPACE.sub(_USUAL_NAMESPACE, content) if b"purl.oclc.org" in content else content


def required(member: Member | None) -> Member:
    """Of a slide or a sheet. A file that has lost one is damaged."""
    if member is None:
        raise LookupError("a link leads to a member that the file does not have")
    return member


def _key(name: str) -> str:
    """Names are compared as addresses are, and without regard to case."""
    return posixpath.normpath(unquote(name).replace("\\", "/")).lstrip("/").lower()
