"""The vectors of chunks: making them with an embedder, and comparing them with a question's.

They are kept as 16-bit whole numbers. That takes the room of float16, but NumPy converts them far faster, and their
dot products are exact, so a cosine does not depend on where its vector is stored.
"""

from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from reflectnet.retrieval.scope import Chunked

Vectors = NDArray[np.int16]
Numbers = NDArray[np.int64]

_SCALE = 32767  # stands for 1.0
_BATCH_CHUNKS = 64  # a second or two of work
_BLOCK_ROWS = 256  # picked and multiplied at once, within the processor's cache


class Embeds(Protocol):
    """A model that puts a question near the passages that answer it. Its vectors have length 1."""

    @property
    def name(self) -> str:
        """Vectors can be compared only if their embedders have the same name."""

    def question(self, text: str) -> NDArray[np.float32]: ...

    def passages(self, texts: Sequence[str]) -> NDArray[np.float32]: ...


class Batch(NamedTuple):
    vectors: dict[int, Vectors]
    """By the digests of their texts."""
    words_done: int
    """How far into the file the batch reaches."""


def embed_missing(embedder: Embeds, file: Chunked, embedded: Container[int]) -> Iterator[Batch]:
    """Vectors for those of the file's chunks whose digests are not among `embedded`."""
    missing = {digest: chunk for digest, chunk in zip(file.digests, file.chunks, strict=True) if digest not in embedded}
    digests = list(missing)
    for first in range(0, len(digests), _BATCH_CHUNKS):
        batch = digests[first : first + _BATCH_CHUNKS]
        vectors = _quantised(embedder.passages([missing[digest].text for digest in batch]))
        yield Batch(dict(zip(batch, vectors, strict=True)), words_done=missing[batch[-1]].end)


def _quantised(vectors: NDArray[np.float32]) -> Vectors:
    quantised: Vectors = np.rint(np.clip(vectors, -1, 1) * _SCALE).astype(np.int16)
    return quantised


def _dot_products(matrix: Vectors, vector: NDArray[np.int32]) -> NDArray[np.int32]:
    """Those of unit vectors fit 32 bits. Unlike `@`, `einsum` converts the matrix a few rows at a time."""
    products: NDArray[np.int32] = np.einsum("ij,j->i", matrix, vector)
    return products


class ChunkVectors:
    """The vectors of a scope's chunks. Equal texts have one vector, which is known here by its number."""

    def __init__(self, matrix: Vectors, digests: Numbers, keys: Numbers, rows: Numbers, is_complete: bool) -> None:
        """`digests` has the text of each row of `matrix`. For each chunk, `keys` has its file and `rows` its row.

        The matrix may have other rows too, and may be mapped from disk: it is never copied whole.
        """
        self.is_complete = is_complete
        self._matrix = matrix
        self._chunk_keys = keys
        self._chunk_rows = rows
        self._rows = np.unique(rows)
        self._digests = digests[self._rows]
        self._numbers_by_digest = np.argsort(self._digests)

    def __len__(self) -> int:
        return len(self._rows)

    def cosines(self, question_vector: NDArray[np.float32]) -> NDArray[np.float64]:
        """Of each vector with the question's."""
        question = _quantised(question_vector).astype(np.int32)
        if 2 * len(self) > len(self._matrix):  # picking the rows first would cost more than it saves
            products = _dot_products(self._matrix, question)[self._rows]
        else:
            blocks = np.array_split(self._rows, len(self) // _BLOCK_ROWS + 1)
            products = np.concatenate([_dot_products(self._matrix[rows], question) for rows in blocks])
        return products / _SCALE**2

    def number_of(self, digest: int) -> int | None:
        """None if that text has no vector."""
        position = self._digests.searchsorted(digest, sorter=self._numbers_by_digest)
        if position == len(self):
            return None
        number = int(self._numbers_by_digest[position])
        return number if self._digests[number] == digest else None

    def digest_of(self, number: int) -> int:
        return int(self._digests[number])

    def keys_of(self, number: int) -> list[int]:
        """The files that have this vector's text."""
        keys: list[int] = self._chunk_keys[self._chunk_rows == self._rows[number]].tolist()
        return keys
