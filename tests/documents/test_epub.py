import pytest

from reflectnet import UserError, parse
from tests.documents.packing import book
from tests.documents.reading import cited, lines


def entry(address, title, inner=""):
    return f'<li><a href="t/{address}">{title}</a>{inner and f"<ol>{inner}</ol>"}</li>'


def test_chapters_are_read_in_the_spines_order_and_cited_by_their_titles():
    pages = {"z.xhtml": "<h2>Tides</h2><p>High at six.</p>", "m.xhtml": "<p>Low at noon.</p>", "a.xhtml": "<p>Pay.</p>"}
    document = parse(
        book(pages, entry("z.xhtml", "1. The sea", entry("z.xhtml#t", "Tides")) + entry("a.xhtml", "Fees"))
    )
    assert lines(document)[2:] == [
        "[Harbour guide > Tides] High at six.",
        "[Harbour guide > Tides] Low at noon.",
        "[Harbour guide] Pay.",
    ]
    assert [cited(document, words) for words in ("Low", "Pay")] == ['chapter "1. The sea"', 'chapter "Fees"']


def test_a_file_of_several_chapters_is_not_cited_as_the_first():
    document = parse(book({"a.xhtml": "<p>One.</p><p>Two.</p>"}, entry("a.xhtml", "I") + entry("a.xhtml#b", "II")))
    assert cited(document, "Two") == ""


def test_page_numbers_and_what_the_style_sheet_hides_are_not_read():
    page = '<p>It is 41<span role="doc-pagebreak">7</span>0.<a id="x"/></p><p class="draft">It is 9.</p>'
    content = book({"a.xhtml": page}, others={"b/look.css": ".draft { display: none }"})
    assert parse(content).text == "Harbour guide\n\nIt is 410."


def test_a_locked_book_is_refused_but_a_locked_font_is_no_matter():
    def locked(path):
        lock = f'<encryption><CipherReference URI="{path}"/></encryption>'
        return book({"a.xhtml": "<p>Open.</p>"}, others={"META-INF/encryption.xml": lock})

    assert parse(locked("b/font.otf")).text.endswith("Open.")
    with pytest.raises(UserError, match="locked by DRM"):
        parse(locked("b/t/a.xhtml"))
