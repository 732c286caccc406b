"""Building the token store. Each shard is tokenised once, by whichever core of whichever process claims it first."""

import hashlib
import json
import multiprocessing
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from itertools import islice
from pathlib import Path

from reflectnet.datasets import Place, UniqueIds, named_files, read_file, require_labels
from reflectnet.datasets.example import Example
from reflectnet.errors import UserError
from reflectnet.system import progress
from reflectnet.system.files import share_out, write_whole
from reflectnet.system.terminal import harmless
from reflectnet.windows.slicing import ceil_divide
from reflectnet.windows.store import TokenStore, write_shard
from reflectnet.windows.tokenizer import WordTokenizer
from reflectnet.windows.tokens import Query

STORE_VERSION = 4  # raise it with any change to what a shard holds, or to how examples are read or tokenised
_PART_BYTES = 64 * 2**20  # a file is cut into one part, and one more for each this many bytes
_MAX_PARTS = 16  # each part of a file reads through all of it, so there are never more parts than workers
_WORKER_BYTES = 16 * 2**20  # on less than this, a worker costs more to start than it saves
_QUESTIONS_PER_FAULT = 1000  # more malformed annotations than one in so many are no accident

_Job = Callable[[Path], None]
"""Writes one shard to the path that it is given."""


def prepare(
    paths: Sequence[Path],
    tokenizer: WordTokenizer,
    cache: Path,
    limit: int | None = None,
    workers: int = 1,
    processes: int = 1,
    may_leave_out: bool = False,
) -> TokenStore:
    """The store of these labelled files. Shards that the cache already holds are reused.

    `processes` make this call together, each with `workers` of its own. A store that is only trained on
    `may_leave_out` the odd question whose annotations are malformed. One that is scored must be whole.
    """
    # Files are tokenised in groups, each known by the number of its first file.
    if limit:  # no file's share is known until those before it are read, so they all make one shard
        groups = {0: list(paths)}
        max_parts = 1
    else:
        groups = {number: [path] for number, path in enumerate(paths)}
        max_parts = ceil_divide(min(workers * processes, _MAX_PARTS), len(groups))

    shards: list[tuple[int, Path]] = []
    jobs: dict[Path, _Job] = {}
    bytes_to_tokenise = 0
    for first_file, files in groups.items():
        sources = _with_named_files(files)
        size = sum(source.stat().st_size for source in sources)
        stem = cache / "tokens" / _cache_key(sources, tokenizer, limit)
        parts = agree(stem.with_suffix(".parts"), min(max_parts, size // _PART_BYTES + 1))
        for part in range(parts):
            shard = stem.with_name(f"{stem.name}-{part}-of-{parts}.arrow")
            shards.append((first_file, shard))
            if not shard.exists():
                jobs[shard] = partial(_write_part, tokenizer, files, limit, part, parts, _faults_file(shard))
                bytes_to_tokenise += size // parts
    if jobs:
        _run_jobs(jobs, min(workers, len(jobs), bytes_to_tokenise // _WORKER_BYTES + 1))

    store = TokenStore(shards)
    _report_faults(
        [shard for _, shard in shards], allowed=1 + len(store) // _QUESTIONS_PER_FAULT if may_leave_out else 0
    )
    _require_unique_ids(store, paths)
    return store


def agree(path: Path, parts: int) -> int:
    """Into how many parts work is cut. The first caller writes its number to `path`, and all later ones get that."""
    [written] = share_out({path: lambda draft: draft.write_text(str(parts))})
    return int(written.read_text())


def _with_named_files(files: list[Path]) -> list[Path]:
    """These files, and then the documents that their questions name."""
    return [*files, *(named for file in files for named in named_files(file))]


def _cache_key(sources: list[Path], tokenizer: WordTokenizer, limit: int | None) -> str:
    """A hash of all that a shard's content depends on."""
    key = (STORE_VERSION, tokenizer.fingerprint, [_file_identity(source) for source in sources], limit)
    return hashlib.sha256(repr(key).encode()).hexdigest()[:32]


def _file_identity(path: Path) -> tuple[str, int, int, int]:
    """Hashing 41 GB would take minutes. The change time moves with every edit, even one that restores the date."""
    status = path.stat()
    return str(path.resolve()), status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _require_unique_ids(store: TokenStore, paths: Sequence[Path]) -> None:
    ids = UniqueIds()
    for index, (file_number, line) in enumerate(zip(store.files, store.column("line"), strict=True)):
        ids.add(store.id(index), Place(paths[file_number], int(line)))


def _write_part(
    tokenizer: WordTokenizer,
    files: list[Path],
    limit: int | None,
    part: int,
    parts: int,
    faults_file: Path,
    draft: Path,
) -> None:
    faults: list[str] = []
    write_shard(draft, islice(_tokenise_part(tokenizer, files, part, parts, faults), limit))
    if faults:  # before the shard is put in place, so that none is ever there without its faults
        write_whole(faults_file, json.dumps(faults).encode())


def _faults_file(shard: Path) -> Path:
    """Why each question that the shard lacks was left out. Most shards have no such file."""
    return shard.with_suffix(".faults")


def _report_faults(shards: Sequence[Path], allowed: int) -> None:
    files = filter(Path.exists, map(_faults_file, shards))
    faults = [fault for file in files for fault in json.loads(file.read_bytes())]
    if len(faults) > allowed:
        others = f" ({len(faults) - 1:,} more questions have malformed annotations)" if len(faults) > 1 else ""
        raise UserError(faults[0] + others)
    for fault in faults:
        progress.note(harmless(f"Left out of training: {fault}"))


def _tokenise_part(
    tokenizer: WordTokenizer, files: list[Path], part: int, parts: int, faults: list[str]
) -> Iterator[tuple[int, int, Example, Query]]:
    """Each question, with the number of its file and its line. Consecutive questions on a document share its tokens."""
    document = None
    for file_number, file in enumerate(files):
        for place, example in read_file(file, part, parts, faults):
            if not example.label:  # a label can judge an answer even where its text was not found
                require_labels(example.annotations, place)
            if example.document is not document:
                document = example.document
                tokens = tokenizer.document(document)
            yield file_number, place.line, example, Query(tokenizer.question(example.question), [tokens])


def _run_jobs(jobs: Mapping[Path, _Job], workers: int) -> None:
    """This process is one of the workers. A job that fails in another is tried here too, and so is reported here."""
    with ExitStack() as stack:
        for _ in range(workers - 1):
            worker = multiprocessing.get_context("spawn").Process(target=_work, args=(jobs,), daemon=True)
            worker.start()
            stack.callback(worker.join)
            stack.callback(worker.kill)  # callbacks run in reverse, so this comes first
        with progress.bar("Tokenising", "shards", total=len(jobs)) as bar:
            for _ in share_out(jobs):
                bar.update()


def _work(jobs: Mapping[Path, _Job]) -> None:
    """The body of a worker process. It leaves errors to its parent, and stops if the parent has died."""
    with suppress(UserError, OSError, KeyboardInterrupt):
        for _ in share_out(jobs):
            parent = multiprocessing.parent_process()
            if parent is None or not parent.is_alive():
                return
