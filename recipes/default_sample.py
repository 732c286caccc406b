"""The part of `default_data`'s output that the reader trains on: as much as one core gets through twice in an hour.

Some pages are kept from the reader for the scorer, so that the reader's mistakes there are those of real use.
"""

import zlib
from pathlib import Path
from random import Random

import msgspec

from recipes.default_data import decode_lines

# The most questions that are taken of each file.
COUNTS = {
    "real/nq": 300,
    "real/nq-gathered": 1100,
    "real/boolq": 450,
    "real/students": 600,
    "real/wikitables": 900,
    "real/reports": 900,
    "real/none": 330,
    "extra/nq-mini": 2100,
    "extra/squad2": 1000,
    "extra/tydi": 700,
    "extra/generated-prose": 1000,
    "extra/generated-wikitables": 200,
    "extra/generated-reports": 120,
    "extra/generated-tables": 250,
    "extra/generated-lists": 550,
    "extra/generated-wikitables-cells": 250,
    "extra/generated-reports-cells": 180,
    "extra/generated-literals": 250,
}
_SCORERS_PAGES = 0.23


def write(made: Path) -> None:
    """Each sample lies beside its source, since a label names its file by a relative path."""
    for name, count in COUNTS.items():
        source = made / f"{name}.jsonl"
        records = decode_lines(source.read_bytes())
        Random(name).shuffle(records)
        readers = [record for record in records if not is_kept_for_scorer(record.get("page") or record.get("file"))]
        sample = source.with_stem(f"sample-{source.stem}")
        sample.write_bytes(msgspec.json.Encoder().encode_lines(readers[:count]))
        print(f"{sample}: {len(readers[:count])}")


def is_kept_for_scorer(page: str | None) -> bool:
    return page is not None and zlib.crc32(page.encode()) < _SCORERS_PAGES * 2**32
