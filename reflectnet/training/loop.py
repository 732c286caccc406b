"""The training loop of every stage.

Every process draws the same batches and takes its share of each, so a step's gradient does not depend on the number of
processes. Batches, learning rates and dropout are functions of the seed and the step, so a run continues exactly.
"""

import math
import time
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from statistics import fmean
from typing import Any, Protocol, runtime_checkable

import numpy as np
import torch
from accelerate import Accelerator
from accelerate.utils import send_to_device
from torch import Tensor

from reflectnet.config import Config, StageConfig
from reflectnet.documents.document import Integers
from reflectnet.errors import UserError
from reflectnet.models.encoder import StageModel
from reflectnet.system import gpus, progress, stopwatch
from reflectnet.training.checkpoint import Progress, Weights, load_checkpoint, save_checkpoint
from reflectnet.training.loader import Share, like_length_batches, load_ahead

# The stopwatch's laps within a stage.
STEP = "step"
DEV_CHECK = "dev check"
HELD_OUT_CHECK = "held-out check"
CHECKPOINT = "checkpoint"

_LOG_EVERY = 10  # steps

Figures = dict[str, float]


class Task(Protocol):
    """What a stage trains on."""

    name: str
    model: StageModel
    settings: StageConfig
    loss_names: Sequence[str]

    def __len__(self) -> int:
        """Windows in an epoch."""

    def draw(self, random: np.random.Generator) -> Integers:
        """An epoch: one row for each window, whose last column is its length."""

    def tensors(self, rows: Integers) -> Any:
        """The inputs and labels of these rows, on the CPU. It runs in a thread of its own."""

    def losses(self, network: torch.nn.Module, tensors: Any) -> Tensor:
        """(rows, terms): each row's loss is the sum of the terms that `loss_names` names."""

    def dev_figures(self) -> Figures:
        """Scores on dev, to report. Nothing is chosen by them."""


@runtime_checkable
class Judged(Protocol):
    """A task that can score itself on held-out questions. It ends with its best weights, not its last."""

    def held_out_score(self) -> float | None:
        """Higher is better, and the same in every process. Never taken on dev: None if nothing is held out."""


class _Pace:
    """Windows a second, over all processes, since this was made."""

    def __init__(self, batch_size: int) -> None:
        self.rate = 0.0
        self._batch_size = batch_size
        self._steps = 0
        self._started = time.perf_counter()

    def count_step(self) -> None:
        self._steps += 1
        self.rate = self._steps * self._batch_size / (time.perf_counter() - self._started)


def train(task: Task, config: Config, accelerator: Accelerator, checkpoint: Path, logged_steps: int = 0) -> Progress:
    """Train `task.model` in place, from its checkpoint if there is one. Trackers count on from `logged_steps`."""
    model = task.model
    runtime = config.runtime
    model.unfreeze()
    if runtime.gradient_checkpointing:
        model.encoder.checkpoint_gradients()
    model.to(accelerator.device).eval()  # a compiled network is a copy, whose mode reaches only the layers
    optimizer = _optimizer(model, task.settings)
    peak_rates = [group["lr"] for group in optimizer.param_groups]
    state, best_weights = load_checkpoint(checkpoint, model, optimizer)
    network, optimizer = accelerator.prepare(model, optimizer)
    network.train()
    if accelerator.scaler and state.scaler:
        accelerator.scaler.load_state_dict(state.scaler)

    steps_per_epoch = math.ceil(len(task) / task.settings.batch_size)
    total_steps = steps_per_epoch * task.settings.epochs
    held_out_steps = _evenly_spaced_steps(task.settings.keep_best * task.settings.epochs, total_steps)
    last_saved = time.monotonic()
    pace = _Pace(task.settings.batch_size)
    with progress.bar(f"Training {task.name}", "steps", total=total_steps, done=state.step) as bar:
        batches = _remaining_batches(task, config.seed, state.step, steps_per_epoch)
        for share in load_ahead(task.tensors, batches, accelerator, runtime.micro_batch):
            for group, peak_rate in zip(optimizer.param_groups, peak_rates, strict=True):
                group["lr"] = peak_rate * rate_factor(state.step, total_steps, task.settings.warmup)
            _seed_dropout(task, config.seed, state.step, accelerator.process_index)
            state.step += 1
            with stopwatch.lap(STEP):
                state.unlogged.append(_step(task, network, optimizer, share, accelerator, state.step))
            pace.count_step()
            bar.set_postfix(loss=f"{state.unlogged[-1]['loss']:.3f}", windows=f"{pace.rate:,.1f}/s", refresh=False)
            bar.update()

            figures: Figures = {}
            is_dev_step = state.step % runtime.dev_every == 0 or state.step % steps_per_epoch == 0
            if is_dev_step or state.step in held_out_steps:
                network.eval()
            if is_dev_step and runtime.dev_questions:
                figures |= _check_dev(task, state.step, total_steps)
            if state.step in held_out_steps and isinstance(task, Judged):
                figures |= _check_held_out(task, model, state, best_weights)
            if figures or is_dev_step or state.step % _LOG_EVERY == 0:
                figures |= _means(state.unlogged) | {"learning_rate": optimizer.param_groups[0]["lr"]}
                state.unlogged.clear()
                state.history.append({"step": state.step} | figures)
                # The history is the same on any machine, so only the trackers get the pace.
                figures["windows_per_second"] = pace.rate
                pace = _Pace(task.settings.batch_size)
                tracked = {f"{task.name}/{name}": value for name, value in figures.items()}
                accelerator.log(tracked, logged_steps + state.step)

            is_save_due = state.step == total_steps or time.monotonic() - last_saved >= runtime.checkpoint_seconds
            if is_save_due and accelerator.is_main_process:
                state.scaler = accelerator.scaler.state_dict() if accelerator.scaler else {}
                with stopwatch.lap(CHECKPOINT) as lap:
                    save_checkpoint(checkpoint, model, optimizer, state, best_weights)
                    lap.written = checkpoint.stat().st_size
                last_saved = time.monotonic()

    accelerator.unwrap_model(network, keep_fp32_wrapper=False, keep_torch_compile=False)
    accelerator.free_memory()
    if best_weights and state.best_step < total_steps:
        progress.note(f"{task.name} keeps the weights of step {state.best_step}, which did best on held-out questions")
        model.restore(best_weights)
    model.eval()
    return state


def rate_factor(step: int, total: int, warmup: float) -> float:
    """The share of the peak learning rate: a linear rise, then a linear fall. No step has a rate of zero."""
    warmup_steps = math.ceil(warmup * total)
    if step < warmup_steps:
        return (step + 1) / warmup_steps
    return (total - step) / (total - warmup_steps)


def _remaining_batches(task: Task, seed: int, steps_done: int, steps_per_epoch: int) -> Iterator[Integers]:
    """An epoch that was interrupted is drawn again, and the batches that were already trained on are skipped."""
    first_epoch, batches_done = divmod(steps_done, steps_per_epoch)
    for epoch in range(first_epoch, task.settings.epochs):
        random = np.random.default_rng([seed, epoch, *task.name.encode()])
        batches = like_length_batches(task.draw(random), task.settings.batch_size, random)
        yield from batches[batches_done:] if epoch == first_epoch else batches


def _seed_dropout(task: Task, seed: int, step: int, process_index: int) -> None:
    """Each step of each process has its own seed, so that a checkpoint need not hold the generator's state."""
    sequence = np.random.SeedSequence([seed, step, process_index, *task.name.encode()])
    torch.manual_seed(int(sequence.generate_state(1)[0]))


def _evenly_spaced_steps(count: int, total: int) -> set[int]:
    """`count` steps that end with the last. Empty if that makes only one, as there is then nothing to choose from."""
    steps = {math.ceil(total * number / count) for number in range(1, count + 1)}
    return steps if len(steps) > 1 else set()


def _step(task: Task, network: Any, optimizer: Any, share: Share, accelerator: Accelerator, step: int) -> Figures:
    """One optimiser step. Returns the batch's mean loss, its terms, and the gradient's norm before clipping."""
    if not network.training:  # switching visits every module, which takes milliseconds
        network.train()
    with gpus.attention_for_any_length(accelerator.device):
        terms = _accumulate_gradients(task, network, share, accelerator)
    loss = sum(terms)
    gradient_norm = float(accelerator.clip_grad_norm_(task.model.parameters(), task.settings.max_grad_norm))
    # In fp16 the scaler expects some gradients to overflow, and skips those steps.
    gradient_failed = not math.isfinite(gradient_norm) and not accelerator.scaler
    if not math.isfinite(loss) or gradient_failed:
        raise UserError(
            f"{task.name}, step {step}: the loss or its gradient is not finite, so the run has stopped. "
            "Lower the learning rate in a new run, or continue with runtime.precision=fp32"
        )
    optimizer.step()
    optimizer.zero_grad()
    stopwatch.count(len(share.lengths), sum(share.lengths))
    figures = {"loss": loss} | {f"{name}_loss": term for name, term in zip(task.loss_names, terms, strict=True)}
    return figures | ({"gradient_norm": gradient_norm} if math.isfinite(gradient_norm) else {})


def _means(steps: Sequence[Figures]) -> Figures:
    names = dict.fromkeys(name for figures in steps for name in figures)
    return {name: fmean(figures[name] for figures in steps if name in figures) for name in names}


def _check_dev(task: Task, step: int, total: int) -> Figures:
    with stopwatch.lap(DEV_CHECK):
        figures = task.dev_figures()
    if figures:
        headlines = [name for name in figures if name.endswith(("_f1", "_at_90"))]
        shown = ", ".join(f"{name} {100 * figures[name]:.1f}" for name in headlines)
        progress.note(f"{task.name}, step {step} of {total}: {shown}")
    return figures


def _check_held_out(task: Judged, model: StageModel, state: Progress, best_weights: Weights) -> Figures:
    """If the weights have the best held-out score so far, copy them to `best_weights`. A tie goes to the later."""
    with stopwatch.lap(HELD_OUT_CHECK):
        score = task.held_out_score()
    if score is None:
        return {}
    if not best_weights or score >= state.best_score:
        state.best_step = state.step
        state.best_score = float(score)
        for name, weight in model.tuned().items():
            best_weights[name] = weight.detach().to("cpu", copy=True)
    return {"held_out_score": float(score)}


def _accumulate_gradients(task: Task, network: Any, share: Share, accelerator: Accelerator) -> list[float]:
    """Leave the gradient of the batch's mean loss on the weights, and return that loss's terms."""
    share_terms = torch.zeros(len(task.loss_names), device=accelerator.device)
    for number, tensors in enumerate(share.micro_batches, start=1):
        is_last = number == len(share.micro_batches)  # processes exchange gradients only once, after the last
        with nullcontext() if is_last else accelerator.no_sync(network):
            losses = task.losses(network, send_to_device(tensors, accelerator.device, non_blocking=True))
            terms = losses.sum(0) * share.weight
            # DDP averages over processes; we want the sum.
            accelerator.backward(terms.sum() * accelerator.num_processes)
        share_terms += terms.detach()
    return list(accelerator.reduce(share_terms, "sum").tolist())


def _optimizer(model: StageModel, settings: StageConfig) -> torch.optim.AdamW:
    """AdamW, with one parameter group for each pair of a learning rate and a weight decay."""
    groups: dict[tuple[float, float], list[Tensor]] = {}
    for name, weight in model.tuned().items():
        # Buffers are left out. A frozen parameter stays in, since a checkpoint knows each by its place.
        if not isinstance(weight, torch.nn.Parameter):
            continue
        is_pretrained = name.startswith(("encoder.", "span_head."))
        rate = settings.learning_rate if is_pretrained else settings.head_learning_rate
        decay = settings.weight_decay if weight.ndim > 1 else 0.0  # biases and norms do not decay
        groups.setdefault((rate, decay), []).append(weight)
    return torch.optim.AdamW(
        [{"params": weights, "lr": rate, "weight_decay": decay} for (rate, decay), weights in groups.items()],
        eps=1e-6,
        fused=True,
    )
