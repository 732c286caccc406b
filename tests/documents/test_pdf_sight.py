"""What a PDF's reader sees, and glyphs that do not say what they are."""

import pytest

from reflectnet import parse
from reflectnet.documents import ocr
from tests.documents.pdfs import PICTURE, box, draw, drawn, rule, stream, text

SHOWN = text(72, 100, "Berths are let by the year.")
OLD = text(72, 200, "The old rate is 85 pounds.")
LAYER = {
    "objects": ["<< /Type /OCG /Name (Draft) >>", stream(OLD, "/Subtype /Form /BBox [0 0 612 792] /OC 3 0 R")],
    "resources": "/Properties << /L 3 0 R >> /XObject << /X 4 0 R >>",
    "catalog": "/OCProperties << /OCGs [3 0 R] /D << /OFF [3 0 R] >> >>",
}
FORM = {"objects": [stream(OLD, "/Subtype /Form /BBox [0 0 612 792]")], "resources": "/XObject << /X 3 0 R >>"}
GLASS = {"resources": "/ExtGState << /Half << /ca 0.4 >> /Clear << /ca 0 >> >>"}
PATCH = "q 250 0 0 30 60 582 cm BI /W 1 /H 1 /CS /G /BPC 8 ID x EI Q"


@pytest.fixture
def without_ocr(monkeypatch):
    """A page with a picture and few words would be taken for a scan."""
    monkeypatch.setattr(ocr, "is_installed", lambda: False)


@pytest.mark.parametrize(
    ("commands", "options"),
    [
        pytest.param([OLD, box(60, 185, 300, 206, 0)], {}, id="under a black box"),
        pytest.param(
            [OLD, box(60, 185, 300, 206, 1)], {"page_options": "/Rotate 90"}, id="whited out on a turned page"
        ),
        pytest.param([box(60, 185, 300, 206, 0), OLD], {}, id="black on black"),
        pytest.param([OLD, PATCH], {}, id="under a picture"),
        pytest.param([OLD, "24 w", rule(60, 196, 300, 196)], {}, id="under a marker's stroke"),
        pytest.param([OLD], {"annotations": ["/Subtype /Square /IC [0 0 0] /Rect [60 584 300 608]"]}, id="annotated"),
        pytest.param(["1 g", OLD], {}, id="white"),
        pytest.param(["3 Tr", OLD], {}, id="without ink"),
        pytest.param(["/Clear gs", OLD], GLASS, id="transparent"),
        pytest.param(["/OC /L BDC", OLD, "EMC"], LAYER, id="in a layer that is off"),
        pytest.param(["/X Do"], LAYER, id="in a form that is off"),
        pytest.param(["0 650 612 100 re W n", OLD], {}, id="clipped"),
        pytest.param(["0 650 612 100 re W n /X Do"], FORM, id="in a clipped form"),
        pytest.param(["1 0 0 1 700 0 cm", OLD], {}, id="off the page"),
        pytest.param([OLD], {"page_options": "/CropBox [20 650 612 792]"}, id="cropped"),
    ],
)
def test_text_that_cannot_be_seen_is_left_out_with_a_notice(commands, options):
    document = parse(draw([SHOWN, *commands], **options))
    assert document.text == "Berths are let by the year."
    assert document.notices == ("not read, as it cannot be seen: covered, cut off or invisible text on page 1",)


@pytest.mark.parametrize(
    ("commands", "options"),
    [
        pytest.param([box(60, 185, 300, 206, 0.2), "1 g", OLD], {}, id="white on a dark fill"),
        pytest.param(["60 570 m 400 570 l 400 630 l 200 640 l 60 630 l h f 1 g", OLD], {}, id="white on a shape"),
        pytest.param([PATCH, "1 g", OLD], {}, id="white on a picture"),
        pytest.param([PICTURE, "3 Tr", OLD], {}, id="an OCR layer over its scan"),
        pytest.param([OLD, PICTURE], {}, id="an OCR layer under its scan"),
        pytest.param([OLD, "/Half gs", box(60, 185, 300, 206, 0.8)], GLASS, id="highlighted"),
        pytest.param([OLD, "50 560 300 70 re 55 565 290 60 re f*"], {"page_options": "/Rotate 270"}, id="in a frame"),
        pytest.param(["/OC /L BDC", OLD, "EMC"], LAYER | {"catalog": ""}, id="in a layer that is on"),
        pytest.param(["0.8 0 0 0.8 30 40 cm /X Do"], FORM, id="in a form"),
    ],
)
def test_text_that_is_seen_is_read(commands, options, without_ocr):
    document = parse(draw(commands, **options))
    assert document.text == "The old rate is 85 pounds."
    assert not any("seen" in notice for notice in document.notices)


@pytest.mark.parametrize("is_light_on_dark", [False, True])
def test_what_was_typed_over_a_cover_stands_in_its_place(is_light_on_dark):
    ground, ink = (0, "1 g") if is_light_on_dark else (1, "0 g")
    line = text(72, 200, "The fee is 85 pounds a night.", 10, "C")  # six points to a letter
    page = [box(60, 185, 300, 206, ground), ink, line, box(137, 190, 151, 203, ground), text(138, 200, "95", 10, "C")]
    assert drawn(page) == ["The fee is 95 pounds a night."]


def test_a_digit_that_is_typed_again_in_its_place_is_read():
    def letters(x, word):
        """A browser draws each by itself."""
        return [text(x + 6 * index, 200, letter, 10, "C") for index, letter in enumerate(word)]

    words = [text(72, 200, "The fee is", 10, "C"), text(162, 200, "pounds.", 10, "C")]
    page = [*words, *letters(138, "300"), box(137, 190, 157, 203, 1), *letters(138, "450")]
    assert drawn(page) == ["The fee is 450 pounds."]


def test_a_blacked_out_scan_does_not_give_its_ocr_layer(without_ocr):
    line = text(72, 200, "The code is 4471 at the gate.", 10, "C")
    assert drawn([PICTURE, "3 Tr", line, box(143, 190, 169, 203, 0)]) == ["The code is at the gate."]


def test_a_figure_that_the_edge_cuts_is_not_read_as_a_smaller_one():
    assert drawn([text(534, 200, "It costs 12,500", 10, "C")]) == ["It costs \ufffd"]


@pytest.mark.parametrize("is_annotation", [False, True])
def test_a_strike_out_may_run_past_the_last_letter(is_annotation):
    page = [SHOWN, text(72, 200, "The fee is 500.", 10, "C")]
    note = "/Subtype /StrikeOut /Rect [70 590 200 600] /QuadPoints [70 600 200 600 70 590 200 590]"
    found = drawn(page, annotations=[note]) if is_annotation else drawn([*page, rule(71, 197, 177, 197)])
    assert found == ["Berths are let by the year."]


def with_glyphs(line, **boxes):
    """A line in which each "{name}" is a glyph with no Unicode value, that fills its box of thousandths of an em."""
    codes = {name: 11 + number for number, name in enumerate(boxes)}
    shapes = [f"600 0 {x} {y} {x + w} {y + h} d1 {x} {y} {w} {h} re f" for x, y, w, h in boxes.values()]
    procedures = " ".join(f"/g{code} {code - 8} 0 R" for code in codes.values())
    font = (
        f"/U << /Type /Font /Subtype /Type3 /FontBBox [0 0 600 800] /FontMatrix [.001 0 0 .001 0 0] /FirstChar 11 "
        f"/LastChar {10 + len(codes)} /Widths [{'600 ' * len(codes)}] /CharProcs << {procedures} >> "
        f"/Encoding << /Differences [11 {' '.join(f'/g{code}' for code in codes.values())}] >> >>"
    )
    line = line.format_map({name: f") Tj /U 12 Tf (\\{code:03o}) Tj /F 12 Tf (" for name, code in codes.items()})
    return parse(draw([text(72, 200, line)], objects=[stream(shape) for shape in shapes], fonts=font))


def test_a_minus_with_no_unicode_value_is_told_by_its_shape():
    document = with_glyphs("The slope is {minus}0.93 at the mouth.", minus=(50, 240, 500, 50))
    assert (document.text, document.notices) == ("The slope is -0.93 at the mouth.", ())


def test_ligatures_with_no_unicode_value_are_told_from_their_words():
    tall = (30, 0, 540, 700)
    document = with_glyphs("The {a}rst {b}oor has a con{a}dential sec{c}on on {a}sh.", a=tall, b=tall, c=tall)
    assert (document.text, document.notices) == ("The first floor has a confidential section on fish.", ())


def test_a_figure_with_an_unknown_glyph_is_left_out_with_a_notice():
    document = with_glyphs("The drift at the north buoy is {sign}0.93 metres.", sign=(50, 0, 500, 500))
    assert document.text == "The drift at the north buoy is \ufffd metres."
    assert "fonts do not say what some characters are on page 1" in document.notices[0]


def test_a_soft_hyphen_that_is_drawn_is_a_hyphen():
    cmap = "1 begincodespacerange <00> <FF> endcodespacerange 1 beginbfchar <2D> <00AD> endbfchar"
    font = "/S << /Type /Font /Subtype /Type1 /BaseFont /Times-Roman /ToUnicode 3 0 R >>"
    page = [text(72, 200, "Pump KT-450 works at -20 degrees.", font="S")]
    assert drawn(page, objects=[stream(cmap)], fonts=font) == ["Pump KT-450 works at -20 degrees."]


def test_a_ticked_box_in_a_font_of_symbols_is_read_as_ticked():
    font = "/W << /Type /Font /Subtype /Type1 /BaseFont /ABCDEF+Wingdings2 /Encoding /WinAnsiEncoding >>"
    assert drawn([text(72, 200, "R", font="W"), text(90, 200, "Insured")], fonts=font) == ["☒ Insured"]
