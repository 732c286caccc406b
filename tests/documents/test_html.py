import random

import pytest

from reflectnet import UserError, parse
from reflectnet.documents import limits, nesting
from tests.builders import arbitrary_text
from tests.documents.reading import check_consistent, read

FACT = "The ferry first ran in 1907."


def test_a_page_gives_its_parts_under_their_headings():
    source = """<!DOCTYPE html><html style="visibility:hidden"><title>Ferry</title><style>p {x: unread}</style>
    <nav><ul><li>unread</ul></nav><div role="navigation"><p>unread</div><h2>History</h2>
    <p>Op<b>en</b>ed   in
    1907 &amp; rebuilt.<script>unread</script><!-- unread -->
    <p hidden>unread<h2>Fares</h2>loose<br>text<br> <br>It carries:
    <ol start=3><li><p>trams</p><ul><li>two</ul><li> <li>carts</ol>
    <table><caption>Tolls</caption><tr><th>year<th>toll<tr><td><p>1907</p><td>2d</table></html><p>after"""
    assert read(source, None) == [
        "Ferry",
        "[Ferry] History",
        "[Ferry > History] Opened in 1907 & rebuilt.",
        "[Ferry] Fares",
        "[Ferry > Fares] loose text",
        "[Ferry > Fares] It carries: 3. trams - two 5. carts",
        "[Ferry > Fares] Tolls",
        "[Ferry > Fares > Tolls] year; toll",
        "[Ferry > Fares > Tolls] year: 1907; toll: 2d",
        "[Ferry > Fares] after",
    ]
    assert parse(source).text.endswith("3. trams\n- two\n5. carts\n\nTolls\n\nyear | toll\n1907 | 2d\n\nafter")


@pytest.mark.parametrize(
    "source",
    [
        f"<nav><div><a href=/>Start</a></nav><p>{FACT}",
        f"<button><div>Menu</button><p>{FACT}",
        f"<p hidden>skip<main>{FACT}</main>",
        f"<nav><a href=/></a><p>{FACT}",
        f"<div id=app style='display:none'><main>{FACT}</main></div>",
        f"<body><noscript>Please turn on JavaScript.</noscript><noscript><p>{FACT}</noscript>",
        f"<div style='backface-visibility:hidden;--menu-display:none'>{FACT}</div>",
        f"<div role=tabpanel hidden>{FACT}</div>",
        f"<table class=navbox><tr><th>Ferries<td>Hull</table><p>{FACT}<span class=mw-editsection>[edit]</span>",
        f"<table><tr><td><p>{FACT}</table>",
        f"<p>{FACT}<a class=headerlink href=#x>¶</a> <button>Copy</button>",
        "<p>The ferry first ran in <del>1905</del><s>1906</s> <ins>1907</ins>.",
        "<p>The ferry first ran in <span style='text-decoration: line-through'>1905</span>1907.",
        "<p>The ferry<sup><a href=#n>2</a></sup> first<a href=#n><sup>b</sup></a> ran in 1907<sup>4</sup>.",
        "<p>The ferry<sup>[citation needed]</sup> first<a href=#n>[3]</a> ran in 1907.<sup>1, 2</sup>",
        "<p>The fer&shy;ry first ran in <span class=c1>19</span><span class=c2>07</span>.",
    ],
)
def test_just_what_a_visitor_takes_for_the_text_is_read(source):
    assert parse(source, "html").text == FACT


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("10<sup>6</sup> litres on the 4<sup>th</sup>", "10^6 litres on the 4th"),
        ("3<sup>1</sup>/<sub>2</sub> miles", "3 1/2 miles"),
        ("log<sub>2</sub>8 and H<sub>2</sub>O", "log2 8 and H2O"),
        ("<span>4</span><span>20 berths</span>", "4 20 berths"),
        ("<div style='display: flex'><b>pilot</b><i>unknown</i></div>", "pilot unknown"),
        ("<span>T</span><span>he end</span>", "The end"),
        ("<math> <mn>2</mn> <mfrac> <mn>3</mn> <mn>4</mn> </mfrac></math> cups", "2 3/4 cups"),
        ("<math><msup><mi>e</mi><mrow><mi>n</mi><mo>+</mo><mn>1</mn></mrow></msup></math>", "e^(n+1)"),
        ("<math><semantics><msqrt><mn>2</mn></msqrt><annotation>TeX</annotation></semantics></math>", "√(2)"),
    ],
)
def test_what_position_keeps_apart_does_not_run_together(source, text):
    assert parse(source, "html").text == text


@pytest.mark.parametrize(
    "source",
    [
        "<details><summary>Dogs</summary>On a lead.</details>",
        "<div><button>Dogs</button> <div hidden>On a lead.</div></div>",
        "<button aria-controls=a>Dogs</button><br><div id=a style='display:none'>On a lead.</div>",
        "<div role=tablist><button role=tab aria-controls=a>Dogs</button></div><div id=a hidden>On a lead.</div>",
    ],
)
def test_a_closed_panel_is_read_under_its_name(source):
    assert read(f"{source}<p>Welcome.", "html") == ["Dogs", "[Dogs] On a lead.", "Welcome."]


def test_a_term_keeps_its_definition():
    source = "<dl><dt>Pilot<dd>Ida Moss<dt>Draught<dd><p>Two metres.<p>Less when empty.</dl>"
    assert read(source, "html") == ["Pilot: Ida Moss", "Draught: Two metres. Less when empty."]


def test_a_title_gives_way_to_the_heading_that_it_repeats():
    assert read("<title>Fares | Ferry Co</title><h1>Fares</h1>2d", "html")[-1] == "[Fares] 2d"
    assert read("<title>Fares</title><h1>Fares</h1>2d", "html") == ["Fares", "[Fares] 2d"]


def test_an_unclosed_element_in_a_list_ends_with_its_item():
    assert read("<ul><li><div>a</li><li>b</li></ul><h2>c</h2><p>d", "html") == ["- a - b", "c", "[c] d"]


def test_a_table_that_lays_out_the_page_gives_its_parts():
    source = f"<table><tr><td>Links<td><h1>Ferry</h1><p>{FACT}<table><tr><th>a<th>b<tr><td>1<td>2</table></table>"
    assert read(source, "html") == ["Links", "Ferry", f"[Ferry] {FACT}", "[Ferry] a; b", "[Ferry] a: 1; b: 2"]


def test_a_table_within_an_infobox_is_read_by_its_own_headers():
    inner = "<table><tr><th>Year<th>Trips<tr><td>1907<td>90<tr><td>1908<td>95</table>"
    source = f"<table><tr><th>Crew<td>Ida Moss<br>Tom Orr<tr><td colspan=2>{inner}<tr><th>Port<td>Leith</table>"
    assert read(source, "html") == [
        "Crew: Ida Moss, Tom Orr",
        "Year; Trips",
        "Year: 1907; Trips: 90",
        "Year: 1908; Trips: 95",
        "Port: Leith",
    ]


def test_no_cell_spans_from_the_head_into_the_body():
    source = "<table><thead><tr><td rowspan=9>Boat<td>Crew<tbody><tr><td>Tern<td>4</table>"
    assert read(source, "html")[-1] == "Boat: Tern; Crew: 4"


def test_a_page_that_scripts_fill_is_said_to_have_no_text():
    shell = parse("<title>Shop</title><div id=root></div><script src=app.js></script>", "html")
    assert "scripts" in shell.notices[0] and not parse(f"<script></script>{FACT}", "html").notices


@pytest.mark.parametrize(
    ("source", "count"),
    [
        ("<div>" * (nesting.MAX_DEPTH - 2) + "x", 1),
        ("<p>" + "x <wbr></i>" * 3000, 3000),
        ("<table>" + "<tr><td><font size=2>x" * 3000, 3000),
        ("<p><font size=2><span>x</p>" * 3000, 3000),
        ("<a name=n>x " * 3000, 3000),
        ("<svg>" + "<path/>" * 3000 + "</svg>x", 1),
    ],
    ids=range(6),
)
def test_nesting_that_a_browser_repairs_loses_nothing(source, count):
    assert parse(source, "html").words == ["x"] * count


@pytest.mark.parametrize("source", ["<div>" * 10**6, "<span><div></span>" * 10**5], ids=["plain", "misnested"])
def test_deeper_nesting_is_refused(source):
    with pytest.raises(UserError, match=r"^notes: elements are nested more than 2,000 deep"):
        parse(source, "html", "notes")


@pytest.mark.parametrize(
    "source", ["<p>x" * 1001, "".join(f"<p><b id={n}>x" for n in range(60))], ids=["many", "cloned"]
)
def test_too_many_elements_are_refused(source, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ELEMENTS", 1000)
    with pytest.raises(UserError, match="over the limit of 1,000 paragraphs"):
        parse(source, "html")


def test_attributes_are_limited_by_their_number_and_not_their_length():
    drawing = "<svg>" + f'<path d="{"M 0 0 > " * 50}"/>' * (nesting.MAX_DEPTH + 1) + "</svg>Map"
    assert parse(drawing, "html").text == "Map"
    with pytest.raises(UserError, match="1,000 attributes in one tag"):
        parse(f"<p title='>' {' '.join(f'a{number}' for number in range(1000))}>", "html")


def test_any_markup_gives_a_consistent_document():
    rng = random.Random(0)
    tags = "p li ul ol dl dt dd table caption thead tr td th sup sub br nav h2 pre s span button details summary"
    tags += " math mfrac mrow svg title template select frameset"
    pieces = [f"<{slash}{tag}>" for tag in tags.split() for slash in ("", "", "/")]
    pieces += ["<td rowspan=3>", "<th colspan=2>", "<td rowspan=0 colspan=x>", "<a href=#>", "<!--", "1", "$", "a: b"]
    for _ in range(600):
        source = "".join(rng.choice([*rng.sample(pieces, 2), arbitrary_text(rng, 3)]) for _ in range(rng.randrange(60)))
        check_consistent(parse(source, "html"))


@pytest.mark.parametrize(
    ("between", "context"),
    [
        ("<aside><h2>Offers</h2>Save.</aside>", "Ferry > Fares"),
        ("<div class='alert'><h1>Mind</h1>Ice.</div>", "Ferry > Fares"),
        ("<details><summary>More</summary><h2>Cars</h2>Ten.</details>", "Ferry > Fares"),
        ("<section><h3>Cars</h3>Ten.</section>", "Ferry > Fares"),
        ("<section><h2>Cars</h2>Ten.</section>", "Ferry"),
        ("<section><h2>Cars</h2></section>", "Ferry > Cars"),
        ("<footer>", ""),
    ],
)
def test_a_heading_reaches_no_further_than_what_it_is_in(between, context):
    assert parse(f"<h1>Ferry</h1><h2>Fares</h2>Low.{between}<p>{FACT}", "html").passages[-1].context == context


def test_an_empty_element_of_xhtml_takes_in_nothing():
    head = '<html xmlns="http://www.w3.org/1999/xhtml"><head><title/><script src="a/b.js"/></head>'
    assert parse(f'{head}<body><div hidden="hidden"/><p>{FACT}<br/></p></body></html>', "html").text == FACT


def test_boxes_in_a_font_of_symbols_are_told_apart():
    source = """<font face="Wingdings">o</font> Day <span style="font-family: 'Wingdings 2'">T</span> Night"""
    assert parse(source, "html").text == "☐ Day ☒ Night"


def test_a_table_within_a_cell_keeps_the_name_of_its_row():
    inner = "<table><tr><th>Role<th>Name<tr><td>Pilot<td>Ida<tr><td>Cook<td>Tom</table>"
    assert read(f"<table><tr><td>Tern<td>{inner}</table>", "html")[-1] == "[Tern] Role: Cook; Name: Tom"
