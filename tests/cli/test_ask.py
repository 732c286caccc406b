import io
import json
import math
import sys
from dataclasses import replace
from types import SimpleNamespace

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
    assert ask().out == "No answer. There is no text to read.\n"


def test_questions_from_standard_input_get_a_line_each_and_the_files_are_parsed_once(
    command, ask, tiny_model, tmp_path, monkeypatch
):
    notes = tmp_path / "a.txt"
    notes.write_text("It was opened in 1932.\n\nIt cost a lot.")
    alone = ask(notes, "--json").out

    def lines():
        yield "\ufeffwhen\r\n".encode()
        notes.unlink()
        yield from (b" \n", "what did the café cost\n".encode("cp1252"), b"when")

    monkeypatch.setattr(sys, "stdin", SimpleNamespace(buffer=lines(), isatty=bool))
    first, second, third = command("ask", "-", notes, "--model", tiny_model, "--json").out.splitlines(keepends=True)
    assert first == third == alone != second


def test_each_answer_follows_its_question_and_a_terminal_is_prompted(command, tiny_model, tmp_path, monkeypatch):
    (tmp_path / "a.txt").write_text("It was opened in 1932.")
    session = "ask", "-", tmp_path, "--model", tiny_model, "--always-answer"
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"when\nwho\x1b[2J\n")))
    piped = command(*session).out
    assert piped.startswith("? when\n") and piped.count("\n? who") == 1 and "\x1b" not in piped

    typed = io.StringIO("when\n\nwho\n")
    typed.isatty = lambda: True
    monkeypatch.setattr(sys, "stdin", typed)
    assert command(*session).out.count("a.txt, line 1") == 2


@pytest.mark.parametrize("files", [(), ("-",)])
def test_standard_input_cannot_have_both_the_questions_and_the_document(command, files):
    assert "standard input has the questions" in command("ask", "-", *files, fails=True).error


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


@pytest.mark.parametrize(
    ("flag", "told"),
    [("read_in_part", "Only the likeliest"), ("question_cut", "too long"), ("meaning_incomplete", "Index them with")],
)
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


def passage(text, source="a.md", confidence=0.1, **fields):
    return Answer("long_only", (Quote(text, 0, len(text)),), confidence, True, text, 0, source, **fields)


def test_a_passage_is_shown_without_markup_and_its_rows_with_their_headers():
    prose = passage("It is **open**.", confidence=0.9, phrases=("It is open.",))
    assert as_text(prose, colour=False) == "This passage:\n\n    It is open.\n\na.md, confidence 0.90"
    rows = passage("Tern | 40\nSkua | 12", labelled_row="Boat: Tern; Seats: 40\nBoat: Skua; Seats: 12")
    assert "\n\n    Boat: Tern; Seats: 40\n    Boat: Skua; Seats: 12\n\n" in as_text(rows, colour=False)


def test_the_closest_passages_are_cited_shortened_and_never_highlighted():
    closest = passage("One.\n\nTwo\x1b[2J"), passage("x" * 500, "b\n.md")
    answer = replace(closest[0], closest=closest).withheld(0.6)
    assert as_text(answer, colour=True).split("\n") == [
        "No answer. Nothing that was read seems to answer the question.",
        "",
        "Closest passages (not answers):",
        "",
        "  1. a.md, confidence 0.10",
        "     > One.",
        r"     > Two\x1b[2J",
        "",
        r"  2. b\n.md, confidence 0.10",
        f"     > {'x' * 400}...",
    ]


def test_files_that_disagree_are_both_shown_and_neither_as_the_answer():
    old = Answer("single_span", (Quote("14", 5, 7),), 0.8, True, "Give 14 days.", 0, "old.md")
    disputed = replace(old, disagreeing=(old, passage("x" * 500 + " Give 30 days.", "new.md", 0.7)))
    shown = as_text(disputed.withheld(math.inf), colour=True)
    assert shown.startswith("No answer. These files disagree:\n\n  1. old.md, confidence 0.80\n     Says: 14\n")
    assert "2. new.md" in shown and "Give 30 days." in shown and "\x1b" not in shown
    assert "new.md" in as_text(disputed, colour=False)


@pytest.fixture(params=["files", "index"])
def folder(request, command, tmp_path):
    """The arguments that name three files."""
    (docs := tmp_path / "docs").mkdir()
    for name in "abc":
        (docs / f"{name}.txt").write_text(f"The {name} line was opened in 1932.")
    if request.param == "files":
        return [docs]
    command("index", docs, "--output", tmp_path / "index", "--words-only", "--workers", 1)
    return ["--index", tmp_path / "index"]


def test_within_may_be_repeated(ask, folder):
    given = json.loads(ask(*folder, "--within", "a.txt", "--within", "c.*", "--json").out)
    assert sorted(near["source"][-5:] for near in given["closest"]) == ["a.txt", "c.txt"]


def test_a_within_that_names_no_file_is_told_before_the_model_is_loaded(command, folder, tmp_path):
    error = command("ask", "when", *folder, "--within", "z.txt", "--model", tmp_path / "absent", fails=True).error
    assert error == "None of the files is, lies under, or matches 'z.txt'"


def test_an_index_without_meaning_says_how_to_add_it(ask, command, tmp_path):
    (docs := tmp_path / "docs").mkdir()
    for number in range(40):
        (docs / f"{number}.txt").write_text(f"Line {number} was opened when it thawed.")
    command("index", docs, "--output", tmp_path / "index", "--words-only", "--workers", 1)
    assert "Run `reflectnet index` to its end" in ask("--index", tmp_path / "index").out
    assert "words alone" not in ask(docs).out
