import random
import re

import docx
import pytest
from openpyxl import Workbook
from pptx import Presentation

from reflectnet import UserError, parse
from reflectnet.documents import limits
from reflectnet.documents.office import archive, excel
from tests.documents.office.files import members, saved, zipped
from tests.documents.reading import check_read_or_refused, damaged

COMPOUND = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"


def word():
    file = docx.Document()
    file.add_paragraph("Tern", "List Number")
    table = file.add_table(2, 2)
    table.cell(0, 0).merge(table.cell(1, 0)).text = "Oban"
    parts = members(saved(file))
    parts["word/styles.xml"] = re.sub(
        rb'<w:style w:type="table".*?</w:style>', b"", parts["word/styles.xml"], flags=re.S
    )
    return parts | {"word/stylesWithEffects.xml": b"<a/>"}, "word/document.xml"


def slides():
    file = Presentation()
    slide = file.slides.add_slide(file.slide_layouts[1])
    slide.shapes.title.text = "Tern"
    slide.shapes.add_table(2, 2, 0, 0, 9, 9).table.cell(0, 0).text = "Oban"
    return members(saved(file)), "ppt/slides/slide1.xml"


def workbook():
    file = Workbook()
    file.active.append(["Tern", 1.5, True])
    file.active.merge_cells("A1:A2")
    return members(saved(file)), "xl/worksheets/sheet1.xml"


each_format = pytest.mark.parametrize("make", [word, slides, workbook])


@each_format
def test_a_file_is_known_by_its_bytes_whatever_its_name(make):
    assert "Tern" in parse(zipped(make()[0]), source="notes.txt").text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (COMPOUND, "older, binary kind"),
        (COMPOUND + "EncryptedPackage".encode("utf-16-le"), "needs a password"),
        (zipped({"mimetype": "opendocument"}), "a zip, but no .docx"),
        (zipped({"word/document.xml": "a"})[:40], "damaged or cut short"),
        (b"", "no docx file"),
    ],
    ids=range(5),
)
def test_what_is_not_read_is_refused_with_its_cause(content, message):
    with pytest.raises(UserError, match=rf"a\.docx: .*{message}"):
        parse(content, source="a.docx")


@each_format
@pytest.mark.parametrize(
    ("limit", "unit"),
    [("MAX_XML_BYTES", "bytes of XML"), ("MAX_UNPACKED_BYTES", "bytes"), ("MAX_NODES", "XML elements and attributes")],
)
def test_a_small_file_that_unpacks_past_a_limit_is_refused(make, limit, unit, monkeypatch):
    parts, main = make()
    monkeypatch.setattr(archive, limit, 10**6)
    content = zipped(parts | {main: b"<a>" + b"<b/>" * 10**6})
    with pytest.raises(UserError, match=rf"unpacks to over the limit of 1,000,000 {unit}\."):
        parse(content)


@each_format
def test_entities_are_refused(make):
    parts, main = make()
    with pytest.raises(UserError, match="damaged"):
        parse(zipped(parts | {main: parts[main].replace(b"<", b'<!DOCTYPE a [<!ENTITY b "c">]><', 1)}))


def test_cells_that_share_a_long_text_count_it_each_time(monkeypatch):
    monkeypatch.setattr(excel, "MAX_CHARACTERS", 10**4)
    file = Workbook()
    file.active.append(["a" * 1000] * 11)
    with pytest.raises(UserError, match="over the limit of 10,000 characters"):
        parse(saved(file))


def test_a_merged_range_as_large_as_the_sheet_is_one_cell():
    parts, main = workbook()
    assert parse(zipped(parts | {main: parts[main].replace(b"A1:A2", b"A1:XFD1048576")})).words[0] == "Tern"


@each_format
def test_a_damaged_file_is_read_or_refused(make, seed=0):
    rng, (parts, main), outcomes = random.Random(seed), make(), set()
    values = [b'"0"', b'"-1"', b'"999999999999"', b'"x"', b'""', b'"1e9"']
    for _ in range(30):
        name = rng.choice([main, main, rng.choice(sorted(parts))])
        odd = re.sub(rb'"\w{1,8}"', lambda old: rng.choice(values) if rng.random() < 0.1 else old[0], parts[name])
        fewer = re.sub(rb"<[^<>]*/>", lambda old: old[0] * (rng.random() < 0.8), parts[name])
        contents = [zipped(parts | {name: each}) for each in (odd, fewer, damaged(parts[name], rng))]
        outcomes |= {check_read_or_refused(each, None) for each in (*contents, damaged(zipped(parts), rng))}
    assert outcomes == {True, False}


@each_format
def test_too_many_paragraphs_and_cells_are_refused(make, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ELEMENTS", 1)
    with pytest.raises(UserError, match="over the limit of 1 paragraphs"):
        parse(zipped(make()[0]))


@each_format
def test_strict_open_xml_is_read_as_the_usual_kind(make):
    parts = make()[0]
    usual = re.compile(rb"http://schemas.openxmlformats.org/(officeDocument|\w+ml)/2006/")
    strict = {name: usual.sub(rb"http://purl.oclc.org/ooxml/\1/", content) for name, content in parts.items()}
    assert strict != parts and parse(zipped(strict)).text == parse(zipped(parts)).text


@each_format
@pytest.mark.parametrize("target", ["../NULL", "#top", "media/lost%20one.png"])
def test_a_link_to_nothing_is_passed_over(make, target):
    link = f'<Relationship Id="lost" Type="x/image" Target="{target}"/></Relationships>'.encode()
    assert (
        "Tern" in parse(zipped({name: xml.replace(b"</Relationships>", link) for name, xml in make()[0].items()})).text
    )


@each_format
def test_a_file_that_has_lost_its_body_a_slide_or_a_sheet_is_refused(make):
    parts, main = make()
    with pytest.raises(UserError, match="damaged"):
        parse(zipped({name: content for name, content in parts.items() if name != main}))
