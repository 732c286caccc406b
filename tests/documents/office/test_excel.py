import random
from datetime import date, datetime, time
from io import BytesIO

import pytest
import xlsxwriter
from openpyxl import Workbook
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font, PatternFill
from openpyxl.utils.datetime import CALENDAR_MAC_1904, CALENDAR_WINDOWS_1900

from reflectnet import parse
from reflectnet.documents.office.cell_formats import shown
from tests.documents.office.files import edited, saved
from tests.documents.reading import lines


def book(*rows, name="Sheet1"):
    file = Workbook()
    file.active.title = name
    for row in rows:
        file.active.append(row)
    return file


def test_a_row_has_its_sheet_title_and_merged_headers_and_its_place():
    file = book(
        ["Trips made"], [], ["Port", "Boats"], [None, "May", "June"], ["Oban", 4], [None, None, 5], name="North"
    )
    for cells in ("A1:C1", "A3:A4", "B3:C3", "A5:A6"):
        file.active.merge_cells(cells)
    document = parse(saved(file))
    assert lines(document)[-1] == "[North > Trips made] Port: Oban; Boats June: 5"
    assert str(document.place_at(len(document.text) - 1)) == "sheet North, row 6"


@pytest.mark.parametrize("epoch", [CALENDAR_WINDOWS_1900, CALENDAR_MAC_1904])
@pytest.mark.parametrize(
    ("value", "code", "expected"),
    [
        (date(2024, 3, 5), "mm-dd-yy", "2024-03-05"),
        (datetime(2024, 3, 5, 14, 7), "ddd d mmmm yyyy h:mm AM/PM", "Tue 5 March 2024 2:07 PM"),
        (date(9999, 12, 31), "yyyy-mm-dd", "9999-12-31"),
        (time(9, 30), "hh:mm", "09:30"),
        (0.125, "0.0%", "12.5%"),
        (True, "General", "TRUE"),
    ],
)
def test_a_cell_is_read_as_it_is_shown(value, code, expected, epoch):
    file = book([value])
    file.epoch, file.active["A1"].number_format = epoch, code
    assert parse(saved(file)).text == expected


@pytest.mark.parametrize(
    ("number", "code", "expected"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (1234567890123, "General", "1234567890123"),
        (2.675, "0.00", "2.68"),
        (-1234.5, '"$"#,##0.00_);[Red]\\("$"#,##0.00\\)', "($1,234.50)"),
        (1234.5, "#,##0.00\\ [$€-407]", "1,234.50 €"),
        (0, '#,##0;-#,##0;"nil"', "nil"),
        (2_500_000, '0.0,,"m"', "2.5m"),
        (501, "00000", "00501"),
        (5551234567, "[<=9999999]###-####;(###) ###-####", "(555) 123-4567"),
        (12345, "0.00E+00", "1.23E+04"),
        (1.75, "# ?/?", "1 3/4"),
        (1.5, "[h]:mm", "36:00"),
    ],
)
def test_number_formats(number, code, expected):
    assert shown(number, code) == expected


def test_any_number_in_any_format_is_some_text():
    rng = random.Random(0)
    tokens = [*'0#?.,%/;-@"\\ dmyhs5', "E+", "[h]", "[>1]", "[$€]", "AM/PM", "General", "00"]
    for _ in range(5000):
        number = rng.choice([0, 1, -1, 1e300, 1e-300, 45356.6, rng.uniform(-1e6, 1e6), float("nan"), 10**400])
        assert len(shown(number, "".join(rng.choices(tokens, k=rng.randint(1, 8))))) < 1500


def test_struck_cells_and_note_marks_are_not_read():
    marked = CellRichText("1907", TextBlock(InlineFont(vertAlign="superscript"), "4"))
    file = book(["Boat", "Built", "Price"], ["Tern", marked, 50], ["Skua", 1911, 30])
    file.active["C2"].font = Font(strike=True)
    assert lines(parse(saved(file)))[1] == "Boat: Tern; Built: 1907"


def test_hidden_sheets_and_formulas_without_a_value_are_told_of():
    file = book(["Total", "=1+2"])
    file.create_sheet("Old").append(["secret"])
    file["Old"].sheet_state = "hidden"
    document = parse(saved(file))
    assert document.text == "Total"
    assert "1 of the formulas in sheet Sheet1" in document.notices[0] and "hidden: sheet Old" in document.notices[1]


def test_a_far_cell_costs_nothing():
    file = book(["Boat", "Port"], ["Tern", "Leith"])
    file.active["XFD1048576"] = "End"
    assert parse(saved(file)).text == "Boat | Port\nTern | Leith\n\nEnd"


def written(fill):
    """By a program that cannot calculate."""
    with xlsxwriter.Workbook(stream := BytesIO(), {"in_memory": True}) as file:
        fill(file.add_worksheet())
    return parse(stream.getvalue())


def test_the_zero_that_stands_in_for_a_formulas_value_is_not_read():
    def fill(sheet):
        sheet.write_column("A1", ["Spent", "Owed", "Known", "May", "June"])
        sheet.write_column("B1", [0, "=B1+7"])
        sheet.write_formula("B3", "=B1+9", None, 9)
        sheet.write_array_formula("B4:B5", "{=B1:B2*2}")

    document = written(fill)
    assert document.text == "Spent | 0\nOwed\nKnown | 9\nMay\nJune" and "3 of the formulas" in document.notices[0]


def test_a_zero_that_excel_calculated_is_read():
    content = edited(saved(book(["Owed", "=1-1"])), "xl/worksheets/sheet1.xml", b"<v></v>", b"<v>0</v>")
    assert parse(edited(content, "xl/workbook.xml", b'fullCalcOnLoad="1"', b"")).text == "Owed | 0"


def test_a_cell_in_a_hidden_column_or_row_is_cited_as_hidden():
    file = book(["Boat", "Cost", "Tax", "Fare"], ["Tern", 31, 32, 33], ["Skua", 41, 42, 43])
    file.active.column_dimensions.group("B", "C", hidden=True)
    file.active.row_dimensions[3].hidden = True
    document = parse(saved(file))
    assert [str(document.place_at(document.text.index(cell))) for cell in ("Tern", "32", "33", "43")] == [
        "sheet Sheet1, row 2",
        "sheet Sheet1, row 2, hidden column",
        "sheet Sheet1, row 2",
        "sheet Sheet1, row 3, hidden row",
    ]


def test_cells_that_their_style_blanks_are_not_read_and_ticks_are():
    file = book(["white", "blank", "on navy", "P"])
    file.active["A1"].font = file.active["C1"].font = Font(color="FFFFFF")
    file.active["B1"].number_format = ";;;"
    file.active["C1"].fill = PatternFill("solid", "000080")
    file.active["D1"].font = Font(name="Wingdings 2")
    assert parse(saved(file)).text == "on navy | ✓"


def test_a_text_box_is_read_and_cited_by_its_row():
    document = written(lambda sheet: sheet.insert_textbox("C7", "No dogs.\nNo bikes."))
    assert lines(document) == ["No dogs.", "No bikes."] and str(document.place_at(0)) == "sheet Sheet1, row 7, text box"


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("xl/styles.xml", b'<color theme="1"/>', b'<color rgb="red"/><family val="34"/>'),
        ("xl/styles.xml", b'"gray125"', b'"dotted"'),
        ("xl/worksheets/sheet1.xml", b"<sheetPr>", b'<sheetPr odd="1"><tabColor rgb="F00"/>'),
    ],
)
def test_a_quirk_in_the_styling_refuses_nothing(name, old, new):
    assert parse(edited(saved(book(["Tern", 4])), name, old, new)).text == "Tern | 4"


def test_a_date_that_is_written_out_is_shown_in_its_format():
    file = book([date(2024, 3, 5)])
    file.iso_dates, file.active["A1"].number_format = True, "d mmm yyyy"
    assert parse(saved(file)).text == "5 Mar 2024"
