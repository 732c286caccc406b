from types import SimpleNamespace

from reflectnet import parse
from reflectnet.documents.annotation import Annotation
from reflectnet.documents.assembly import extracted
from reflectnet.documents.document import Place
from reflectnet.documents.matching import occurrences
from reflectnet.documents.parts import Part
from reflectnet.reading.answer import Answer
from reflectnet.reading.quoting import quoted


def answer_of(document, *texts):
    spans = tuple(occurrences(document, text)[0] for text in texts)
    answer = Annotation(document.passage_at(spans[0].start), spans)
    return quoted(SimpleNamespace(answer=answer, confidence=SimpleNamespace(value=0.5, calibrated=True)), document, "a")


def test_the_text_has_no_markup_while_spans_are_slices():
    source = "# Ferry\n\n## Crew\n\nIt was run\nby [Ida](x.md) and **Ren&eacute;** alone."
    answer = answer_of(parse(source, "markdown"), "Ida and René")
    (span,) = answer.spans
    assert (answer.text, span.text) == ("Ida and René", "Ida](x.md) and **Ren&eacute;")
    assert source[span.start : span.end] == span.text == answer.to_pipeline()["answer"]
    assert answer.citation == "a, line 6, Ferry > Crew"


def test_an_answer_in_several_rows_has_them_all_as_its_passage():
    document = parse("<table><tr><th>Boat<th>Port<tr><td>Tern<td>Leith<tr><td>Skua<td>Oban<tr><td>Auk<td>Hull", "html")
    answer = answer_of(document, "Tern", "Skua")
    assert (answer.passage, answer.labelled_row) == ("Tern | Leith\nSkua | Oban", "Boat: Tern; Port: Leith")
    assert answer.to_dict()["extracted"] == {"a": document.text}


def test_the_page_is_the_one_that_the_answer_starts_on():
    document = extracted([Part("paragraph", "It ran from 1907.", place=Place(page=3), turns=[(12, Place(page=4))])])
    assert [answer_of(document, text).to_dict()["place"] for text in ("ran", "1907")] == [{"page": 3}, {"page": 4}]


def test_a_citation_names_a_sheet_once():
    answer = Answer(source="fleet.xlsx", headings=("North", "Trips"), place=Place(sheet="North", row=6))
    assert answer.citation == "fleet.xlsx, sheet North, row 6, Trips"


def test_neighbouring_parts_keep_the_words_that_join_them_and_others_get_commas():
    document = parse("Pay by **cash**, cheque or card, if you can, or by wire.\n\nAnd so on.", "markdown")
    answer = answer_of(document, "cash", "cheque", "card", "wire")
    assert (answer.text, answer.rendered) == ("cash, cheque or card, wire", ("cash", "cheque", "card", "wire"))
