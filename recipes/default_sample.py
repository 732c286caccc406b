"""The part of `default_data`'s output that two cores can train on in an hour and a half, for `recipes/default.py`.

The scorer's questions are on pages that the reader has not trained on, so its mistakes there are those of real use.
"""

import zlib
from pathlib import Path
from random import Random
from typing import Any

import msgspec
import typer

from recipes.default_data import decode_lines

# How many questions of each file go to the reader, and how many to the scorer.
REAL = {
    "nq": (280, 70), "nq-gathered": (550, 110), "boolq": (330, 210), "students": (400, 180),
    "wikitables": (850, 200), "reports": (880, 200), "none": (260, 130),
}  # fmt: skip
EXTRA = {
    "generated-prose": (1300, 200), "generated-wikitables": (200, 0), "generated-reports": (120, 0),
    "generated-tables": (200, 30), "nq-mini": (500, 0),
}  # fmt: skip
_SCORERS_PAGES = 0.23
_NEAR_MISSES = 150  # SQuAD's questions that only look answerable, and as many that are: whole files have too few


def main(made: Path) -> None:
    """Writes `reader-*.json` and `scorer-*.json` into that folder's `real/` and `extra/`."""
    rng = Random(0)
    for folder, counts in (("real", REAL), ("extra", EXTRA)):
        for name, (for_reader, for_scorer) in counts.items():
            records = decode_lines((made / folder / f"{name}.jsonl").read_bytes())
            rng.shuffle(records)
            readers = [record for record in records if not _is_scorers(record)][:for_reader]
            scorers = _even(list(filter(_is_scorers, records)), for_scorer)
            for user, own in {"reader": readers, "scorer": scorers}.items():
                if own:
                    (made / folder / f"{user}-{name}.json").write_bytes(msgspec.json.Encoder().encode_lines(own))
            print(f"{name}: {len(readers)} for the reader, {len(scorers)} for the scorer")

    squad = [
        {"id": asked["id"], "question": asked["question"], "context": paragraph["context"], "answers": asked["answers"]}
        for article in msgspec.json.decode((made / "extra" / "squad2.json").read_bytes())["data"]
        for paragraph in article["paragraphs"]
        for asked in paragraph["qas"]
    ]
    halves = ([record for record in squad if bool(record["answers"]) == has_answer] for has_answer in (False, True))
    chosen = [record for half in halves for record in rng.sample(half, _NEAR_MISSES)]
    (made / "extra" / "scorer-squad2.json").write_bytes(msgspec.json.Encoder().encode_lines(chosen))


def _even(records: list[dict[str, Any]], count: int) -> list[dict[str, Any]]:
    """The first `count`, of which at most half are yes: the scorer must not learn that yes is the safer guess."""
    spare = [record for record in records if record.get("answers") == ["yes"]][count // 2 :]
    return [record for record in records if record not in spare][:count]


def _is_scorers(record: dict[str, Any]) -> bool:
    page = record.get("page") or record.get("file")
    return page is not None and zlib.crc32(page.encode()) < _SCORERS_PAGES * 2**32


if __name__ == "__main__":
    typer.run(main)
