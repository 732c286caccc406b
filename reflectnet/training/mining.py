"""Mining: stage one's candidates for every question of a store, kept on disk."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
import pyarrow as pa

from reflectnet.documents.document import Integers
from reflectnet.methods.base import Candidate, Trainable
from reflectnet.methods.caching import cached
from reflectnet.methods.effort import Effort
from reflectnet.reading.predictor import Predictor
from reflectnet.windows.store import TokenStore


class Mined:
    """The candidates for each question of the store, in its order."""

    def __init__(
        self,
        store: TokenStore,
        table: pa.Table,
        candidate_type: type[Candidate],
        effort: Effort,
        rows: Integers | None = None,
    ) -> None:
        """`rows` has each question's row, if they are not in order."""
        self.store = store
        self.effort = effort
        self._table = table
        self._column = table.column(0)
        self._candidate_type = candidate_type
        self._decoder = msgspec.msgpack.Decoder(list[candidate_type])  # type: ignore[valid-type]
        self._rows = np.arange(len(store)) if rows is None else rows

    @classmethod
    def join(cls, store: TokenStore, subsets: Sequence["MinedSubset"]) -> "Mined":
        """A question that is in none of the subsets cannot be looked up."""
        questions = np.concatenate([subset.questions for subset in subsets])
        rows = np.full(len(store), len(questions))  # one past the last row
        rows[questions] = np.arange(len(questions))
        table = pa.concat_tables(subset.mined._table for subset in subsets)
        first = subsets[0].mined
        return cls(store, table, first._candidate_type, first.effort, rows)

    def __getitem__(self, question: int) -> list[Candidate]:
        return self._decoder.decode(self._column[int(self._rows[question])].as_py())

    def covers(self, question: int, method: Trainable[Any], effort: Effort) -> bool:
        """Whether what was mined gives this question the answer that reading it at this effort would."""
        [query] = self.store.queries([question])
        return method.covers(query, self[question], self.effort, effort)


class MinedSubset(NamedTuple):
    questions: Sequence[int]
    """Their places in the whole store."""
    mined: Mined


def mine(predictor: Predictor, store: TokenStore, cache: Path, chunk_size: int, title: str, effort: Effort) -> Mined:
    method = predictor.trainable

    def work(questions: range) -> list[list[Candidate]]:
        return method.propose(store.queries(questions), effort.in_full())

    key = predictor.model.mrc_fingerprint(), effort.speed
    return Mined(store, cached(work, store, key, cache / "mined", chunk_size, title), method.candidate_type, effort)
