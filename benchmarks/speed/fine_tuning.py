"""Full fine-tuning: our loop beside transformers' `Trainer`, set up as `run_qa.py` does, on the same windows."""

import tempfile
import time
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import typer
from accelerate import Accelerator
from transformers import Trainer, TrainerCallback, TrainingArguments

from benchmarks.speed.throughput import forward_flops, matmul_rate
from reflectnet.config import Config, override_config
from reflectnet.documents.document import Integers
from reflectnet.models.pretrained import Source, load_pretrained
from reflectnet.reading.predictor import Predictor
from reflectnet.training import loop, processes
from reflectnet.training.inputs import load_inputs
from reflectnet.training.loader import Share, like_length_batches, load_ahead
from reflectnet.training.run_folder import RunFolder
from reflectnet.training.tasks import MrcTask
from reflectnet.windows.sampling import WindowSampler


def time_training(
    task: loop.Task, config: Config, accelerator: Accelerator, checkpoint: Path, steps: int
) -> tuple[list[Integers], float]:
    """The batches and seconds of an epoch's first steps, after one to warm up."""
    batches, starts = list[Integers](), list[float]()

    def watched(tensors: Any, every: Iterable[Integers], *rest: Any) -> Iterator[Share]:
        batches.extend(islice(every, steps + 2))
        for share in load_ahead(tensors, batches, *rest):
            starts.append(time.perf_counter())
            yield share

    with patch.object(loop, "load_ahead", watched):
        loop.train(task, config, accelerator, checkpoint)
    if len(starts) < 3:
        raise SystemExit("Too few steps to time. Name more data")
    return batches[1:-1], starts[-1] - starts[1]


def time_trainer(task: MrcTask, batches: list[Integers], config: Config, padding: int, precision: str) -> float:
    """Seconds for these batches, after one to warm up. As in `run_qa.py`, every window is padded to full length."""
    rows, starts = [], list[float]()
    for row in np.concatenate([batches[0], *batches, batches[0]]):
        batch, labels = task.tensors(row[None])
        missing = config.windows.length - batch.ids.shape[1]
        inputs = {"input_ids": batch.ids[0].tolist() + [padding] * missing}
        inputs["attention_mask"] = batch.attention[0].tolist() + [0] * missing
        rows.append(inputs | {"start_positions": int(labels.start), "end_positions": int(labels.end)})

    class Clock(TrainerCallback):  # type: ignore[misc]
        def on_step_begin(self, *_: Any, **__: Any) -> None:
            starts.append(time.perf_counter())

    arguments = TrainingArguments(
        f"{config.output}-trainer",
        per_device_train_batch_size=config.mrc.batch_size,
        num_train_epochs=1,
        learning_rate=config.mrc.learning_rate,
        bf16=precision == "bf16",
        use_cpu=next(task.model.parameters()).is_cpu,
        save_strategy="no",
        disable_tqdm=True,
    )
    network = load_pretrained(Source(config.encoder), config.dropout).network
    Trainer(network, arguments, train_dataset=rows, callbacks=[Clock()]).train()
    return starts[-1] - starts[1]


def main(data: Path, steps: int = 8, setting: list[str] | None = None) -> None:
    """`steps` batches of a real epoch on `data` are timed, with `run_qa.py`'s windows: 384 long, overlapping by 128."""
    with tempfile.TemporaryDirectory() as root:
        fixed = [f"data.train={data}", f"data.dev={data}", f"output={root}/run", "runtime.dev_questions=0"]
        fixed += ["encoder=deepset/tinyroberta-squad2", "windows.length=384", "windows.step=240"]
        config = override_config(Config(), [*fixed, "mrc.epochs=1", "mrc.batch_size=8", *(setting or ())])
        folder = RunFolder(config)
        accelerator, inputs = processes.start(config.runtime, folder.path), load_inputs(config, folder)
        predictor = Predictor(inputs.model, accelerator.device, precision=config.runtime.precision)
        shares = config.mrc.negatives, config.mrc.hard_negatives
        sampler = WindowSampler(inputs.train, inputs.questions, inputs.model.slicer, *shares)
        task = MrcTask(predictor, sampler, inputs.dev, inputs.train.subset([]), config)
        random = np.random.default_rng(0)
        epoch = like_length_batches(task.draw(random), config.mrc.batch_size, random)
        real = sum(batch[:, -1].sum() for batch in epoch)
        print(f"padding in an epoch: {sum(len(batch) * batch[:, -1].max() for batch in epoch) / real - 1:.1%}")

        rates = [matmul_rate(predictor.runner.device, predictor.runner.precision)]
        timed, seconds = time_training(task, config, accelerator, folder.checkpoint("mrc"), steps)
        rates.append(matmul_rate(predictor.runner.device, predictor.runner.precision))
        theirs = time_trainer(task, timed, config, inputs.model.tokenizer.pair.padding, predictor.runner.precision)
    lengths, peak = np.concatenate(timed)[:, -1].tolist(), max(rates)
    flops = 3 * forward_flops(inputs.model.mrc.encoder.transformer, lengths)
    precision = predictor.runner.precision
    print(f"{precision}, {peak / 1e9:.0f} GFLOP/s; {len(lengths)} windows of {np.mean(lengths):.0f} sub-words")
    for name, taken in {"ReflectNet": seconds, "Trainer": theirs}.items():
        print(f"{name}: {len(lengths) / taken:.2f} windows a second, {flops / taken / peak:.0%} of the matmul rate")


if __name__ == "__main__":
    typer.run(main)
