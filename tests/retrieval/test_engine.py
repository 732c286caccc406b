import math
import random

import pytest

from reflectnet.retrieval import engine


def test_terms_are_stemmed_and_folded_and_lack_stop_words():
    assert engine.terms("When did the Bridges open at the CAFÉ, VX-210?") == ["bridg", "open", "cafe", "vx", "210"]
    assert engine.terms("東京") == ["東", "京", "東京"]


def test_scores_are_bm25_and_zero_without_a_match():
    texts = ["bridge bridges lake", "ferry", "", "old bridge"]
    rarity = math.log(1 + (4 - 2 + 0.5) / (2 + 0.5))

    def expected(count, length):
        return rarity * count * 2.2 / (count + 1.2 * (0.25 + 0.75 * length / 1.5))

    assert engine.scores("Which bridge? A bridge!", texts) == pytest.approx([expected(2, 3), 0, 0, expected(1, 2)])


@pytest.mark.parametrize(
    ("question", "texts"), [("bridge", []), ("who is it?", ["it is"]), ("a \ud800", ["", "\ud800"])]
)
def test_nothing_to_match_scores_zero(question, texts):
    assert engine.scores(question, texts).tolist() == [0] * len(texts)


@pytest.mark.parametrize("seed", range(5))
def test_the_order_of_texts_moves_no_bit_of_their_scores(seed):
    rng = random.Random(seed)
    vocabulary = [f"word{number}" for number in range(30)]
    texts = [" ".join(rng.choices(vocabulary, k=rng.randrange(80))) for _ in range(300)]
    question = " ".join(rng.sample(vocabulary, 9))
    order = rng.sample(range(len(texts)), len(texts))
    shuffled = engine.scores(question, [texts[number] for number in order])
    assert shuffled.tolist() == engine.scores(question, texts)[order].tolist()
