import html
import re

import pytest

from reflectnet.datasets import replies
from reflectnet.datasets.replies import Reply
from tests.builders import write_lines

SCRIPT = "<script>ran()</script>"
LABELS = [
    {"id": "right", "answers": ["1932"]},
    {"id": "wrong", "answers": ["3"], "evidence": "Seats: 3"},
    {"id": "false", "answers": []},
    {"id": "withheld", "answers": ["Ann"]},
    {"id": "missed", "answers": ["red"]},
    {"id": "silent", "answers": []},
]
REPLIES = [
    Reply("right", True, ["1932"], ["1932"], "single_span", 0.95),
    Reply("wrong", True, ["5"], ["5"], "single_span", 0.65, passage=f"{SCRIPT} 25 or 5", citation="a.md, line 4"),
    Reply("false", True, ["Tom"], ["Tom"], "single_span", 0.85, closest=["Not this.", "Tom came."]),
    Reply("withheld", False, [], ["Ann"], "single_span", 0.45),
    Reply("missed", False, [], [], "no_answer"),
    Reply("silent", False, [], ["Tom"], "single_span", 0.01),
]


@pytest.fixture
def report(command, tmp_path):
    def write(chosen):
        lines = [label | {"question": label["id"], "file": "absent.md"} for label in LABELS[chosen]]
        labels = write_lines(tmp_path / "labels.jsonl", lines)
        replies.write(path := tmp_path / "replies.jsonl", REPLIES[chosen])
        command("evaluate", labels, "--predictions", path, "--against", path, "--report", tmp_path / "report.html")
        return (tmp_path / "report.html").read_text()

    return write


@pytest.mark.slow
def test_the_report_has_the_threshold_and_each_mistake_under_its_cause_in_its_passage(report):
    page = report(slice(None))
    sections = re.findall(r'<section id="(\w+)">(.*?)</section>', page, re.DOTALL)
    questions = {name: re.findall(r"<strong[^>]*>(.*?)</strong>", section) for name, section in sections}
    assert questions == {"wrong": ["false", "wrong"], "withheld": ["withheld"], "missed": ["missed"]}
    assert f"{html.escape(SCRIPT)} 25 or <mark>5</mark>" in page and SCRIPT not in page
    assert all(text in page for text in ("<mark>Tom</mark> came.", "a.md, line 4", "Seats: 3", "of 0.65 or more"))
    # given, wrong, precision, recall
    assert "<th>0.65, as given</th><td>3</td><td>2</td><td>33.3</td><td>25.0</td>" in page
    assert "<th>0.40</th><td>4</td><td>2</td><td>50.0</td><td>50.0</td>" in page


@pytest.mark.slow
@pytest.mark.parametrize("number", [2, 4, 5])
def test_one_label_is_enough_for_a_report(report, number):
    assert "on 1 labelled question." in report(slice(number, number + 1))
