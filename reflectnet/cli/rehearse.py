"""`reflectnet rehearse`: what a recipe does on this machine, and what its whole run will take."""

import time
from typing import TYPE_CHECKING

from reflectnet.config import BertSize, Config

if TYPE_CHECKING:
    from reflectnet.training.rehearsal import Rehearsal


_GPU_HOUR_PRICE = 3.0


def rehearse(config: Config, questions: int, stand_in: BertSize | None, price: float | None) -> None:
    started = time.perf_counter()

    from reflectnet.training import rehearsal

    if figures := rehearsal.rehearse(config, questions, started, stand_in):
        print(describe(figures, price))


def describe(figures: "Rehearsal", price: float | None = None) -> str:
    tried, whole = figures.tried, figures.whole
    seconds = sum(stage.whole_seconds for stage in figures.stages)
    rows = [("", "windows a second", "whole run", "GPU busy" if figures.busy_shares else "")]
    for stage in figures.stages:
        rate = f"{stage.windows / stage.seconds:,.1f}" if stage.windows else ""
        busy = f"{100 * figures.busy_shares[stage.name]:.0f} %" if stage.name in figures.busy_shares else ""
        rows.append((stage.name, rate, _duration(stage.whole_seconds), busy))
    rows.append(("In all", "", _duration(seconds), ""))
    width = max(len(name) for name, *_ in rows)
    gpu = f"{_size(figures.gpu_bytes)} on its GPU and " if figures.gpu_bytes else ""
    lines = [
        f"Every stage ran on {figures.devices}, with {tried.train:,} of {whole.train:,} training questions "
        f"and {tried.dev:,} of {whole.dev:,} in dev.",
        "",
        *(f"{name:{width}}  {rate:>16}  {duration:>12}  {busy:>8}".rstrip() for name, rate, duration, busy in rows),
        "",
        f"Peak memory of a process: {gpu}{_size(figures.host_bytes)} on the host",
        f"Disk for the whole run: {_size(figures.cache_bytes)} of cache and {_size(figures.run_bytes)} in its folder; "
        f"{_size(figures.free_bytes)} is free there",
    ]
    if price is None and figures.gpu_bytes:
        price = _GPU_HOUR_PRICE
    if price is not None:
        hours = figures.device_count * seconds / 3600
        lines.append(
            f"Price of the whole run: {hours * price:,.2f}, for {hours:,.1f} device-hours at {price:,.2f} (--price)"
        )
    return "\n".join(lines)


def _duration(seconds: float) -> str:
    if seconds >= 3600:
        return f"{seconds / 3600:,.1f} hours"
    return f"{seconds / 60:.1f} minutes" if seconds >= 120 else f"{seconds:.1f} seconds"


def _size(count: int) -> str:
    return f"{count / 1e9:,.1f} GB" if count >= 1e9 else f"{count / 1e6:,.1f} MB"
