"""Small PDFs, written by hand. Places are in points from a page's top left."""

import zlib

import pypdfium2

from tests.documents.reading import read

_FONTS = {"F": "Helvetica", "B": "Helvetica-Bold", "C": "Courier", "I": "Helvetica-Oblique"}
PICTURE = "q 500 0 0 700 50 50 cm BI /W 1 /H 1 /CS /G /BPC 8 ID x EI Q"


def text(x, y, words, size=12, font="F"):
    return f"BT /{font} {size} Tf {x} {792 - y} Td ({words}) Tj ET"


def column(x, y, lines, size=12, font="F"):
    return [text(x, y + number * size * 1.2, line, size, font) for number, line in enumerate(lines)]


def rule(left, top, right, bottom):
    return f"{left} {792 - top} m {right} {792 - bottom} l S"


def table(y, rows, width=110, is_ruled=False):
    """With 20 points to a row."""
    drawing = [
        text(76 + width * at, y + 14 + 20 * number, cell)
        for number, row in enumerate(rows)
        for at, cell in enumerate(row)
        if cell
    ]
    right, bottom = 72 + width * len(rows[0]), y + 20 * len(rows)
    level = [rule(72, at, right, at) for at in range(y, bottom + 1, 20)]
    upright = [rule(at, y, at, bottom) for at in range(72, right + 1, width)]
    return drawing + (level + upright) * is_ruled


def scanned(content, height):
    """The command that draws a picture of the top of this PDF's first page."""
    bitmap = pypdfium2.PdfDocument(content)[0].render(scale=2, crop=(0, 792 - height, 0, 0), grayscale=True)
    header = f"/W {bitmap.width} /H {bitmap.height} /CS /G /BPC 8 /F /AHx"
    return f"q 612 0 0 {height} 0 {792 - height} cm BI {header} ID {bitmap.to_numpy().tobytes().hex()}> EI Q"


def make_pdf(sheets):
    """Each sheet is a list of lines."""
    return draw(*(column(72, 72, lines) for lines in sheets))


def box(left, top, right, bottom, grey):
    return f"q {grey} g {left} {792 - bottom} {right - left} {bottom - top} re f Q"


def stream(content, options=""):
    return f"<< /Length {len(content)} {options} >>\nstream\n{content}\nendstream"


def draw(*pages, annotations=(), page_options="", objects=(), fonts="", resources="", catalog=""):
    """Each page is a list of drawing commands. The annotations are on the first. Further `objects` count from 3."""
    numbered = dict(enumerate(annotations, start=3 + len(objects)))
    notes = " ".join(f"{number} 0 R" for number in numbered)
    fields = " ".join(f"{number} 0 R" for number, note in numbered.items() if "/FT" in note)
    first = 3 + len(objects) + len(annotations)
    kids = " ".join(f"{first + 2 * number} 0 R" for number in range(len(pages)))
    fonts += " ".join(
        f"/{key} << /Type /Font /Subtype /Type1 /BaseFont /{name} /Encoding /WinAnsiEncoding >>"
        for key, name in _FONTS.items()
    )
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R {catalog} {f'/AcroForm << /Fields [{fields}] >>' if fields else ''} >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} /Resources << /Font << {fonts} >> {resources} >> >>",
        *objects,
        *(f"<< /Type /Annot {each} >>" for each in annotations),
    ]
    for number, commands in enumerate(pages):
        packed = zlib.compress("\n".join(commands).encode("cp1252")).decode("latin-1")
        options = f"/MediaBox [0 0 612 792] {page_options} /Annots [{'' if number else notes}]"
        objects.append(f"<< /Type /Page /Parent 2 0 R {options} /Contents {len(objects) + 2} 0 R >>")
        objects.append(stream(packed, "/Filter /FlateDecode"))
    content, index = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, body in enumerate(objects, start=1):
        index += f"{len(content):010} 00000 n \n"
        content += f"{number} 0 obj\n{body}\nendobj\n"
    trailer = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R >>\nstartxref\n{len(content)}\n%%EOF\n"
    return (content + index + trailer).encode("latin-1")


def drawn(*pages, **options):
    """What the model would read of them."""
    return read(draw(*pages, **options), "pdf")
