import io
import json
import sys

import pytest

from reflectnet import Answer, Quote
from reflectnet.cli.ask import as_text
from reflectnet.documents.document import Place


@pytest.fixture
def ask(command, tiny_model):
    return lambda *arguments, **options: command("ask", "when", "--model", tiny_model, *arguments, **options)


def test_json_has_offsets_into_the_file_or_into_the_extracted_text(ask, tmp_path):
    (tmp_path / "a.md").write_text(notes := "\n\nIt was *opened* in 1932.\n")
    given = json.loads(ask(tmp_path / "a.md", "--json", "--always-answer").out)
    assert (given["source"], given["passage"], given["extracted"]) == (str(tmp_path / "a.md"), notes[2:-1], {})
    assert given["answers"] and all(notes[a["start"] : a["end"]] == a["text"] for a in given["answers"])

    (tmp_path / "b.html").write_text("<p>It was <i>opened</i> in 1932.")
    given = json.loads(ask(tmp_path / "*.html", "--json", "--always-answer").out)
    assert given["extracted"] == {given["source"]: "It was opened in 1932."}


def test_standard_input_is_read_and_no_answer_is_no_error(ask, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"<p>Opened in 1932")))
    given = json.loads(ask("--json", "--always-answer", "--format", "html").out)
    assert (given["source"], given["passage"]) == ("standard input", "Opened in 1932")
    given = json.loads(ask("-", "--json").out)
    assert (given["type"], given["answers"], given["confidence"]) == ("no_answer", [], 0)
    assert ask().out == "No answer.\n"


@pytest.mark.parametrize("options", [(), ("--json",)])
def test_control_characters_of_a_document_or_its_name_do_not_reach_the_terminal(ask, tmp_path, options):
    (tmp_path / "a\x1b[2J.txt").write_text("in \x1b]0;x\x07 1932 \x9b2J\x7f \u202e of\rcourse", encoding="utf-8")
    out = ask(tmp_path, "--always-answer", "--top-k", 3, *options).out
    assert "1932" in out and out.replace("\n", "").isprintable()


def test_a_bad_file_is_named_before_the_model_is_loaded(command, tmp_path):
    (tmp_path / "a.bin").write_bytes(b"\0\1")
    error = command("ask", "when", tmp_path / "a.bin", "--model", tmp_path / "absent", fails=True).error
    assert error.startswith(f"{tmp_path / 'a.bin'}: a binary file")


def test_the_answer_is_highlighted_in_its_passage():
    spans = Quote("red", 14, 17), Quote("blue", 22, 26)
    answer = Answer("multi_span", spans, 0.714, True, "Was red and blue.", 10, "a.md")
    assert as_text(answer, colour=False) == "red, blue\n\n    Was [[red]] and [[blue]].\n\na.md, confidence 0.71"
    assert "\x1b[7mred\x1b[0m" in as_text(answer, colour=True)
    long = Answer("single_span", (Quote("b", 5000, 5001),), 0.5, False, "a" * 5000 + "b" + "c" * 5000, 0, "a.md")
    shown = as_text(long, colour=False)
    assert f"...{'a' * 400}[[b]]{'c' * 400}..." in shown and shown.endswith("(not calibrated)")


def test_an_answer_is_shown_with_its_row_and_where_to_find_it():
    spans, place = (Quote("40", 7, 9),), Place(sheet="Fleet", row=2)
    answer = Answer(
        "single_span", spans, 0.9, True, "Tern | 40", 0, "a.xlsx", place=place, labelled_row="Tern; Seats: 40"
    )
    assert as_text(answer, colour=False).endswith("(Tern; Seats: 40)\n\na.xlsx, sheet Fleet, row 2, confidence 0.90")


@pytest.mark.parametrize(("flag", "told"), [("read_in_part", "Only the likeliest"), ("question_cut", "too long")])
def test_the_user_is_told_what_was_not_read(flag, told):
    answer = Answer(**{flag: True})
    assert told in as_text(answer, colour=False) and answer.to_dict()[flag] is True


def test_standard_input_may_be_a_sheet(ask, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"Boat,Built\nTern,1932\n")))
    given = json.loads(ask("--json", "--always-answer", "--format", "csv").out)
    assert given["extracted"] == {"standard input": "Boat | Built\nTern | 1932"} and given["place"]["row"] in (1, 2)


@pytest.mark.parametrize(("threshold", "why"), [(0.9, "has confidence 0.84, and needs 0.90;"), (None, "is of a kind")])
def test_an_abstention_says_why(threshold, why):
    answer = Answer(confidence=0.84, calibrated=True, best_guess=Answer(type="yes"), threshold=threshold)
    assert as_text(answer, colour=False).startswith(f"No answer. The best guess {why}")
