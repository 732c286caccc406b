"""Mining: stage one's answers to every question of a store, kept on disk."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

import msgspec
import numpy as np
import pyarrow as pa

from reflectnet.config import Speed
from reflectnet.documents.document import Integers
from reflectnet.models.model import Model
from reflectnet.reading.guess import Guess
from reflectnet.reading.predictor import Predictor
from reflectnet.reading.search import gather
from reflectnet.retrieval.excerpts import BUDGETS
from reflectnet.system import progress
from reflectnet.system.files import share_out
from reflectnet.windows.preparation import agree
from reflectnet.windows.store import TokenStore, map_table

MINING_VERSION = 4  # raise it with any change to excerpts, ranking, windows, decoding or what a guess holds
Work = Callable[[range], Iterable[object]]
_decode = msgspec.msgpack.Decoder(list[Guess]).decode


class Mined:
    """The guesses for each question of the store, in its order."""

    def __init__(self, store: TokenStore, table: pa.Table, rows: Integers | None = None) -> None:
        """`rows` has each question's row, if they are not in order."""
        self.store, self._table, self._guesses = store, table, table.column(0)
        self._rows = np.arange(len(store)) if rows is None else rows

    @classmethod
    def join(cls, store: TokenStore, parts: Sequence[tuple[Sequence[int], "Mined"]]) -> "Mined":
        """From mined subsets of a store, each with its questions. A question in none of them cannot be looked up."""
        questions = np.concatenate([own for own, _ in parts])
        rows = np.full(len(store), len(questions))
        rows[questions] = np.arange(len(questions))
        return cls(store, pa.concat_tables(part._table for _, part in parts), rows)

    def __getitem__(self, question: int) -> list[Guess]:
        return _decode(self._guesses[int(self._rows[question])].as_py())

    def holds(self, question: int, model: Model, speed: Speed) -> bool:
        """Whether guesses that were mined at `mining_speed` have all that this speed would read, and as it would."""
        if not model.ranker:
            return self.store.sizes(question)[1] <= BUDGETS[speed]
        if speed == "exhaustive":
            return not all(guess.read_in_part for guess in self[question])
        return speed == "balanced" or not model.checker


def mining_speed(model: Model) -> Speed:
    return "balanced" if model.ranker else "exhaustive"


def mine(predictor: Predictor, store: TokenStore, cache: Path, chunk: int, title: str, speed: Speed) -> Mined:
    def work(questions: range) -> list[list[Guess]]:
        return gather(predictor, store.queries(questions), speed)

    return Mined(store, cached(work, store, (predictor.model.mrc_fingerprint(), speed), cache / "mined", chunk, title))


def cached(work: Work, store: TokenStore, key: object, cache: Path, chunk: int, title: str) -> pa.Table:
    """One column, of what `work` gives for each question, in MessagePack. `key` is all else that this depends on.

    Processes share out the chunks, and the cache keeps them. So the work resumes under any runtime, and another run
    that needs the same skips it.
    """
    folder = cache / hashlib.sha256(repr((MINING_VERSION, key, store.fingerprint)).encode()).hexdigest()[:32]
    chunk = agree(folder / "chunk", chunk)
    chunks = [range(start, min(start + chunk, len(store))) for start in range(0, len(store), chunk)]
    files = {folder / f"{questions.start:07}.arrow": questions for questions in chunks}
    jobs = {path: partial(_write, work, own) for path, own in files.items() if not path.exists()}
    done = len(store) - sum(len(files[path]) for path in jobs)
    with progress.bar(title, "questions", total=len(store), done=done) as bar:
        for path in share_out(jobs):
            bar.update(len(files[path]))
    return pa.concat_tables(map(map_table, files))


def _write(work: Work, questions: range, draft: Path) -> None:
    table = pa.table({"results": list(map(msgspec.msgpack.encode, work(questions)))})
    with draft.open("wb") as stream, pa.ipc.new_file(stream, table.schema) as writer:
        writer.write_table(table)
