import random
import textwrap

import pytest

from reflectnet import parse
from reflectnet.documents.annotation import Span
from reflectnet.documents.document import Place
from tests.builders import arbitrary_text
from tests.documents.reading import check_consistent, read

FIRST = "The bridge over the Ilver was opened in 1932, after six years of work by three hundred masons."
SECOND = "It carries two tram lines, and its tolls were given up when the last of the loans was repaid."


@pytest.mark.parametrize(
    "text",
    [
        f"{FIRST}\n\n{SECOND}",
        f"\n \n{FIRST}\r\n \t\r\n\r\n{SECOND}\r\n",
        f"{FIRST}\r\r{SECOND}",
        f"{textwrap.fill(FIRST, 60)}\n\n{textwrap.fill(SECOND, 30, initial_indent='  ')}\n",
    ],
)
@pytest.mark.parametrize("format", ["text", "markdown"])
def test_wrapping_and_line_ends_change_no_paragraph(text, format):
    assert read(text, format) == [FIRST, SECOND]


def test_unwrapped_text_needs_no_blank_lines():
    long = f"{FIRST} {SECOND}"
    assert read(f'{long}\n"{long}"\n{long[:-1]} and\nmore.', "text") == [long, f'"{long}"', f"{long[:-1]} and more."]


@pytest.mark.parametrize(("format", "line_break"), [("text", "\n"), ("markdown", "\n"), ("html", "<br>")])
def test_lines_of_a_label_and_a_value_do_not_run_together(format, line_break):
    assert read(f"Pilot: Ida Moss{line_break}Home port: Leith", format) == ["Pilot: Ida Moss; Home port: Leith"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("(see https://a.example/x.pdf?p=2&q=b).", ["(", "see", "https://a.example/x.pdf?p=2&q=b", ")", "."]),
        ("a ti\xadta\xadnic wave", ["a", "titanic", "wave"]),
        ("橋" * 298 + "1932年", ["橋"] * 298 + ["1932", "年"]),
    ],
    ids=["address", "soft hyphens", "long line without spaces"],
)
def test_words_stay_whole(text, words):
    assert parse(text, "text").words == words


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_a_place_in_the_users_own_text_is_its_line(ending):
    text = ending.join(["one", "", "three"])
    assert parse(text, "text").place_at(text.index("three")) == Place(line=3)


def test_any_text_is_read_whole_as_slices_of_itself():
    rng = random.Random(0)
    for _ in range(400):
        document = parse(source := arbitrary_text(rng, 60), "text")
        check_consistent(document)
        quotes = [document.quote(Span(index, index + 1)) for index in range(len(document.words))]
        assert [quote.encode(errors="replace").decode().replace("\xad", "") for quote in quotes] == document.words
        assert "".join(quotes) == "".join(source.split())


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_typed_headings_lists_and_fields_keep_their_place(ending):
    text = "Trips\n=====\n\nKit\n---\n\nBring these:\n\n- a pen\n\n- a pad\n\nLeader: Ida\nPort: Leith\n"
    assert read(text.replace("\n", ending), "text") == [
        "Trips",
        "[Trips] Kit",
        "[Trips > Kit] Bring these: - a pen - a pad",
        "[Trips > Kit] Leader: Ida; Port: Leith",
    ]


def test_a_title_needs_no_blank_line_below_its_rule_and_a_signature_is_none():
    text = (
        "Trips\n=====\nDaily.\n\n*****\nFares\n*****\nLow.\n\nBy: /s/ Ida\n-----------\n\nBoat    Tons\n------------\n"
    )
    assert [passage.headings for passage in parse(text, "text").passages][-3:] == [("Trips", "Fares")] * 3
