import json
import os
import sys

import anyio
import pytest
from mcp import Client, StdioServerParameters

from reflectnet import Index, UserError
from reflectnet.retrieval.indexing import update
from reflectnet.serving.mcp import create_server
from tests.builders import ROOT
from tests.serving.running import PATIENCE

RULES = "# Rules\n\n<!-- a draft -->\n\n## Fees\n\nThe **ferry** 🚢 has run since 1932.\n\n## Dogs\n\nDogs ride free.\n"


@pytest.fixture
def index(tmp_path):
    (folder := tmp_path / "docs").mkdir()
    (folder / "rules.md").write_text(RULES, "utf-8")
    for year in (2001, 2002):
        (folder / f"story-{year}.txt").write_text(
            "Le café était très près. " * 300 + f"In {year}" + " it rained." * 300
        )
    update([folder], tmp_path / "index")
    return Index(tmp_path / "index")


def called(server, *calls):
    """The result of each (tool, arguments), through the SDK's own client."""

    async def main():
        async with Client(server, read_timeout_seconds=PATIENCE) as client:
            return [await client.call_tool(tool, arguments) for tool, arguments in calls]

    return anyio.run(main)


def fields(result):
    assert not result.is_error, result
    return json.loads(result.content[0].text)


@pytest.fixture
def call(index, scripted):
    return lambda tool, **arguments: called(create_server(index, lambda: scripted), (tool, arguments))[0]


@pytest.mark.slow
def test_the_command_serves_each_tool_on_its_standard_streams(index, reader, tiny_model, tmp_path, caplog):
    line = ["-m", "reflectnet", "mcp", "--index", str(index.folder), "--model", str(tiny_model)]
    server = StdioServerParameters(command=sys.executable, args=line, env=os.environ | {"PYTHONPATH": str(ROOT)})
    file = str(tmp_path / "docs/rules.md")
    question = {"question": "Since when has the ferry run?", "within": ["rules.md"]}
    calls = [("ask", question), ("search", {"query": "dogs"}), ("read", {"file": file})]
    asked, found, read = map(fields, called(server, *calls))
    expected = reader.ask(question["question"], index, within=question["within"])
    assert (asked["answer"], asked.get("reason")) == (expected.text or None, expected.reason)
    assert found["passages"][0]["text"] == "Dogs ride free." and "Dogs ride free." in read["text"]
    assert not caplog.records  # the client logs any line that is not the protocol


def test_an_answer_has_its_quote_and_a_citation_that_can_be_read_around(call, tmp_path):
    answer = fields(call("ask", question="When?", within=["rules.md"]))
    assert answer == {
        "answer": "1932",
        "quote": "The **ferry** 🚢 has run since 1932.",
        "file": str(tmp_path / "docs/rules.md"),
        "place": "",
        "offset": RULES.index("1932"),
        "confidence": 0.9,
    }
    around = fields(call("read", file=answer["file"], offset=answer["offset"], before=8, after=5))
    assert (around["text"], around["place"]) == ("run since 1932.", "line 7, Rules > Fees")
    rest = fields(call("read", file=answer["file"], offset=around["end"], before=0))
    assert (rest["text"], rest["length"]) == ("Dogs\n\nDogs ride free.", len(RULES))
    assert "draft" not in fields(call("read", file=answer["file"]))["text"]


@pytest.mark.parametrize(
    ("question", "reason"), [("When?", None), ("Why so?", None), ("Doubt it", "unsure"), ("Dispute it", "conflict")]
)
def test_a_reply_on_long_paragraphs_is_under_two_kilobytes(call, question, reason):
    result = call("ask", question=question, within=["story-*"])
    reply = fields(result)
    assert len(result.model_dump_json(exclude_none=True).encode()) < 2000
    assert reply.get("reason") == reason and (reply["answer"] is None) == bool(reason)
    if reason != "unsure" and question != "Why so?":
        assert all(f"In {given['answer']} it" in given["quote"] for given in reply.get("disagreeing", [reply]))


def test_a_search_keeps_within_and_gives_no_passage_without_the_words(call):
    [passage] = fields(call("search", query="ferry"))["passages"]
    assert (passage["text"], passage["offset"]) == ("The ferry 🚢 has run since 1932.", RULES.index("The **"))
    assert fields(call("search", query="ferry", within=["story-*"])) == {"passages": []}


def test_nothing_outside_the_index_is_read_and_a_mistake_is_told(call, tmp_path):
    (secret := tmp_path / "docs/secret.txt").write_text("It is 1932.")
    mistakes = {
        "has no file": call("read", file=str(secret)),
        "None of the files": call("ask", question="When?", within=[str(secret)]),
        "no text at offset": call("read", file=str(tmp_path / "docs/rules.md"), offset=5000),
        "less than or equal to 4000": call("read", file=str(tmp_path / "docs/rules.md"), after=10**6),
    }
    assert all(result.is_error and cause in result.content[0].text for cause, result in mistakes.items())


def test_a_model_that_cannot_load_fails_only_ask_and_says_why(index):
    def load_reader():
        raise UserError("There is no such model")

    asked, found = called(
        create_server(index, load_reader), ("ask", {"question": "When?"}), ("search", {"query": "dogs"})
    )
    assert asked.is_error and "no such model" in asked.content[0].text and fields(found)["passages"]


def test_without_the_extra_it_says_what_to_install(command, monkeypatch):
    monkeypatch.delitem(sys.modules, "reflectnet.serving.mcp")
    monkeypatch.setitem(sys.modules, "mcp.server.mcpserver", None)
    assert ".[mcp]" in command("mcp", "--index", "company.index", fails=True).error


def test_a_text_that_is_too_long_for_a_reply_is_shortened_on_both_sides_and_ends_where_it_says(tmp_path):
    words = [f"\u5951\u7d04\u66f8\u306e\u6761\u9805\u756a\u53f7{number}" for number in range(900)]
    (file := tmp_path / "terms.txt").write_text(" ".join(words), "utf-8")
    update([file], tmp_path / "terms.index")
    server = create_server(Index(tmp_path / "terms.index"), lambda: None)
    [first] = map(fields, called(server, ("read", {"file": str(file), "offset": 4000, "before": 4000, "after": 4000})))
    assert len(first["text"].encode()) <= 12_000 and first["offset"] < 4000 < first["end"]
    assert first["text"] == file.read_text("utf-8")[first["offset"] : first["end"]]
