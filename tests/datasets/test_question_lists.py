import unicodedata

import pytest
from openpyxl import Workbook

from reflectnet import UserError
from reflectnet.datasets import question_lists

FIRST, SECOND = QUESTIONS = ["Who pays, and when?", "Is the café's fee 5%; or more?"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("q.txt", f"{FIRST}\n\n  {SECOND} \n{FIRST}".encode()),
        ("q.md", unicodedata.normalize("NFD", f"```text\n{FIRST}\n---\n{SECOND}\n```").encode()),
        ("q", f"Question\r\n{FIRST}\r\n{SECOND}\r\n".encode("utf-16")),
        ("q.txt", f"{FIRST}\r{SECOND}".encode("cp1252")),
        ("q.csv", f'question\n{FIRST}\n"{SECOND}"\n'.encode("utf-8-sig")),
        ("q.csv", f'Review;\n;\nNo.;Question\n1;{FIRST}\n2;"{SECOND}"\n3;\n'.encode()),
        ("q.tsv", f"questions\tnote\n{FIRST}\tx\n{SECOND}\n".encode()),
    ],
)
def test_each_way_of_saving_gives_the_same_questions(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert question_lists.read(tmp_path / name) == QUESTIONS


def test_a_workbooks_question_column_is_found_under_a_title(tmp_path):
    workbook = Workbook()
    sheet = workbook.create_sheet()
    for row in (["Review"], ["topic", "Question"], ["fees", FIRST.replace(" and", "\nand")], ["fees", SECOND], ["x"]):
        sheet.append(row)
    workbook.save(tmp_path / "q.xlsx")
    assert question_lists.read(tmp_path / "q.xlsx") == QUESTIONS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("q.txt", "\n \n", "holds no question"),
        ("q.csv", "topic,prompt\nfees,who\n", "no column named question"),
        ("q.csv", f"topic,question\nfees,{FIRST}\n", "line 2: the row has more cells"),
        ("contract.pdf", "%PDF-1.7", "no list of questions"),
        ("labels.jsonl", '{"question": "who"}', "no list of questions"),
        ("q.txt", "\n".join(map(str, range(1001))), "1,001 questions, and the limit is 1,000"),
    ],
    ids=lambda value: value[:20],
)
def test_what_is_no_list_of_questions_is_refused(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(UserError, match=message):
        question_lists.read(tmp_path / name)
