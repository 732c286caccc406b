"""`reflectnet ablate`: one run's dev answers, scored with parts of reflection left out."""

import math
from collections.abc import Sequence
from pathlib import Path

import msgspec
from accelerate import Accelerator
from msgspec.structs import replace

from reflectnet.config import Config, override_config
from reflectnet.datasets import leaderboard
from reflectnet.datasets.example import Prediction
from reflectnet.errors import UserError
from reflectnet.methods.base import Scored
from reflectnet.methods.registry import module_of
from reflectnet.methods.spans import NO_ANSWER_LOGIT
from reflectnet.scoring.intervals import Resampled
from reflectnet.scoring.nq import Outcome
from reflectnet.scoring.table import format_additions, format_estimates
from reflectnet.training import checking, processes
from reflectnet.training.mining import Mined
from reflectnet.training.run import OUTCOMES, Run, complete
from reflectnet.training.run_folder import RunFolder, stored_config

# Each is a run of its own in ablations/, with these changes.
RETRAINED = {
    "head-features-alone": ["reflection.without=[encoder]"],
    "without-head-features": ["reflection.without=[head_features]"],
    "without-answer-embedding": ["reflection.without=[answer_embedding]"],
}
ABLATIONS = ["heuristic", "heuristic-minus-no-answer", *RETRAINED, "full"]


def ablate(path: Path, only: Sequence[str] | None) -> str | None:
    """The first process returns the tables."""
    if not (path / "metrics.json").exists():
        raise UserError(f"{path} holds no finished run. Name the output folder of `reflectnet train`")
    config = override_config(replace(stored_config(path), output=str(path)), ["runtime.trackers=[]"])
    additions = module_of(config.method).additions(config)
    known = [*additions, "full"] if additions else ABLATIONS
    if unknown := set(only or ()) - set(known):
        raise UserError(f"There is no ablation called {unknown.pop()}. Choose from: {', '.join(known)}")
    names = [name for name in known if not only or name in only or name == "full"]
    folder = RunFolder(config)
    config = replace(config, data=replace(config.data, cache=str(folder.cache)))
    accelerator = processes.start(config.runtime, path)
    if not additions:
        return _as_in_the_paper(names, config, folder, accelerator)
    runs = {name: _retrain(name, additions[name], config, accelerator) for name in names[:-1]} | {"full": folder}
    processes.stop(accelerator)
    if not accelerator.is_main_process:
        return None
    return format_additions({name: _outcomes(run) for name, run in runs.items()})


def _as_in_the_paper(names: list[str], config: Config, folder: RunFolder, accelerator: Accelerator) -> str | None:
    """Every row scores the same answers."""
    run = Run(config, folder, accelerator)
    dev = run.read_dev()
    files = {"heuristic": folder.heuristic_predictions, "full": folder.predictions}
    files |= {
        name: _retrain(name, RETRAINED[name], config, accelerator).predictions for name in names if name in RETRAINED
    }
    processes.stop(accelerator)
    if not accelerator.is_main_process:
        return None

    gold = checking.gold_of(dev.store)
    systems = {
        name: Resampled(gold, leaderboard.read(files[name]) if name in files else _minus_no_answer(run, dev))
        for name in names
    }
    tables = [format_estimates("95 % intervals", {name: system.estimates() for name, system in systems.items()})]
    if gains := {name: systems["full"].estimates(minus=systems[name]) for name in names[:-1]}:
        tables.append(format_estimates("the full model minus", gains, signed=True))
    return "\n\n".join(tables)


def _retrain(name: str, changes: list[str], config: Config, accelerator: Accelerator) -> RunFolder:
    path = Path(config.output)
    if not (path / "mrc").exists():
        raise UserError(f"{path} no longer has mrc/, which ablations are trained from")
    config = override_config(replace(config, output=str(path / "ablations" / name)), changes)
    folder = RunFolder(config, stage_one=path)
    complete(config, folder, accelerator)
    return folder


def _outcomes(folder: RunFolder) -> list[Outcome]:
    stored = msgspec.json.decode((folder.path / OUTCOMES).read_bytes())
    return [  # JSON has no infinity
        Outcome(answerable, answered, right, -math.inf if score is None else score)
        for answerable, answered, right, score in stored
    ]


def _minus_no_answer(run: Run, dev: Mined) -> list[Prediction]:
    def lowered(scored: Scored) -> Scored:
        score = scored.candidate.score - scored.candidate.features[NO_ANSWER_LOGIT]
        return Scored(scored.candidate, score, score, score)

    best = [lowered(scored) if scored else None for scored in checking.heuristic(run.predictor, dev)]
    return checking.predictions(dev.store, best)
