"""Who may read an index. Its folder's mode decides, and so also guards files that are still being written."""

import os
import stat
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Literal

from reflectnet.errors import UserError

Readers = Literal["owner", "group", "everyone"]
FOLDER_MODES: dict[Readers, int] = {"owner": 0o700, "group": 0o750, "everyone": 0o755}
_READING = stat.S_IRGRP | stat.S_IROTH


def restrict(folder: Path, readers: Readers) -> bool:
    """Returns whether anyone has lost access."""
    if os.name != "posix":  # Windows has access lists, and `mkdir` sets the owner's
        return False
    unwanted = _READING & ~FOLDER_MODES[readers]
    was_wider = bool(folder.stat().st_mode & unwanted)
    _set_mode(folder, FOLDER_MODES[readers])
    if folder.stat().st_mode & unwanted:
        raise UserError(
            f"{folder} cannot be closed to other users: it is someone else's, or its drive has no permissions. "
            "Name another --output, or add --readable-by everyone"
        )
    return was_wider


def spread(folder: Path, patterns: Iterable[str]) -> None:
    """Give what these patterns match in the folder the same readers as the folder has."""
    folder_mode = folder.stat().st_mode & 0o755
    for path in chain.from_iterable(map(folder.glob, patterns)):
        if not path.is_symlink():
            _set_mode(path, folder_mode if path.is_dir() else folder_mode & 0o644)


def _set_mode(path: Path, mode: int) -> None:
    with suppress(OSError):
        old_mode = stat.S_IMODE(path.stat().st_mode)
        new_mode = mode | (old_mode & stat.S_ISGID)  # with that bit, new files get the folder's group
        if new_mode != old_mode:
            path.chmod(new_mode)
