"""Timing a command from outside, as its user waits for it."""

import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from tempfile import TemporaryFile
from typing import NamedTuple

import psutil


class Cost(NamedTuple):
    seconds: float
    peak_bytes: int


def reflectnet(*arguments: object) -> list[str]:
    return [sys.executable, "-m", "reflectnet", *map(str, arguments)]


def cost_of(command: Sequence[str]) -> Cost:
    """Memory is summed over the command and its workers, with shared and mapped pages counted in each."""
    peak_bytes = 0
    start = time.perf_counter()
    with TemporaryFile() as said, psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=said) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = [process, *process.children(recursive=True)]
                peak_bytes = max(peak_bytes, sum(member.memory_info().rss for member in family))
            time.sleep(0.05)
        if process.returncode:
            said.seek(0)
            sys.exit(f"{' '.join(command)} failed:\n{said.read().decode()}")
    return Cost(time.perf_counter() - start, peak_bytes)
