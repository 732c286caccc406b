"""Builds the package's own model, in a clone: `python -m recipes.default DATA`. The same command continues it."""

import io
import subprocess
import tarfile
from pathlib import Path

import typer

from recipes import default_data, default_sample
from recipes.scorer.build import main as build_scorer
from reflectnet.config import load_config
from reflectnet.system.files import whole
from reflectnet.training import processes
from reflectnet.training.run import Run
from reflectnet.training.run_folder import RunFolder

ROOT = Path(__file__).parent.parent
START = "ee55d27:reflectnet/default_model"  # a reader that has trained on NQ-mini and SQuAD 2.0
_GENTLY = ["mrc.learning_rate=2e-4", "mrc.head_learning_rate=5e-4"]  # the last pass is short, and must undo nothing


def main(data: Path, output: Path = Path("runs/default")) -> None:
    """`data` is the reference data folder. The model is left in `scorer/model` under `output`."""
    made, start = output / "made", output / "start"
    if not made.exists():
        with whole(made) as draft:
            default_data.main(data, draft)
            default_sample.main(draft)
    if not start.exists():
        archive = subprocess.check_output(["git", "archive", START], cwd=ROOT)
        with whole(start) as draft, tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(draft, filter="data")

    dev = f"data.dev={ROOT}/data/sample-dev.jsonl"  # the real dev sets are only ever reported on
    reader = start
    for name in default_sample.PASSES:
        settings = [f"encoder={reader}", f"data.train={made}/*/{name}-*.json", dev, f"output={output}/{name}"]
        config = load_config(ROOT / "configs/default-reader.yaml", settings + (_GENTLY if name == "third" else []))
        folder = RunFolder(config)
        with folder.claim():
            Run(config, folder, processes.start(config.runtime, folder.path)).train_mrc()
        reader = folder.mrc

    build_scorer(data, output / "scorer", reader)


if __name__ == "__main__":
    typer.run(main)
