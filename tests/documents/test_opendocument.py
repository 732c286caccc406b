import pytest

from reflectnet import UserError, parse
from tests.documents.packing import opendocument, zipped
from tests.documents.reading import cited, lines


def style(name, properties, family="text", kind="text", parent=""):
    inner = f"<style:{kind}-properties {properties}/>"
    return f'<style:style style:name="{name}" style:family="{family}" {parent}>{inner}</style:style>'


def span(name, text):
    return f'<text:span text:style-name="{name}">{text}</text:span>'


def cell(text, attributes=""):
    return f"<table:table-cell {attributes}>{text and f'<text:p>{text}</text:p>'}</table:table-cell>"


def row(*cells, attributes=""):
    return f"<table:table-row {attributes}>{''.join(c if c[:1] == '<' else cell(c) for c in cells)}</table:table-row>"


def table(*rows, attributes='table:name="Fees"'):
    return f"<table:table {attributes}>{''.join(rows)}</table:table>"


def test_what_the_author_cannot_see_is_not_read():
    styles = style("H", 'text:display="none"') + style("H2", "", parent='style:parent-style-name="H"')
    styles += style("S", 'style:text-line-through-style="solid"') + style("W", 'fo:color="#FFFFFF"')
    body = (
        "<text:tracked-changes><text:changed-region><text:deletion><text:p>1</text:p></text:deletion>"
        "</text:changed-region></text:tracked-changes>"
        '<text:section text:display="none"><text:p>2</text:p></text:section>'
        '<text:p><text:hidden-paragraph text:is-hidden="true"/>3</text:p>'
        f"<text:p>The fee is {span('H2', 4)}{span('S', 5)}{span('W', 6)}410"
        "<office:annotation><text:p>7</text:p></office:annotation>.</text:p>"
    )
    assert parse(opendocument("text", body, styles)).text == "The fee is 410."


def test_headings_and_items_have_their_numbers():
    levels = (
        '<text:list-level-style-number text:level="1" style:num-format="1" style:num-suffix="." text:start-value="4"/>'
        '<text:list-level-style-number text:level="2" style:num-format="a" text:display-levels="2"/>'
    )
    outline = '<text:outline-level-style text:level="1" style:num-format="I" style:num-prefix="Part "/>'
    body = (
        '<text:h text:outline-level="1">Kit</text:h><text:list xml:id="a" text:style-name="L"><text:list-item>'
        "<text:p>rope</text:p><text:list><text:list-item><text:p>thin</text:p></text:list-item></text:list>"
        '</text:list-item></text:list><text:h>More</text:h><text:list text:continue-list="a">'
        "<text:list-item><text:p>oars</text:p></text:list-item></text:list>"
    )
    shared = f"<office:styles><text:outline-style>{outline}</text:outline-style></office:styles>"
    content = opendocument("text", body, f'<text:list-style style:name="L">{levels}</text:list-style>', shared)
    assert parse(content).text.split("\n\n") == ["Part I Kit", "4. rope\n4.a thin", "Part II More", "5. oars"]


def test_a_note_follows_its_paragraph_and_a_raised_digit_joins_no_number():
    note = "<text:note><text:note-citation>1</text:note-citation><text:note-body><text:p>Net.</text:p></text:note-body>"
    body = f'<text:p>It is 410{note}</text:note><text:s text:c="999999999"/>for 10{span("R", 3)} boats.</text:p>'
    content = opendocument("text", body, style("R", 'style:text-position="33% 58%"'))
    assert lines(parse(content)) == ["It is 410 for 10^3 boats.", "Net."]


def test_a_tables_cells_keep_their_headers_across_a_span():
    head = f"<table:table-header-rows>{row('Boat', 'Summer', 'Winter')}</table:table-header-rows>"
    tern = row(cell("Tern", 'table:number-rows-spanned="2"'), cell("410", 'table:number-columns-repeated="2"'))
    content = opendocument("text", table(head, tern, row("<table:covered-table-cell/>", "95", "80")))
    assert lines(parse(content))[1:] == ["Boat: Tern; Summer: 410; Winter: 410", "Boat: Tern; Summer: 95; Winter: 80"]


def test_a_sheet_is_cited_by_its_rows_and_says_what_is_hidden_or_uncalculated():
    columns = '<table:table-column table:number-columns-repeated="2"/><table:table-column table:visibility="collapse"/>'
    blank = row(cell("", 'table:number-columns-repeated="16384"'), attributes='table:number-rows-repeated="1000000"')
    total = row("Total", cell("", 'table:formula="of:=1+1" office:value="0"'))
    fees = table(columns, blank, row("Boat", "Fee", "Cost"), row("Tern", cell("", 'office:value="410"'), "77"), total)
    secret = table(row("Pay", "9"), attributes='table:name="Pay" table:style-name="T"')
    document = parse(opendocument("spreadsheet", fees + secret, style("T", 'table:display="false"', "table", "table")))
    assert lines(document)[2] == "[Fees] Boat: Tern; Fee: 410; Cost: 77"
    assert document.text.endswith("Total")
    assert cited(document, "410") == "sheet Fees, row 1000002"
    assert cited(document, "77") == "sheet Fees, row 1000002, hidden column"
    assert [notice.split(":")[0] for notice in document.notices] == [
        "not read, as never calculated",
        "not read, as hidden",
    ]


@pytest.mark.parametrize("kind", ["text", "spreadsheet"])
def test_a_cell_repeated_past_the_limit_is_refused_before_it_is_copied(kind):
    repeated = row(cell("a", 'table:number-columns-repeated="99999"'), attributes='table:number-rows-repeated="99999"')
    with pytest.raises(UserError, match="over the limit"):
        parse(opendocument(kind, table(repeated)))


def box(text, left, top, attributes=""):
    place = f'svg:x="{left}cm" svg:y="{top}cm" svg:width="5cm" svg:height="1cm"'
    return f"<draw:frame {place} {attributes}><draw:text-box><text:p>{text}</text:p></draw:text-box></draw:frame>"


def test_slides_are_read_from_the_title_down_without_what_is_hidden_or_off_them():
    shapes = box("Second.", 1, 9) + box("First.", 1, 5) + box("Off.", 40, 5)
    shapes += box("Fees", 1, 1, 'presentation:class="title"') + box("2", 1, 19, 'presentation:class="page-number"')
    shapes += f"<presentation:notes>{box('Say it.', 1, 1)}</presentation:notes>"
    slides = f'<draw:page draw:style-name="H">{box("Draft.", 1, 1)}</draw:page>'
    slides += f'<draw:page draw:master-page-name="M">{shapes}</draw:page><draw:page>{box("Last.", 1, 1)}</draw:page>'
    shared = '<style:page-layout style:name="P"><style:page-layout-properties fo:page-width="28cm" '
    shared += (
        'fo:page-height="21cm"/></style:page-layout><style:master-page style:name="M" style:page-layout-name="P"/>'
    )
    hidden = style("H", 'presentation:visibility="hidden"', "drawing-page", "drawing-page")
    document = parse(opendocument("presentation", slides, hidden, shared))
    assert lines(document) == ["Fees", "[Fees] First.", "[Fees] Second.", "[Fees] Say it.", "Last."]
    assert (cited(document, "First"), document.notices) == ("slide 2", ("not read, as hidden: slide 1",))


def test_a_chart_is_read_by_its_figures_and_another_embedded_file_is_told_of():
    link = 'xmlns:xlink="http://www.w3.org/1999/xlink" xlink:href'
    body = f'<text:p><draw:frame><draw:object {link}="./A"/><draw:object {link}="./B"/></draw:frame></text:p>'
    chart = f"<chart><title><text:p>Takings</text:p></title>{table(row('Month', 'Euros'), row('May', '410'))}</chart>"
    others = {"A/content.xml": f"<office:body><office:chart>{chart}</office:chart></office:body>"}
    document = parse(opendocument("text", body, others=others | {"B/content.xml": "<office:body/>"}))
    assert document.text == "Takings\n\nMonth | Euros\nMay | 410"
    assert "embedded in it" in document.notices[0]


def test_a_file_with_a_password_is_refused():
    manifest = "<manifest><file-entry><encryption-data/></file-entry></manifest>"
    with pytest.raises(UserError, match="needs a password"):
        parse(zipped({"META-INF/manifest.xml": manifest, "mimetype": "application/vnd.oasis.opendocument.text"}))


def test_a_table_within_a_cell_is_named_by_its_row():
    inner = f"<table:table-cell>{table(row('Season', 'Fee'), row('Summer', '77'))}</table:table-cell>"
    content = opendocument("text", table(row("Boat", "Fees"), row("Skua", inner)))
    assert lines(parse(content))[-1] == "[Skua] Season: Summer; Fee: 77"


_ANIMATED = '<a:set xmlns:a="urn:oasis:names:tc:opendocument:xmlns:animation:1.0" a:targetElement="cover"/>'


@pytest.mark.parametrize(
    ("fill", "kind", "animation", "is_read"),
    [
        ('draw:fill="solid"', "rect", "", False),
        ('draw:fill="solid" draw:opacity="30%"', "rect", "", True),
        ('draw:fill="none"', "rect", "", True),
        ('draw:fill="solid"', "ellipse", "", True),
        ('draw:fill="solid"', "rect", _ANIMATED, True),
    ],
)
def test_only_an_opaque_rectangle_that_stays_covers_a_shape(fill, kind, animation, is_read):
    cover = f'<draw:{kind} draw:style-name="C" svg:x="0cm" svg:y="4cm" svg:width="9cm" svg:height="3cm"/>'
    slide = f"<draw:page>{box('Was 300.', 1, 5)}{cover}{box('Now 410.', 1, 5)}{animation}</draw:page>"
    text = parse(opendocument("presentation", slide, style("C", fill, "graphic", "graphic"))).text
    assert "410" in text and ("300" in text) == is_read
