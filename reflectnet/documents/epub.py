"""An EPUB book: the HTML files of its spine, in order, each cited by its entry in the table of contents."""

import posixpath
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote, urldefrag
from zipfile import ZipFile

from lxml import etree

from reflectnet.documents import html, limits
from reflectnet.documents.assembly import extracted
from reflectnet.documents.decoding import decode
from reflectnet.documents.document import Document, Place
from reflectnet.documents.office import archive
from reflectnet.documents.parts import Part, Table, placed

_TITLE_CHARACTERS = 120
# XHTML closes any empty element with a slash. To an HTML parser, <title/> would take in the rest of the file.
_SELF_CLOSED = re.compile(r"<((?!br\b)[a-zA-Z][\w:-]*+)((?:\s[^<>]*)?)/>")
_STYLE_LINK = re.compile(r"""<link\s(?=[^<>]*rel=["']stylesheet)(?>[^<>]*?href=["']([^"'<>]*+)["'])[^<>]*+>""")
_TITLE = re.compile(r"<title\b[^<>]*>[^<>]*</title>")
_PAGE_MARK = re.compile(r"""<(\w++)\s(?=[^<>]*["'](?:doc-)?pagebreak["'])[^<>]*>[^<>]{0,20}</\1>""")


def document(content: bytes) -> Document:
    with archive.reading(), ZipFile(archive.checked(content)) as package:
        book = _Book(package)
        parts = list(book.parts())
    return extracted(parts, book.notices)


class _Book:
    def __init__(self, package: ZipFile) -> None:
        self.notices: list[str] = []
        self._package, self._names = package, set(package.namelist())
        self._bytes_read = 0
        self._path = self._xml("META-INF/container.xml").find(".//{*}rootfile").get("full-path")
        self._description = self._xml(self._path)
        self._items = {item.get("id"): item for item in self._description.iterfind("{*}manifest/{*}item")}

    def parts(self) -> Iterator[Part | Table]:
        title = _plain(self._description.findtext("{*}metadata//{*}title") or "")
        authors = [_plain(creator.text or "") for creator in self._description.iterfind("{*}metadata//{*}creator")]
        yield Part("heading", title, level=0)
        yield Part("paragraph", f"By {', '.join(authors)}" if any(authors) else "")
        chapters, chapter, count = self._chapter_titles(), None, 0
        for path in self._spine():
            if path in chapters:  # otherwise the last chapter goes on in this file
                chapter = chapters[path]
                yield Part("heading", "", level=1)
            for part in placed(html.parts(self._markup(path)), Place(chapter=chapter)):
                count += sum(map(len, part.rows)) if isinstance(part, Table) else 1
                limits.require_elements(count)
                yield part

    def _spine(self) -> list[str]:
        """The files to read, less the table of contents and any picture."""
        items = (self._items.get(entry.get("idref")) for entry in self._description.iterfind("{*}spine/{*}itemref"))
        pages = [item for item in items if item is not None and "html" in item.get("media-type", "html")]
        paths = dict.fromkeys(_resolved(item.get("href"), self._path) for item in pages if not _is_contents(item))
        if "META-INF/encryption.xml" in self._names:  # which may lock only the fonts
            locked = self._xml("META-INF/encryption.xml").iter("{*}CipherReference")
            if any(unquote(reference.get("URI", "")) in paths for reference in locked):
                raise archive.Refusal("the book is locked by DRM. Ask its seller for a copy without that")
        if missing := [path for path in paths if path not in self._names]:
            self.notices.append(f"not read, as missing from the book: {len(missing):,} of its files")
        return [path for path in paths if path in self._names]

    def _chapter_titles(self) -> dict[str, str | None]:
        """By path. A file that holds several entries has None, and is cited by its headings alone."""
        titles: dict[str, str | None] = {}
        first_entries: dict[str, Any] = {}
        for path, title, entry in self._contents():
            if path not in first_entries:
                first_entries[path], titles[path] = entry, _plain(title)[:_TITLE_CHARACTERS] or None
            elif first_entries[path] not in entry.iterancestors():
                titles[path] = None
        return titles

    def _contents(self) -> Iterator[tuple[str, str, Any]]:
        """Each entry's file, title and element, from EPUB 3's navigation page or else EPUB 2's NCX file."""
        listings = [item for item in self._items.values() if _is_contents(item)]
        listings += [item for item in self._items.values() if "dtbncx" in item.get("media-type", "")]
        if not listings or (path := _resolved(listings[0].get("href"), self._path)) not in self._names:
            return
        listing = self._xml(path)
        for point in listing.iterfind("{*}navMap//{*}navPoint"):
            for target in point.iterfind("{*}content[@src]"):
                yield _resolved(target.get("src"), path), point.findtext("{*}navLabel/{*}text") or "", point
        for navigation in listing.iter("{*}nav"):
            if "toc" in navigation.get("{http://www.idpf.org/2007/ops}type", "toc"):
                for link in navigation.iterfind(".//{*}li/{*}a[@href]"):
                    yield _resolved(link.get("href"), path), "".join(link.itertext()), link.getparent()

    def _markup(self, path: str) -> str:
        """As a web page, with its style sheets inside it so that what they hide is not read."""

        def inlined(link: re.Match[str]) -> str:
            if (style_path := _resolved(link[1], path)) not in self._names:
                return ""
            return f"<style>{decode(self._read(style_path)).replace('<', '')}</style>"

        markup = _STYLE_LINK.sub(inlined, decode(self._read(path)))
        markup = _SELF_CLOSED.sub(r"<\1\2></\1>", markup)
        # A reader shows neither a file's title nor the printed edition's page numbers.
        return _PAGE_MARK.sub("", _TITLE.sub("", markup, count=1))

    def _xml(self, path: str) -> Any:
        parser = etree.XMLParser(resolve_entities=False, recover=True)  # books are often a little malformed
        return etree.fromstring(self._read(path), parser)

    def _read(self, path: str) -> bytes:
        self._bytes_read += self._package.getinfo(path).file_size
        limits.require(self._bytes_read, archive.MAX_XML_BYTES, "bytes of HTML and style sheets, unpacked")
        return self._package.read(path)


def _is_contents(item: Any) -> bool:
    return "nav" in item.get("properties", "").split()


def _resolved(address: str, base: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(base), unquote(urldefrag(address).url)))


def _plain(text: str) -> str:
    return " ".join(text.split())
