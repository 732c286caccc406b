"""What `calibrate` and `teach` are both given. From Python, no command line has checked it."""

import os
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import get_args

from reflectnet.config import SPEEDS, Dtype, Speed
from reflectnet.datasets.records import find_files
from reflectnet.errors import UserError


def label_files(labels: str | PathLike[str] | Iterable[str | PathLike[str]]) -> list[Path]:
    patterns = [labels] if isinstance(labels, str | PathLike) else list(labels)
    if not patterns:
        raise UserError("Name a file of labels")
    return find_files([os.fspath(pattern) for pattern in patterns])


def check_reading(speed: Speed | None, batch_size: int, limit: int | None, dtype: Dtype = "auto") -> None:
    for name, choice, choices in (("speed", speed, SPEEDS), ("dtype", dtype, get_args(Dtype))):
        if choice is not None and choice not in choices:
            raise UserError(f"{name} is {choice!r}, and must be one of {', '.join(choices)}")
    for name, count in (("batch_size", batch_size), ("limit", limit)):
        if count is not None and count < 1:
            raise UserError(f"{name} is {count}, and must be at least 1")
