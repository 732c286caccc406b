"""Progress bars and notes. They go to standard error, and only from the first process of a launch."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from tqdm import tqdm

from reflectnet.system import stopwatch

_kept_notes: ContextVar[list[str] | None] = ContextVar("kept_notes", default=None)
_told: set[str] = set()


class _Bar(tqdm):  # type: ignore[misc]
    """As the subject of a `with` block, it is also a lap of the stopwatch."""

    def __init__(self, items: Iterable[Any] | None, title: str, **options: Any) -> None:
        super().__init__(items, title, **options)
        self._lap = stopwatch.lap(title)

    def __enter__(self) -> "_Bar":
        self._lap.__enter__()
        return self

    def __exit__(self, *error: Any) -> None:
        self._lap.__exit__(None, None, None)
        super().__exit__(*error)


@contextmanager
def silenced() -> Iterator[list[str]]:
    """For a call from Python, which prints nothing. The block's notes go into this list, each once."""
    notes: list[str] = []
    token = _kept_notes.set(notes)
    try:
        yield notes
    finally:
        _kept_notes.reset(token)


def _is_silent() -> bool:
    return os.environ.get("RANK", "0") != "0" or _kept_notes.get() is not None


def bar(title: str, unit: str, items: Iterable[Any] | None = None, total: int | None = None, done: int = 0) -> Any:
    seconds = 0.2 if sys.stderr.isatty() else 30  # a log file keeps every redraw
    return _Bar(
        items,
        title,
        total=total,
        unit=f" {unit}",
        initial=done,
        smoothing=0.05,
        mininterval=seconds,
        disable=_is_silent(),
    )


def note(text: str) -> None:
    kept_notes = _kept_notes.get()
    if kept_notes is not None and text not in kept_notes:
        kept_notes.append(text)
    if not _is_silent():
        tqdm.write(text, file=sys.stderr)


def note_once(text: str) -> None:
    """For what a command finds each time that it reads a file."""
    if _kept_notes.get() is None:
        if text in _told:
            return
        _told.add(text)
    note(text)
