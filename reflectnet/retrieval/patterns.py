"""Which files a path or a glob names. Only names are compared, so a pattern from a stranger can reach no file."""

import fnmatch
import os
import unicodedata
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePath

from reflectnet.errors import UserError

_MAX_CHARACTERS = 4096  # no path is longer
_SHOWN_CHARACTERS = 200
Parts = tuple[str, ...]


def matching(paths: Mapping[int, str], patterns: Sequence[str]) -> set[int]:
    """The keys of the files that are, lie under, or match one of the patterns. Each pattern must name a file.

    A pattern that is absolute, or begins with ".", ".." or "~", names one place. Any other may be the end of a path.
    """
    here = str(Path.cwd())
    files = {key: _absolute_parts(path, here) for key, path in paths.items()}
    keys: set[int] = set()
    for pattern in dict.fromkeys(patterns):
        matched = _matching_one(files, pattern, here) if 0 < len(pattern) <= _MAX_CHARACTERS else set()
        if not matched:
            raise UserError(f"None of the files is, lies under, or matches {pattern[:_SHOWN_CHARACTERS]!r}")
        keys |= matched
    return keys


def _matching_one(files: Mapping[int, Parts], pattern: str, here: str) -> set[int]:
    pattern_parts = _pattern_parts(pattern, here)
    depths = {key: _match_depth(pattern_parts, parts) for key, parts in files.items()}
    # The folders that hold every file count only if nothing below them matches. Otherwise "legal" would name all of
    # /srv/legal, and not /srv/legal/docs/legal.
    shared_depth = len(os.path.commonprefix(list(files.values())))  # noqa: RUF071 (these are parts, not characters)
    below_shared = {key for key, depth in depths.items() if depth > shared_depth}
    return below_shared or {key for key, depth in depths.items() if depth}


def _pattern_parts(pattern: str, here: str) -> Parts:
    first_part = pattern.replace(os.sep, "/").partition("/")[0]
    if first_part == "~":
        return _absolute_parts(str(Path.home()) + pattern[1:], here)
    if first_part in (".", "..") or PurePath(pattern).anchor:
        return _absolute_parts(pattern, here)
    return ("**", *_parts(pattern))


def _absolute_parts(path: str, here: str) -> Parts:
    return _parts(str(PurePath(here, path)))


def _parts(path: str) -> Parts:
    """macOS stores an accent apart from its letter, and a keyboard gives them as one character."""
    return PurePath(os.path.normpath(unicodedata.normalize("NFC", path))).parts


def _match_depth(pattern_parts: Parts, path_parts: Parts) -> int:
    """The greatest number of the path's leading parts that the pattern matches. It is 0 for no match."""
    depths = [0]  # in rising order: how many of the path's parts the pattern can have matched so far
    for pattern_part in pattern_parts:
        if pattern_part == "**":
            depths = list(range(depths[0], len(path_parts) + 1))
        else:
            unfinished = [depth for depth in depths if depth < len(path_parts)]
            depths = [depth + 1 for depth in unfinished if _is_match(pattern_part, path_parts[depth])]
        if not depths:
            return 0
    return depths[-1]


def _is_match(pattern_part: str, name: str) -> bool:
    """A name such as "Report [final].md" matches itself, although as a glob it would not."""
    return name == pattern_part or fnmatch.fnmatch(name, pattern_part)
