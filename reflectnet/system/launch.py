"""Answering under `accelerate launch` or `torchrun`: each process takes a device, and every so many questions."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import timedelta
from itertools import islice
from typing import Any, TypeVar

import torch
from torch import distributed

from reflectnet.errors import UserError
from reflectnet.system import gpus, hardware, progress

Item = TypeVar("Item")
Result = TypeVar("Result")
_PATIENCE = timedelta(days=7)  # for the slowest process. If one dies, the launcher ends the rest


def own_device(name: str | None) -> torch.device:
    """The named device, or else a GPU if there is one. A GPU without a number is that of this process."""
    if name is None and os.environ.get("ACCELERATE_USE_CPU", "").lower() in ("true", "1"):
        return hardware.CPU
    if name is None or name.startswith("cuda"):
        gpus.require_usable()
    if name and name.startswith("cuda:") and int(os.environ.get("LOCAL_WORLD_SIZE", "1")) > 1:
        raise UserError(f"Every process of the launch would use {name}. Leave out --device, and choose with --gpu_ids")
    if name not in (None, "cuda") or not torch.cuda.is_available():
        return hardware.named_device(name)
    number, count = int(os.environ.get("LOCAL_RANK", "0")), torch.cuda.device_count()
    if number >= count:
        raise UserError(f"There are more processes than GPUs. Launch with --num_processes {count} for each machine")
    torch.cuda.set_device(number)
    return torch.device("cuda", number)


def share(
    work: Callable[[Iterator[Item]], Iterable[Result]],
    items: Iterable[Item],
    title: str,
    total: int,
    unit: str = "questions",
) -> list[Result]:
    """One result for each question, in order. Only the first process returns: the others end here."""
    return collect(work(own_share(items)), title, total, unit)


def own_share(items: Iterable[Item]) -> Iterator[Item]:
    """This process's questions."""
    rank, count = _join()  # before the work, so that a fault in the network cannot waste it
    return islice(items, rank, None, count)


def interleaved(shares: Sequence[Sequence[Result]]) -> list[Result]:
    """From each process's results back to the order of the questions."""
    count = len(shares)
    return [shares[number % count][number // count] for number in range(sum(map(len, shares)))]


def pool(results: Iterable[Result]) -> list[Result]:
    """From the results of `own_share` to all of them, in every process. If one is refused, the first says why."""
    rank, count = _join()
    if count == 1:
        return list(results)
    outcome: list[Result] | UserError
    try:
        outcome = list(results)
    except UserError as refusal:
        outcome = refusal
    outcomes: list[Any] = [None] * count
    distributed.all_gather_object(outcomes, outcome)
    if refusals := [outcome for outcome in outcomes if isinstance(outcome, UserError)]:
        _leave(rank)
        raise refusals[0]
    return interleaved(outcomes)


def collect(results: Iterable[Result], title: str, total: int, unit: str = "questions") -> list[Result]:
    """As `pool`, but only the first process returns: the others end here."""
    rank, count = _join()
    share = []
    with progress.bar(title, unit, total=total) as bar:
        for result in results:
            share.append(result)
            bar.update(min(count, total - bar.n))
    if count == 1:
        return share
    shares: list[Any] = [None] * count
    distributed.gather_object(share, None if rank else shares)
    _leave(rank)
    return interleaved(shares)


def _join() -> tuple[int, int]:
    """This process's number, and how many there are."""
    if "LOCAL_RANK" not in os.environ:
        return 0, 1
    count = int(os.environ["WORLD_SIZE"])
    if count > 1 and not distributed.is_initialized():
        distributed.init_process_group("gloo", timeout=_PATIENCE)
    return int(os.environ["RANK"]), count


def _leave(rank: int) -> None:
    distributed.barrier()
    distributed.destroy_process_group()
    if rank:
        raise SystemExit(0)
