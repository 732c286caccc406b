"""The part of `default_data`'s output that two cores can train on in a few hours, for `recipes/default.py`.

Some pages are kept from the reader for the scorer, so that the reader's mistakes there are those of real use.
"""

import zlib
from pathlib import Path
from random import Random
from typing import Any

import msgspec
import typer

from recipes.default_data import decode_lines

Record = dict[str, Any]

PASSES = "first", "second", "third"
# How many questions of each file go to each of the reader's passes.
REAL = {
    "nq": (280, 280, 40), "nq-gathered": (550, 1000, 120), "boolq": (330, 220, 50),
    "students": (400, 350, 50), "wikitables": (850, 650, 170), "reports": (880, 650, 170),
    "none": (260, 330, 60),
}  # fmt: skip
EXTRA = {
    "generated-prose": (1300, 450, 100), "generated-wikitables": (200, 120, 0),
    "generated-reports": (120, 120, 0), "generated-tables": (200, 220, 80), "nq-mini": (500, 900, 170),
    "generated-lists": (0, 750, 130), "generated-wikitables-cells": (0, 350, 60),
    "generated-reports-cells": (0, 250, 40), "generated-literals": (0, 0, 300),
}  # fmt: skip
PARAGRAPHS = {"second": {"squad2": 900, "tydi": 800}, "third": {"squad2": 170, "tydi": 100}}
_SCORERS_PAGES = 0.23
_KEPT_OF_SQUAD = 150  # questions with an answer, and as many with none, whose paragraphs the reader never sees


def main(made: Path) -> None:
    """Writes `first-*.json` and so on into that folder's `real/` and `extra/`."""
    rng, extra = Random(0), made / "extra"
    for folder, counts in (("real", REAL), ("extra", EXTRA)):
        for name, (first, second, third) in counts.items():
            records = decode_lines((made / folder / f"{name}.jsonl").read_bytes())
            (rng if first else Random(name)).shuffle(records)
            readers = [record for record in records if not is_kept_for_scorer(record.get("page") or record.get("file"))]
            # The second pass takes every answer of several parts, which are scarce, and then what the first left.
            again = sorted(readers[first:] + readers[:first], key=lambda record: not _is_real_several(record))
            passes = readers[:first], again[:second], (again * 2)[second : second + third]
            for pass_name, questions in zip(PASSES, passes, strict=True):
                _write(made / folder / f"{pass_name}-{name}.json", questions)

    squad = _questions(extra / "squad2.json")
    halves = ([record for record in squad if bool(record["answers"]) == has_answer] for has_answer in (False, True))
    chosen = [record for half in halves for record in rng.sample(half, _KEPT_OF_SQUAD)]
    taken = {record["context"] for record in chosen}
    free = {"squad2": [each for each in squad if each["context"] not in taken], "tydi": _questions(extra / "tydi.json")}
    for user, sizes in PARAGRAPHS.items():
        for name, size in sizes.items():
            _write(extra / f"{user}-{name}.json", rng.sample(free[name], size))


def _write(path: Path, records: list[Record]) -> None:
    if records:
        path.write_bytes(msgspec.json.Encoder().encode_lines(records))
        print(f"{path}: {len(records)}")


def _questions(squad: Path) -> list[Record]:
    return [
        {"id": asked["id"], "question": asked["question"], "context": paragraph["context"], "answers": asked["answers"]}
        for article in msgspec.json.decode(squad.read_bytes())["data"]
        for paragraph in article["paragraphs"]
        for asked in paragraph["qas"]
    ]


def _is_real_several(record: Record) -> bool:
    if "annotations" in record:
        return len(record["annotations"][0]["short_answers"]) > 1
    return record["kind"] == "several" and not record["id"].startswith("generated")


def is_kept_for_scorer(page: str | None) -> bool:
    return page is not None and zlib.crc32(page.encode()) < _SCORERS_PAGES * 2**32


if __name__ == "__main__":
    typer.run(main)
