import random
from io import BytesIO
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from reflectnet import UserError, parse
from reflectnet.documents import ocr, pictures
from reflectnet.documents.loading import load
from tests.documents.reading import check_consistent, cited, damaged, lines

needs_ocr = pytest.mark.skipif(not ocr.is_installed(), reason="the ocr extra is not installed")
SENTENCE = "The deposit is 410 euros."


def drawn(texts, size=(520, 120)):
    """`texts` maps where each starts to its words."""
    font = ImageFont.truetype(Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSerif.ttf"), 28)
    picture = Image.new("L", size, 255)
    for place, text in texts.items():
        ImageDraw.Draw(picture).text(place, text, font=font)
    return picture


def saved(picture, format="PNG", **options):
    picture.save(content := BytesIO(), format, **options)
    return content.getvalue()


def sentence():
    return drawn({(40, 40): SENTENCE})


def by_camera():
    exif = Image.Exif()
    exif[0x0112] = 6  # to be shown turned clockwise
    return saved(sentence().rotate(90, expand=True), "JPEG", exif=exif)


def transparent():
    picture = Image.new("RGBA", sentence().size)
    picture.putalpha(sentence().point(lambda shade: 255 - shade))
    return saved(picture)


@needs_ocr
@pytest.mark.slow
@pytest.mark.parametrize(
    "made",
    [
        by_camera,
        transparent,
        lambda: saved(sentence().rotate(183, Image.Resampling.BICUBIC, expand=True, fillcolor=255)),
        lambda: saved(sentence().rotate(-90, expand=True)),
        lambda: saved(Image.fromarray(np.asarray(sentence()).astype(np.uint16) * 256 + 255)),
    ],
)
def test_a_picture_is_read_however_it_was_turned_or_stored(made):
    document = parse(made())
    assert (document.text, cited(document, "410")) == (SENTENCE, "page 1, read by OCR")


@needs_ocr
@pytest.mark.slow
def test_a_tiffs_pages_are_read_and_a_ruled_table_keeps_its_signs_and_lone_digits():
    rows = [["Berth", "Boats", "Change"], ["North", "1", "-17.4"], ["South", "7", "3.05"]]
    cells = {(50 + 200 * x, 48 + 50 * y): text for y, row in enumerate(rows) for x, text in enumerate(row)}
    table = drawn(cells, (700, 240))
    for step in range(4):
        ImageDraw.Draw(table).line((40, 40 + 50 * step, 640, 40 + 50 * step), width=2)
        ImageDraw.Draw(table).line((40 + 200 * step, 40, 40 + 200 * step, 190), width=2)
    document = parse(saved(sentence(), "TIFF", save_all=True, append_images=[table], dpi=(200, 200)))
    assert lines(document)[2:] == ["Berth: North; Boats: 1; Change: -17.4", "Berth: South; Boats: 7; Change: 3.05"]
    assert cited(document, "North") == "page 2, read by OCR"


@needs_ocr
def test_a_close_ruled_tables_walls_are_found_whole_and_letters_are_no_lines():
    from reflectnet.documents import ink

    picture = drawn({(50, 42): "HILL Illumination"}, (500, 200))
    for step in range(4):
        ImageDraw.Draw(picture).line((40, 40 + 36 * step, 440, 40 + 36 * step), width=2)
    for left in (40, 340, 440):
        ImageDraw.Draw(picture).line((left, 40, left, 148), width=2)
    level, upright, _ = ink.ruled_lines(np.asarray(picture), dpi=200)
    assert len(level) == 4
    assert [wall.end - wall.start for wall in upright] == pytest.approx([108] * 3, abs=3)


@needs_ocr
@pytest.mark.slow
def test_a_smudged_figure_is_doubted_and_a_clear_one_is_not():
    picture = drawn({(40, 40): "Pay 4863 now and 250 later."})
    smudged = (110, 40, 170, 75)
    picture.paste(picture.crop(smudged).resize((9, 5)).resize((60, 35), Image.Resampling.BICUBIC), smudged)
    document = parse(saved(picture))
    certainties = {word: document.doubts.get(number, 1) for number, word in enumerate(document.words)}
    assert certainties["250"] == 1 and certainties[document.words[1]] < 0.9


def test_a_point_that_was_nearly_read_lowers_its_neighbours_confidence():
    steps = np.array([[0, 1, 0, 0, 0], [0.6, 0, 0.4, 0, 0], [0, 0, 0, 1, 0]], np.float32)  # blank, 1, point, 5, space
    assert ocr._decoded(steps) == [(1, pytest.approx(0.6)), (3, pytest.approx(0.6))]


def test_without_the_extra_the_message_names_it(monkeypatch):
    monkeypatch.setattr(ocr, "is_installed", lambda: False)
    with pytest.raises(UserError, match=r"a\.png: .* pip install -e '\.\[ocr\]'"):
        parse(saved(sentence()), source="a.png")


def test_a_picture_in_a_folder_is_only_counted(tmp_path):
    (tmp_path / "a.png").write_bytes(saved(sentence()))
    (tmp_path / "b.txt").write_text("b")
    told = []
    assert [document.text for document in load(tmp_path, warn=told.append)] == ["b"]
    assert len(told) == 1 and ".png" in told[0]


@needs_ocr
@pytest.mark.slow
def test_a_long_thin_picture_is_shrunk_before_it_is_searched():
    with pytest.raises(UserError, match="found no text"):
        parse(saved(Image.new("L", (1, 3 * 10**6), 255)))


@needs_ocr
def test_a_picture_past_the_limits_is_refused(monkeypatch):
    monkeypatch.setattr(pictures, "MAX_PAGES", 2)
    with pytest.raises(UserError, match="over the limit of 2 pages"):
        parse(saved(sentence(), "TIFF", save_all=True, append_images=[sentence()] * 2))
    monkeypatch.setattr(pictures, "MAX_PIXELS", 1000)
    with pytest.raises(UserError, match="over the limit of 1,000 pixels"):
        parse(saved(sentence()))


@needs_ocr
@pytest.mark.slow
@pytest.mark.parametrize("format", ["PNG", "JPEG", "TIFF"])
def test_a_damaged_picture_is_read_or_refused(format, monkeypatch):
    monkeypatch.setattr(pictures, "MAX_PIXELS", 50_000)  # damage can make it enormous, and slow to read
    rng, content = random.Random(format), saved(drawn({(4, 4): "Fee 41"}, (110, 40)), format)
    for _ in range(15):
        try:
            check_consistent(parse(damaged(content[:200], rng) + content[200:], "picture"))
        except UserError as error:
            assert any(cause in str(error) for cause in ("damaged", "limit", "no text")), error
