"""Time and peak private memory of preparing, training and mining, at two sizes of data, with a tiny encoder.

Each stage runs in new single-threaded processes. Private memory is Linux's RssAnon, which leaves out the mapped store.
"""

import multiprocessing
import os
import re
import tempfile
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import typer
from transformers import AutoConfig, AutoModel, AutoTokenizer

from benchmarks.shared.pages import repeat_pages
from reflectnet.config import Config, override_config
from reflectnet.methods.effort import EXHAUSTIVE
from reflectnet.models.reflection import ReflectionModel
from reflectnet.reading.predictor import Predictor
from reflectnet.training import loop, processes
from reflectnet.training.inputs import load_inputs, starting_model
from reflectnet.training.mining import mine
from reflectnet.training.reflecting import ReflectionTask
from reflectnet.training.run_folder import RunFolder
from reflectnet.training.tasks import MrcTask
from reflectnet.windows.preparation import prepare
from reflectnet.windows.sampling import WindowSampler

STAGES = ("preparing", "training mrc", "mining", "training reflection")
SETTINGS = [
    *("windows.length=192", "windows.step=192", "windows.max_answer=16", "dropout=0", "data.holdout=0"),
    *("mrc.epochs=1", "reflection.epochs=1", "runtime.micro_batch=32", "runtime.dev_questions=0"),
]


def do(stage: str, config: Config, workers: int) -> float:
    """Returns seconds. The weights do not change the work, so each stage starts from untrained ones."""
    folder = RunFolder(config)
    if stage == "preparing":
        tokenizer, start = starting_model(config).tokenizer, time.perf_counter()
        prepare([Path(str(config.data.train))], tokenizer, folder.cache, processes=workers)
        return time.perf_counter() - start
    accelerator = processes.start(config.runtime, folder.path)
    inputs, start = load_inputs(config, folder), time.perf_counter()
    predictor = Predictor(inputs.model, accelerator.device)
    task: loop.Task
    if stage == "training mrc":
        shares = config.mrc.negatives, config.mrc.hard_negatives
        sampler = WindowSampler(inputs.train, inputs.questions, inputs.model.slicer, *shares)
        task = MrcTask(predictor, sampler, inputs.dev, inputs.train.subset([]), config)
    else:
        mined = mine(predictor, inputs.train, folder.cache, 32, "Mining", EXHAUSTIVE)
        if stage == "mining":
            return time.perf_counter() - start
        reflection = ReflectionModel(inputs.model.mrc.encoder, predictor.trainable.reflection_shape(config.reflection))
        task = ReflectionTask(predictor, reflection, mined, inputs.questions, [], mined, config)
    loop.train(task, config, accelerator, folder.checkpoint(task.name))
    return time.perf_counter() - start


def measure(stage: str, config: Config, workers: int) -> tuple[float, float]:
    """Seconds, and peak megabytes."""
    peak = 0

    def watch() -> None:
        nonlocal peak
        while True:
            peak = max(peak, int(re.findall(r"RssAnon:\s*(\d+)", Path("/proc/self/status").read_text())[0]))
            time.sleep(0.05)

    threading.Thread(target=watch, daemon=True).start()
    return do(stage, config, workers), peak * 1024 / 1e6


def main(
    pages: Path,
    small: int = 3000,
    large: int = 30_000,
    workers: int = 2,
    stages: int = 4,
    tokenizer: str = "deepset/tinyroberta-squad2",
) -> None:
    """PAGES holds real pages as JSON Lines. The workers share preparing and mining. --stages stops early."""
    os.environ |= {"OMP_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false", "CUDA_VISIBLE_DEVICES": ""}
    results, spawn = {}, multiprocessing.get_context("spawn")
    with tempfile.TemporaryDirectory() as name:
        root, source = Path(name), AutoTokenizer.from_pretrained(tokenizer)
        sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
        AutoModel.from_config(AutoConfig.from_pretrained(tokenizer, **sizes)).save_pretrained(root / "encoder")
        source.save_pretrained(root / "encoder")
        for count in (small, large):
            data = repeat_pages(pages, count, root / f"{count}.jsonl")
            paths = f"encoder={root}/encoder", f"output={root}/{count}/run", f"data.train={data}", f"data.dev={data}"
            config = override_config(Config(), [*SETTINGS, *paths])
            for stage in STAGES[:stages]:
                size = 1 if stage.startswith("training") else workers
                with ProcessPoolExecutor(size, spawn, max_tasks_per_child=1) as pool:
                    figures = list(pool.map(measure, [stage] * size, [config] * size, [size] * size))
                results[stage, count] = max(seconds for seconds, _ in figures), max(peak for _, peak in figures)
        store = load_inputs(config, RunFolder(config)).train
        subwords = sum(store.sizes(index)[1] for index in range(large))
        stored = sum(path.stat().st_size for path in root.glob(f"{large}/cache/tokens/*.arrow"))
        mined = sum(path.stat().st_size for path in root.glob(f"{large}/cache/mined/*/*.arrow"))

    for stage in STAGES[:stages]:
        (seconds, peak), (more_seconds, higher_peak) = results[stage, small], results[stage, large]
        print(
            f"{stage}: {seconds:.1f} s to {more_seconds:.1f} s ({more_seconds / seconds:.1f} times); "
            f"{peak:.0f} MB to {higher_peak:.0f} MB ({higher_peak / peak:.2f} times)"
        )
    print(f"store: {stored / subwords:.2f} bytes a sub-word; {subwords / large:,.0f} sub-words a page")
    if mined:
        print(f"mined answers: {mined / large:.0f} bytes a question")


if __name__ == "__main__":
    typer.run(main)
