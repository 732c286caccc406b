"""A PNG, JPEG or TIFF file, read by OCR and laid out as a scanned PDF is."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO

import numpy as np
from PIL import Image, ImageOps

from reflectnet.documents import ocr, pdf, recognised
from reflectnet.documents.document import Document
from reflectnet.documents.limits import OverLimit
from reflectnet.system import progress

MAX_PIXELS = 150 * 10**6  # of one page: A3 at 600 dpi is under half of it
MAX_PAGES = 1000

_LEAST_DPI, _MOST_DPI = 150, 1200  # that a scanner states. Cameras state 72, whatever they show
_SCREEN_DPI = 96
_PAGE_INCHES = 8.5


def document(content: bytes) -> Document:
    if not ocr.is_installed():
        raise ValueError(f"a picture is read by OCR, which is not installed. {ocr.MISSING}")
    from reflectnet.documents import scans

    with _decoding():
        file = Image.open(BytesIO(content), formats=["PNG", "JPEG", "TIFF"])
        # The further frames of the other formats are previews, or an animation.
        page_count = _page_count(file) if file.format == "TIFF" else 1
    with progress.bar("Reading scans", "pages", range(page_count)) as page_indices:
        found = [scans.read(*_page(file, index)) for index in page_indices]
    if not any(scan.page.pieces for scan in found):
        raise ValueError("OCR found no text in the picture")
    doubts = {number: scan.doubts for number, scan in enumerate(found, start=1)}
    return recognised.marked(pdf.laid_out([scan.page for scan in found]), doubts)


@contextmanager
def _decoding() -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # of odd tags, and of a size that is checked here
            yield
    except (OverLimit, MemoryError):
        raise
    except Image.DecompressionBombError as error:
        raise _too_large() from error
    except Exception as error:  # each of Pillow's decoders has errors of its own
        raise ValueError("the picture is damaged or cut short") from error


def _too_large() -> OverLimit:
    return OverLimit(f"the picture is over the limit of {MAX_PIXELS:,} pixels. Scan it at 300 dpi or less")


def _page_count(file: Image.Image) -> int:
    """Pillow's own count has no limit, and takes quadratic time."""
    for count in range(1, MAX_PAGES + 1):
        try:
            file.seek(count)
        except EOFError:
            return count
    raise OverLimit(f"it is over the limit of {MAX_PAGES:,} pages. Split it into smaller files")


def _page(file: Image.Image, index: int) -> tuple[Image.Image, float]:
    """The page in grey, turned as the camera was held, and its dots per inch."""
    with _decoding():
        file.seek(index)
        if file.width * file.height > MAX_PIXELS:
            raise _too_large()
        across, down = (float(dpi) for dpi in file.info.get("dpi", (0, 0)))
        page = _grey(ImageOps.exif_transpose(file))
    if down < across < 3 * down:  # a fax has fewer rows than columns to the inch
        page = page.resize((page.width, round(page.height * across / down)))
    return page, across if _LEAST_DPI <= across <= _MOST_DPI else max(page.width / _PAGE_INCHES, _SCREEN_DPI)


def _grey(picture: Image.Image) -> Image.Image:
    if picture.mode.startswith("I"):  # 16 bits, which Pillow would clip to white
        return Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
    if not picture.has_transparency_data:
        return picture.convert("L")
    shades = picture.convert("RGBA").convert("LA")
    paper = Image.new("L", picture.size, 255)
    paper.paste(shades.getchannel("L"), mask=shades.getchannel("A"))
    return paper
