"""How busy the GPU is in each stage of a rehearsal, by the driver's own figure."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from reflectnet.system.stopwatch import Lap
from reflectnet.training.loop import STEP

_SECONDS_BETWEEN_SAMPLES = 0.25  # the driver averages over a sixth of a second or more


@contextmanager
def sampling(laps: Lap, busy_share: Callable[[], float | None]) -> Iterator[dict[str, list[float]]]:
    """The samples of each stage, by its name. A thread takes them while the block runs, unless there are none."""
    samples: dict[str, list[float]] = defaultdict(list)
    finished = threading.Event()

    def sample() -> None:
        while not finished.wait(_SECONDS_BETWEEN_SAMPLES):
            stage = _working_stage(laps)
            share = busy_share()
            if share is None:
                return
            if stage and stage is _working_stage(laps):
                samples[stage.name].append(share)

    thread = threading.Thread(target=sample)
    thread.start()
    try:
        yield samples
    finally:
        finished.set()
        thread.join()


def _working_stage(laps: Lap) -> Lap | None:
    """None between stages, and in a training's checks and checkpoints, which are a far larger part of a rehearsal."""
    stage = _running_part(laps)
    part = stage and _running_part(stage)
    return None if part and part.name != STEP else stage


def _running_part(lap: Lap) -> Lap | None:
    """A lap gets its seconds when it ends."""
    return lap.parts[-1] if lap.parts and not lap.parts[-1].seconds else None
