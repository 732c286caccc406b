import csv
import json
import os
import random
import signal
import stat
import subprocess
import sys
import time
from pathlib import Path

import pytest
from openpyxl import load_workbook
from openpyxl.comments import Comment

from reflectnet import Index, Reader, UserError, extract
from reflectnet.datasets import sheets
from reflectnet.reading.extraction import workbook
from reflectnet.retrieval.indexing import update
from tests.builders import read_lines
from tests.extracting import NOTICE, QUESTIONS, RuleReader, edit_csv, edit_workbook, read_csv, write_files
from tests.launching import launch


@pytest.fixture
def docs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_files(Path("docs"))


@pytest.fixture
def reader(monkeypatch):
    """Every model is this one."""
    rules = RuleReader()
    monkeypatch.setattr(Reader, "from_pretrained", lambda *names, **options: rules)
    return rules


def test_the_overview_tells_the_kinds_of_cell_apart_in_words_and_links_each_to_its_details(docs, reader):
    extract(QUESTIONS, docs, "table.xlsx")
    overview, details, _ = load_workbook("table.xlsx")
    assert list(overview.values) == [
        ("file", *QUESTIONS, "checked"),
        ("docs/acme.txt", "30 days", "(unsure) Ohio", "Ann and Tom", "yes", "on any breach", None),
        ("docs/birch.txt", "60 days", *["(not found)"] * 4, None),
    ]
    assert len({overview[cell].fill.start_color.rgb for cell in ("B2", "C2", "C3")}) == 3
    for file_cell, *cells, _ in overview.iter_rows(min_row=2):
        for question, cell in zip(QUESTIONS, cells, strict=True):
            linked = details[cell.hyperlink.location.removeprefix("Details!")].row
            assert [linked_cell.value for linked_cell in details[linked][:2]] == [file_cell.value, question]
    unsure = [cell.value for cell in details[3][2:8]]
    assert unsure == ["unsure", None, "Ohio", 0.3, "Law: perhaps Ohio", "docs/acme.txt"]


def test_a_bad_file_is_named_in_its_row_and_the_rest_go_on(docs, reader, command, tmp_path):
    write_files(docs, {"a: cut.docx": "PK\x03\x04", "empty.txt": "", "old: one.xls": "x"})
    (docs / "questions.txt").write_text(NOTICE)
    for _ in range(2):  # the second time, the table lies among the documents too
        out = command("extract", docs / "questions.txt", docs, "--output", docs / "table.csv").out
        assert (
            out == "docs/table.csv: 5 files, 1 question: 2 answered, 0 unsure, 0 not found. 3 files could not be read\n"
        )
    rows = {row["file"]: row for row in read_csv(docs / "table.csv")}
    assert [name for name, row in rows.items() if row["status"] == "not read"] == [
        "a: cut.docx",
        "empty.txt",
        "old: one.xls",
    ]
    assert "damaged" in rows["a: cut.docx"]["note"] and "no text" in rows["empty.txt"]["note"]
    extract([NOTICE], docs / "empty.txt", "table.jsonl")
    [line] = read_lines(tmp_path / "table.jsonl")
    assert (line["reason"], line["error"]) == ("not_read", "it has no text that can be read")


def test_no_text_becomes_a_formula_and_all_of_it_is_read_back(docs, reader):
    rng = random.Random(0)
    pieces = ["=", "+", "-", "@", "'", '"', ";", ",", "\t", "\x01", "SUM(1)", "#N/A", "_x0041_", "\U0001f600"]
    texts = ["=1+1", "#N/A", "9" * 40_000, *("".join(rng.choices(pieces, k=4)) + "z" for _ in range(60))]
    write_files(Path(), {"=a.txt": "\n\n".join(f"=q{number}: {text}" for number, text in enumerate(texts))})
    questions = [f"=q{number}" for number in range(len(texts))]
    for name in ("table.xlsx", "table.csv"):
        extract(questions, "=a.txt", name)
        rows = sheets.extracted_rows(Path(name)).values()
        assert all(row.file == "=a.txt" and row.is_as_written(row.shown) for row in rows)
        written = ["".join(text.replace("\x01", "").split())[:32_000] for text in texts]
        assert ["".join(row.answer.split()) for row in rows] == written
    assert {cell.data_type for sheet in load_workbook("table.xlsx") for row in sheet for cell in row} == {"s", "n"}
    for delimiter in ",;\t":  # the last two as a spreadsheet splits it that expects another delimiter
        lines = Path("table.csv").read_text().splitlines()
        cells = [cell for row in csv.reader(lines, delimiter=delimiter) for cell in row]
        assert not [cell for cell in cells if cell.startswith(tuple("=+-@"))]


class Killed(BaseException):
    pass


@pytest.fixture
def stopped(docs, reader, monkeypatch):
    """A run that ended after its first file."""
    write_files(Path("model"), {"reflectnet.json": "1"})

    def ask(questions, documents, **options):
        if reader.asked:
            raise Killed
        return RuleReader.ask(reader, questions, documents)

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(reader, "ask", ask)
        extract(QUESTIONS, docs, "table.jsonl", model="model")
    reader.asked.clear()
    return Path(".table.jsonl.progress")


def test_a_stopped_run_continues_from_a_private_folder_that_is_then_removed(stopped, docs, reader):
    assert stat.S_IMODE(stopped.stat().st_mode) == 0o700 and not Path("table.jsonl").exists()
    continued = extract(QUESTIONS, docs, "table.jsonl", model="model")
    assert reader.asked == ["docs/birch.txt"] and not stopped.exists()
    assert continued == extract(QUESTIONS, docs)


@pytest.mark.parametrize("changed", ["file", "questions", "model", "precision", "kept row"])
def test_a_row_is_not_reused_once_anything_behind_it_has_changed(stopped, docs, reader, changed):
    if changed == "file":  # with its size and its date as they were
        file = docs / "acme.txt"
        before = file.stat()
        file.write_text(file.read_text().replace("30", "45"))
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    elif changed == "model":
        Path("model/reflectnet.json").write_text("22")
    elif changed == "kept row":
        next(stopped.iterdir()).write_text('[{"file":')
    questions = QUESTIONS[::-1] if changed == "questions" else QUESTIONS
    extract(questions, docs, "table.jsonl", model="model", precision=0.9 if changed == "precision" else None)
    assert reader.asked == ["docs/acme.txt", "docs/birch.txt"]


def replace_text(path, old, new):
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode(), 1))


def add_comment(path):
    book = load_workbook(path)
    book["Answers"]["B2"].comment = Comment("Ask legal", "")
    book.save(path)


@pytest.mark.parametrize(
    ("name", "edit"),
    [
        ("t.xlsx", lambda path: edit_workbook(path, {"G2": "yes"})),
        ("t.xlsx", add_comment),
        ("t.xlsx", lambda path: path.write_text("my notes")),
        ("t.csv", lambda path: edit_csv(path, {(2, "review"): "right"})),
        ("t.csv", lambda path: edit_csv(path, {(2, "answer"): "45 days"})),
        ("t.csv", lambda path: edit_csv(path, {(2, "note"): "Ask legal"})),
        ("t.csv", lambda path: replace_text(path, '"Notice: 30 days"', '"Notice: 30 days, in writing"')),
        ("t.csv", lambda path: path.write_text("question,file,answer\nwho,a.txt,Ann\n")),
        ("t.jsonl", lambda path: replace_text(path, '"30 days"', '"45 days"')),
        ("t.jsonl", lambda path: replace_text(path, '"question":', '"checked": true, "question":')),
        ("t.jsonl", lambda path: path.write_text('{"file": "a.txt", "question": "who", "answers": []}\n')),
    ],
)
def test_only_an_untouched_table_is_replaced_without_force(docs, reader, name, edit):
    for _ in range(2):
        extract(QUESTIONS, docs, name)
    edit(Path(name))
    edited = Path(name).read_bytes()
    with pytest.raises(UserError, match="--force"):
        extract(QUESTIONS, docs, name)
    assert Path(name).read_bytes() == edited
    extract(QUESTIONS, docs, name, force=True)
    assert Path(name).read_bytes() != edited


def test_a_review_that_is_saved_during_a_run_survives_it_and_so_do_the_answers(docs, reader, monkeypatch):
    extract(QUESTIONS, docs, "t.csv")

    def ask(questions, documents, **options):
        edit_csv(Path("t.csv"), {(2, "review"): "right"})
        return RuleReader.ask(reader, questions, documents)

    monkeypatch.setattr(reader, "ask", ask)
    with pytest.raises(UserError, match="was edited while"):
        extract(QUESTIONS, docs, "t.csv")
    Path("t.csv").rename("reviewed.csv")
    reader.asked.clear()
    extract(QUESTIONS, docs, "t.csv")
    assert reader.asked == [] and read_csv(Path("reviewed.csv"))[0]["review"] == "right"


def test_mistakes_are_refused_before_any_file_is_asked(docs, reader, command, monkeypatch):
    Path("q.csv").write_text(f"question\n{NOTICE}\n")

    def error(*arguments, output="t.xlsx"):
        return command("extract", "q.csv", *arguments, "--output", output, fails=True).error

    assert "must end in .xlsx, .csv or .jsonl" in error(docs, output="t.json")
    assert "doks is, holds or matches no" in error(docs, "doks")
    assert "Name the files" in error()
    assert "--within goes with --index" in error(docs, "--within", "acme.txt")
    assert "also an input" in error(docs, "--force", output="q.csv")
    monkeypatch.setattr(workbook, "MAX_LINKS", 1)
    assert "Name a .csv" in error(docs)
    assert reader.asked == []


def test_each_file_of_an_index_is_asked_alone_even_if_its_name_is_a_glob(docs, reader, command):
    write_files(docs, {"a[1].txt": "Notice: 1 day", "a1.txt": "Notice: 2 days"})
    update([docs], Path("index"), workers=1)
    table = extract([NOTICE], Index("index"))
    answers = {Path(cell.file).name: cell.answer.text for cell in table.cells}
    assert answers == {"a1.txt": "2 days", "a[1].txt": "1 day", "acme.txt": "30 days", "birch.txt": "60 days"}
    Path("q.txt").write_text(NOTICE)
    command("extract", "q.txt", "--index", "index", "--within", "birch.txt", "--output", "t.csv")
    assert [row["answer"] for row in read_csv(Path("t.csv"))] == ["60 days"]


def test_from_python_it_prints_nothing_and_returns_its_notices(docs, reader, capfd):
    write_files(docs, {"empty.txt": ""})
    table = extract(QUESTIONS, [docs / "*.txt"], model=reader)
    assert capfd.readouterr() == ("", "")
    assert table.notices == ("docs/empty.txt: it has no text that can be read",)
    assert [row[1].status for row in table.rows] == ["unsure", "not found", "not read"]


def flattened(value, path=()):
    if not isinstance(value, dict | list):
        return {path: value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {key: leaf for name, item in items for key, leaf in flattened(item, (*path, name)).items()}


def test_each_line_is_what_ask_gives_for_that_cell(docs, tiny_model, tmp_path):
    write_files(docs, {"long.md": "\n\n".join(f"Clause {number} ends in {1800 + number}." for number in range(170))})
    extract(QUESTIONS[:3], docs, "t.jsonl", model=tiny_model)
    alone = Reader.from_pretrained(tiny_model)
    lines = read_lines(tmp_path / "t.jsonl")
    assert len(lines) == 9
    for line in lines:
        expected = alone.ask(line["question"], Path(line["file"])).to_dict()
        del expected["extracted"], line["question"], line["file"], line["checksum"]
        assert flattened(line) == pytest.approx(flattened(json.loads(json.dumps(expected))), abs=1e-4)


def test_two_processes_share_the_files_and_write_one_table(docs, tiny_model):
    write_files(docs, {"cedar.txt": "The notice is 90 days."})
    Path("q.txt").write_text(NOTICE)
    arguments = ["-m", "reflectnet", "extract", "q.txt", docs, "--model", tiny_model, "--output", "shared.csv"]
    run = launch(2, *arguments)
    assert run.returncode == 0 and run.stdout.count("3 files") == 1, run.stderr
    extract("q.txt", docs, "alone.csv", model=tiny_model)
    assert read_csv(Path("shared.csv")) == read_csv(Path("alone.csv"))


@pytest.mark.slow
def test_the_same_command_continues_after_a_kill_and_gives_the_table_of_an_unbroken_run(
    docs, tiny_model, command, monkeypatch
):
    write_files(docs, {f"lease-{number}.md": f"# Term\n\nThe notice is {number} days." for number in range(10)})
    Path("q.txt").write_text("\n".join(QUESTIONS))
    arguments = ["extract", "q.txt", str(docs), "--model", str(tiny_model), "--output", "t.jsonl"]
    journal = Path(".t.jsonl.progress")
    with subprocess.Popen([sys.executable, "-m", "reflectnet", *arguments]) as process:
        while process.poll() is None and len(list(journal.glob("*.json"))) < 2:
            time.sleep(0.005)
        process.kill()
    kept_count = len(list(journal.glob("*.json")))
    assert process.returncode == -signal.SIGKILL and kept_count >= 2 and not Path("t.jsonl").exists()

    unbroken = extract("q.txt", docs, "unbroken.jsonl", model=tiny_model)
    asked = []
    ask = Reader.ask
    monkeypatch.setattr(Reader, "ask", lambda *given, **options: asked.append(given) or ask(*given, **options))
    command(*arguments)
    assert len(asked) == len(unbroken.rows) - kept_count
    assert Path("t.jsonl").read_text() == Path("unbroken.jsonl").read_text()
    assert not list(Path().glob(".t.jsonl*"))
