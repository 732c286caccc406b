"""Work on every question of a token store, done once and kept on disk."""

import hashlib
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import msgspec
import pyarrow as pa

from reflectnet.system import progress
from reflectnet.system.files import share_out
from reflectnet.windows.preparation import agree
from reflectnet.windows.store import TokenStore, map_table

CACHE_VERSION = 6  # raise it with any change to excerpts, ranking, windows, decoding or what a candidate holds
Work = Callable[[range], Iterable[object]]


def cached(work: Work, store: TokenStore, key: object, cache: Path, chunk_size: int, title: str) -> pa.Table:
    """One column, of what `work` gives for each question, in MessagePack. `key` is all else that this depends on.

    Processes share out the chunks, and the cache keeps them. So the work resumes under any runtime, and another run
    that needs the same skips it.
    """
    identity = repr((CACHE_VERSION, key, store.fingerprint))
    folder = cache / hashlib.sha256(identity.encode()).hexdigest()[:32]
    chunk_size = agree(folder / "chunk", chunk_size)
    chunks = [range(start, min(start + chunk_size, len(store))) for start in range(0, len(store), chunk_size)]
    files = {folder / f"{questions.start:07}.arrow": questions for questions in chunks}
    jobs = {path: partial(_write, work, questions) for path, questions in files.items() if not path.exists()}
    done = len(store) - sum(len(files[path]) for path in jobs)
    with progress.bar(title, "questions", total=len(store), done=done) as bar:
        for path in share_out(jobs):
            bar.update(len(files[path]))
    return pa.concat_tables(map(map_table, files))


def _write(work: Work, questions: range, draft: Path) -> None:
    table = pa.table({"results": list(map(msgspec.msgpack.encode, work(questions)))})
    with draft.open("wb") as stream, pa.ipc.new_file(stream, table.schema) as writer:
        writer.write_table(table)
