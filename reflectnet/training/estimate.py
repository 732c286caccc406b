"""From the laps of a rehearsal to the time and disk of the whole run."""

import statistics
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import pyarrow.parquet as pq

from reflectnet.config import RuntimeConfig
from reflectnet.datasets import read_unparsed
from reflectnet.datasets.records import MAX_RECORD_BYTES, json_records
from reflectnet.system.stopwatch import Lap
from reflectnet.training.loop import CHECKPOINT, DEV_CHECK, HELD_OUT_CHECK, STEP

TOKENISING = "Tokenising"
_WARM_UP_FACTOR = 3  # a step this many times slower than the median was loading kernels or compiling
_FEW_FILES = 4  # up to this many similar files are each counted


class Sizes(NamedTuple):
    """How many questions each split has."""

    train: int
    dev: int


class Stage(NamedTuple):
    name: str
    seconds: float
    """Of steady work in the rehearsal: without warming up, checks and checkpoints."""
    windows: int
    """How many this process worked on in that time."""
    subwords: int
    """In those windows."""
    whole_seconds: float
    """Estimated for the whole run, with warming up, checks and checkpoints."""


def stages(rehearsal: Lap, tried: Sizes, whole: Sizes, runtime: RuntimeConfig, tokenisers: int) -> list[Stage]:
    """Scale each lap from the `tried` questions to the `whole` run.

    A rehearsal tokenises on one core, and the whole run on as many as `tokenisers`.
    """
    tokenising_seconds = _total_seconds(rehearsal.named(TOKENISING))
    whole_tokenising_seconds = tokenising_seconds * sum(whole) / sum(tried) / tokenisers
    estimates = [Stage(TOKENISING, tokenising_seconds, windows=0, subwords=0, whole_seconds=whole_tokenising_seconds)]
    for lap in rehearsal.parts:
        if lap.named(STEP):
            estimates.append(_training_stage(lap, tried, whole, runtime))
        elif lap.name != TOKENISING:
            reads_dev = "dev" in lap.name.split()
            growth = whole.dev / tried.dev if reads_dev else whole.train / tried.train
            estimates.append(Stage(lap.name, lap.seconds, lap.windows, lap.subwords, lap.seconds * growth))
    fixed_seconds = rehearsal.seconds - _total_seconds(rehearsal.parts)
    fixed = Stage("Loading, saving and reporting", fixed_seconds, windows=0, subwords=0, whole_seconds=fixed_seconds)
    return [*estimates, fixed]


def count_questions(files: Sequence[Path]) -> int:
    """Of many files of one type in one folder, the first is counted, and the others are estimated from their size."""
    total = 0.0
    for _, group in groupby(files, lambda file: (file.parent, file.suffix)):
        similar = list(group)
        counted = similar if len(similar) <= _FEW_FILES else similar[:1]
        total += sum(_count_in_file(file) for file in counted) * size_of(similar) / size_of(counted)
    return round(total)


def size_of(files: Sequence[Path]) -> int:
    return sum(file.stat().st_size for file in files)


def _count_in_file(file: Path) -> int:
    """A small file is gone through. A large one has a question in each row or line, unless it is one JSON document."""
    if file.stat().st_size <= MAX_RECORD_BYTES // 4:
        return sum(1 for _ in read_unparsed([file], labels=False))
    if file.suffix == ".parquet":
        return int(pq.read_metadata(file).num_rows)
    lines = sum(1 for _ in json_records(file))  # parsing all of NQ would take far longer than the rehearsal
    return lines if lines > 1 else sum(1 for _ in read_unparsed([file], labels=False))


def _total_seconds(laps: Sequence[Lap]) -> float:
    return sum(lap.seconds for lap in laps)


def _training_stage(lap: Lap, tried: Sizes, whole: Sizes, runtime: RuntimeConfig) -> Stage:
    """Warming up is paid once. Steps and checks grow with the data, and checkpoints with the time that those take."""
    growth = whole.train / tried.train
    steps = lap.named(STEP)
    median_seconds = statistics.median_low(step.seconds for step in steps)
    steady_steps = [step for step in steps if step.seconds <= _WARM_UP_FACTOR * median_seconds]
    steady_windows = sum(step.windows for step in steady_steps)
    steady_subwords = sum(step.subwords for step in steady_steps)

    # The time between the lap's parts, such as waiting for a batch, is shared equally among the steps.
    waiting_seconds = lap.seconds - _total_seconds(lap.parts)
    steady_seconds = _total_seconds(steady_steps) + waiting_seconds * len(steady_steps) / len(steps)
    # Warming up is what the steps took beyond what they would have at the steady pace.
    warm_up_seconds = _total_seconds(steps) + waiting_seconds - steady_seconds * len(steps) / len(steady_steps)
    step_seconds = steady_seconds * growth * sum(step.windows for step in steps) / max(steady_windows, 1)

    check_seconds = growth * _total_seconds(lap.named(HELD_OUT_CHECK)) + _dev_check_seconds(lap, tried, whole, runtime)
    save_seconds = 0.0
    if saves := lap.named(CHECKPOINT):
        interval = max(runtime.checkpoint_seconds, median_seconds)  # there is at most one for each step
        save_count = 1 + (step_seconds + check_seconds) // interval
        save_seconds = save_count * statistics.mean(save.seconds for save in saves)

    whole_seconds = warm_up_seconds + step_seconds + check_seconds + save_seconds
    return Stage(lap.name, steady_seconds, steady_windows, steady_subwords, whole_seconds)


def _dev_check_seconds(lap: Lap, tried: Sizes, whole: Sizes, runtime: RuntimeConfig) -> float:
    """The whole run has more steps, and so more checks, and each of them may read more questions."""
    checks = lap.named(DEV_CHECK)
    if not checks:
        return 0.0
    tried_steps = len(lap.named(STEP))
    whole_steps = int(tried_steps * (whole.train / tried.train))
    added_checks = whole_steps // runtime.dev_every - tried_steps // runtime.dev_every
    check_growth = min(whole.dev, runtime.dev_questions) / min(tried.dev, runtime.dev_questions)
    return (len(checks) + added_checks) * check_growth * statistics.mean(check.seconds for check in checks)
