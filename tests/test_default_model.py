"""The package's own model."""

import json
import socket

import pytest

from reflectnet import Reader, parse
from reflectnet.config import SPEEDS
from reflectnet.datasets import leaderboard
from reflectnet.models.model import DEFAULT_MODEL
from reflectnet.models.pretrained import Source, cached_folder
from reflectnet.scoring.calibration import PARTS, READING
from tests.builders import SAMPLE_DEV, SHIPPED, write_lines

PRETRAINED = [SHIPPED["encoder"], *SHIPPED["companions"].values()]
BRIDGE = "The Harbour Bridge spans the river Ilver. It was opened in 1932, after six years of work."


def test_it_is_small_calibrated_and_tied_to_one_commit_of_each_pretrained_part():
    assert sum(path.stat().st_size for path in DEFAULT_MODEL.iterdir()) <= 2 * 10**7
    calibrations = SHIPPED["calibrations"]
    assert all(calibrations[speed]["reading"] == READING and calibrations[speed]["given"]["spread"] for speed in SPEEDS)
    assert all(calibrations[speed][part]["fitted"] for speed in ("balanced", "fast") for part in PARTS)
    assert not calibrations["exhaustive"]["given"]["fitted"]  # it borrows the numbers, and must not claim them
    assert {len(source["revision"]) for source in PRETRAINED} == {40}
    assert "CC BY-SA" in (DEFAULT_MODEL / "README.md").read_text()


@pytest.fixture(scope="module")
def reader():
    """Loaded with no network, and without being told that there is none."""
    if not all(cached_folder(Source(**source)) for source in PRETRAINED):
        pytest.skip("its pretrained parts are not downloaded; `reflectnet download model` fetches them")
    attempts = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(socket, "getaddrinfo", lambda *place, **_: attempts.append(place) or [])
        loaded = Reader.from_pretrained()
        loaded.warm_up()
    assert not attempts
    return loaded


def test_predict_uses_it_when_no_model_is_named(reader, command, tmp_path):
    command("predict", SAMPLE_DEV, "--output", tmp_path / "p.json", "--limit", 1, "--speed", "exhaustive")
    [when] = leaderboard.read(tmp_path / "p.json")
    words = json.loads(SAMPLE_DEV.read_text().splitlines()[0])["document_text"].split(" ")
    assert [words[span.start : span.end] for span in when.answer.short] == [["1926"]]


def test_it_answers_what_the_document_covers_and_by_default_nothing_else(reader):
    when, who = reader.ask(["when was the bridge opened", "who won the world cup"], BRIDGE)
    assert (when.text, when.calibrated) == ("1932", True)
    assert not who and who.best_guess


@pytest.mark.parametrize("place", [0, 9, 20])
def test_one_relevant_passage_among_twenty_gives_the_same_answer_wherever_it_stands(reader, place):
    passages = [f"Lake number {number} froze in {1900 + number}." for number in range(20)]
    passages.insert(place, BRIDGE)
    assert reader.ask("when was the bridge opened", "\n\n".join(passages)).text == "1932"


def test_a_name_outside_the_vocabulary_is_quoted_as_written(reader):
    name = "Zoe\u0308 Ŋɣʉ Miller"
    assert reader.ask("who built the bridge", f"The bridge was built by {name} in 1932.").text == name


def test_it_gives_a_table_cell(reader):
    table = "| Room | Seats | Floor |\n|---|---|---|\n| Aspen | 12 | 2 |\n| Birch | 40 | 3 |\n| Cedar | 8 | 1 |"
    assert reader.ask("how many seats does Birch have", parse(table.encode(), "markdown")).text == "40"


@pytest.mark.parametrize(("text", "right"), [("are not allowed", "no"), ("are allowed", "yes"), ("are banned", "no")])
def test_it_tells_yes_from_no(reader, text, right):
    assert reader.ask("are dogs allowed in the park", f"Dogs {text} in the park.", always_answer=True).type == right


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("Mia Holt, Jon Berg and Sara Quinn", ["Mia Holt", "Jon Berg", "Sara Quinn"]),
        (
            "Mia Holt, who made the case, with Jon Berg, who cut the wheels, and Sara Quinn",
            ["Mia Holt", "Jon Berg", "Sara Quinn"],
        ),
        ("Mia Holt, who had studied with Jon Berg and Sara Quinn,", ["Mia Holt"]),
    ],
)
def test_it_gives_every_part_of_a_list_and_no_name_from_an_aside(reader, names, expected):
    answer = reader.ask("who repaired the clock", f"The clock was repaired by {names} in 2011.")
    assert [span.text for span in answer.spans] == expected


def test_squads_file_has_a_list_as_it_is_written_and_drops_has_its_parts(reader, command, tmp_path):
    asked = {"id": "a", "question": "who repaired the clock", "context": "Mia Holt and Jon Berg repaired the clock."}
    questions = write_lines(tmp_path / "questions.jsonl", [asked])
    for format, expected in (("squad", "Mia Holt and Jon Berg"), ("drop", ["Mia Holt", "Jon Berg"])):
        command("predict", questions, "--output", tmp_path / f"{format}.json", "--format", format)
        assert json.loads((tmp_path / f"{format}.json").read_text()) == {"a": expected}


def test_an_address_is_given_whole_and_without_the_words_after_it(reader):
    link = "https://forms.example.net/a/b?id=7&x=1"
    assert reader.ask("where do I sign up", f"Sign up at {link} before the end of May.").text == link


def test_among_like_contracts_it_answers_from_the_one_that_is_named_and_from_no_other(reader, tmp_path):
    for client, days in {"Acme": 30, "Globex": 90, "Initech": 14}.items():
        text = f"# Supply agreement\n\n## Termination\n\nThe notice period is {days} days."
        (tmp_path / f"{client} contract.md").write_text(text)
    questions = [f"How long is the notice period{rest}?" for rest in (" for Initech", " for Wonka", "")]
    named, absent, unnamed = reader.ask(questions, tmp_path)
    assert "14 days" in named.text and "Initech" in named.source
    assert not absent and len(absent.closest) == 3
    assert unnamed.reason == "conflict" and len({side.source for side in unnamed.disagreeing}) == 2


def test_a_how_question_gets_its_passage(reader):
    steps = "To claim an expense, photograph the receipt and upload it to the finance portal."
    answer = reader.ask("How do I claim an expense?", steps)
    assert (answer.type, answer.text) == ("long_only", steps)
