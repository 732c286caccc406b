import json
import math
from types import SimpleNamespace

import pytest

from reflectnet import parse
from reflectnet.documents.annotation import Annotation, Span
from reflectnet.documents.assembly import extracted
from reflectnet.documents.document import Place
from reflectnet.documents.matching import occurrences
from reflectnet.documents.parts import Part
from reflectnet.reading.answer import Answer
from reflectnet.reading.driver import Cited, Result
from reflectnet.reading.quoting import answer_from, quoted
from reflectnet.scoring.verdict import Confidence, Verdict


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
    assert answer.passage == "Tern | Leith\nSkua | Oban"
    assert answer.labelled_row == "Boat: Tern; Port: Leith\nBoat: Skua; Port: Oban"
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


def cited_passage(document, first, last, confidence=0.5, threshold=0.0):
    """From one word to another."""
    span = Span(occurrences(document, first)[0].start, occurrences(document, last)[0].end)
    sureness = Confidence(confidence, threshold, calibrated=True)
    return Cited(Verdict(Annotation(span), sureness, sureness, sureness), document, document.source)


def test_a_passage_that_starts_and_ends_inside_paragraphs_is_only_those_words():
    document = parse("Skip this. Boats are **red** here.\n\n- One is [old](x.md) now\n- Two is new. Skip", "markdown")
    answer = quoted(*cited_passage(document, "Boats", "new"))
    assert (answer.type, answer.text) == ("long_only", "Boats are red here.\n- One is old now\n- Two is new")
    assert answer.passage == answer.to_pipeline()["answer"] == document.text[answer.passage_start : -len(". Skip")]


def test_a_passage_of_several_rows_has_each_with_its_headers():
    document = parse("| Boat | Port |\n|-|-|\n| Auk | Hull |\n| Tern | Leith |\n| Skua | Oban |\n", "markdown")
    answer = quoted(*cited_passage(document, "Tern", "Oban"))
    assert answer.labelled_row == "Boat: Tern; Port: Leith\nBoat: Skua; Port: Oban"
    assert answer.text == "Tern; Leith\nSkua; Oban"


@pytest.mark.parametrize(
    ("confidence", "threshold", "reason"),
    [
        (0.7, 0.6, None),
        (0.1, -math.inf, None),
        (0.2, 0.6, "unsure"),
        (0.19, 0.6, "not_found"),
        (0.9, math.inf, "conflict"),
    ],
)
def test_a_reply_has_its_reason_and_the_extracted_text_of_all_that_it_cites(confidence, threshold, reason):
    documents = [parse(f"<p>It is {name} now", "html", name) for name in ("red", "blue", "green")]
    best, near, rival = (cited_passage(document, "It", "now", confidence, threshold) for document in documents)
    disagreeing = [best, rival] if reason == "conflict" else []
    answer = answer_from(Result([best], False, False, [best, near], disagreeing, meaning_is_complete=False))
    assert (answer.reason, bool(answer), answer.meaning_incomplete) == (reason, reason is None, True)

    fields = json.loads(json.dumps(answer.to_dict(), allow_nan=False))
    assert fields["reason"] == reason and len(fields["disagreeing"]) == len(disagreeing)
    assert [passage["text"] for passage in fields["closest"]] == ["It is red now", "It is blue now"]
    for cited in fields["closest"] + fields["disagreeing"]:
        [span] = cited["answers"]
        assert fields["extracted"][cited["source"]][span["start"] : span["end"]] == cited["text"]


def test_a_likely_passage_with_an_unlikely_span_is_unsure_and_no_text_is_not_found():
    assert Answer(confidence=0.05, closest=(Answer("long_only", confidence=0.5),)).reason == "unsure"
    assert answer_from(Result([], False, False, [], [], True)).reason == "not_found"


@pytest.mark.parametrize("threshold", [0.5, 0.9])
@pytest.mark.parametrize(
    ("question", "text", "subjects"),
    [
        ("How long is it?", "It is for a year now", []),
        ("Wie lange ist die Frist?", "It is for a year now", ["The question"]),
        ("How long is it?", "It gilt für ein Jahr und kann nicht verlängert werden now", ["The cited text"]),
    ],
)
def test_another_language_is_not_calibrated_and_has_a_notice(question, text, subjects, threshold):
    best = cited_passage(parse(text), "It", "now", 0.7, threshold)
    answer = answer_from(Result([best], False, False, [best], [], True), question)
    fields = answer.to_dict()
    assert [notice.partition(" does not")[0] for notice in fields.get("notices", ())] == subjects
    assert fields["calibrated"] == fields["closest"][0]["calibrated"] == (not subjects)


def test_a_numbered_heading_does_not_read_as_a_second_page():
    answer = Answer(source="a.pdf", place=Place(page=2), headings=("4. Fees", "4.1 Late"))
    assert answer.citation == "a.pdf, page 2, under 4. Fees > 4.1 Late"
