"""The manual's links lead somewhere, its commands exist, and its examples for other libraries run as written."""

import re
from pathlib import Path

import pytest
import typer

from reflectnet import Reader
from reflectnet.cli.app import app
from tests.builders import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def anchors(page: Path) -> set[str]:
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@every_page
def test_each_link_leads_to_a_file_and_its_heading(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


@every_page
def test_each_command_that_is_shown_exists_with_its_options(page):
    commands = typer.main.get_command(app).commands
    for name, arguments in re.findall(r"^    reflectnet (\w+)([^#\n]*)", page.read_text("utf-8"), re.MULTILINE):
        known = {option for parameter in commands[name].params for option in parameter.opts}
        assert set(re.findall(r"--[\w-]+", arguments)) <= known


@pytest.mark.parametrize("library", ["Haystack", "LangChain"])
def test_the_example_prints_the_answer_with_its_metadata(library, scripted, monkeypatch, capsys):
    manual = (ROOT / "docs/integrations.md").read_text("utf-8")
    monkeypatch.setattr(Reader, "from_pretrained", lambda *_, **__: scripted)
    exec(re.search(rf"^## {library}$.*?```python(.*?)```", manual, re.DOTALL | re.MULTILINE)[1], {})
    assert capsys.readouterr().out == "1932 0.9 {'url': '/bridge'}\n"
