import random
from itertools import islice

import numpy as np
import pytest

from reflectnet import parse
from reflectnet.methods.effort import BALANCED
from reflectnet.methods.ranked.packed.ranking import RANKER_BUDGETS, rounds
from reflectnet.windows.tokens import Query
from tests.builders import word_tokenizer

QUESTION, FACT = "when was the bridge opened", "Traffic first crossed in 1932."
ROOM = 200


def lakes(count):
    return [f"The bridge was by lake {number}." for number in range(count)]


def likes_the_fact(_, texts):
    return np.array([5.0 if "1932" in text else -9.0 for text in texts], np.float32)


def by_content(_, texts):
    return np.array([random.Random(text).uniform(-9, 9) for text in texts], np.float32)


def plan(texts, rank, format="text"):
    tokenizer = word_tokenizer()
    documents = [tokenizer.document(parse(text, format)) for text in texts]
    return rounds(tokenizer, rank, Query(tokenizer.question(QUESTION), documents), ROOM)


def text_of(excerpts):
    return "".join(word_tokenizer().text(each.document.ids) for each in excerpts)


def test_a_round_packs_the_best_passages_into_one_full_window_in_the_order_of_the_text():
    def by_number(_, texts):
        return np.array([-abs(int(text.split()[-1][:-1]) - 30) for text in texts], np.float32)

    [excerpt] = next(plan(["\n\n".join(lakes(60))], by_number))
    numbers = [int(passage.split()[-1][:-1]) for passage in text_of([excerpt]).split("¶")[1:]]
    assert ROOM - 20 < len(excerpt.document.ids) <= ROOM and excerpt.is_partial
    assert numbers == list(range(numbers[0], numbers[-1] + 1)) and abs(numbers[0] + numbers[-1] - 60) <= 1
    assert excerpt.relevance[excerpt.document.passages[:, 0]].tolist() == [-abs(n - 30) for n in numbers]


def test_a_short_text_is_read_whole_in_one_round_and_an_empty_one_in_none():
    [[excerpt]] = plan([FACT], likes_the_fact)
    assert FACT in text_of([excerpt]) and not excerpt.is_partial
    assert list(plan(["", " "], likes_the_fact)) == []


def test_each_round_ranks_only_its_share_and_no_chunk_twice():
    ranked, tokenizer = [], word_tokenizer()
    reading = plan(["\n\n".join(lakes(900))], lambda _, texts: ranked.extend(texts) or by_content(_, texts))
    for size, _ in zip(RANKER_BUDGETS[:-1], reading, strict=False):
        cost = sum(len(tokenizer.question(QUESTION)) + len(tokenizer._spaced.encode(text)) - 2 for text in ranked)
        assert size <= cost < size + 40
    assert len(set(ranked)) == len(ranked) < 900


def test_a_passage_that_shares_no_word_with_the_question_is_found_in_a_later_round():
    text = "\n\n".join([*lakes(250), FACT, *lakes(5)])
    found = [FACT in text_of(each) for each in islice(plan([text], likes_the_fact), BALANCED.rounds)]
    assert found == [False, True, False]


def test_a_row_is_read_with_its_headings_and_the_first_row_of_its_table():
    rows = "\n".join(f"| lake {number} | {1932 if number == 40 else 'never'} |" for number in range(60))
    read = text_of(next(plan([f"# Crossings\n\n| Place | Year |\n|---|---|\n{rows}"], likes_the_fact, "markdown")))
    assert read.count("Crossings") >= 1 and "Year: 1932" in read
    assert "lake 39" in read and "lake 41" in read and "lake 20" not in read


@pytest.mark.parametrize("seed", range(6))
def test_all_the_rounds_read_every_word_within_their_room_whatever_the_order_of_documents(seed):
    rng, tokenizer = random.Random(seed), word_tokenizer()

    def paragraph():
        return " ".join(f"{rng.choice(['lake', 'bridge'])} {rng.randrange(99)}" for _ in range(rng.choice([1, 9, 150])))

    texts = ["\n\n".join(paragraph() for _ in range(rng.randint(1, 15))) for _ in range(rng.randint(2, 6))]
    forwards, backwards = (list(plan(order, by_content)) for order in (texts, texts[::-1]))
    assert list(map(text_of, forwards)) == list(map(text_of, backwards))
    assert [each[0].is_partial for each in forwards] == [True] * (len(forwards) - 1) + [False]
    excerpts = [excerpt for each in forwards for excerpt in each]
    assert max(len(excerpt.document.ids) for excerpt in excerpts) <= ROOM
    for number, text in enumerate(texts):
        read = {word for each in excerpts if each.number == number for word in each.document.words.tolist()}
        assert read == set(tokenizer.document(parse(text)).words.tolist())
