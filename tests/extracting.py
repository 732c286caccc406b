"""Small contracts, a reader that answers them by rule, and a reviewer's edits."""

import csv
import re
from dataclasses import replace

from openpyxl import load_workbook

from reflectnet import Answer, Quote, Reader

NOTICE, LAW, PARTIES, RENEWS, WHY = QUESTIONS = [
    "How long is the notice?",
    "Which law applies?",
    "Who are the parties?",
    "Does it renew?",
    "Why may it end?",
]
FILES = {
    "acme.txt": "Notice: 30 days\n\nLaw: perhaps Ohio\n\nParties: Ann and Tom\n\nRenews: yes\n\nWhy: on any breach",
    "birch.txt": "Notice: 60 days\n\nThe courts of Utah decide.",
}
_TOPICS = dict(zip(QUESTIONS, ["Notice", "Law", "Parties", "Renews", "Why"], strict=True))


class RuleReader(Reader):
    """A line "Topic: text" answers the question on that topic. After "perhaps", the answer is unsure."""

    def __init__(self):
        self.asked = []

    def ask(self, questions, documents, **options):
        [document] = documents if isinstance(documents, list) else documents.select("any").documents
        self.asked.append(document.source)
        return [_answer(_TOPICS.get(question, question), document) for question in questions]


def _answer(topic, document):
    line = re.search(rf"^{re.escape(topic)}: (perhaps )?(.+)", document.text, re.MULTILINE)
    if not line:
        return Answer()
    answer = Answer(
        type={"Parties": "multi_span", "Renews": "yes", "Why": "long_only"}.get(topic, "single_span"),
        spans=(Quote(line[2], *line.span(2)),),
        confidence=0.9,
        calibrated=True,
        passage=line[0],
        passage_start=line.start(),
        source=document.source,
        document=document.text,
    )
    return replace(answer, confidence=0.3).withheld(0.5) if line[1] else answer


def write_files(folder, files=FILES):
    folder.mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text)
    return folder


def edit_workbook(path, answers=(), details=()):
    """`answers` maps a cell such as "B2" to its new value, and `details` a row and a column's name."""
    workbook = load_workbook(path)
    for cell, value in dict(answers).items():
        workbook["Answers"][cell] = value
    columns = {cell.value: cell.column for cell in workbook["Details"][1]}
    for (row, name), value in dict(details).items():
        workbook["Details"].cell(row, columns[name]).value = value
    workbook.save(path)


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def edit_csv(path, changes, delimiter=","):
    """`changes` maps a row, with the header as the first, and a column's name to the new text."""
    rows = read_csv(path)
    for (row, name), text in changes.items():
        rows[row - 2][name] = text
    with path.open("w", encoding="utf-8-sig", newline="") as stream:
        writer = csv.DictWriter(stream, rows[0], delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)
