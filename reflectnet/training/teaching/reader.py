"""Tuning the MRC model on some of the labels, with the loop and the windows of a run."""

from collections.abc import Collection, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from reflectnet.config import Config, MrcConfig, RuntimeConfig
from reflectnet.reading.predictor import Predictor
from reflectnet.training import loop, processes
from reflectnet.training.ranked import RankedSampler, rank_store
from reflectnet.training.tasks import MrcTask, Sampler
from reflectnet.windows.preparation import prepare
from reflectnet.windows.sampling import WindowSampler

# About half the rates of the package's recipes: the model has much to forget.
_ADAPTERS = MrcConfig(batch_size=16, learning_rate=2e-4, head_learning_rate=5e-4, negatives=0.5, keep_best=0)
_ALL_WEIGHTS = MrcConfig(batch_size=16, learning_rate=1.5e-5, head_learning_rate=1.5e-4, negatives=0.5, keep_best=0)


def tune_reader(predictor: Predictor, files: Sequence[Path], limit: int | None, ids: Collection[str]) -> bool:
    """In place, on the questions with these ids. False if none has an answer that was found in its document."""
    model = predictor.model
    settings = _ADAPTERS if model.mrc.encoder.adapters.rank else _ALL_WEIGHTS
    config = Config(mrc=settings, runtime=RuntimeConfig(micro_batch=predictor.batch_size, dev_questions=0))
    with TemporaryDirectory() as name:
        folder = Path(name)
        store = prepare(files, model.tokenizer, folder, limit)
        store = store.subset([at for at in range(len(store)) if store.id(at) in ids and store.annotations(at)])
        if not len(store):
            return False
        questions, nothing = range(len(store)), store.subset([])
        sampler: Sampler
        if model.ranker:
            ranked = rank_store(predictor, store, folder, config.runtime.mining_chunk, settings.ranked)
            sampler = RankedSampler(store, ranked, questions, model.slicer, settings.negatives)
        else:
            sampler = WindowSampler(store, questions, model.slicer, settings.negatives, settings.hard_negatives)
        if not sampler.positives:
            return False
        accelerator = processes.start(config.runtime, folder)
        loop.train(MrcTask(predictor, sampler, nothing, nothing, config), config, accelerator, folder / "checkpoint")
        processes.stop(accelerator)
    return True
