"""An OpenDocument text (.odt): its body, and then its pages' headers and footers."""

from collections.abc import Iterator

from reflectnet.documents import styled
from reflectnet.documents.assembly import extracted
from reflectnet.documents.document import Document
from reflectnet.documents.office import archive, typed
from reflectnet.documents.opendocument.content import NO_COLOUR, PARAGRAPHS, Content
from reflectnet.documents.opendocument.package import DRAW, FO, OFFICE, STYLE, TEXT, File, Styles, opened
from reflectnet.documents.parts import Part, Table


def document(content: bytes) -> Document:
    with archive.reading():
        file = opened(content)
        body = Content(file.styles, is_on_white=_has_white_pages(file)).blocks(file.body)
        parts = [*typed.mended(body), *styled.margins(_margins(file))]
    return extracted(parts, file.notices)


def _has_white_pages(file: File) -> bool:
    """Whether nothing can lie behind the text, such as a page colour or the picture on a cover."""
    drawings = (drawing for root in (file.body, file.shared) for drawing in root.iter(f"{DRAW}*"))
    if any(drawing.get(f"{TEXT}anchor-type", "as-char") != "as-char" for drawing in drawings):
        return False
    return all(
        layout.get(f"{DRAW}fill", "none") == "none" and layout.get(f"{FO}background-color", "#ffffff") in NO_COLOUR
        for layout in file.shared.iter(f"{STYLE}page-layout-properties", f"{STYLE}drawing-page-properties")
    )


def _margins(file: File) -> Iterator[Part | Table]:
    """Those of the page styles in use, less any line that numbers the page."""
    looks = (file.styles.look("paragraph", line.get(f"{TEXT}style-name")) for line in file.body.iter(*PARAGRAPHS))
    used = {"Standard", *(look.get("master-page-name") for look in looks)}
    content = Content(Styles(file.shared.find(f"{OFFICE}styles"), file.shared.find(f"{OFFICE}automatic-styles")))
    for page in file.shared.iter(f"{STYLE}master-page"):
        if page.get(f"{STYLE}name") in used:
            for paragraph in list(page.iter(*PARAGRAPHS)):
                if paragraph.find(f".//{TEXT}page-number") is not None:
                    paragraph.clear()
            yield from content.blocks(margin for margin in page if margin.get(f"{STYLE}display") != "false")
