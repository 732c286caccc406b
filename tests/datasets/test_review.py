import json
import shutil
import subprocess
from datetime import date
from pathlib import Path

import pytest
from openpyxl import Workbook, load_workbook

from reflectnet import UserError, extract
from reflectnet.datasets import questions, read_examples, read_labels
from reflectnet.datasets.example import Label
from reflectnet.system import progress
from tests.builders import write_lines
from tests.extracting import LAW, NOTICE, QUESTIONS, RuleReader, edit_csv, edit_workbook, write_files

CLAUSE = " ".join(f"word{number}" for number in range(30))
OHIO = Label("span", (("Ohio",),), "Law: perhaps Ohio")


@pytest.fixture
def table(tmp_path, monkeypatch):
    """Written to another folder than the one that the files were named from."""
    monkeypatch.chdir(tmp_path)

    def write(ending):
        extract(QUESTIONS, write_files(Path("docs")), f"out/table.{ending}", model=RuleReader())
        return Path(f"out/table.{ending}")

    return write


def reviewed(path):
    """The labels by the file's stem and the question."""
    labels = read_labels([path])
    return {(Path(question.file).stem, question.text): labels[question.id] for _, question in questions.read(path)}


@pytest.mark.parametrize("ending", ["xlsx", "csv", "jsonl"])
def test_a_table_that_nobody_reviewed_is_no_labels(table, ending):
    with pytest.raises(UserError, match=r"no cell is reviewed|not a label"):
        read_labels([table(ending)])


@pytest.mark.parametrize("text", ["a_x0041_b _x005F_ c", "one\x0btwo\x85  three", "007", "=1+1"])
def test_saving_turns_no_odd_text_into_a_correction(tmp_path, text):
    docs = write_files(tmp_path / "docs", {"a.txt": f"Notice: {text}"})
    extract([NOTICE], docs, path := tmp_path / "table.xlsx", model=RuleReader())
    edit_workbook(path)
    with pytest.raises(UserError, match="no cell is reviewed"):
        read_labels([path])


def test_a_checked_row_gives_each_kind_of_label_and_other_rows_give_none(table):
    edit_workbook(path := table("xlsx"), {"G2": "Yes"})
    with progress.silenced() as notes:
        assert list(reviewed(path).values()) == [
            Label("span", (("30 days",),), "Notice: 30 days"),
            OHIO,
            Label("several", (("Ann", "Tom"),), "Parties: Ann and Tom"),
            Label("yes-no", (("yes",),), "Renews: yes"),
            Label("passage", evidence="on any breach"),
        ]
    assert notes == [f"{path}: 5 of 10 cells are reviewed. The others are left out"]
    assert all(example.annotations for example in read_examples([path]))


@pytest.mark.parametrize(
    ("answers", "details", "label"),
    [
        ({"C2": "Ohio"}, {}, OHIO),
        ({}, {(3, "review"): "Right"}, OHIO),
        ({"C2": "Ohio"}, {(3, "review"): "right"}, OHIO),
        ({"C2": "Utah"}, {}, Label("span", (("Utah",),))),
        ({"C2": "(unsure) Utah"}, {}, Label("span", (("Utah",),))),
        ({"C2": 1932}, {}, Label("span", (("1932",),))),
        ({}, {(3, "answer"): "Utah"}, Label("span", (("Utah",),))),
        ({}, {(3, "correction"): "Utah; Iowa"}, Label("several", (("Utah", "Iowa"),))),
        ({}, {(3, "correction"): "No", (3, "evidence"): "It is not."}, Label("yes-no", (("no",),), "It is not.")),
        ({"C2": CLAUSE}, {}, Label("passage", evidence=CLAUSE)),
        ({"C2": None}, {}, Label("none")),
        ({"C2": "Not found"}, {}, Label("none")),
        ({}, {(3, "review"): "not in the file"}, Label("none")),
    ],
)
def test_each_way_to_review_a_cell_gives_its_label_alone(table, answers, details, label):
    edit_workbook(path := table("xlsx"), answers, details)
    assert reviewed(path) == {("acme", LAW): label}


@pytest.mark.parametrize(
    ("answers", "details", "message"),
    [
        ({"C2": "Utah"}, {(3, "review"): "right"}, "Details, row 3: .* two different reviews"),
        ({}, {(3, "review"): "right", (3, "correction"): "Utah"}, "row 3: .* has a correction too"),
        ({}, {(3, "review"): "wrong"}, "row 3: .* Give its correction"),
        ({"G2": "yes"}, {(3, "review"): "Utah"}, "row 3: the review is 'Utah'"),
        ({"G2": "later"}, {}, "Answers, row 2: under checked"),
        ({"C1": "Law", "C2": "Utah"}, {}, "'Which law applies.' is missing"),
    ],
)
def test_a_review_that_could_mean_two_things_is_refused_with_its_row(table, answers, details, message):
    edit_workbook(path := table("xlsx"), answers, details)
    with pytest.raises(UserError, match=message):
        read_labels([path])


def test_rows_and_columns_may_be_moved_added_and_deleted(table):
    workbook = load_workbook(path := table("xlsx"))
    overview = workbook["Answers"]
    overview["B3"] = "two months"
    overview.move_range("A2:G2", rows=3)
    overview.insert_cols(2)
    overview["B1"] = "owner"
    workbook["Details"].delete_rows(2)
    workbook.save(path)
    assert reviewed(path) == {("birch", NOTICE): Label("span", (("two months",),))}


def test_in_csv_a_changed_answer_counts_only_if_it_is_marked(table):
    changes = {(2, "answer"): "30-Day", (3, "review"): "right", (7, "answer"): "2 months", (7, "review"): "right"}
    edit_csv(path := table("csv"), changes, delimiter=";")
    with progress.silenced() as notes:
        assert reviewed(path) == {("acme", LAW): OHIO, ("birch", NOTICE): Label("span", (("2 months",),))}
    assert "changed but not marked right, such as line 2's" in notes[-1]


def test_a_reviewed_sheet_is_scored_against_its_own_answers(table, command):
    edit_workbook(path := table("xlsx"), {"G2": "yes", "B3": "90 days", "C3": "Utah", "G3": "yes"})
    figures = json.loads(command("evaluate", path, "--json").out)["all"]
    assert [figures[name] for name in ("questions", "given", "right")] == [10, 5, 4]
    assert (figures["recall"], figures["best_guess"]) == (4 / 7, 5 / 7)


@pytest.mark.parametrize("ending", ["xlsx", "csv", "jsonl"])
def test_a_table_is_predictions_for_labels_that_name_its_files_in_another_way(table, command, ending):
    path = table(ending)
    lines = [
        {"question": NOTICE, "file": name, "answers": ["30 days"]} for name in ("docs/acme.txt", "./docs/birch.txt")
    ]
    labels = write_lines(Path("labels.jsonl"), lines)
    assert json.loads(command("evaluate", labels, "--predictions", path, "--json").out)["all"]["precision"] == 0.5
    write_lines(labels, [lines[0] | {"question": "who"}])
    assert "no answer of the model's to 'who'" in command("evaluate", labels, "--predictions", path, fails=True).error


def test_labels_in_any_workbook_are_read_as_their_cells_show_them(tmp_path):
    workbook = Workbook()
    for row in (["Our labels"], [], ["ID", "Question", "File", "Answer"], [1, "what", "a.md", 0.05]):
        workbook.active.append(row)
    workbook.active.append([2, "when", "a.md", date(1932, 5, 3)])
    workbook.active["D4"].number_format = "0%"
    workbook.active["D5"].number_format = "d mmmm yyyy"
    workbook.save(path := tmp_path / "labels.xlsx")
    assert read_labels([path]) == {"1": Label("span", (("5%",),)), "2": Label("span", (("3 May 1932",),))}
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(UserError, match=r"labels\.xlsx: the file is damaged"):
        read_labels([path])


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_saving_in_libreoffice_changes_no_label(table, tmp_path):
    edit_workbook(path := table("xlsx"), {"G2": "yes", "C3": "Utah"}, {(7, "review"): "not in the file"})
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run(["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "saved", path], check=True)
    assert reviewed(Path("saved/table.xlsx")) == reviewed(path)
    assert len(reviewed(path)) == 7
