"""Windows a second, and the share of peak FLOPs, for a recipe's trainings and its mining on one device.

It rehearses the recipe on long pages made from the built-in sample, so it needs no other data.
"""

import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
import torch
import typer

from reflectnet.config import Config, Precision, load_config, override_config
from reflectnet.system import hardware
from reflectnet.training.inputs import starting_model
from reflectnet.training.rehearsal import rehearse

SAMPLE = Path(__file__).parents[2] / "data/sample-train.jsonl"
_DEV_QUESTIONS = 16  # reading them warms the device up for mining


def write_pages(path: Path, count: int, words: int) -> Path:
    """The sample's questions, each page lengthened with one further paragraph."""
    records = [msgspec.json.decode(line) for line in SAMPLE.read_bytes().splitlines()]
    filler = [word for record in records for word in record["document_text"].split() if word[0] != "<"][:words]
    with path.open("wb") as stream:
        for number in range(count):
            record = records[number % len(records)]
            start = len(record["document_text"].split(" "))
            paragraph = {"start_token": start, "end_token": start + len(filler) + 2}  # or it would not be read
            lengthened = {
                "example_id": number,
                "document_text": " ".join([record["document_text"], "<P>", *filler, "</P>"]),
                "long_answer_candidates": [*record["long_answer_candidates"], paragraph],
            }
            stream.write(msgspec.json.encode(record | lengthened) + b"\n")
    return path


def forward_flops(transformer: Any, lengths: Sequence[float]) -> float:
    """Matrix products only, on real tokens only, and as if all attention were global."""
    weights = sum(layer.weight.numel() for layer in transformer.modules() if isinstance(layer, torch.nn.Linear))
    attention = 4 * transformer.config.num_hidden_layers * transformer.config.hidden_size
    return float(sum(2 * weights * length + attention * length**2 for length in lengths))


def matmul_rate(device: torch.device, precision: Precision) -> float:
    size = 8192 if device.type == "cuda" else 1536
    matrix, rates = torch.randn(size, size, device=device, dtype=hardware.TYPES[precision]), []
    for _ in range(8):
        start = time.perf_counter()
        float([matrix @ matrix for _ in range(4)][-1][0, 0])
        rates.append(4 * 2 * size**3 / (time.perf_counter() - start))
    return max(rates)


def measure(config: Config, questions: int, words: int, peak_tflops: float = 0) -> list[str]:
    """One line on the device, and one for each stage."""
    device = hardware.best_device()
    peak = peak_tflops * 1e12 or matmul_rate(device, hardware.resolve_precision(config.runtime.precision, device))
    with tempfile.TemporaryDirectory() as root:
        train = write_pages(Path(root, "train.jsonl"), questions, words)
        dev = write_pages(Path(root, "dev.jsonl"), _DEV_QUESTIONS, words)
        fixed = [f"data.train={train}", f"data.dev={dev}", f"output={root}/run", "data.holdout=0"]
        config = override_config(config, [*fixed, "mrc.epochs=1", "reflection.epochs=1", "runtime.dev_questions=0"])
        figures = rehearse(config, questions)
    assert figures is not None, "this is for one process"
    transformer = starting_model(config).mrc.encoder.transformer
    lines = [f"{figures.devices}; peak {peak / 1e12:.3g} TFLOP/s; {figures.gpu_bytes / 1e9:.1f} GB of GPU memory"]
    # A step costs three forward passes only if every weight of the encoder is tuned. Otherwise no share is given.
    tuning = 0 if config.adapters.rank else 3
    reflecting = 0 if "encoder" in config.reflection.without else tuning
    passes = {"Training mrc": tuning, "Mining": 1, "Training reflection": reflecting}
    for stage in figures.stages:
        if stage.name in passes:
            rate, length = stage.windows / stage.seconds, stage.subwords / stage.windows
            line = f"{stage.name}: {rate:,.1f} windows a second, of {length:.0f} sub-words"
            share = rate * forward_flops(transformer, [length]) * passes[stage.name] / peak
            lines.append(f"{line}, {share:.0%} of peak" if share else line)
    return lines


def main(
    config: Path = Path("configs/nq-bert-large.yaml"),
    setting: list[str] | None = None,
    questions: int = 1536,
    words: int = 2000,
    peak_tflops: float = 0,
) -> None:
    """Give --peak-tflops from the card's data sheet (dense). Without it, the peak is the measured matmul rate."""
    print(*measure(load_config(config, setting or ()), questions, words, peak_tflops), sep="\n")


if __name__ == "__main__":
    typer.run(main)
