"""A stand-in embedder, and folders to search."""

import random
import re
import zlib
from functools import cache

import numpy as np

DIMENSIONS = 384
SYNONYMS = {"probation": "introductory"}
VOCABULARY = [f"word{number}" for number in range(300)]
FACT = "The introductory period lasts ninety days."


@cache
def _direction(word):
    return np.random.default_rng(zlib.crc32(word.encode())).normal(size=DIMENSIONS)


class WordEmbedder:
    """Adds up a random direction for each word. Synonyms share theirs."""

    def __init__(self, name="words@1"):
        self.name = name
        self.embedded = []
        self.asked = []

    def question(self, text):
        self.asked.append(text)
        return self.vector(text)

    def passages(self, texts):
        self.embedded += texts
        return np.stack([self.vector(text) for text in texts])

    def vector(self, text):
        total = sum((_direction(SYNONYMS.get(word, word)) for word in re.findall(r"\w+", text.lower())), _direction(""))
        return (total / np.linalg.norm(total)).astype(np.float32)


def paragraphs(seed, count):
    """Each is a chunk of its own."""
    rng = random.Random(seed)
    return [" ".join(rng.choices(VOCABULARY, k=110)) for _ in range(count)]


def write_folder(folder, page_count, seed=0):
    """Pages of nine chunks, which end alike, in two subfolders; a short handbook; and an empty file."""
    for number in range(page_count):
        path = folder / ("odd" if number % 2 else "even") / f"page{number}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n\n".join([*paragraphs(1000 * seed + number, 8), "Copyright nobody. " * 50]))
    (folder / "handbook.txt").write_text(FACT)
    (folder / "empty.txt").write_text("")
    return folder


def questions(seed):
    rng = random.Random(seed)
    return [" ".join(rng.sample(VOCABULARY, 4)) for _ in range(4)] + ["Copyright?", "probation", "Who?"]


def summary(findings):
    """All that a method is given, in a form that can be compared."""
    texts = [document.text for document in findings.documents]
    flags = findings.is_partial, findings.meaning_is_complete
    return texts, findings.sources, findings.hits, flags, findings.lacking_terms


def summaries(collection, embedder=None, seed=0):
    return [summary(collection.find(question, embedder or WordEmbedder(), 10)) for question in questions(seed)]
