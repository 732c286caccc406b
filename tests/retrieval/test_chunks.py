import random
import re
from dataclasses import replace

import pytest

from reflectnet import parse
from reflectnet.retrieval.chunks import MAX_WORDS, chunks, file_title
from tests.builders import arbitrary_text


def texts(markdown, source=None):
    return [chunk.text for chunk in chunks(replace(parse(markdown, "markdown"), source=source))]


def test_a_chunk_has_its_file_and_headings_and_never_reaches_across_one():
    markdown = "# Terms\n\n## Fees\n\nPay monthly.\n\nPay by card.\n\n## Notice\n\nIt is 14 days."
    assert texts(markdown, "a/Initech_contract.md") == [
        "Initech contract > Terms > Fees. Pay monthly. Pay by card.",
        "Initech contract > Terms > Notice. It is 14 days.",
    ]


def test_a_row_is_read_with_its_headers_and_a_lone_heading_is_not_lost():
    first, second = texts("| Room | Seats |\n|---|---|\n| Aspen | 12 |\n\n# Closed on Sundays")
    assert re.search(r"Room: Aspen.*Seats: 12", first)
    assert "Closed on Sundays" in second


@pytest.mark.parametrize(("source", "title"), [("x/pump/README.md", "pump"), ("x/VX-210.pdf", "VX-210"), (None, "")])
def test_a_file_goes_by_its_name(source, title):
    assert file_title(source) == title


def test_a_long_paragraph_is_cut_between_sentences():
    found = texts("See README.md, which has seven more words in it. " * 40)
    assert len(found) > 1
    assert all(text.startswith("See") and text.endswith("it.") for text in found)


def test_chunks_are_short_and_apart_and_hold_every_word_of_the_prose():
    rng = random.Random(0)
    for _ in range(100):
        vocabulary = ["word", "Word.", "a,", "\n", "\n\n", "日本語", "1,000", arbitrary_text(rng, 6)]
        weights = [rng.random() ** 3 for _ in vocabulary]
        document = parse(" ".join(rng.choices(vocabulary, weights, k=rng.randint(0, 600))))
        found = chunks(document)
        held = [word for chunk in found for word in range(chunk.start, chunk.end)]
        assert held == sorted(set(held))
        prose = (range(each.start, each.end) for each in document.passages if each.kind != "heading")
        assert {word for words in prose for word in words if document.words[word].isalnum()} <= set(held)
        for chunk in found:
            assert sum(word.isalnum() for word in document.words[chunk.start : chunk.end]) <= MAX_WORDS


@pytest.mark.parametrize("between", [" ", "\n\n"])
def test_a_hex_dump_is_in_no_chunk_and_hides_no_sentence(between):
    assert texts(between.join(["It opened.", "0f" * 5000, "It closed."])) == ["It opened.", "It closed."]
