"""A PDF's text layer, in reading order.

A PDF holds characters and where they stand. `worker`, `drawn` and `glyphs` make pieces of lines from those; `margins`
drops what surrounds the text; `ruled` and `aligned` find tables; `columns` orders the rest; `flow` makes paragraphs.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from operator import attrgetter

from reflectnet.documents import ocr, recognised, typography
from reflectnet.documents.assembly import MAX_CHARACTERS, extracted
from reflectnet.documents.document import Document, Place
from reflectnet.documents.notices import numbered
from reflectnet.documents.parts import Part
from reflectnet.documents.pdf import aligned, columns, flow, margins, ruled, worker
from reflectnet.documents.pdf.page import Page, Piece, Row, merged

MAX_PAGES = 10_000
# Text packs to about a fifth of its size, so a file with far more has been built to waste time.
_CHARACTERS_A_BYTE, _ALWAYS_ALLOWED = 50, 5 * 10**6


def document(content: bytes, max_characters: int = MAX_CHARACTERS) -> Document:
    limit = min(max_characters, max(_ALWAYS_ALLOWED, _CHARACTERS_A_BYTE * len(content)))
    pages = worker.pages(content, MAX_PAGES, limit)
    scanned = [number for number, page in enumerate(pages, start=1) if page.is_scan]
    garbled = [number for number, page in enumerate(pages, start=1) if page.is_garbled and not page.is_scan]
    notices, doubts = [], dict[int, recognised.Doubts]()
    if (scanned or garbled) and ocr.is_installed():
        for number, page, page_doubts in _recognised(content, sorted(scanned + garbled)):
            if page.pieces or page.turned or number in garbled:
                pages[number - 1], doubts[number] = page, page_doubts
        if illegible := [number for number in sorted(scanned + garbled) if not pages[number - 1].pieces]:
            notices.append(f"OCR found no text on {numbered('page', illegible)}")
    else:
        if scanned:
            notices.append(f"not read, as scanned with no text layer: {numbered('page', scanned)}. {ocr.MISSING}")
        if garbled:
            notices.append(f"fonts do not say which letters they draw on {numbered('page', garbled)}. {ocr.MISSING}")
    if not any(page.pieces or page.turned for page in pages):
        way_out = "OCR finds no text in it" if ocr.is_installed() else ocr.MISSING
        raise ValueError(f"the PDF has no text layer. {way_out}")
    found = laid_out(pages, notices)
    return recognised.marked(found, doubts) if doubts else found


def _recognised(content: bytes, page_numbers: list[int]) -> Iterator[tuple[int, Page, recognised.Doubts]]:
    from PIL import Image

    from reflectnet.documents import scans
    from reflectnet.system import progress

    pictures = worker.pictures(content, page_numbers, scans.DPI)
    for number, picture in zip(progress.bar("Reading scans", "pages", page_numbers), pictures, strict=True):
        scan = scans.read(Image.frombytes("L", (picture.width, picture.height), picture.pixels), picture.dpi)
        yield number, scan.page, scan.doubts


def laid_out(pages: list[Page], notices: Sequence[str] = ()) -> Document:
    """The document that these pages make, whether a text layer or OCR gave them."""
    items, asides, regions = list[flow.Line | flow.Placed](), dict[str, int](), count()
    for number, (page, pieces) in enumerate(zip(pages, margins.without_margins(pages), strict=True), start=1):
        pieces, turned, grids = ruled.take_tables(pieces, page.turned, page.level, page.upright)
        found = list(columns.regions(pieces))
        for rows in found:
            above = items[-1].grid if items and isinstance(items[-1], flow.Placed) else None
            items += _items(
                aligned.split(rows, page.level, above), grids, number, next(regions), is_column=len(found) > 1
            )
        for piece in turned:
            asides.setdefault(piece.text, number)
    sideways = (Part("paragraph", text, place=Place(page=number)) for text, number in asides.items())
    return extracted([*flow.parts(items), Part("heading", "", level=0), *sideways], notices)


def _items(
    rows: Iterable[Row | ruled.Grid], grids: list[ruled.Grid], page: int, region: int, is_column: bool
) -> Iterator[flow.Line | flow.Placed]:
    found = list[Piece | ruled.Grid]()
    for row in rows:
        if isinstance(row, ruled.Grid):
            found.append(row)
        else:
            found += map(merged, typography.fields([each for each in row if each.table is None], attrgetter("text")))
            found += [grids[piece.table] for piece in row if piece.table is not None]
    lines = iter(flow.measured([each for each in found if isinstance(each, Piece)], page, region, is_column))
    return (next(lines) if isinstance(each, Piece) else flow.Placed(each, page, region) for each in found)
