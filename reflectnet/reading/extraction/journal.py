"""The rows that are done, kept beside the table until it is written, so that a stopped run can continue.

A row is a file of its own, named by a hash of all that its answers depend on. So processes can share the folder, a kill
tears nothing, and a stale row is never found.
"""

import hashlib
import json
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import msgspec

from reflectnet.errors import UserError
from reflectnet.reading.extraction.cells import Cell
from reflectnet.system.files import write_whole

_OWNER_ONLY = 0o700  # the rows quote the documents


class Journal:
    def __init__(self, table: Path, job: object) -> None:
        """`job` is all that the answers depend on besides their file, as plain values."""
        self._folder = table.with_name(f".{table.name}.progress")
        self._job = hashlib.sha256(json.dumps(job).encode()).hexdigest()

    def row(self, name: str, version: str) -> list[Cell] | None:
        with suppress(OSError, ValueError, msgspec.ValidationError):
            return msgspec.convert(json.loads(self._path(name, version).read_bytes()), list[Cell])
        return None

    def keep(self, name: str, version: str, row: Sequence[Cell]) -> None:
        try:
            self._folder.mkdir(_OWNER_ONLY, exist_ok=True)
            self._folder.chmod(_OWNER_ONLY)
        except OSError as error:
            raise UserError(f"Cannot write {self._folder}: {error.strerror}") from error
        # Unlike msgspec, json takes a file name that is not UTF-8.
        write_whole(self._path(name, version), json.dumps(list(map(asdict, row))).encode())

    def remove(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def _path(self, name: str, version: str) -> Path:
        key = hashlib.sha256(json.dumps([self._job, name, version]).encode()).hexdigest()
        return self._folder / f"{key}.json"
