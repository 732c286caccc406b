"""Seeded damage to the smaller formats. Whatever is done to a file, it is read or refused in our own words."""

import random
from io import BytesIO
from zipfile import ZipFile

import pytest

from reflectnet import UserError, parse
from tests.documents.packing import book, letter, mailbox, opendocument, outlook, outlook_storage, zipped
from tests.documents.reading import check_consistent, damaged

ROUNDS = 60
CELL = '<table:table-cell table:number-columns-repeated="2"><text:p>Fee 410</text:p></table:table-cell>'
TABLE = f'<table:table table:name="A"><table:table-row table:number-rows-repeated="3">{CELL}</table:table-row>'
TABLE += "</table:table>"
LIST = '<text:h text:outline-level="2">Kit</text:h><text:list><text:list-item><text:p>Oar</text:p></text:list-item>'
FRAME = f'<draw:page><draw:frame svg:x="1.5cm" svg:width="2in">{TABLE}</draw:frame></draw:page>'
LETTER = letter("Café\n\n> old", "Zoë", html="<p>New<blockquote type=cite>old", attached={"é.csv": b"a,b\n1,2"})
LETTER.add_attachment(letter("Inner"))
for number, part in enumerate(part for part in LETTER.walk() if part.get_content_maintype() == "multipart"):
    part.set_boundary(f"part{number}")  # or it would be random
FILES = {
    "odt": opendocument("text", f"{LIST}</text:list>{TABLE}"),
    "ods": opendocument("spreadsheet", TABLE),
    "odp": opendocument("presentation", FRAME),
    "epub": book({"a.xhtml": "<h1>Tides</h1><p>Six.</p>"}, '<li><a href="t/a.xhtml">Sea</a></li>'),
    "eml": bytes(LETTER),
    "mbox": mailbox(LETTER, LETTER),
    "msg": outlook({0x0037: "Fees", 0x1000: "It is 410."}, [outlook_storage(8, {0x3707: "a.txt", 0x3701: b"Oar"})]),
    "rtf": rb"{\rtf1\ansicpg1252{\fonttbl{\f0\fcharset0 A;}}{\b Fees\par}\u8364?\'e9{\footnote Net}\par"
    rb"\trowd\clvmrg\cellx9\clmrg\cellx90\intbl a\cell b\cell\row\pard{\pict\bin1 a}End}",
}


def damaged_within(content, rng):
    """The zip stays sound, so that the damage reaches its XML."""
    with ZipFile(BytesIO(content)) as package:
        members = {name: package.read(name) for name in package.namelist()}
    name = rng.choice(sorted(members))
    return zipped(members | {name: damaged(members[name], rng)})


@pytest.mark.parametrize("format", FILES)
def test_a_damaged_file_is_read_or_refused(format):
    rng, content, read_count = random.Random(format), FILES[format], 0
    for round in range(ROUNDS):
        damage = damaged_within if content.startswith(b"PK") and round % 3 else damaged
        try:
            check_consistent(parse(damage(content, rng), format))
            read_count += 1
        except UserError as error:
            assert any(way in str(error).lower() for way in ("damaged", "limit", "save it")), error
    assert read_count
