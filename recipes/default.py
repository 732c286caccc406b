"""Builds the package's own model from Hub checkpoints: `python -m recipes.default DATA`. It continues if stopped."""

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


def main(data: Path, output: Path = Path("runs/default")) -> None:
    """`data` is the reference data folder. The model is left in `scorer/model` under `output`."""
    build_scorer(data, output / "scorer", train_reader(data, output))


def train_reader(data: Path, output: Path) -> Path:
    """Returns its model folder."""
    made = output / "made"
    if not made.exists():
        with whole(made) as draft:
            default_data.main(data, draft)
            default_sample.write(draft)

    settings = [
        f"data.train={made}/*/sample-*.jsonl",
        f"data.dev={ROOT}/data/sample-dev.jsonl",  # the real dev sets are only ever reported on
        f"output={output}/reader",
    ]
    config = load_config(ROOT / "configs/default-reader.yaml", settings)
    folder = RunFolder(config)
    with folder.claim():
        Run(config, folder, processes.start(config.runtime, folder.path)).train_mrc()
    return folder.mrc


if __name__ == "__main__":
    typer.run(main)
