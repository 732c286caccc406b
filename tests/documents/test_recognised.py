import msgspec

from reflectnet.documents.assembly import extracted
from reflectnet.documents.document import Place
from reflectnet.documents.parts import Cell, Part, Table
from reflectnet.documents.recognised import marked
from reflectnet.retrieval.packing import pack, unpack


def scanned():
    table = Table([[Cell("Item"), Cell("Fee")], [Cell("Mooring"), Cell("$1,850")]], places=[Place(page=2)] * 2)
    typed = Part("paragraph", "The typed fee is $1,850 a year.", place=Place(page=1))
    return marked(extracted([typed, table]), {2: {"$1,850": 0.6}})


def certainty_at(document, start, length):
    return document.certainty(document.words_at(start, start + length))


def test_a_doubtful_figure_is_uncertain_only_on_its_own_page():
    document = scanned()
    assert certainty_at(document, document.text.rindex("1,850"), 5) == 0.6
    assert certainty_at(document, document.text.index("1,850"), 5) == 1
    assert certainty_at(document, document.text.index("Mooring"), 7) == 1


def test_only_the_scanned_page_is_cited_as_ocr():
    assert [str(place) for _, place in scanned().places] == ["page 1", "page 2, read by OCR"]


def test_a_place_is_cited_from_the_outside_in():
    place = Place(sheet="Fees", row=4, message="from Accounts", attachment="fees.xlsx", remark="hidden column")
    assert str(place) == "message from Accounts, attachment fees.xlsx, sheet Fees, row 4, hidden column"


def test_an_index_keeps_doubts_and_reads_a_place_with_five_fields():
    document = scanned()
    stored = unpack(pack(document))
    assert (stored.doubts, list(stored.places)) == (document.doubts, document.places)
    assert msgspec.convert([3, None, None, None, None], Place) == Place(page=3)
