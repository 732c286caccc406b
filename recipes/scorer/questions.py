"""Which questions the scorer trains on: a sample of every training set, small enough for two cores to read."""

import hashlib
from pathlib import Path
from typing import Any

import msgspec

from recipes import labels
from recipes.default_sample import is_kept_for_scorer
from recipes.generated import like_files

# How many questions of each set.
WORKPLACE = dict.fromkeys(["handbooks", "terms", "hardware", "software", "guidance", "records"], 96)
BUSINESS = {"contracts": 90, "ndas": 66, "benefits": 78}
READERS_OWN = {"wikitables": 66, "reports": 66, "students": 42, "boolq": 36, "nq": 36, "nq-gathered": 24}
_LIKE_FOLDERS, _QUESTIONS_A_FOLDER = 16, 6


def write(data: Path, output: Path) -> None:
    """A labels file for each corpus, which is one organisation's folder or else a whole set."""
    output.mkdir()
    for name, count in WORKPLACE.items():
        records = _sample(data / "workplace" / name, count)
        for folder in {record["file"] for record in records}:
            _write(output / f"{Path(folder).name}.jsonl", [record for record in records if record["file"] == folder])
    for name, count in BUSINESS.items():
        _write(output / f"{name}.jsonl", _sample(data / "documents" / name, count))
    for name, count in READERS_OWN.items():
        folder = data / "documents" / name
        unread = {label.id for _, label in labels.training_set(folder) if is_kept_for_scorer(label.page)}
        _write(output / f"{name}.jsonl", _sample(folder, count, among=unread))
    like_files.write(output, "train", _LIKE_FOLDERS, _QUESTIONS_A_FOLDER)


def _sample(folder: Path, count: int, among: set[str] | None = None) -> list[dict[str, Any]]:
    """By a hash of the id, so that a larger sample holds a smaller one. Questions on one file stand together."""
    records = msgspec.json.Decoder().decode_lines((folder / "train.jsonl").read_bytes())
    eligible = [record for record in records if among is None or record["id"] in among]
    chosen = sorted(eligible, key=lambda record: hashlib.sha256(record["id"].encode()).digest())[:count]
    chosen.sort(key=lambda record: record["file"])
    return [record | {"file": str(folder.resolve() / record["file"])} for record in chosen]


def _write(path: Path, records: list[dict[str, Any]]) -> None:
    path.write_bytes(msgspec.json.Encoder().encode_lines(records))
