"""Tantivy's files, read directly: its Python binding neither checks them nor says which still hold deleted text."""

import struct
import zlib
from functools import lru_cache
from pathlib import Path

import msgspec

LISTING = "meta.json"  # where Tantivy names the segments of its last commit
_ENDINGS = ("idx", "pos", "term", "store", "fast", "fieldnorm")
# A file is its content, a footer in JSON, the footer's length and a magic number.
_TRAILER = struct.Struct("<II")
_BLOCK_BYTES = 2**20


class _Deletes(msgspec.Struct):
    num_deleted_docs: int
    opstamp: int


class Segment(msgspec.Struct):
    segment_id: str
    max_doc: int
    """How many entries it has, with the deleted ones."""
    deletes: _Deletes | None = None

    @property
    def deleted_count(self) -> int:
        return self.deletes.num_deleted_docs if self.deletes else 0

    @property
    def file_names(self) -> list[str]:
        endings = [*_ENDINGS, f"{self.deletes.opstamp}.del"] if self.deletes else _ENDINGS
        return [f"{self.segment_id.replace('-', '')}.{ending}" for ending in endings]


class _Listing(msgspec.Struct):
    segments: list[Segment]


class _Footer(msgspec.Struct):
    crc: int


def listed(listing: bytes) -> list[Segment]:
    """In the order in which a searcher numbers them."""
    return msgspec.json.decode(listing, type=_Listing).segments


def file_names(listing: bytes) -> list[str]:
    return [name for segment in listed(listing) for name in segment.file_names]


def verify(folder: Path, listing: bytes) -> None:
    """Raises `OSError` or `ValueError` unless every file is as it was written. Each is read once, until it changes."""
    for name in file_names(listing):
        status = (folder / name).stat()
        _verify_file(folder / name, status.st_size, (status.st_mtime_ns, status.st_ctime_ns))


@lru_cache(4096)
def _verify_file(path: Path, size: int, _times: tuple[int, int]) -> None:
    with path.open("rb") as stream:
        if size < _TRAILER.size:
            raise ValueError(f"{path.name} is cut short")
        stream.seek(size - _TRAILER.size)
        footer_size, _ = _TRAILER.unpack(stream.read())
        content_size = size - _TRAILER.size - footer_size
        if content_size < 0:
            raise ValueError(f"{path.name} is cut short")
        stream.seek(0)
        checksum = 0
        for start in range(0, content_size, _BLOCK_BYTES):
            checksum = zlib.crc32(stream.read(min(_BLOCK_BYTES, content_size - start)), checksum)
        if checksum != msgspec.json.decode(stream.read(footer_size), type=_Footer).crc:
            raise ValueError(f"{path.name} does not match its checksum")
