"""The XML in an OpenDocument file, and its styles."""

from collections.abc import Mapping
from typing import Any, NamedTuple
from zipfile import ZipFile

from lxml import etree

from reflectnet.documents.office import archive

OFFICE, TEXT, TABLE, STYLE, DRAW, PRESENTATION, SVG, FO = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("office", "text", "table", "style", "drawing", "presentation", "svg-compatible", "xsl-fo-compatible")
)

Look = Mapping[str, str]
"""A style's properties, by their names without a namespace."""

_LINK = "{http://www.w3.org/1999/xlink}href"
_MAX_ANCESTORS = 20  # of a style, which might be its own
_KEPT = {
    *("display", "visibility", "text-line-through-style", "text-position", "font-weight", "font-name"),
    *("color", "background-color", "list-style-name", "master-page-name"),
    *("fill", "opacity", "opacity-name"),
}
_TEXT_OPACITY = "{urn:org:documentfoundation:names:experimental:office:xmlns:loext:1.0}opacity"  # not the fill's


class Styles:
    def __init__(self, *groups: Any) -> None:
        """A style in a later group replaces one of the same name."""
        elements = [element for group in groups if group is not None for element in group]
        self._styles = {
            (style.get(f"{STYLE}family"), style.get(f"{STYLE}name")): style
            for style in elements
            if style.tag == f"{STYLE}style"
        }
        self.lists = {style.get(f"{STYLE}name"): style for style in elements if style.tag == f"{TEXT}list-style"}
        self.outline = next((style for style in elements if style.tag == f"{TEXT}outline-style"), None)
        self._looks: dict[tuple[str, str | None], Look] = {}

    def look(self, family: str, name: str | None, depth: int = 0) -> Look:
        """With what it inherits. Its "name" is that of the nearest style that the user can see."""
        style = self._styles.get((family, name))
        if style is None or depth > _MAX_ANCESTORS:
            return {}
        if (family, name) not in self._looks:
            look = dict(self.look(family, style.get(f"{STYLE}parent-style-name"), depth + 1))
            for element in (style, *style):
                attributes = ((key.rpartition("}")[2], value) for key, value in element.items() if key != _TEXT_OPACITY)
                look.update((key, value) for key, value in attributes if key in _KEPT)
            if style.getparent().tag == f"{OFFICE}styles":
                look["name"] = (name or "").replace("_20_", " ").lower()
            self._looks[family, name] = look
        return self._looks[family, name]


class File(NamedTuple):
    body: Any
    """The text, spreadsheet or presentation."""
    styles: Styles
    shared: Any
    """The root of styles.xml, which has the named styles and the pages' layouts."""
    notices: list[str]


def opened(content: bytes) -> File:
    """To be called within `archive.reading`."""
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    with ZipFile(archive.checked(content)) as package:
        names = set(package.namelist())

        def root(name: str) -> Any:
            if name not in names:
                return etree.Element("missing")
            with package.open(name) as stream:
                return etree.parse(stream, parser).getroot()

        if root("META-INF/manifest.xml").find(".//{*}encryption-data") is not None:
            raise archive.Refusal("the file needs a password. Save a copy without one")
        main, shared = root("content.xml"), root("styles.xml")
        embedded = {
            holder.get(_LINK, "").removeprefix("./").rstrip("/"): holder for holder in main.iter(f"{DRAW}object")
        }
        notices = [
            notice for name, holder in embedded.items() if (notice := _embed(root(f"{name}/content.xml"), holder))
        ]
    styles = Styles(shared.find(f"{OFFICE}styles"), main.find(f"{OFFICE}automatic-styles"))
    return File(main.find(f"{OFFICE}body")[0], styles, shared, list(dict.fromkeys(notices)))


def _embed(embedded: Any, holder: Any) -> str | None:
    """Moves a chart's title and figures to where it is shown. Returns what the user must be told of anything else."""
    for body in embedded.iterfind(f"{OFFICE}body"):
        if (chart := body.find("{*}chart/{*}chart")) is None:
            return "not read: a spreadsheet or document that is embedded in it. Save that as a file of its own"
        holder.extend([*chart.iterfind(f"{{*}}title/{TEXT}p"), *chart.iterfind(f"{TABLE}table")])
    return None


def count(element: Any, attribute: str) -> int:
    """How many times a row, column or cell is repeated, or how many it spans."""
    return max(int(element.get(f"{TABLE}number-{attribute}", "1")), 1)
