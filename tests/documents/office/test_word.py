import docx
import pytest
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from openpyxl import Workbook

from reflectnet import UserError, parse
from reflectnet.documents.office import archive
from tests.documents.office.files import edited, members, saved
from tests.documents.reading import lines

SPACES = nsdecls("w", "m", "r", "wp") + ' xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'


def run(text, style=""):
    return f'<w:r><w:rPr>{style}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def field(code, result):
    begin, separate, end = (f'<w:r><w:fldChar w:fldCharType="{mark}"/></w:r>' for mark in ("begin", "separate", "end"))
    return f"{begin}<w:r><w:instrText>IF</w:instrText></w:r>{code}{separate}{result}{end}"


def link(file, name, content):
    """The id of a link to a new member."""
    return file.part.relate_to(Part(PackURI(f"/word/{name}"), "application/x", content, file.part.package), "x/package")


def with_paragraphs(*contents):
    file = docx.Document()
    for content in contents:
        file.element.body.sectPr.addprevious(parse_xml(f"<w:p {SPACES}>{content}</w:p>"))
    return file


def read(file):
    return lines(parse(saved(file)))


def test_headings_and_lists_keep_their_place_and_their_numbers():
    file = docx.Document()
    file.add_heading("Handbook", 0)
    file.add_paragraph("Trips\t2", file.styles.add_style("toc 1", 1))
    file.add_heading("Trips", 1)
    file.add_paragraph().add_run("Booking").bold = True
    file.add_paragraph("To book:")
    file.add_paragraph("Ring us.", "List Number")
    file.add_paragraph("Pay.", "List Number")
    file.add_heading("Kit", 1)
    file.add_paragraph("a coat", "List Bullet")
    file.add_paragraph("•\ta flask")
    assert read(file)[3:] == [
        "[Handbook > Trips > Booking] To book: 1. Ring us. 2. Pay.",
        "[Handbook] Kit",
        "[Handbook > Kit] - a coat - a flask",
    ]


@pytest.mark.parametrize(
    ("middle", "expected"),
    [
        (f"<w:del>{run('5')}</w:del><w:ins>{run(' or 30')}</w:ins>", " or 30"),
        (f"<w:moveFrom>{run('5')}</w:moveFrom>", ""),
        (run("5", "<w:strike/>") + run("6", "<w:vanish/>") + run("7", '<w:strike w:val="0"/>'), "7"),
        (run("4", '<w:vertAlign w:val="superscript"/>'), ""),
        (run("4", '<w:position w:val="8"/>'), ""),
        (run("4", '<w:position w:val="1"/>'), "4"),
        (f"<w:hyperlink>{run(' a day')}</w:hyperlink>", " a day"),
        (f"<w:sdt><w:sdtContent>{run(' net')}</w:sdtContent></w:sdt>", " net"),
        (f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent>{run('Click')}</w:sdtContent></w:sdt>", ""),
        ("<w:r><w:instrText>REF a</w:instrText></w:r><w:r><w:noBreakHyphen/><w:t>30</w:t></w:r>", "-30"),
        ('<w:r><w:sym w:font="Symbol" w:char="F0B4"/></w:r>', "\u00d7"),
        (run("5", '<w:color w:val="FFFFFF"/>'), " "),
        (run("5", '<w:color w:val="FFFFFF"/><w:shd w:val="clear" w:fill="000080"/>'), "5"),
        (run("4", '<w:position w:val="4pt"/>'), ""),
        ("<m:oMath><m:r><w:rPr><w:vanish/></w:rPr><m:t>9</m:t></m:r><m:r><m:t>+1</m:t></m:r></m:oMath>", "+1"),
        (field(field("", run("9")), run("0")), "0"),
        (
            run(" ") + "<m:oMath><m:f><m:num><m:r><m:t>1</m:t></m:r></m:num>"
            "<m:den><m:r><m:t>2</m:t></m:r></m:den></m:f></m:oMath>",
            " 1/2",
        ),
    ],
)
def test_a_line_is_read_as_word_shows_it_with_changes_accepted(middle, expected):
    assert read(with_paragraphs(run("The fee is 25") + middle + run(" euros."))) == [
        f"The fee is 25{expected.rstrip()} euros."
    ]


def test_notes_and_text_boxes_follow_their_paragraph_once():
    box = f"<w:txbxContent><w:p>{run('No dogs.')}</w:p></w:txbxContent>"
    both = f"<mc:AlternateContent><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback></mc:AlternateContent>"
    file = with_paragraphs(f'{run("It opened in 1907")}<w:r><w:footnoteReference w:id="2"/>{both}</w:r>{run(".")}')
    notes = f'<w:footnotes {SPACES}><w:footnote w:id="2"><w:p>{run("In May.")}</w:p></w:footnote></w:footnotes>'
    part = Part(PackURI("/word/footnotes.xml"), "application/xml", notes.encode(), file.part.package)
    file.part.relate_to(part, docx.opc.constants.RELATIONSHIP_TYPE.FOOTNOTES)
    assert read(file) == ["It opened in 1907.", "In May.", "No dogs."]


def test_a_header_is_read_once_and_a_page_number_not_at_all():
    file = with_paragraphs(run("Welcome."))
    file.sections[0].header.paragraphs[0].text = "Spring term"
    number = f'<w:fldSimple {SPACES} w:instr="PAGE">{run("7")}</w:fldSimple>'
    file.sections[0].footer.paragraphs[0]._p.append(parse_xml(number))
    assert read(file) == ["Welcome.", "Spring term"]


def test_a_table_is_read_through_its_merged_cells():
    file = docx.Document()
    table = file.add_table(4, 3)
    for (top, left), (bottom, right) in [((0, 0), (1, 0)), ((0, 1), (0, 2)), ((2, 0), (3, 0))]:
        table.cell(top, left).merge(table.cell(bottom, right))
    texts = {"Port": (0, 0), "Trips": (0, 1), "May": (1, 1), "June": (1, 2), "Oban": (2, 0), "4": (2, 1), "5": (3, 2)}
    for text, place in texts.items():
        table.cell(*place).text = text
    assert read(file)[2:] == ["Port: Oban; Trips May: 4", "Port: Oban; Trips June: 5"]


def test_layout_that_was_typed_by_hand_is_mended():
    file = docx.Document()
    cut = ["The ferry leaves the north quay at dawn and calls at each of the", "islands."]
    for text in [*cut, "Boat\t\tPort\tSeats", "Tern\tLeith\t\t40", "", "Sales.", "Skipper: Ida\tPort: Oban"]:
        file.add_paragraph(text)
    assert read(file) == [
        " ".join(cut),
        "Boat; Port; Seats",
        "Boat: Tern; Port: Leith; Seats: 40",
        "Sales.",
        "Skipper: Ida",
        "Port: Oban",
    ]


@pytest.mark.parametrize(
    ("empty", "ticked"),
    [
        [f'<w:r><w:sym w:font="Wingdings 2" w:char="{code}"/></w:r>' for code in ("00A3", "0054")],
        [run(letter, '<w:rFonts w:ascii="Wingdings 2"/>') for letter in "*R"],
        [run(letter, '<w:rFonts w:ascii="Wingdings"/>') for letter in "\uf071\uf078"],
    ],
)
def test_ticked_and_empty_boxes_are_told_apart(empty, ticked):
    assert read(with_paragraphs(empty + run(" Day ") + ticked + run(" Night"))) == ["☐ Day ☒ Night"]


def numbered(text, depth=0, mark="", style=""):
    numbering = f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="90"/></w:numPr>'
    return f"<w:pPr>{numbering}<w:rPr>{mark}</w:rPr></w:pPr>{run(text, style)}"


def with_numbering(file, restart=""):
    """Its list only names a list style, whose levels are in another definition."""
    levels = "".join(
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="1"/><w:numFmt w:val="{style}"/>{restart * depth}'
        f'<w:lvlText w:val="%{depth + 1})"/></w:lvl>'
        for depth, style in enumerate(["decimal", "lowerLetter"])
    )
    file.part.numbering_part.element.extend(
        parse_xml(
            f'<w:numbering {SPACES}><w:abstractNum w:abstractNumId="90"><w:numStyleLink w:val="Law"/></w:abstractNum>'
            f'<w:abstractNum w:abstractNumId="91"><w:styleLink w:val="Law"/>{levels}</w:abstractNum>'
            '<w:num w:numId="90"><w:abstractNumId w:val="90"/></w:num></w:numbering>'
        )
    )
    return file


@pytest.mark.parametrize(
    "gone",
    [
        numbered("Old", mark="<w:vanish/>", style="<w:vanish/>"),
        numbered("", mark="<w:moveFrom/>") + f"<w:moveFrom>{run('Old')}</w:moveFrom>",
    ],
    ids=["hidden", "moved"],
)
def test_a_paragraph_that_is_gone_takes_no_number(gone):
    assert read(with_numbering(with_paragraphs(numbered("Row"), gone, numbered("Moor")))) == ["1) Row 2) Moor"]


@pytest.mark.parametrize(("restart", "letter"), [("", "a"), ('<w:lvlRestart w:val="0"/>', "b")])
def test_a_level_counts_on_if_it_is_never_to_restart(restart, letter):
    file = with_paragraphs(numbered("Row"), numbered("out", 1), numbered("Moor"), numbered("in", 1))
    assert read(with_numbering(file, restart)) == [f"1) Row a) out 2) Moor {letter}) in"]


def test_headers_that_are_switched_off_are_not_read():
    file = with_paragraphs(run("Welcome."))
    file.sections[0].first_page_header.paragraphs[0].text = "First"
    file.sections[0].even_page_footer.paragraphs[0].text = "Even"
    assert read(file) == ["Welcome."]
    file.sections[0].different_first_page_header_footer = file.settings.odd_and_even_pages_header_footer = True
    assert read(file) == ["Welcome.", "First", "Even"]


def test_a_text_box_is_not_read_if_hidden_and_its_heading_ends_with_it():
    box = f"<w:txbxContent><w:p>{run('Tip', '<w:b/>')}</w:p><w:p>{run('Book early.')}</w:p></w:txbxContent>"
    hidden = f'<w:drawing><wp:anchor><wp:docPr hidden="1"/>{box}</wp:anchor></w:drawing>'
    file = with_paragraphs(run("Fares", "<w:b/>"), f"<w:r>{hidden}<w:pict>{box}</w:pict></w:r>", run("Ten euros."))
    assert read(file) == ["Fares", "[Fares] Tip", "[Fares > Tip] Book early.", "[Fares] Ten euros."]


def test_a_table_within_a_cell_keeps_the_name_of_its_row():
    file = docx.Document()
    outer = file.add_table(2, 2)
    outer.cell(0, 0).merge(outer.cell(1, 0)).text = "Tern"
    for cell, text in zip(outer.cell(1, 1).add_table(1, 2).rows[0].cells, ["Pilot", "Ida"], strict=True):
        cell.text = text
    assert read(file)[-1] == "[Tern] Pilot: Ida"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.htm", lambda: b"<p>Caf&eacute; <b>open</b>"),
        ("a.mht", lambda: b"Content-Type: text/html\nContent-Transfer-Encoding: quoted-printable\n\n<p>Caf=C3=A9 open"),
        ("a.txt", lambda: "Café open".encode()),
        ("a.docx", lambda: saved(with_paragraphs(run("Café open")))),
    ],
)
def test_a_part_of_the_body_in_another_format_is_read_in_its_place(name, content):
    file = with_paragraphs(run("End."))
    file.element.body.insert(0, parse_xml(f'<w:altChunk {SPACES} r:id="{link(file, name, content())}"/>'))
    assert read(file) == ["Café open", "End."]


def with_object(content):
    file = docx.Document()
    space = 'xmlns:o="urn:schemas-microsoft-com:office:office"'
    shown = f'<o:OLEObject {space} ProgID="Plan.1" r:id="{link(file, "a.bin", content)}"/>'
    file.add_heading("Fleet")
    file.add_paragraph()._p.append(parse_xml(f"<w:r {SPACES}><w:object>{shown}</w:object></w:r>"))
    file.add_paragraph("End.")
    return saved(file)


def test_an_embedded_workbook_gives_the_cells_that_it_shows():
    book = Workbook()
    book.active.append(["Margin", 9])
    book.create_sheet("Boats").append(["Tern", 4, "Margin", "Margin"])
    book.active = 1
    book.active.column_dimensions["C"].hidden = True
    framed = edited(saved(book), "xl/workbook.xml", b"</workbook>", b'<oleSize ref="A1:C9"/></workbook>')
    document = parse(with_object(framed))
    assert lines(document)[-2:] == ["[Fleet > Boats] Tern: 4", "[Fleet] End."] and "Margin" not in document.text
    assert not document.places


def test_another_programs_object_is_named():
    assert "embedded object (Plan.1)" in parse(with_object(b"\0\1")).notices[0]


def test_an_embedded_file_counts_against_the_limits_of_the_one_around_it(monkeypatch):
    content = with_object(saved(Workbook()))
    monkeypatch.setattr(archive, "MAX_MEMBERS", len(members(content)) + 1)
    with pytest.raises(UserError, match="over the limit"):
        parse(content)
