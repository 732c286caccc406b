"""A PDF's tables with few lines, its sidebars, and the headings that its passages are cited under."""

import textwrap

import pytest

from reflectnet import parse
from tests.documents.pdfs import column, draw, drawn, rule, table, text

PROSE = (
    "The ferry leaves the north quay at dawn, and calls at each of the five islands before it turns for home at noon. "
    "It carries the post, the papers and as many bicycles as will stand on the after deck, but it takes no cars at all."
)
CREW = [
    ["Post", "Name", "Port"],
    ["Skipper", "Ida Moss", "Leith"],
    ["Mate", "Per Lund", "Oban"],
    ["Cook", "Ana Roos", "Wick"],
]
CATCH = [["Boat", "Cod", "Ling"], ["Tern", "40", "7"], ["Skua", "12", "31"], ["Auk", "8", "5"]]


def records(rows):
    return ["; ".join(f"{name}: {cell}" for name, cell in zip(rows[0], row, strict=True)) for row in rows[1:]]


def prose(y, x=72, width=80, size=11):
    return column(x, y, textwrap.wrap(PROSE, width), size)


def headings_of(word, *pages, **options):
    document = parse(draw(*pages, **options))
    return document.holder(document.words.index(word)).headings


@pytest.mark.parametrize("level", [(200, 220, 280), (200, 280)])
def test_a_table_with_lines_between_its_columns_only_keeps_its_rows(level):
    lines = [*(rule(x, 200, x, 280) for x in (72, 182, 292, 402)), *(rule(72, y, 402, y) for y in level)]
    assert drawn([*table(200, CREW), *lines])[1:] == records(CREW)


def test_a_label_between_two_rows_of_figures_holds_for_both():
    rows = [["Port", "Boat", "Cod", "Ling"], ["", "Tern", "40", "7"], ["", "Skua", "12", "31"]]
    lines = [*(rule(x, 200, x, 260) for x in (182, 292, 402)), *(rule(72, y, 512, y) for y in (200, 220, 260))]
    found = drawn([*table(200, rows), text(76, 244, "Leith"), *lines])
    assert found[1:] == records([rows[0], *(["Leith", *row[1:]] for row in rows[1:])])


def test_wrapped_cells_stay_one_row():
    cells = [
        *column(76, 234, ["Harbour Master", "and Senior", "Pilot"]),
        *column(186, 234, ["Ida Moss of the", "Northern Light", "Board"]),
    ]
    lines = [*(rule(x, 200, x, 280) for x in (72, 182, 292)), *(rule(72, y, 292, y) for y in (200, 220, 280))]
    found = drawn([text(76, 214, "Post", font="B"), text(186, 214, "Name", font="B"), *cells, *lines])
    assert found[1:] == ["Post: Harbour Master and Senior Pilot; Name: Ida Moss of the Northern Light Board"]


@pytest.mark.parametrize("is_framed", [False, True])
def test_labels_beside_a_ruled_grid_keep_their_rows(is_framed):
    grid = [*(rule(x, 200, x, 280) for x in (182, 292, 402)), *(rule(182, y, 402, y) for y in range(200, 281, 20))]
    frame = [rule(72, 200, 182, 200), rule(72, 280, 182, 280), rule(72, 200, 72, 280)] * is_framed
    assert drawn([*table(200, CATCH), *grid, *frame])[1:] == records(CATCH)


def test_a_framed_table_with_one_wall_is_read_by_its_gaps():
    lines = [*(rule(x, 200, x, 280) for x in (72, 182, 402)), *(rule(72, y, 402, y) for y in (200, 260, 280))]
    assert drawn([*table(200, CATCH), *lines])[1:] == records(CATCH)


def test_headers_that_run_downwards_head_their_columns():
    headers = [f"BT /F 12 Tf 0 -1 1 0 {x} 615 Tm ({name}) Tj ET" for x, name in ((186, "Cod"), (296, "Ling"))]
    assert drawn([text(76, 195, "Boat"), *headers, *table(210, CATCH[1:])])[1:] == records(CATCH)


def test_cells_that_are_centred_on_their_row_stay_in_it():
    tall = column(76, 236, ["Tern of the", "Northern", "Light Board"], 10)
    rows = [*table(200, CATCH[:1]), *tall, *table(234, [["", "40", "7"]]), *table(268, CATCH[2:])]
    assert drawn(rows)[1:] == records([CATCH[0], ["Tern of the Northern Light Board", "40", "7"], *CATCH[2:]])


@pytest.mark.parametrize("is_ruled", [False, True])
def test_rows_after_a_note_keep_their_headers(is_ruled):
    note = text(76, 274, "The next boat was out for only half of the season.")
    found = drawn([*table(200, CATCH[:3], is_ruled=is_ruled), note, *table(282, CATCH[3:], is_ruled=is_ruled)])
    assert found[-1].endswith("Boat: Auk; Cod: 8; Ling: 5")


def test_bold_type_tells_the_header_of_a_table_of_words():
    header = [text(76, 214, "By day", font="B"), text(186, 214, "By night", font="B")]
    body = table(200, [["", ""], ["Red flag", "Red lamp"], ["Horn", "Bell"]], is_ruled=True)
    assert drawn([*header, *body])[1] == "By day: Red flag; By night: Red lamp"


@pytest.mark.parametrize(
    ("x", "lines", "size"),
    [
        (480, ["Not in", "the winter", "months."], 8),
        (20, ["Ask at the pier."], 8),
        (480, ["Dogs go free", "on a lead."], 11),
    ],
)
def test_a_margin_note_does_not_break_into_the_text(x, lines, size):
    body, note = prose(200, x=110, width=66), column(x, 213.2, lines, size)
    assert drawn([*body[:2], *note, *body[2:]]) == [PROSE, " ".join(lines)]


def test_captions_side_by_side_are_read_apart():
    left, right = ["Figure 1: The quay", "at low water"], ["Figure 2: The light", "from the sea"]
    page = [line for pair in zip(column(72, 300, left), column(330, 300, right), strict=True) for line in pair]
    assert drawn(page) == [" ".join(left), " ".join(right)]


@pytest.mark.parametrize("footer", ["Page | {}", "{} | P a g e"])
def test_a_page_number_close_under_the_text_is_not_read(footer):
    pages = [[*prose(700), text(500, 738, footer.format(number), 11)] for number in (1, 2)]
    assert parse(draw(*pages)).text.split() == PROSE.split() * 2


def test_a_header_close_over_the_text_is_not_read_again_on_every_page():
    pages = [[text(72, 60, "Ferry guide", 16, "B"), *prose(76 + number)] for number in range(3)]
    assert parse(draw(*pages)).text.count("Ferry guide") == 1


def test_a_cover_page_heads_nothing():
    cover = [
        text(200, 300, "Owner's Guide", 30),
        text(200, 400, "Moss Marine", 20),
        text(200, 700, "www.example.org", 18),
    ]
    body = [
        text(72, 100, "Sailings", 14),
        *prose(120),
        text(72, 200, "Fares", 14),
        text(72, 220, "Children go free.", 11),
    ]
    assert headings_of("Children", cover, body) == ("Fares",)


def test_a_title_of_two_lines_is_one_and_its_subtitle_heads_nothing():
    title = [*column(72, 80, ["Island", "Ferries"], 24), text(72, 140, "Moss Marine", 18)]
    body = [
        text(72, 180, "Sailings", 14),
        *prose(200),
        text(72, 280, "Can I pay aboard?", 14),
        text(72, 300, "Yes, by card.", 11),
    ]
    assert headings_of("card", [*title, *body]) == ("Island Ferries", "Can I pay aboard?")


def test_a_sidebars_heading_does_not_reach_the_next_page():
    main = [text(72, 180, "Sailings", 14), *prose(200, width=50), *prose(290, width=50), *prose(380, width=50)]
    sidebar = [
        text(430, 185, "Office", 14),
        *column(430, 204, ["The office on the north", "quay is open until six,", "but it shuts on Sundays."], 11),
    ]
    pages = [*main, *sidebar], [text(72, 200, "Children go free.", 11), text(72, 300, "Fares", 14), *prose(320)]
    assert (headings_of("Children", *pages), headings_of("Sundays", *pages)) == (("Sailings",), ("Office",))


def test_a_bold_label_ends_the_section_of_a_bold_heading():
    label = "BT /B 11 Tf 72 592 Td (Fares: ) Tj /F 11 Tf (Children go free.) Tj ET"
    assert headings_of("Children", [text(72, 100, "Sailings:", 11, "B"), *prose(120), label]) == ()


def test_a_slide_stands_under_no_other_and_its_bullets_are_no_headings():
    first = [text(72, 430, "Sailings", 30), *prose(470), *prose(530), *prose(590)]
    second = [text(72, 430, "Fares", 24), text(72, 480, "• Families", 18), text(90, 510, "• Children go free", 14)]
    assert headings_of("Children", first, second, page_options="/CropBox [0 0 612 400]") == ("Fares",)


def test_a_paragraph_goes_on_where_it_is_narrowed_beside_a_picture():
    narrow = [
        "The ferry leaves the quay at dawn, and",
        "calls at each of the islands in turn for",
        "the post and the papers of the Royal",
    ]
    rest = ["Mail, which it brings back to the mainland before the tide turns in the afternoon."]
    assert drawn(column(72, 200, narrow + rest)) == [" ".join(narrow + rest)]


def test_a_diagrams_boxed_labels_are_not_read_across():
    def label(x, y, lines):
        return [*column(x + 6, y + 16, lines), f"{x} {792 - y - 40} 70 40 re S"]

    assert drawn([*label(72, 200, ["Reset", "Button"]), *label(200, 208, ["Status", "Light"])]) == [
        "Reset Button",
        "Status Light",
    ]


def test_lists_side_by_side_are_read_in_turn():
    boats, ports = [f"Boat {name}" for name in "ABCDEFGHI"], [f"Port {name}" for name in "ABCDEFG"]
    page = [
        text(72, 200, "Boats", font="B"),
        *column(72, 216, boats),
        text(300, 200, "Ports", font="B"),
        *column(300, 216, ports),
    ]
    assert parse(draw(page)).text.split() == " ".join(["Boats", *boats, "Ports", *ports]).split()


@pytest.mark.parametrize("first_font", "BF")
def test_a_contracts_text_is_cited_under_its_own_clause(first_font):
    body = "The Hirer shall keep the boat in good order, as this Agreement requires."
    page = [
        text(72, 100, "1. RIGHTS GRANTED", 11, first_font),
        text(72, 120, body, 11),
        text(72, 150, f"2. Fees. {body}", 11),
    ]
    page += [text(72, 180, "3. Term. Either party may end this Agreement by notice in October.", 11)]
    assert headings_of("October", page) == ("3. Term.",)


def test_a_bold_title_that_starts_its_paragraph_ends_the_clause_before():
    body = "Moss Marine will keep the boat in good order throughout the season."
    run_in = "BT /B 11 Tf 72 632 Td (2. Fees. ) Tj /F 11 Tf (These fall due in October of each year.) Tj ET"
    page = [text(72, 100, "1. Repairs.", 11, "B"), text(72, 120, body, 11), run_in]
    assert headings_of("October", [*page, text(72, 200, "3. Term.", 11, "B"), text(72, 220, body, 11)]) == ("2. Fees.",)


def test_a_diagrams_loose_labels_are_not_read_across():
    labels = [(100, 200, ["Bow", "Line"]), (200, 204, ["Mast", "Head"]), (300, 210, ["Stern", "Lamp"])]
    page = [
        text(x - 3 * len(line), y + 13 * index, line, 10, "C")  # six points to a letter
        for x, y, lines in labels
        for index, line in enumerate(lines)
    ]
    assert parse(draw(page)).text.split() == ["Bow", "Line", "Mast", "Head", "Stern", "Lamp"]


def test_an_imprint_far_below_the_last_section_is_no_part_of_it():
    page = [text(72, 100, "Sailings", 11, "B"), *prose(120), text(72, 600, "Printed in Leith", 11)]
    assert headings_of("Printed", page) == ()


def test_a_heading_does_not_reach_past_text_that_is_cut_off():
    first = [text(72, 100, "Sailings", 11, "B"), *prose(120), *prose(300), text(72, 820, "Fares", 11, "B")]
    assert headings_of("Children", first, [text(72, 200, "Children go free.", 11)]) == ()


def coloured(y, words):
    return [f"q 0.7 0.1 0.1 rg {text(72, y, words, 11)} Q"]


def italic(y, words):
    return [text(72, y, words, 11, "I")]


def underlined(y, words):
    return [text(72, y, words, 11), rule(72, y + 1.5, 72 + 5.6 * len(words), y + 1.5)]


def section(y, word):
    return column(72, y, textwrap.wrap(f"{word} {PROSE}", 80), 11)


@pytest.mark.parametrize("marked", [coloured, italic, underlined])
@pytest.mark.parametrize("gap", [0, 12])
def test_a_style_that_is_kept_for_lone_lines_marks_headings(marked, gap):
    page = [text(72, 100, "Routes", 11, "B"), *section(120, "First")]
    for number, (title, word) in enumerate([("Fares", "Second"), ("Cargo", "Third")]):
        top = 160 + gap + number * (53 + 2 * gap)
        page += [*marked(top, title), *section(top + 13 + gap, word)]
    assert [headings_of(word, page)[-1] for word in ("First", "Second", "Third")] == ["Routes", "Fares", "Cargo"]


@pytest.mark.parametrize(
    "lines",
    [("Figure 1: The quay", "Figure 2: The deck"), ("Mind the step.", "Hold the rail."), ("Fares", "www.example.org")],
)
def test_captions_warnings_and_a_single_marked_line_are_no_headings(lines):
    page = [text(72, 100, "Routes", 11, "B"), *section(120, "First"), *italic(180, lines[0]), *section(205, "Second")]
    page += [*italic(265, lines[1]), *section(290, "Third")]
    assert headings_of("Third", page) == headings_of("Second", page) == ("Routes",)


@pytest.mark.parametrize(
    "peer",
    [
        [*coloured(260, "Office:"), text(72, 280, "Leith quay", 11)],
        ["q 0.7 0.1 0.1 rg BT /F 11 Tf 72 532 Td (Office:) Tj 0 g ( Leith quay, by the stairs.) Tj ET Q"],
    ],
)
def test_a_label_that_is_marked_like_the_heading_ends_its_reach(peer):
    page = [*coloured(100, "Fares"), *section(120, "First"), *coloured(180, "Cargo"), *section(200, "Second"), *peer]
    assert (headings_of("Second", page), headings_of("Leith", page)) == (("Cargo",), ())


@pytest.mark.parametrize(
    ("line", "sign", "expected"),
    [
        ("[(Low of ) -600 (17.4 at dawn)]", (111.4, "-"), "Low of -17.4 at dawn"),
        ("[(Low of ) -600 (5)]", (111.4, "-"), "Low of -5"),
        ("[(Low of ) -878 (five)]", (111.4, "~"), "Low of ~ five"),
    ],
)
def test_a_sign_that_is_drawn_after_its_line_takes_the_gap_left_for_it(line, sign, expected):
    assert drawn([f"BT /F 12 Tf 72 692 Td {line} TJ ET", text(sign[0], 100, sign[1], font="C")]) == [expected]


def test_a_numbered_line_in_the_headings_colour_ends_the_section_before():
    page = [f"q 0.7 0.1 0.1 rg {text(72, 100, 'A. Fares', 11, 'B')} Q", *section(120, "First")]
    page += [*coloured(180, "B. Cargo: what we carry"), *section(200, "Second")]
    assert (headings_of("First", page), headings_of("Second", page)) == (("A. Fares",), ())
