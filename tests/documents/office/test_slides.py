from datetime import date
from io import BytesIO

import pytest
from openpyxl import Workbook
from PIL import Image
from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import XL_CHART_TYPE
from pptx.enum.shapes import MSO_SHAPE
from pptx.util import Cm

from reflectnet import parse
from tests.documents.office.files import edited, members, saved, zipped
from tests.documents.reading import lines

BOX = Cm(1), Cm(5), Cm(20), Cm(5)


@pytest.fixture
def file():
    return Presentation()


def add_slide(file, title=None, body=None):
    slide = file.slides.add_slide(file.slide_layouts[1 if body else 5 if title else 6])
    for placeholder, text in zip(slide.placeholders, (title, body), strict=False):
        placeholder.text = text
    return slide


def test_a_slide_is_read_under_its_title_from_the_top_down_and_then_its_notes(file):
    add_slide(file, "Kit", "a coat\na flask").notes_slide.notes_text_frame.text = "Mention boots."
    slide = add_slide(file)
    slide.shapes.add_textbox(Cm(1), Cm(9), Cm(5), Cm(1)).text = "Below."
    slide.shapes.add_group_shape().shapes.add_textbox(*BOX).text = "Above."
    document = parse(saved(file))
    assert lines(document) == ["Kit", "[Kit] - a coat - a flask", "[Kit] Mention boots.", "Above.", "Below."]
    assert [document.place_at(document.text.index(word)).slide for word in ("boots", "Above")] == [1, 2]


def test_struck_text_and_note_marks_are_not_read(file):
    paragraph = add_slide(file).shapes.add_textbox(*BOX).text_frame.paragraphs[0]
    for text, style in [("It costs ", {}), ("50", {"strike": "sngStrike"}), ("30", {}), ("1", {"baseline": "30000"})]:
        (run := paragraph.add_run()).text = text
        run.font._element.attrib.update(style)
    assert parse(saved(file)).text == "It costs 30"


def test_tables_and_the_figures_behind_charts_are_read_by_rows(file):
    table = add_slide(file, "Fleet").shapes.add_table(3, 3, *BOX).table
    table.cell(1, 0).merge(table.cell(2, 0))
    texts = ["Port", "Boat", "Seats", "Oban", "Tern", "40", "", "Skua", "12"]
    for cell, text in zip(table.iter_cells(), texts, strict=True):
        cell.text = text
    figures = CategoryChartData(number_format="0%")
    figures.categories = ["May", "June"]
    figures.add_series("Full", [0.25, 0.5])
    figures.add_series("Late", [0.1, 0.2])
    add_slide(file, "Trips").shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, *BOX, figures)
    found = lines(parse(saved(file)))
    assert found[3] == "[Fleet] Port: Oban; Boat: Skua; Seats: 12" and found[-1] == "[Trips] June; Full: 50%; Late: 20%"


def test_hidden_slides_and_slides_of_pictures_are_named(file):
    add_slide(file, "Shown")
    add_slide(file, "Draft").element.set("show", "0")
    Image.new("L", (1, 1)).save(picture := BytesIO(), "PNG")
    add_slide(file).shapes.add_picture(picture, *BOX)
    document = parse(saved(file))
    assert document.text == "Shown"
    assert document.notices == ("not read, as hidden: slide 2", "not read, as pictures with no text: slide 3")


def add_box(shapes, text, left, top, is_bold=False, width=6):
    box = shapes.add_textbox(Cm(left), Cm(top), Cm(width), Cm(1.5))
    box.text = text
    box.text_frame.paragraphs[0].runs[0].font.bold = is_bold
    return box


def with_grid(file, rows, is_bold):
    shapes = add_slide(file).shapes
    for row, texts in reversed(list(enumerate(rows))):
        for column, text in enumerate(texts):
            add_box(shapes, text, 1 + 8 * column, 1 + 2 * row + 0.2 * column, is_bold(row, column))
    return lines(parse(saved(file)))


def test_cards_are_read_one_at_a_time(file):
    rows = [["Tern", "Skua"], ["Ida", "Tom"], ["Auk", "Gull"], ["Bo", "Una"]]
    expected = ["[Tern] Tern: Ida", "[Skua] Skua: Tom", "[Auk] Auk: Bo", "[Gull] Gull: Una"]
    assert with_grid(file, rows, lambda row, _: row % 2 == 0) == expected


def test_a_card_may_be_one_box(file):
    assert with_grid(file, [["40\nSeats", "12\nCrew"]], lambda *_: True) == ["[40] 40: Seats", "[12] 12: Crew"]


def test_labels_beside_their_values_are_read_across(file):
    assert with_grid(file, [["Pilot", "Ida"], ["Port", "Leith"]], lambda _, column: column == 0) == [
        *("Pilot", "Ida", "Port", "Leith")
    ]


def test_a_table_that_is_drawn_with_boxes_is_one(file):
    rows = [["Boat", "Pilot"], ["Tern", "Ida"], ["Skua", "Tom"]]
    assert with_grid(file, rows, lambda row, _: row == 0)[-1] == "Boat: Skua; Pilot: Tom"


def test_the_two_sides_of_a_comparison_stay_apart(file):
    slide = file.slides.add_slide(file.slide_layouts.get_by_name("Comparison"))
    for placeholder, text in zip(slide.placeholders, ["Fares", "Day", "ten\ncheap", "Night", "twenty"], strict=True):
        placeholder.text = text
    text = " ".join(parse(saved(file)).text.replace("- ", "").split())
    assert text == "Fares Day ten cheap Night twenty"


def test_what_the_audience_cannot_see_is_not_read(file):
    shapes = add_slide(file).shapes
    add_box(shapes, "Beside", -9, 1)
    add_box(shapes, "Hidden", 1, 1).element[0][0].set("hidden", "true")
    add_box((hidden := shapes.add_group_shape()).shapes, "Grouped", 1, 3)
    hidden.element[0][0].set("hidden", "1")
    add_box((moved := shapes.add_group_shape()).shapes, "Moved", 1, 3)
    moved.top = Cm(40)
    add_box(shapes, "Covered", 1, 6)
    cover = shapes.add_shape(MSO_SHAPE.RECTANGLE, 0, Cm(5), Cm(9), Cm(4))
    cover.text = "Seen"
    for shape in (cover, add_box(shapes, "White", 1, 12)):
        shape.text_frame.paragraphs[0].runs[0].font.color.rgb = RGBColor(255, 255, 255)
    assert parse(saved(file)).text == "Seen"


def with_chart(file, figures):
    add_slide(file).shapes.add_chart(XL_CHART_TYPE.LINE, *BOX, figures)
    content = saved(file)
    return content, next(name for name in members(content) if name.startswith("ppt/charts/chart"))


def test_a_charts_categories_keep_their_outer_level(file):
    figures = CategoryChartData()
    for port in ("Oban", "Leith"):
        category = figures.add_category(port)
        category.add_sub_category("May")
        category.add_sub_category("June")
    figures.add_series("Trips", [1, 2, 3, 4])
    assert lines(parse(with_chart(file, figures)[0]))[-1] == "Leith June; Trips: 4"


def test_a_charts_dates_follow_its_calendar(file):
    figures = CategoryChartData()
    figures.categories = [date(2020, 3, 4)]
    figures.add_series("Trips", [1])
    assert "2024-03-05" in parse(edited(*with_chart(file, figures), b'date1904 val="0"', b'date1904 val="1"')).text


def test_a_treemap_is_read_by_rows(file):
    figures = CategoryChartData()
    figures.categories = ["unused"]
    content, name = with_chart(file, figures)
    treemap = """<chartSpace xmlns="http://schemas.microsoft.com/office/drawing/2014/chartex"><chartData><data id="3">
    <strDim type="cat"><f>A1</f><lvl><pt idx="0">Tern</pt></lvl><lvl><pt idx="0">Oban</pt></lvl></strDim>
    <numDim type="size"><lvl formatCode="0%"><pt idx="0">0.25</pt></lvl></numDim></data></chartData>
    <chart><series><tx><txData><v>Share</v></txData></tx><dataId val="3"/></series></chart></chartSpace>"""
    assert lines(parse(zipped(members(content) | {name: treemap})))[-1] == "Oban Tern; Share: 25%"


def test_an_embedded_workbook_is_read_on_its_slide(file):
    book = Workbook()
    book.active.append(["Tern", 4])
    add_slide(file, "Fleet").shapes.add_ole_object(BytesIO(saved(book)), "Excel.Sheet.12", *BOX)
    document = parse(saved(file))
    assert lines(document)[-1] == "[Fleet] Tern: 4" and str(document.place_at(len(document.text) - 1)) == "slide 1"
