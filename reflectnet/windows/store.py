"""The token store: tokenised questions in memory-mapped Arrow files, which processes share and never load whole."""

import copy
import hashlib
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, Literal

import msgspec
import numpy as np
import pyarrow as pa

from reflectnet.datasets.example import Example, Label
from reflectnet.documents.annotation import Annotation
from reflectnet.documents.document import Integers
from reflectnet.errors import UserError
from reflectnet.windows.labels import target_of
from reflectnet.windows.tokens import DocumentTokens, Excerpt, Query, Target, short_hash

# The arrays of `DocumentTokens`. Arrow's lists are flat, so those of shape (passages, 2) are stored flattened.
_SUBWORD_ARRAYS = ("ids", "words", "quotable")
_PASSAGE_ARRAYS = ("bounds", "passages", "wholes", "contexts")
_DIGESTED_ARRAYS = ("question", "ids", "words", "bounds", "passages")
_SCHEMA = pa.schema(
    {
        "id": pa.string(),
        "file": pa.int32(),  # among the files that this shard was made from
        "line": pa.int64(),
        "origin": pa.int64(),  # a hash of the page: see `origin`
        "key": pa.int64(),  # a hash of what the model reads: see `Query.key`
        "digest": pa.int64(),  # a hash of the question with its answers: see `_digest`
        "annotations": pa.binary(),  # in MessagePack, as are the next two
        "target": pa.binary(),
        "label": pa.binary(),
        "question": pa.list_(pa.int32()),
        "ids": pa.list_(pa.int32()),
        "words": pa.list_(pa.int32()),
        "quotable": pa.list_(pa.int8()),
        **dict.fromkeys(_PASSAGE_ARRAYS, pa.list_(pa.int32())),
    }
)
_ROWS_AT_ONCE = 128
_decode_annotations = msgspec.msgpack.Decoder(tuple[Annotation, ...]).decode
_decode_label = msgspec.msgpack.Decoder(Label | None).decode
_decode_target = msgspec.msgpack.Decoder(Target).decode


def write_shard(path: Path, questions: Iterable[tuple[int, int, Example, Query]]) -> None:
    """Write questions, each with the number of its file and its line."""
    rows = (_row(*question) for question in questions)
    with path.open("wb") as stream, pa.ipc.new_file(stream, _SCHEMA) as writer:
        while batch := list(islice(rows, _ROWS_AT_ONCE)):
            writer.write_batch(pa.RecordBatch.from_pylist(batch, _SCHEMA))


def map_table(path: Path) -> pa.Table:
    """An Arrow file as a table that is read from disk as it is used."""
    try:
        with pa.memory_map(str(path)) as source:
            return pa.ipc.open_file(source).read_all()
    except pa.ArrowInvalid as error:
        raise UserError(f"{path}: this cached file is damaged. Delete it, and it will be made again") from error


class TokenStore:
    """Questions in the order of their files, however the files were cut into shards."""

    def __init__(self, shards: Sequence[tuple[int, Path]]) -> None:
        """Each shard comes with the number of the first file that it was made from."""
        tables = [map_table(path) for _, path in shards]
        table = pa.concat_tables(tables)
        self._columns = {name: table[name] for name in _SCHEMA.names}

        # A shard numbers its files from 0. Adding the number of its first file makes them count over the whole store.
        first_files = np.repeat([first_file for first_file, _ in shards], [len(shard) for shard in tables])
        self._files: Integers = table["file"].to_numpy() + first_files
        # The table's row for each question: sorted by file, and then by line.
        self._order: Integers = np.lexsort([table["line"].to_numpy(), self._files])

    @property
    def files(self) -> Integers:
        """The number of each question's file."""
        return self._files[self._order]

    @property
    def fingerprint(self) -> str:
        """A hash of the questions and their answers, which does not depend on the files' names or layout."""
        return hashlib.sha256(self.column("digest").tobytes()).hexdigest()

    def column(self, name: Literal["line", "origin", "key", "digest"]) -> Integers:
        values: Integers = self._columns[name].to_numpy()
        return values[self._order]

    def subset(self, questions: Sequence[int]) -> "TokenStore":
        """A store of these questions alone, which shares this one's files."""
        view = copy.copy(self)
        view._order = self._order[list(questions)]
        return view

    def __len__(self) -> int:
        return len(self._order)

    def __getitem__(self, index: int) -> Excerpt:
        per_subword = {name: self._array(name, index) for name in _SUBWORD_ARRAYS}
        per_passage = {name: self._array(name, index).reshape(-1, 2) for name in _PASSAGE_ARRAYS}
        return Excerpt(self._array("question", index), DocumentTokens(**per_subword, **per_passage))

    def queries(self, questions: Iterable[int]) -> list[Query]:
        excerpts = [self[question] for question in questions]
        return [Query(excerpt.question, [excerpt.document]) for excerpt in excerpts]

    def id(self, index: int) -> str:
        return str(self._cell("id", index).as_py())

    def annotations(self, index: int) -> tuple[Annotation, ...]:
        return _decode_annotations(self._cell("annotations", index).as_py())

    def label(self, index: int) -> Label | None:
        label: Label | None = _decode_label(self._cell("label", index).as_py())
        return label

    def target(self, index: int) -> Target:
        return _decode_target(self._cell("target", index).as_py())

    def sizes(self, index: int) -> tuple[int, int]:
        """How many sub-words the question and the document have, without reading either from disk."""
        return len(self._cell("question", index)), len(self._cell("ids", index))

    def passages(self, index: int) -> Integers:
        """That field of `DocumentTokens`, without the others."""
        return self._array("passages", index).reshape(-1, 2)

    def _array(self, name: str, index: int) -> Integers:
        values: Integers = self._cell(name, index).values.to_numpy()
        return values

    def _cell(self, name: str, index: int) -> Any:
        return self._columns[name][int(self._order[index])]


def origin(example: Example) -> int:
    """A hash of the page's name, or of its text if it has none. Questions of one origin stay on one side of a split."""
    return short_hash((example.page or example.document.text).encode(errors="replace"))


def _row(file: int, line: int, example: Example, query: Query) -> dict[str, Any]:
    tokens = query.documents[0]
    arrays = {name: getattr(tokens, name).ravel() for name in (*_SUBWORD_ARRAYS, *_PASSAGE_ARRAYS)}
    arrays["question"] = query.question
    return {
        "id": example.id,
        "file": file,
        "line": line,
        "origin": origin(example),
        "key": query.key,
        "digest": _digest(example, arrays),
        "annotations": msgspec.msgpack.encode(example.annotations),
        "label": msgspec.msgpack.encode(example.label),
        "target": msgspec.msgpack.encode(target_of(tokens, example.annotations)),
        **arrays,
    }


def _digest(example: Example, arrays: dict[str, Integers]) -> int:
    """A hash of a question, its document and its answers. Run folders store it, so what goes in must not change."""
    answers = [_without_byte_offsets(annotation) for annotation in example.annotations]
    digest = hashlib.sha256(msgspec.msgpack.encode([example.id, origin(example), answers]))
    if example.label:
        digest.update(msgspec.msgpack.encode(example.label))
    for name in _DIGESTED_ARRAYS:
        digest.update(arrays[name].tobytes())
    return int.from_bytes(digest.digest()[:8], signed=True)


def _without_byte_offsets(answer: Annotation) -> tuple[tuple[int, int] | None, list[tuple[int, int]], str]:
    """Only some of NQ's layouts have byte offsets, and every layout of the same data should have the same digest."""
    long = (answer.long.start, answer.long.end) if answer.long else None
    short = [(span.start, span.end) for span in answer.short]
    return long, short, answer.yes_no
