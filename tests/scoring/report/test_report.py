import html
import os
import re
import shutil
import subprocess

import pytest

from reflectnet.datasets import leaderboard
from reflectnet.datasets.example import Prediction
from reflectnet.documents.annotation import Annotation, Span
from tests.builders import record, write_lines

BROWSER = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
SCRIPT = "<script>document.title='ran'</script>"
TEXT = "<P> a <img/src=x/onerror=document.title='ran'> </P> <P> c d </P>"
FIRST = Annotation(Span(0, 4), (Span(2, 3),))


@pytest.fixture
def report(command, tmp_path):
    def write(documents=True):
        items = [
            record(TEXT, [(2, 3)], name=1),
            record(TEXT, [(5, 6)], name=2, question=f"why {SCRIPT}"),
            record(TEXT, name=3, question="the unanswerable"),
            record(TEXT, [(2, 3)], name=4),
            record(TEXT, name=5, question="the least confident"),
        ]
        gold = items if documents else [{key: item[key] for key in ("example_id", "annotations")} for item in items]
        path = tmp_path / "$x^<b>.json"
        leaderboard.write(path, [Prediction(str(n), FIRST, 1 - n / 10, 1 - n / 10) for n in range(1, 6)])
        command(
            "evaluate", write_lines(tmp_path / "gold", gold), "--predictions", path, "--report", tmp_path / "r.html"
        )
        return tmp_path / "r.html"

    return write


def test_wrong_answers_are_split_by_cause_and_shown_in_order_in_their_passages(report):
    page = report().read_text()
    # questions, right, wrong answer, answered the unanswerable, silent
    assert page.count("<th>all</th>" + "".join(f"<td>{count}</td>" for count in (5, 2, 1, 1, 1))) == 2
    questions = list(map(html.unescape, re.findall("<strong>(.*?)</strong>", page)))
    assert questions == [f"why {SCRIPT}", "the unanswerable"] * 2  # the table counts the least confident as silent
    assert " a <mark>&lt;img/src=x" in page


def test_gold_without_documents_still_gives_a_report(report):
    page = report(documents=False).read_text()
    assert "cannot be shown without the documents" in page and "Reliability diagram" in page


def test_a_run_has_a_self_contained_report_with_both_scores_and_its_losses(finished_run):
    page = (finished_run / "report.html").read_text()
    assert all(text in page for text in ("long: heuristic", "short: reflection", "Loss of mrc", "Loss of reflection"))
    assert {link[:19] for link in re.findall(r'(?:src|href)="([^"]*)"', page)} == {"data:image/svg+xml;"}


@pytest.mark.slow
@pytest.mark.skipif(not BROWSER, reason="no Chromium or Chrome is on PATH")
def test_in_a_browser_the_plots_load_and_a_script_in_a_question_stays_text(report, tmp_path):
    # Without the page's content policy, so that the escaping alone is on trial, and so that the probe can run.
    page = re.sub("<meta http-equiv[^>]*>", "", report().read_text())
    probe = """<script>onload = () => document.body.dataset.probe =
        [document.title, [...document.images].map(image => image.naturalWidth > 0), document.scripts.length].join("|")
    </script>"""
    (path := tmp_path / "probed.html").write_text(page.replace("</body>", probe + "</body>"))
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync"
    flags += " no-sandbox" if hasattr(os, "geteuid") and os.geteuid() == 0 else ""
    line = [BROWSER, *(f"--{flag}" for flag in flags.split()), f"--user-data-dir={tmp_path}/profile", "--dump-dom"]
    dom = subprocess.run([*line, path.as_uri()], capture_output=True, text=True, timeout=120, check=True).stdout
    assert 'data-probe="ReflectNet report|true,true,true,true|1"' in dom
    assert f"why {html.escape(SCRIPT, quote=False)}" in dom
