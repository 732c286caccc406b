import random
import textwrap
from collections import Counter

import pytest

from reflectnet import UserError, parse
from reflectnet.documents import ocr, pdf
from reflectnet.documents.pdf.hyphens import Joiner
from tests.documents.pdfs import PICTURE, column, draw, drawn, make_pdf, rule, scanned, table, text
from tests.documents.reading import check_consistent, check_read_or_refused, damaged, lines, read

FERRY = (
    "The ferry leaves the north quay at dawn, and calls at each of the five islands before it turns for home at noon."
)
LIGHT = "The light on the point was built by Ida Moss, whose lamp can be seen from the far shore on any clear night."
FLEET = [["Boat", "Port", "Seats"], ["Tern", "Leith", "40"], ["Skua", "", "12"], ["Auk", "Oban", "8"]]
FLEET_ROWS = ["Boat: Tern; Port: Leith; Seats: 40", "Boat: Skua; Seats: 12", "Boat: Auk; Port: Oban; Seats: 8"]
WORDS = ["boat", "quay", "tide", "rope", "harbour", "lantern", "north", "ferry", "island", "morning"]


def prose(rng, words):
    return " ".join(rng.choices(WORDS, k=words)).capitalize() + "."


@pytest.mark.parametrize("is_row_by_row", [False, True])
def test_columns_are_read_in_turn_however_they_are_drawn(is_row_by_row):
    left, right = column(72, 120, textwrap.wrap(FERRY, 32)), column(320, 120, textwrap.wrap(LIGHT, 32))
    body = [line for pair in zip(left, right, strict=True) for line in pair] if is_row_by_row else left + right
    document = parse(draw([text(72, 80, "News from the harbour and the islands", 20), *body]))
    assert " ".join(document.text.split()) == f"News from the harbour and the islands {FERRY} {LIGHT}"
    assert document.passages[-1].headings == ("News from the harbour and the islands",)


def test_a_sentence_runs_over_a_page_break_past_headers_footnotes_and_page_numbers():
    first, second = textwrap.wrap(FERRY, 60)
    bodies = [[*column(72, 640, [first]), text(72, 690, "Not in winter.", 8)], column(72, 110, [second])]
    pages = [
        [text(72, 40, "Harbour handbook", 9), *body, text(300, 760, f"Page {number} of 2", 9)]
        for number, body in enumerate(bodies, start=1)
    ]
    document = parse(draw(*pages))
    assert lines(document) == [FERRY, "Not in winter."]
    assert [document.place_at(document.text.index(word)).page for word in ("ferry", "noon", "winter")] == [1, 2, 1]


def test_a_browsers_stamps_are_not_read_on_a_single_page():
    stamps = [text(30, 25, "3/14/24, 9:05 AM", 8), text(30, 770, "example.org", 8), text(560, 770, "1/1", 8)]
    assert drawn([*stamps, *column(72, 90, textwrap.wrap(FERRY, 60))]) == [FERRY, "example.org"]


def test_line_numbers_are_not_read_but_a_rankings_numbers_are():
    wrapped = textwrap.wrap(f"{FERRY} {LIGHT}", 60)
    numbers = column(40, 200, ["11", "12", "13", "14"])
    assert drawn([*numbers, *column(72, 200, wrapped)]) == [f"{FERRY} {LIGHT}"]
    ranking = [["Place", "Boat", "Port"], ["1", "Tern", "Leith"], ["2", "Skua", "Oban"], ["3", "Auk", "Wick"]]
    assert drawn(table(200, ranking))[-1] == "Place: 3; Boat: Auk; Port: Wick"


@pytest.mark.parametrize(
    ("before", "raised", "after", "expected"),
    [
        ("It opened in 1907", "4", " at last.", "It opened in 1907 at last."),
        ("It was built by Moss.", "2,3", " It stands.", "It was built by Moss. It stands."),
        ("The tank holds 10", "6", " litres.", "The tank holds 10^6 litres."),
        ("The deck has 40 m", "2", " of room.", "The deck has 40 m² of room."),
        ("It sails on the 4", "th", " of May.", "It sails on the 4th of May."),
    ],
)
def test_raised_type_joins_no_number(before, raised, after, expected):
    command = f"BT /F 12 Tf 72 600 Td ({before}) Tj /F 8 Tf 4 Ts ({raised}) Tj /F 12 Tf 0 Ts ({after}) Tj ET"
    assert drawn([command]) == [expected]


@pytest.mark.parametrize(
    ("above", "below", "elsewhere", "expected"),
    [
        ("the har-", "bour wall", "", "the harbour wall"),
        ("a well-", "known boat", "", "a well-known boat"),
        ("they re-", "sign it", "we re-sign", "they re-sign it"),
        ("to east-", "dock@example.org", "", "to east-dock@example.org"),
        ("the boat-", "sheds", "a boat-hook and sheds", "the boat-sheds"),
        ("/boats/tern", "/log.html", "", "/boats/tern/log.html"),
        ("pages 10-", "12 only", "", "pages 10-12 only"),
        ("Ida Moss-", "Lund said", "", "Ida Moss-Lund said"),
        ("both pre-", "and post-war", "", "both pre- and post-war"),
        ("see https://example.org/", "boats/tern.html", "", "see https://example.org/boats/tern.html"),
    ],
)
def test_a_hyphen_at_a_lines_end_stays_only_if_it_is_the_words_own(above, below, elsewhere, expected):
    assert Joiner([above, below, elsewhere]).ending(above, below) + below == expected


def test_a_broken_word_is_joined():
    broken = ["The ferry leaves the north quay at dawn and is back in the har-", "bour by noon."]
    assert read(make_pdf([broken]), "pdf")[0].endswith("in the harbour by noon.")


def test_an_accent_that_is_drawn_apart_joins_its_letter():
    assert drawn(["BT /F 12 Tf 72 600 Td [(Built by Zo) -110 (¨) 443 (e Lund.)] TJ ET"]) == ["Built by Zoë Lund."]


def test_what_is_struck_out_is_not_read_but_what_is_underlined_is():
    line = text(72, 200, "The fee is 50 30 euros.", 10, "C")  # six points to a letter
    note = "/Subtype /StrikeOut /Rect [138 590 150 600] /QuadPoints [138 600 150 600 138 590 150 590]"
    assert drawn([line, rule(138, 197, 150, 197)]) == drawn([line], annotations=[note]) == ["The fee is 30 euros."]
    assert drawn([line, rule(138, 202, 150, 202)]) == ["The fee is 50 30 euros."]


def test_a_forms_values_stand_beside_their_labels_but_for_a_password():
    labels = [text(72, 200, "Skipper:"), text(72, 240, "Code:"), text(90, 280, "Insured")]
    fields = [
        "/Subtype /Widget /FT /Tx /T (a) /V (Ida Moss) /Rect [130 587 300 605]",
        "/Subtype /Widget /FT /Tx /Ff 8192 /T (b) /V (secret) /Rect [130 547 300 565]",
        "/Subtype /Widget /FT /Btn /T (c) /V /Yes /AS /Yes /AP << /N << /Yes 2 0 R >> >> /Rect [72 510 84 522]",
    ]
    assert drawn(labels, annotations=fields) == ["Skipper: Ida Moss", "Code:", "☒ Insured"]


def test_headings_lists_fields_and_code_keep_their_shape():
    page = [
        text(72, 100, "Trips", 18, "B"),
        text(72, 130, "Booking", 12, "B"),
        *column(72, 150, ["Skipper: Ida Moss", "Home port: Leith", "Bring these:", "• a coat", "• a flask"]),
        *column(72, 250, textwrap.wrap(FERRY, 60)),
        *column(72, 300, ["book --boat tern", "book --pay"], font="C"),
    ]
    document = parse(draw(page))
    assert [line.removeprefix("[Trips > Booking] ") for line in lines(document)[2:]] == [
        "Skipper: Ida Moss",
        "Home port: Leith",
        "Bring these: - a coat - a flask",
        FERRY,
        "book --boat tern book --pay",
    ]
    assert document.passages[-1].headings == ("Trips", "Booking")


@pytest.mark.parametrize("is_ruled", [False, True])
def test_a_table_keeps_its_headers_on_the_next_page(is_ruled):
    assert drawn(table(200, FLEET, is_ruled=is_ruled))[1:] == FLEET_ROWS
    more = [["Gull", "Wick", "30"], ["Shag", "Ayr", "6"]]
    for rest in (more, [FLEET[0], *more]):
        document = parse(draw(table(600, FLEET, is_ruled=is_ruled), table(130, rest, is_ruled=is_ruled)))
        assert lines(document)[1:] == [
            *FLEET_ROWS,
            "Boat: Gull; Port: Wick; Seats: 30",
            "Boat: Shag; Port: Ayr; Seats: 6",
        ]
        assert document.place_at(document.text.index("Shag")).page == 2


def test_cells_that_nearly_touch_are_parted_as_in_the_rows_around():
    rows = [["Boat", "Port", "Seats"], ["Tern", "Leith", "40"], ["Shearwater", "Oban", "8"], ["Auk", "Wick", "6"]]
    assert drawn(table(200, rows, width=68))[2] == "Boat: Shearwater; Port: Oban; Seats: 8"


def test_a_ruled_cell_spans_as_far_as_the_next_line():
    cells = table(200, [["Port", "Boat"], ["Leith", "Tern"], ["", "Skua"]])
    level = [rule(182 if y == 240 else 72, y, 292, y) for y in (200, 220, 240, 260)]
    assert drawn([*cells, *level, *(rule(x, 200, x, 260) for x in (72, 182, 292))])[-1].endswith("Leith: Skua")


def test_a_page_on_its_side_is_read_and_a_slanted_watermark_is_not():
    mark = "BT /F 60 Tf 0.7 0.7 -0.7 0.7 200 300 Tm (DRAFT) Tj ET"
    body = column(72, 300, textwrap.wrap(FERRY, 60))
    assert drawn([mark, *body]) == drawn(["0 1 -1 0 792 0 cm", *body], page_options="/Rotate 90") == [FERRY]


def test_without_ocr_scanned_pages_are_named_with_the_extra(monkeypatch):
    monkeypatch.setattr(ocr, "is_installed", lambda: False)
    document = parse(draw([text(72, 200, "The lease follows.")], [PICTURE], [PICTURE], []))
    assert document.text == "The lease follows." and "scanned with no text layer: pages 2-3." in document.notices[0]
    with pytest.raises(UserError, match=r"no text layer.*ocr extra"):
        parse(draw([PICTURE]))


def test_a_title_over_a_picture_is_no_scan():
    document = parse(draw([PICTURE, text(72, 200, "Island ferries", 30)]))
    assert (document.text, document.notices, document.places[0][1].read_by) == ("Island ferries", (), None)


@pytest.mark.slow
def test_a_scanned_page_is_read_by_ocr_and_cited_so(capsys):
    pytest.importorskip("rapidocr")
    scan = scanned(draw([text(72, 60, "The mooring costs 275 euros a year.")]), height=100)
    document = parse(draw([text(72, 60, "The lease follows.")], [scan], page_options="/CropBox [0 692 612 792]"))
    assert lines(document) == ["The lease follows.", "The mooring costs 275 euros a year."]
    places = [document.place_at(document.text.index(word)) for word in ("lease", "275")]
    assert [(place.page, place.read_by) for place in places] == [(1, None), (2, "OCR")]
    assert not document.notices and "Reading scans" in capsys.readouterr().err


@pytest.mark.slow
def test_a_pdf_past_a_limit_is_refused_and_the_next_is_read(monkeypatch):
    bomb = draw(*[[text(72, 200, "a" * 30_000)]] * 200)
    assert len(bomb) < 100_000
    with pytest.raises(UserError, match="over the limit"):
        parse(bomb)
    monkeypatch.setattr(pdf, "MAX_PAGES", 2)
    with pytest.raises(UserError, match="has 3 pages, and the limit is 2"):
        parse(make_pdf([["a"]] * 3))
    assert parse(make_pdf([["Tern"]])).text == "Tern"


def test_any_prose_in_any_columns_comes_out_whole_and_in_order():
    rng = random.Random(0)
    for _ in range(40):
        paragraphs = [" ".join(prose(rng, rng.randint(8, 20)) for _ in range(3)) for _ in range(rng.randint(3, 12))]
        count, height = rng.choice([1, 2, 3]), rng.randint(12, 30)
        rows = [line for each in paragraphs for line in [*textwrap.wrap(each, 84 // count - 3), ""]]
        columns = [rows[at : at + height] for at in range(0, len(rows), height)]
        pages = [
            [
                text(300, 765, str(1 + first // count), 9),
                *(
                    line
                    for at in range(count)
                    for each in columns[first + at :][:1]
                    for line in column(50 + at * 520 // count, 130, each, 10)
                ),
            ]
            for first in range(0, len(columns), count)
        ]
        assert parse(draw(*pages)).text.split() == " ".join(paragraphs).split()


def test_any_table_gives_each_cell_under_its_header():
    rng = random.Random(0)
    for _ in range(60):
        names = [word.title() for word in rng.sample(WORDS, rng.randint(3, 5))]
        rows = [
            [rng.choice(WORDS).title(), *(f"{rng.randrange(10**5):,}" for _ in names[1:])]
            for _ in range(rng.randint(2, 12))
        ]
        rng.choice(rows)[rng.randrange(1, len(names))] = ""
        expected = ["; ".join(f"{name}: {cell}" for name, cell in zip(names, row, strict=True) if cell) for row in rows]
        assert drawn(table(200, [names, *rows], rng.randint(65, 100), is_ruled=rng.random() < 0.5))[1:] == expected


@pytest.mark.parametrize("seed", range(3))
def test_any_drawing_loses_no_word_and_repeats_none(seed):
    rng = random.Random(seed)
    others = ["12", "1,200", "$", "(7)", "•", "1.", "Total:", "-", "and so on, to the end of the", "It ends here."]
    for _ in range(100):
        pages, names = [[] for _ in range(rng.randint(1, 3))], []
        spots = [(page, x, y) for page in pages for x in range(40, 560, 130) for y in range(140, 400, 16)]
        for page, x, y in rng.sample(spots, rng.randint(1, 60)):
            names += [f"K{len(names)}k"] * (is_name := not names or rng.random() < 0.5)
            words = names[-1] if is_name else rng.choice(others)
            page.append(text(x + rng.choice([0, 0, 9]), y, words, rng.choice([8, 8, 8, 9]), rng.choice("FFFB")))
        for page in pages:
            page += [rule(35, y, rng.choice([295, 555]), y) for y in range(128, 420, 16) if rng.random() < 0.3]
            page += [rule(x, 128, x, rng.choice([256, 416])) for x in range(35, 560, 130) if rng.random() < 0.4]
        check_consistent(document := parse(draw(*pages)))
        counts = Counter(document.words)
        assert all(counts[name] for name in names)
        assert all(counts[name] == 1 for name in names if not any(f"{name} " in row for row in table_rows(document)))


def table_rows(document):
    """A cell that spans rows is read in each."""
    return [" ".join(document.words[each.start : each.end]) + " " for each in document.passages if each.kind == "table"]


@pytest.mark.parametrize("seed", range(2))
def test_a_damaged_pdf_or_drawing_is_read_or_refused(seed, monkeypatch):
    monkeypatch.setattr(ocr, "is_installed", lambda: False)  # a damaged font would send each page to it
    rng = random.Random(seed)
    page = [*column(72, 100, textwrap.wrap(FERRY, 60)), *table(200, FLEET, is_ruled=True), *table(400, FLEET)]
    tokens = " ".join(page).split()
    outcomes = set()
    for _ in range(100):
        odd = [
            rng.choice(["0", "-1", "999999999", "0.0001", "cm", "Tm", "(\\002)"]) if rng.random() < 0.02 else each
            for each in tokens
        ]
        outcomes |= {check_read_or_refused(each, "pdf") for each in (damaged(draw(page), rng), draw(odd))}
    assert outcomes == {True, False}
