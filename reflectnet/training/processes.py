"""The processes of a launch: starting and stopping them, and letting the first act for all."""

import gc
import os
import uuid
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from datetime import timedelta
from importlib.util import find_spec
from pathlib import Path

from accelerate import Accelerator
from accelerate.utils import (
    GradientAccumulationPlugin,
    InitProcessGroupKwargs,
    TorchDynamoPlugin,
    broadcast_object_list,
    gather_object,
    parse_flag_from_env,
)
from filelock import FileLock, Timeout

from reflectnet.config import RuntimeConfig
from reflectnet.errors import UserError
from reflectnet.system import gpus
from reflectnet.system.hardware import CPU, best_device, resolve_precision, reuse_freed_memory

# Long work is shared through files, never collectives. This covers writing a checkpoint or fetching an encoder.
COLLECTIVE_TIMEOUT = timedelta(hours=1)
# The launcher asks for these through the environment. Under each, no one process would hold a whole model to save.
_SHARDING = {"DeepSpeed": "DEEPSPEED", "FSDP": "FSDP", "Megatron-LM": "MEGATRON_LM"}


def start(runtime: RuntimeConfig, folder: Path) -> Accelerator:
    """Check the launch's settings, choose the device and the precision, and join the other processes."""
    _require_installed(runtime.trackers)
    _refuse_sharding()
    if parse_flag_from_env("ACCELERATE_USE_CPU"):
        device = CPU
    else:
        gpus.require_usable()
        device = best_device()
    precision = resolve_precision(runtime.precision, device)
    if device.type == "cpu":
        reuse_freed_memory()
    compiler = None
    if runtime.compile:  # one layer is compiled for all, and for any length of window
        compiler = TorchDynamoPlugin("inductor", dynamic=True, use_regional_compilation=True)
    accelerator = Accelerator(
        cpu=device.type == "cpu",  # or else CPU processes would each think themselves alone
        mixed_precision="no" if precision == "fp32" else precision,
        # The loop accumulates by itself. Unlike the plain argument, the plugin is not overridden by the launcher.
        gradient_accumulation_plugin=GradientAccumulationPlugin(num_steps=1),
        dynamo_plugin=compiler,
        log_with=list(runtime.trackers) or None,
        project_dir=str(folder),
        kwargs_handlers=[InitProcessGroupKwargs(backend=None, timeout=COLLECTIVE_TIMEOUT)],
    )
    processes_on_this_node = int(os.environ.get("LOCAL_WORLD_SIZE", accelerator.num_processes))
    if accelerator.num_processes > processes_on_this_node:
        _require_shared_locks(accelerator, folder if folder.is_dir() else folder.parent)
    return accelerator


def track(accelerator: Accelerator, folder: Path, settings: dict[str, str] | None = None) -> None:
    """Start the trackers. Their files go into the run's folder, where a continued run finds its earlier self."""
    wandb = {"name": folder.name, "dir": str(folder), "resume": "auto"}
    accelerator.init_trackers("reflectnet", settings, {"wandb": wandb})


def on_main(accelerator: Accelerator, action: Callable[[], object]) -> None:
    """Act in the first process while the others wait. If it is refused, they end too, and leave the message to it."""
    accelerator.wait_for_everyone()  # so that none is still looking at the folder that the action changes
    refusal = None
    if accelerator.is_main_process:
        try:
            action()
        except (UserError, OSError) as error:
            refusal = error
    [was_refused] = broadcast_object_list([refusal is not None])
    if refusal:
        raise refusal
    if was_refused:
        raise SystemExit(0)  # on a failure, the launcher would kill the first process before it has given its message


def stop(accelerator: Accelerator) -> None:
    """Leave together. A gloo thread that is still freeing tensors when Python shuts down aborts its process."""
    accelerator.wait_for_everyone()
    gc.collect()  # spent DDP wrappers would keep the process group, and its threads, alive
    accelerator.end_training()


def cores_per_process() -> int:
    """This node's cores, shared equally among its processes."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, cores // int(os.environ.get("LOCAL_WORLD_SIZE", "1")))


def _require_installed(trackers: Iterable[str]) -> None:
    for tracker in trackers:
        if not find_spec(tracker):
            raise UserError(f"runtime.trackers names {tracker}, which is not installed. Run: pip install {tracker}")


def _refuse_sharding() -> None:
    for name, flag in _SHARDING.items():
        if parse_flag_from_env(f"ACCELERATE_USE_{flag}"):
            raise UserError(
                f"The launcher's settings ask for {name}, but every process must hold the whole model. "
                "Use ./train.sh, or choose plain multi-GPU in `accelerate config`"
            )


def _require_shared_locks(accelerator: Accelerator, folder: Path) -> None:
    """Have the first process take a lock, and check that no other can take it too.

    On some network file systems every node gets a lock that it asks for, and would delete another's drafts.
    """
    [path] = broadcast_object_list([folder / f".{uuid.uuid4().hex}.lock"])
    with ExitStack() as stack:
        stack.callback(path.unlink, missing_ok=True)
        on_main(accelerator, lambda: stack.enter_context(FileLock(path)))
        took_it_too = not accelerator.is_main_process and _can_lock(path)
        failed = any(gather_object([took_it_too]))

    def report() -> None:
        if failed:
            raise UserError(
                f"{folder}: a file lock on one node does not hold on another. Put the run on a file system that all "
                "nodes share and lock on (for Lustre, mount it with flock), or use one node"
            )

    on_main(accelerator, report)


def _can_lock(path: Path) -> bool:
    try:
        with FileLock(path, blocking=False):
            return True
    except Timeout:
        return False
