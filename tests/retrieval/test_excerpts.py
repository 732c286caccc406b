import random

import numpy as np
import pytest

from reflectnet import parse
from reflectnet.methods.effort import EFFORTS, FAST
from reflectnet.retrieval.excerpts import Chunk, budget_for, keyword_scores, within_budget
from reflectnet.windows.tokens import Query
from tests.builders import arbitrary_text, example, word_tokenizer

FILLER = "The lake froze in the winter, and the ferry stopped."
FACT = "The Rotterdam bridge opened in 1932."
QUESTION = "when did the rotterdam bridge open"


def tokenise(tokenizer, text, format="text"):
    return tokenizer.document(parse(text, format))


def read_of(tokenizer, documents, speed):
    query = Query(tokenizer.question(QUESTION), documents)
    return {each.number: each.document for each in within_budget(tokenizer, query, EFFORTS[speed].page_budget)}


def excerpt(tokenizer, tokens, speed):
    return read_of(tokenizer, [tokens], speed)[0]


def test_a_document_within_the_budget_is_read_whole():
    tokenizer = word_tokenizer()
    short, long = (tokenise(tokenizer, f"{FILLER}\n\n" * count) for count in (5, 500))
    assert excerpt(tokenizer, short, "fast") is short and excerpt(tokenizer, long, "exhaustive") is long


@pytest.mark.parametrize("kind", ["bytes", "wordpiece", "unigram"])
@pytest.mark.parametrize("separator", ["\n\n", " "])
def test_the_passage_with_the_questions_words_is_read_wherever_it_stands(kind, separator):
    tokenizer = word_tokenizer(kind)
    for place in (0, 137, 400):
        text = separator.join([*[FILLER] * place, FACT, *[FILLER] * (400 - place)])
        read = excerpt(tokenizer, tokenise(tokenizer, text), "fast")
        assert len(read.ids) < 1000 and "1932" in "".join(tokenizer.text(read.ids).split()).replace("#", "")


def test_a_heading_counts_for_the_passage_below_it():
    tokenizer = word_tokenizer()
    text = f"{FILLER}\n\n" * 300 + "# Rotterdam\n\nIn 1932.\n\n" + f"{FILLER}\n\n" * 50
    assert "1932" in tokenizer.text(excerpt(tokenizer, tokenise(tokenizer, text, format="markdown"), "fast").ids)


def test_rare_words_count_most_and_with_no_word_in_common_the_start_comes_first():
    texts, questions = ["a lake", "a lake", "a lake", "a tram", "東京"], ["what lake or tram", "who", "東はどこ"]
    chunks = [Chunk(0, number, 10 * number, 10 * number + 2) for number in range(5)]
    assert [keyword_scores(question, texts, chunks).argmax() for question in questions] == [3, 0, 4]


def test_the_budget_grows_with_the_root_of_a_text_longer_than_a_page():
    assert [budget_for(size, 1) for size in (10, 10_000, 1_000_000)] == [1, 1, 10]


def test_a_long_document_with_no_passage_is_no_trouble():
    tokenizer = word_tokenizer()
    assert not read_of(tokenizer, [tokenizer.document(example("word " * 3000).document)], "fast")


def test_any_excerpt_keeps_to_its_budget_and_no_passage_of_it_spans_a_gap_whatever_the_order_of_documents():
    tokenizer, rng, gaps = word_tokenizer(), random.Random(0), 0

    def paragraph():
        words = rng.choices(["lake", "tram", "1932,", arbitrary_text(rng, 4)], k=rng.choice([1, 20, 400]))
        return " ".join(word if rng.random() > 0.01 else "bridge" for word in words)

    for _ in range(25):
        texts = ["\n\n".join(paragraph() for _ in range(rng.randint(1, 12))) for _ in range(rng.randint(1, 4))]
        documents = [tokenise(tokenizer, text) for text in texts]
        last = len(documents) - 1
        read, backwards = (read_of(tokenizer, each, "fast") for each in (documents, documents[::-1]))
        size = sum(len(tokens.ids) for tokens in documents)
        assert sum(len(part.ids) for part in read.values()) < budget_for(size, FAST.page_budget) + 192
        assert {n: part.ids.tolist() for n, part in read.items()} == {
            last - n: part.ids.tolist() for n, part in backwards.items()
        }
        for number, part in read.items():
            whole, bounds = documents[number], part.bounds.tolist()
            gaps += len(bounds) - len(set(map(tuple, bounds)))
            for (opens, closes), (first, end) in zip(part.passages, bounds, strict=True):
                words = part.words[opens:closes]
                inner = (whole.words > words[0]) & (whole.words < words[-1])
                assert first <= words[0] and words[-1] < end
                assert np.array_equal(
                    part.ids[opens:closes][(words > words[0]) & (words < words[-1])], whole.ids[inner]
                )
    assert gaps
