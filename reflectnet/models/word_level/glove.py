"""GloVe's text format: on each line a word and then its numbers, the commonest words first."""

import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from reflectnet.errors import UserError
from reflectnet.system import progress

MAX_WORDS = 400_000  # all of glove.6B. More would swell every saved model, which holds the vectors
_ADVICE = "word_vectors must be an unpacked text file with a word and its numbers on each line"


def read_glove(path: Path) -> dict[str, NDArray[np.float32]]:
    """Each word's vector. A repeated word keeps its first."""
    vectors: dict[str, NDArray[np.float32]] = {}
    size = 0  # of a vector, as the first word has it
    with path.open(encoding="utf-8-sig", errors="replace") as lines:
        for number, line in enumerate(map(str.rstrip, lines), start=1):
            is_header = number == 1 and re.fullmatch(r"\d+ \d+", line)  # word2vec and fastText open with counts
            if not line or is_header:
                continue
            if len(vectors) == MAX_WORDS:
                progress.note(f"{path}: only the first {MAX_WORDS:,} words are used")
                break
            size = size or line.count(" ")
            try:
                word, vector = _parse_line(line, size)
            except ValueError as error:
                raise UserError(f"{path}, line {number}: {error}. {_ADVICE}") from error
            vectors.setdefault(word, vector)
    if not vectors:
        raise UserError(f"{path} holds no words. {_ADVICE}")
    return vectors


def _parse_line(line: str, size: int) -> tuple[str, NDArray[np.float32]]:
    word, *numbers = line.rsplit(" ", size)  # a few of glove.840B's words hold spaces
    try:
        vector = np.array(numbers, np.float64)
    except ValueError as error:
        raise ValueError("not a word followed by numbers") from error
    if not size:
        raise ValueError("no numbers")
    if len(vector) != size:
        raise ValueError(f"{len(vector)} numbers, where the first word has {size}")
    if not (np.abs(vector) <= np.finfo(np.float32).max).all():
        raise ValueError("a number is not finite")
    return word, vector.astype(np.float32)
