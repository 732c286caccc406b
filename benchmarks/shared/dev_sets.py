"""The reference data's dev questions on whole files and folders, and the made-up sets beside them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from recipes.generated import like_files
from reflectnet.datasets import read_labels
from reflectnet.datasets.example import Label
from reflectnet.errors import UserError

WORKPLACE = ("handbooks", "terms", "hardware", "software", "guidance", "records")
BUSINESS = ("contracts", "ndas", "benefits")
OLDER = ("html", "boolq", "students", "wikitables", "reports", "airlines", "syllabi", "manuals")
GROUPS = {"workplace": WORKPLACE, "business": BUSINESS, "older": OLDER}
CASES = "cases"
LIKE_FILES = "like-files"
SETS = (*WORKPLACE, *BUSINESS, *OLDER, CASES, LIKE_FILES)

_LIKE_FOLDERS = 12
_QUESTIONS_A_FOLDER = 6


class Question(NamedTuple):
    set: str
    id: str
    text: str
    file: Path
    """Or a folder."""
    label: Label


def set_names(names: str) -> list[str]:
    """Sets and groups of sets, with commas between them."""
    sets = [set_name for name in names.split(",") for set_name in GROUPS.get(name, [name])]
    for name in sets:
        if name not in SETS:
            raise UserError(f"There is no set {name!r}. Choose from {', '.join([*GROUPS, *SETS])}")
    return list(dict.fromkeys(sets))


def questions(
    data: Path, sets: Sequence[str], scratch: Path, every: int = 1, manuals: Path | None = None
) -> list[Question]:
    """The cases' folder lies beside `data`, and the like files are written under `scratch`.

    `every` thins the older sets alone. `manuals` is where that set's archive was unpacked, if not in its own folder.
    """
    chosen = []
    for name in sets:
        if name == CASES:
            chosen += _cases(data.parent / CASES)
        elif name == LIKE_FILES:
            chosen += labelled(name, like_files.write(scratch, "test", _LIKE_FOLDERS, _QUESTIONS_A_FOLDER))
        else:
            found = labelled(name, labels_file(data, name), manuals if name == "manuals" else None)
            chosen += found[::every] if name in OLDER else found
    return chosen


def labels_file(data: Path, name: str) -> Path:
    if name == "html":
        return data / "html/questions.jsonl"
    return data / ("workplace" if name in WORKPLACE else "documents") / name / "dev.jsonl"


def labelled(name: str, path: Path, folder: Path | None = None) -> list[Question]:
    """The questions of one labels file. Their files are under `folder`, or else beside it."""
    labels = read_labels([path])
    return [
        Question(name, str(row["id"]), row["question"], (folder or path.parent) / row["file"], labels[str(row["id"])])
        for row in _lines(path)
    ]


def _cases(folder: Path) -> list[Question]:
    return [
        Question(CASES, f"{case['file']}:{line}", case["question"], folder / case["file"], _label(case["answer"]))
        for line, case in enumerate(_lines(folder / "cases.jsonl"), 1)
        if case["use"] == "ask"
    ]


def _label(answer: str | None) -> Label:
    if answer is None:
        return Label("none")
    return Label("yes-no" if answer in ("yes", "no") else "span", ((answer,),))


def _lines(path: Path) -> list[Any]:
    return msgspec.json.Decoder().decode_lines(path.read_bytes())
