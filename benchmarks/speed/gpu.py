"""An NQ recipe at BERT-base or BERT-large size on one GPU: training, mining and reflection. Nothing is downloaded.

Weights are random, and each word is one unknown sub-word. Neither changes the work on a window.
"""

import tempfile
from pathlib import Path

import torch
import typer

from benchmarks.speed.throughput import measure
from reflectnet.config import BertSize, load_config
from reflectnet.system import gpus
from reflectnet.training.stand_in import save_random_bert

RECIPES = Path(__file__).parents[2] / "configs"


def main(size: BertSize = "large", setting: list[str] | None = None, questions: int = 768, words: int = 2000) -> None:
    """Each --setting changes the recipe, such as runtime.micro_batch=32. Shares are of the measured matmul rate."""
    gpus.require_usable()
    if size != "tiny" and not torch.cuda.is_available():
        raise SystemExit("There is no GPU. To try this script without one, pass --size tiny")
    recipe = RECIPES / ("nq-bert-large.yaml" if size == "large" else "nq-bert-base.yaml")
    with tempfile.TemporaryDirectory() as encoder:
        save_random_bert(Path(encoder), size)
        lines = measure(load_config(recipe, [f"encoder={encoder}", *(setting or ())]), questions, words)
    print(f"BERT-{size} on {lines[0]}", *lines[1:], sep="\n  ")


if __name__ == "__main__":
    typer.run(main)
