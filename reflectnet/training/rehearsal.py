"""A rehearsal: the real recipe through every stage, on the real devices, but on the first few hundred questions."""

import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import psutil
import torch
from accelerate import Accelerator
from accelerate.utils import gather_object
from filelock import FileLock, Timeout
from msgspec.structs import replace

from reflectnet.config import BertSize, Config
from reflectnet.datasets.records import find_files
from reflectnet.errors import UserError
from reflectnet.system import gpus, progress, stopwatch
from reflectnet.system.hardware import CPU
from reflectnet.training import estimate, processes
from reflectnet.training.environment import describe_devices
from reflectnet.training.estimate import Sizes, Stage
from reflectnet.training.loop import CHECKPOINT
from reflectnet.training.run import Run
from reflectnet.training.run_folder import RunFolder
from reflectnet.training.stand_in import NQ_SIZES, with_stand_ins, write_stand_ins
from reflectnet.training.utilisation import sampling
from reflectnet.windows.slicing import ceil_divide

_CHUNKS_PER_PROCESS = 4  # of mining, so that no process stands idle for long
_BYTES_PER_TOKENISER = 64 * 2**20  # files are not shared out more finely


class Rehearsal(NamedTuple):
    devices: str
    device_count: int
    tried: Sizes
    """The questions of the rehearsal."""
    whole: Sizes
    """Those of the whole run."""
    stages: list[Stage]
    """With the windows of all processes."""
    busy_shares: dict[str, float]
    """Of the GPU, by stage. Empty on a CPU."""
    gpu_bytes: int
    """The highest peak of any process, as is `host_bytes`."""
    host_bytes: int
    cache_bytes: int
    """Estimated for the whole run, as is `run_bytes`."""
    run_bytes: int
    free_bytes: int
    """On the disk where the run is to go."""


def rehearse(
    config: Config, questions: int, started: float | None = None, stand_in: BertSize | None = None
) -> Rehearsal | None:
    """The first process returns the figures. `started` is when the command began, by `time.perf_counter`.

    A `stand_in` replaces the recipe's encoder and its data, and the whole run is taken to be on all of NQ.
    """
    started = started or time.perf_counter()
    real_folder = RunFolder(config)
    real_path = real_folder.path.absolute()
    scratch = real_path.with_name(f".{real_path.name}.rehearsal")
    with ExitStack() as stack:
        accelerator = processes.start(config.runtime, scratch)
        processes.on_main(accelerator, real_folder.check)
        processes.on_main(accelerator, lambda: stack.enter_context(_scratch_folder(scratch)))
        if stand_in:
            progress.note(f"Making a BERT-{stand_in} of random weights, and pages of random words")
            processes.on_main(accelerator, lambda: write_stand_ins(scratch / "stand-in", stand_in, questions))
            config = with_stand_ins(config, scratch / "stand-in")
        small_config = _small_config(config, questions, scratch, accelerator.num_processes)
        folder = RunFolder(small_config)
        if accelerator.device.type == "cuda":
            torch.cuda.empty_cache()
            torch.cuda.reset_peak_memory_stats()
        # The first process's GPU stands for all.
        busy_share = partial(gpus.busy_share, accelerator.device if accelerator.is_main_process else CPU)
        with stopwatch.lap("rehearsal", record=True) as laps, sampling(laps, busy_share) as busy_samples:
            run = Run(small_config, folder, accelerator)
            run.inputs.model.mrc.register_forward_pre_hook(_count_windows_read)
            run.finish()
        laps.seconds = time.perf_counter() - started

        tried = Sizes(len(run.inputs.train), len(run.inputs.dev))
        whole, tokenisers = (
            _measure_stand_in(config, accelerator) if stand_in else _measure_whole_run(config, accelerator)
        )
        stages = _over_all_processes(estimate.stages(laps, tried, whole, config.runtime, tokenisers))
        gpu_bytes = max(gather_object([_peak_gpu_bytes(accelerator.device)]))
        host_bytes = max(gather_object([_peak_host_bytes()]))
        devices = describe_devices(accelerator, config.runtime.precision)
        processes.stop(accelerator)
        if not accelerator.is_main_process:
            return None

        checkpoint_bytes = max((save.written for lap in laps.parts for save in lap.named(CHECKPOINT)), default=0)
        return Rehearsal(
            devices=devices,
            device_count=accelerator.num_processes,
            tried=tried,
            whole=whole,
            stages=stages,
            busy_shares={name: fmean(samples) for name, samples in busy_samples.items()},
            gpu_bytes=gpu_bytes,
            host_bytes=host_bytes,
            cache_bytes=round(_bytes_in(folder.cache) * sum(whole) / sum(tried)),
            run_bytes=_bytes_in(folder.path) + 2 * checkpoint_bytes,  # a new checkpoint is written beside the old one
            free_bytes=shutil.disk_usage(scratch).free + _bytes_in(scratch),
        )


@contextmanager
def _scratch_folder(scratch: Path) -> Iterator[None]:
    """Lock the folder and empty it, in case an earlier rehearsal was killed. Delete it afterwards."""
    try:
        lock = FileLock(scratch / ".lock", blocking=False).acquire()
    except Timeout as error:
        raise UserError(f"Another rehearsal is running in {scratch}. Stop it, or name a new output=...") from error
    try:
        with lock:
            for name in ("run", "cache", "stand-in"):
                shutil.rmtree(scratch / name, ignore_errors=True)
            yield
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _small_config(config: Config, questions: int, scratch: Path, process_count: int) -> Config:
    """The recipe on its first few questions, with its run folder and its cache in `scratch`."""
    questions = min(questions, config.data.limit or questions)
    data = replace(config.data, limit=questions, cache=str(scratch / "cache"))
    runtime = config.runtime
    if process_count > 1:
        chunk_size = ceil_divide(questions, _CHUNKS_PER_PROCESS * process_count)
        runtime = replace(runtime, mining_chunk=min(runtime.mining_chunk, chunk_size))
    return replace(config, output=str(scratch / "run"), data=data, runtime=runtime)


def _count_windows_read(_: torch.nn.Module, inputs: tuple[Any, ...]) -> None:
    """A forward hook for the MRC model. It leaves out training steps, which the loop counts itself."""
    if not torch.is_grad_enabled():
        batch = inputs[0]
        stopwatch.count(windows=len(batch.ids), subwords=int(batch.attention.sum()))


def _measure_whole_run(config: Config, accelerator: Accelerator) -> tuple[Sizes, int]:
    """The questions of the whole run, and the cores that will tokenise them."""
    progress.note("Counting the questions of the whole run")
    data = config.data
    train_files = find_files(data.train) + (find_files(data.extra) if data.extra else [])
    dev_files = find_files(data.dev)
    sizes = Sizes(train=1, dev=1)  # only the first process reports, so the others need not count
    if accelerator.is_main_process:
        sizes = Sizes(estimate.count_questions(train_files), estimate.count_questions(dev_files))
    if data.limit:  # each split is then one shard, which one core makes
        return Sizes(min(sizes.train, data.limit), min(sizes.dev, data.limit)), 1
    return sizes, min(_cores(config, accelerator), estimate.size_of(train_files) // _BYTES_PER_TOKENISER + 1)


def _measure_stand_in(config: Config, accelerator: Accelerator) -> tuple[Sizes, int]:
    if limit := config.data.limit:
        return Sizes(min(NQ_SIZES.train, limit), min(NQ_SIZES.dev, limit)), 1
    return NQ_SIZES, _cores(config, accelerator)


def _cores(config: Config, accelerator: Accelerator) -> int:
    return int((config.data.workers or processes.cores_per_process()) * accelerator.num_processes)


def _over_all_processes(stages: list[Stage]) -> list[Stage]:
    """This process's stages, each with the windows of all processes and the mean of their seconds.

    A process that comes late to mining finds little left, so its own seconds say nothing of the whole run's.
    """
    every_process = gather_object([stages])
    combined = []
    for stage, alike in zip(stages, zip(*every_process, strict=True), strict=True):
        seconds = fmean(other.seconds for other in alike)
        combined.append(
            Stage(
                stage.name,
                seconds,
                windows=sum(other.windows for other in alike),
                subwords=sum(other.subwords for other in alike),
                # Scaled rather than averaged, since only the first process knows what checkpoints cost.
                whole_seconds=stage.whole_seconds * seconds / stage.seconds if stage.seconds else 0.0,
            )
        )
    return combined


def _peak_gpu_bytes(device: torch.device) -> int:
    return torch.cuda.max_memory_reserved(device) if device.type == "cuda" else 0


def _peak_host_bytes() -> int:
    if sys.platform == "win32":
        return int(psutil.Process().memory_info().peak_wset)
    import resource  # Windows has no such module, and only there does psutil know the peak

    unit = 1 if sys.platform == "darwin" else 1024  # macOS counts bytes, and Linux kibibytes
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit


def _bytes_in(folder: Path) -> int:
    return estimate.size_of([path for path in folder.rglob("*") if path.is_file()])
