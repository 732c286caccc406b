"""The index arithmetic of tokenising and slicing, against plain loops on random pages."""

import random

import pytest

from reflectnet.windows.slicing import NO_PASSAGE
from reflectnet.windows.tokenizer import MARKERS
from tests.builders import backend, word_tokenizer
from tests.pages import random_document, random_windows


def encode(text):
    """WordPiece ignores spaces, so each word can be encoded alone."""
    return backend("wordpiece").encode(text, add_special_tokens=False).ids


def test_a_document_is_its_words_with_contexts_markers_and_cues_before_them():
    rng, tokenizer = random.Random(0), word_tokenizer("wordpiece")
    for _ in range(40):
        document = random_document(rng)
        tokens = tokenizer.document(document)
        opened_by = {passage.start: passage for passage in document.passages}
        expected, context = [], ""
        for number, word in enumerate(document.words):
            inserted = []
            if passage := opened_by.get(number):
                if passage.context not in ("", context):
                    inserted += encode(f"§ {passage.context}.")
                context = passage.context
                inserted += encode(MARKERS[passage.kind])
            if encode(word):
                inserted += encode(document.cues.get(number, ""))
            expected += [(token, number, 0) for token in inserted] + [(token, number, 1) for token in encode(word)]
        assert list(zip(tokens.ids, tokens.words, tokens.quotable, strict=True)) == expected

        for passage, subwords, context in zip(document.passages, tokens.passages, tokens.contexts, strict=True):
            words = range(passage.start, passage.end)
            cued = [f"{document.cues.get(n, '')} {document.words[n]}" for n in words if encode(document.words[n])]
            assert tokens.ids[slice(*subwords)].tolist() == encode(" ".join(cued))
            assert tokens.ids[slice(*context)].tolist() == (encode(f"§ {passage.context}.") if passage.context else [])


@pytest.mark.parametrize("kind", ["wordpiece", "bytes"])
def test_a_window_marks_the_passages_and_word_boundaries_that_the_whole_document_has(kind):
    rng, tokenizer = random.Random(0), word_tokenizer(kind)
    for _ in range(30):
        tokens, windows = random_windows(rng, tokenizer)
        passage_of = {index: number for number, bounds in enumerate(tokens.passages) for index in range(*bounds)}
        subwords_of = {}
        for index in passage_of:
            if tokens.quotable[index]:
                subwords_of.setdefault(tokens.words[index], []).append(index)
        firsts = {subwords[0] for subwords in subwords_of.values()}
        lasts = {subwords[-1] for subwords in subwords_of.values()}

        for window in windows:
            held = range(window.document.start, window.document.stop)
            indices = [position + window.shift if position in held else None for position in range(len(window.ids))]
            passages = [passage_of.get(index, NO_PASSAGE) for index in indices]
            assert window.passage.tolist() == passages
            assert window.can_start.tolist() == [index in firsts for index in indices]
            assert window.can_end.tolist() == [index in lasts for index in indices]

            present = set(passages) - {NO_PASSAGE}
            whole_of = {a: min(b for b in present if tokens.wholes[a, 0] == tokens.wholes[b, 0]) for a in present}
            assert window.whole.tolist() == [whole_of.get(passage, NO_PASSAGE) for passage in passages]

            uncut = [word for word in subwords_of.values() if word[0] in indices and word[-1] in indices]
            expected = [(word[0] - window.shift, word[-1] + 1 - window.shift) for word in uncut]
            assert list(zip(*window.words(), strict=True)) == expected
