"""The training loop of both stages.

Every process draws the same batches and takes its share of each, so a step's gradient does not depend on the number of
processes. Batches, learning rates and dropout are functions of the seed and the step, so a run continues exactly.
"""

import math
import time
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import torch
from accelerate import Accelerator
from torch import Tensor

from reflectnet import progress
from reflectnet.config import Config, StageConfig
from reflectnet.errors import UserError
from reflectnet.examples import Integers
from reflectnet.models.encoder import StageModel
from reflectnet.training.checkpoint import Progress, load_checkpoint, save_checkpoint

_SORTED_BATCHES = 50  # lengths are sorted within this many batches: little padding, and still well shuffled
_LOG_EVERY = 10


class Task(Protocol):
    """What a stage trains on."""

    name: str
    model: StageModel
    settings: StageConfig

    def __len__(self) -> int:
        """Windows in an epoch."""

    def draw(self, random: np.random.Generator) -> Integers:
        """An epoch: one row for each window, whose last column is its length."""

    def losses(self, network: torch.nn.Module, rows: Integers) -> Tensor:
        """One loss for each row."""

    def dev_figures(self) -> dict[str, float]: ...


def train(task: Task, config: Config, accelerator: Accelerator, checkpoint: Path, logged_steps: int = 0) -> Progress:
    """Train `task.model` in place, from its checkpoint if there is one. Trackers count on from `logged_steps`."""
    model, settings, runtime = task.model, task.settings, config.runtime
    model.unfreeze()
    if runtime.gradient_checkpointing:
        model.encoder.transformer.activation_checkpointing_enable({"use_reentrant": False})
    optimizer = _optimizer(model.to(accelerator.device), settings)
    peak_rates = [group["lr"] for group in optimizer.param_groups]
    state = load_checkpoint(checkpoint, model, optimizer)
    network, optimizer = accelerator.prepare(model, optimizer)
    if accelerator.scaler and state.scaler:
        accelerator.scaler.load_state_dict(state.scaler)

    epoch_steps = math.ceil(len(task) / settings.batch_size)
    total = epoch_steps * settings.epochs
    saved_at = time.monotonic()
    with progress.bar(f"Training {task.name}", "steps", total=total, done=state.step) as bar:
        for batch in _batches(task, config.seed, *divmod(state.step, epoch_steps)):
            for group, peak in zip(optimizer.param_groups, peak_rates, strict=True):
                group["lr"] = peak * rate_factor(state.step, total, settings.warmup)
            seeds = np.random.SeedSequence([config.seed, state.step, accelerator.process_index, *task.name.encode()])
            torch.manual_seed(int(seeds.generate_state(1)[0]))
            network.train()
            loss = _accumulate(task, network, batch, accelerator, runtime.micro_batch)
            norm = float(accelerator.clip_grad_norm_(model.parameters(), settings.max_grad_norm))
            state.step += 1
            # In fp16 the scaler expects some gradients to overflow, and skips those steps.
            if not math.isfinite(loss) or not (math.isfinite(norm) or accelerator.scaler):
                raise UserError(
                    f"{task.name}, step {state.step}: the loss or its gradient is not finite, so the run has stopped. "
                    "Lower the learning rate in a new run, or continue with runtime.precision=fp32"
                )
            optimizer.step()
            optimizer.zero_grad()
            network.eval()

            bar.set_postfix(loss=f"{loss:.3f}", refresh=False)
            bar.update()
            checks_dev = state.step % runtime.dev_every == 0 or state.step % epoch_steps == 0
            figures = task.dev_figures() if checks_dev and runtime.dev_questions else {}
            if figures:
                shown = ", ".join(f"{name} {100 * value:.1f}" for name, value in figures.items())
                progress.note(f"{task.name}, step {state.step} of {total}: {shown}")
            if checks_dev or state.step % _LOG_EVERY == 0:
                figures |= {"loss": loss, "learning_rate": optimizer.param_groups[0]["lr"]}
                state.history.append({"step": state.step} | figures)
                accelerator.log({f"{task.name}/{name}": v for name, v in figures.items()}, logged_steps + state.step)
            is_due = state.step == total or time.monotonic() - saved_at >= runtime.checkpoint_seconds
            if is_due and accelerator.is_main_process:
                state.scaler = accelerator.scaler.state_dict() if accelerator.scaler else {}
                save_checkpoint(checkpoint, model, optimizer, state)
                saved_at = time.monotonic()
    accelerator.unwrap_model(network, keep_fp32_wrapper=False)
    accelerator.free_memory()
    model.eval()
    return state


def rate_factor(step: int, total: int, warmup: float) -> float:
    """A linear rise, then a linear fall. No step has a rate of zero."""
    rising = math.ceil(warmup * total)
    return (step + 1) / rising if step < rising else (total - step) / (total - rising)


def like_length_batches(rows: Integers, size: int, random: np.random.Generator) -> list[Integers]:
    rows = random.permutation(rows)
    for at in range(0, len(rows), size * _SORTED_BATCHES):
        group = rows[at : at + size * _SORTED_BATCHES]
        group[:] = group[np.argsort(-group[:, -1], kind="stable")]
    return [rows[at : at + size] for at in random.permutation(np.arange(0, len(rows), size))]


def _batches(task: Task, seed: int, first_epoch: int, skipped: int) -> Iterator[Integers]:
    for epoch in range(first_epoch, task.settings.epochs):
        random = np.random.default_rng([seed, epoch, *task.name.encode()])
        batches = like_length_batches(task.draw(random), task.settings.batch_size, random)
        yield from batches[skipped if epoch == first_epoch else 0 :]


def _accumulate(task: Task, network: Any, batch: Integers, accelerator: Accelerator, micro_batch: int) -> float:
    """Leave the gradient of the batch's mean loss on the weights, and return that loss."""
    share, weight = batch[accelerator.process_index :: accelerator.num_processes], 1 / len(batch)
    if len(share) == 0:  # it must still join the exchange of gradients
        share, weight = batch[:1], 0.0
    total = torch.zeros((), device=accelerator.device)
    for at in range(0, len(share), micro_batch):
        with nullcontext() if at + micro_batch >= len(share) else accelerator.no_sync(network):
            loss = task.losses(network, share[at : at + micro_batch]).sum() * weight
            accelerator.backward(loss * accelerator.num_processes)  # DDP averages over processes
        total += loss.detach()
    return float(accelerator.reduce(total, "sum"))


def _optimizer(model: StageModel, settings: StageConfig) -> torch.optim.AdamW:
    groups: dict[tuple[float, float], list[Tensor]] = {}
    for name, weight in model.tuned().items():
        if weight.requires_grad:
            rate = (
                settings.learning_rate if name.startswith(("encoder.", "span_head.")) else settings.head_learning_rate
            )
            decay = settings.weight_decay if weight.ndim > 1 else 0.0  # not biases or norms
            groups.setdefault((rate, decay), []).append(weight)
    return torch.optim.AdamW(
        [{"params": weights, "lr": rate, "weight_decay": decay} for (rate, decay), weights in groups.items()],
        eps=1e-6,
        fused=True,
    )
