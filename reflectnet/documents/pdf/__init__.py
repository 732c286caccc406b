"""A PDF's text layer, in reading order.

A PDF holds characters and where they stand. In `worker`'s process, `drawn` makes pieces of lines from those that
`sight` finds visible. Then `margins` drops what surrounds the text; `ruled` and `aligned` find tables; `columns` orders
the rest; `flow` makes paragraphs; and `headings` puts them under their headings.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count
from operator import attrgetter

from reflectnet.documents import ocr, recognised, typography
from reflectnet.documents.assembly import MAX_CHARACTERS, extracted
from reflectnet.documents.document import Document, Place
from reflectnet.documents.notices import numbered
from reflectnet.documents.parts import Part
from reflectnet.documents.pdf import (
    aligned,
    columns,
    diagrams,
    flow,
    headings,
    levelling,
    margins,
    ruled,
    unmapped,
    worker,
)
from reflectnet.documents.pdf.page import Page, Row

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
    if damaged := [number for number in unmapped.resolve(pages) if number not in garbled]:
        notices.append(
            f"fonts do not say what some characters are on {numbered('page', damaged)}. "
            "Those, and any figure that holds one, are left out and marked \ufffd"
        )
    if hiding := [number for number, page in enumerate(pages, start=1) if page.has_hidden_text]:
        notices.append(
            f"not read, as it cannot be seen: covered, cut off or invisible text on {numbered('page', hiding)}"
        )
    if not hiding and not any(page.pieces or page.turned for page in pages):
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
    items, sidebars = list[flow.Line | flow.Placed](), list[list[flow.Line | flow.Placed]]()
    sideways, region_numbers = dict[str, int](), count()
    for number, (page, pieces) in enumerate(zip(pages, margins.without_margins(pages), strict=True), start=1):
        pieces, turned, grids = ruled.take_tables(pieces, page.turned, page.level, page.upright)
        pieces, turned = levelling.with_upright_headers(pieces, turned)
        regions = columns.regions(pieces, page.width)
        for region in regions:
            above = items[-1].grid if items and isinstance(items[-1], flow.Placed) and not region.is_aside else None
            levelled = levelling.with_centred_cells(list(diagrams.with_labels_apart(region.rows)))
            rows = aligned.split(list(levelled), page.level, above)
            widest = region.width if page.width else math.inf
            found = _items(rows, grids, number, next(region_numbers), len(regions) > 1, widest)
            if region.is_aside:
                sidebars.append(found)
            else:
                items += found
        for piece in turned:
            sideways.setdefault(piece.text, number)
    style = flow.Style([*items, *chain.from_iterable(sidebars)])
    asides = [flow.blocks(sidebar, style) for sidebar in sidebars]
    parts = headings.outlined(flow.blocks(items, style), asides, style, pages)
    stamps = (Part("paragraph", text, place=Place(page=number)) for text, number in sideways.items())
    return extracted([*parts, Part("heading", "", level=0), *stamps], notices)


def _items(
    rows: Iterable[Row | ruled.Grid], grids: list[ruled.Grid], page: int, region: int, is_column: bool, widest: float
) -> list[flow.Line | flow.Placed]:
    found = list[Row | ruled.Grid]()
    for row in rows:
        if isinstance(row, ruled.Grid):
            found.append(row)
        else:
            found += typography.fields([piece for piece in row if piece.table is None], attrgetter("text"))
            found += [grids[piece.table] for piece in row if piece.table is not None]
    lines = iter(flow.measured([row for row in found if isinstance(row, list)], page, region, is_column, widest))
    return [next(lines) if isinstance(row, list) else flow.Placed(row, page, region) for row in found]
