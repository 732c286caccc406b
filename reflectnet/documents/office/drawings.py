"""Text in drawings, which Word, PowerPoint and Excel store alike."""

from collections.abc import Iterator
from typing import Any

from reflectnet.documents import dingbats, typography
from reflectnet.documents.office import equations
from reflectnet.documents.office.counting import numeral
from reflectnet.documents.office.package import TRUE
from reflectnet.documents.parts import Part

A = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
ALTERNATIVES = "{http://schemas.openxmlformats.org/markup-compatibility/2006}AlternateContent"


def text(paragraph: Any) -> str:
    return " ".join(typography.joined(_runs(paragraph)).split())


def whole_text(element: Any) -> str:
    """Of all the paragraphs in it, on one line."""
    return " ".join(filter(None, map(text, element.iter(f"{A}p"))))


def paragraphs(shape: Any, has_bullets: bool = False) -> Iterator[Part]:
    """`has_bullets` is for a shape whose paragraphs have one unless they say otherwise."""
    counts: dict[int, int] = {}
    for paragraph in shape.iter(f"{A}p"):
        if not (line := text(paragraph)):
            continue
        depth = next((int(properties.get("lvl", "0")) for properties in paragraph.iterfind(f"{A}pPr")), 0)
        counts = {level: count for level, count in counts.items() if level <= depth}
        if (numbering := paragraph.find(f"{A}pPr/{A}buAutoNum")) is not None:
            counts[depth] = counts.get(depth, int(numbering.get("startAt", "1")) - 1) + 1
            yield Part("list", f"{numeral(counts[depth], numbering.get('type', ''))}. {line}")
            continue
        counts.pop(depth, None)
        is_plain = paragraph.find(f"{A}pPr/{A}buNone") is not None
        is_item = paragraph.find(f"{A}pPr/{A}buChar") is not None or (has_bullets and not is_plain)
        yield Part("list", f"- {line}") if is_item else Part("paragraph", line)


def is_hidden(shape: Any) -> bool:
    """Of a shape or a group."""
    properties = shape.find("*/{*}cNvPr")
    return properties is not None and properties.get("hidden") in TRUE


def children(element: Any) -> Iterator[Any]:
    """What is stored in a newer form and in an older one is given in the newer."""
    for child in element:
        if child.tag == ALTERNATIVES:
            yield from (inner for choice in child[:1] for inner in choice)
        else:
            yield child


def _runs(paragraph: Any) -> Iterator[tuple[str, bool]]:
    for child in paragraph:
        if child.tag in (f"{A}r", f"{A}fld"):
            style: Any = next(child.iter(f"{A}rPr"), {})
            is_raised = float(style.get("baseline", "0").rstrip("%")) > 0
            is_struck = style.get("strike", "noStrike") != "noStrike"
            yield (" ", False) if is_struck else (_as_it_looks(child), is_raised)
        elif child.tag == f"{A}br":
            yield " ", False
        else:
            yield from ((equations.linear(equation), False) for equation in child.iter(f"{equations.MATH}oMath"))


def _as_it_looks(run: Any) -> str:
    """A run has one font for its letters, and another for its private codes."""
    written = run.findtext(f"{A}t", "")
    for font in run.iterfind(f"{A}rPr/{A}latin"):
        written = dingbats.read(written, font.get("typeface", ""))
    for font in run.iterfind(f"{A}rPr/{A}sym"):
        name = font.get("typeface", "")
        written = "".join(dingbats.read(sign, name) if sign >= "\uf000" else sign for sign in written)
    return str(written)
