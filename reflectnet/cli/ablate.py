"""`reflectnet ablate`: one run's dev answers, scored with parts of reflection left out."""

import math
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import msgspec
from accelerate import Accelerator
from msgspec.structs import replace

from reflectnet.config import Config, override_config
from reflectnet.datasets import Gold, leaderboard
from reflectnet.datasets.example import Prediction
from reflectnet.errors import UserError
from reflectnet.methods.base import Scored
from reflectnet.methods.registry import module_of
from reflectnet.methods.spans import NO_ANSWER_LOGIT
from reflectnet.models.model import Model
from reflectnet.reading.predictor import Predictor
from reflectnet.scoring import nq, risk
from reflectnet.scoring.intervals import Resampled
from reflectnet.scoring.nq import Outcome
from reflectnet.scoring.table import align, format_additions, format_estimate, format_estimates
from reflectnet.training import checking, processes, rivals
from reflectnet.training.mining import Mined
from reflectnet.training.run import OUTCOMES, Run, complete
from reflectnet.training.run_folder import RunFolder, stored_config, stored_metrics

# Each is a run of its own in ablations/, with these changes.
RETRAINED = {
    "head-features-alone": ["reflection.without=[encoder]"],
    "without-head-features": ["reflection.without=[head_features]"],
    "without-answer-embedding": ["reflection.without=[answer_embedding]"],
}
WITHOUT_RIVALS = {"without-rivals": ["reflection.rivals=false"]}  # a further row, for a run that had them
ABLATIONS = ["heuristic", "heuristic-minus-no-answer", *RETRAINED, "full"]


def ablate(path: Path, only: Sequence[str] | None) -> str | None:
    """The first process returns the tables."""
    stored_metrics(path)  # which refuses a run that is not finished
    config = override_config(replace(stored_config(path), output=str(path)), ["runtime.trackers=[]"])
    additions = module_of(config.method).additions(config)
    known = [*additions, "full"] if additions else ABLATIONS
    if config.reflection.rivals:
        known = [*known[:-1], *WITHOUT_RIVALS, "full"]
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
    pairs = list(run.rival_pairs(dev.store, "Finding rivals in dev"))
    changes = RETRAINED | WITHOUT_RIVALS
    trained = {name: _retrain(name, changes[name], config, accelerator) for name in names if name in changes}
    trained["full"] = folder
    processes.stop(accelerator)
    if not accelerator.is_main_process:
        return None

    gold = checking.gold_of(dev.store)
    files = {"heuristic": folder.heuristic_predictions} | {name: row.predictions for name, row in trained.items()}
    predictions = {
        name: leaderboard.read(files[name]) if name in files else _minus_no_answer(run, dev) for name in names
    }
    systems = {name: Resampled(gold, predictions[name]) for name in names}
    tables = [format_estimates("95 % intervals", {name: system.estimates() for name, system in systems.items()})]
    if gains := {name: systems["full"].estimates(minus=systems[name]) for name in names[:-1]}:
        tables.append(format_estimates("the full model minus", gains, signed=True))
    tables.append(_risk_table(gold, predictions, with_probabilities=trained.keys()))
    if pairs:
        tables.append(_swap_table(pairs, trained, run.predictor))
    return "\n\n".join(tables)


def _risk_table(
    gold: Gold, predictions: Mapping[str, Sequence[Prediction]], with_probabilities: Collection[str]
) -> str:
    rows = [
        ["x 100; lower is better", "risk-coverage area", "the full model minus", "log-loss", "the full model minus"]
    ]
    outcomes = {name: nq.outcomes(gold, system) for name, system in predictions.items()}
    for number, kind in enumerate(nq.KINDS):
        answers = {name: [outcome for outcome in both[number] if outcome.answered] for name, both in outcomes.items()}
        if not answers["full"]:
            continue
        areas = {name: risk.area_under_risk_coverage(answers[name]) for name in predictions}
        losses = {name: risk.log_loss(answers[name]) for name in with_probabilities}
        rows += [[f"{kind:<6}{name}", *_beside_full(areas, name), *_beside_full(losses, name)] for name in predictions]
    return align(rows)


def _beside_full(samples: Mapping[str, risk.Samples], name: str) -> list[str]:
    """Two cells: a row's figure, and the full model's paired difference from it."""
    if name not in samples:
        return ["-", "-"]
    difference = None if name == "full" else risk.estimate(samples["full"] - samples[name])
    return [format_estimate(risk.estimate(samples[name])), format_estimate(difference, signed=True)]


def _swap_table(pairs: Sequence[rivals.Pair], trained: Mapping[str, RunFolder], full: Predictor) -> str:
    """How often each model that reads the marks prefers the gold span. One that ignores them gets a half."""
    margins = {"heuristic": rivals.heuristic_margins(pairs)}
    for name, folder in trained.items():
        model = Model.from_pretrained(folder.model)
        if model.reflection and model.reflection.reads_marks:
            predictor = Predictor(model, full.runner.device, full.runner.batch_size, full.runner.precision)
            margins[name] = rivals.reflection_margins(predictor.runner, pairs)
    rows = [[f"swapping the answer in {len(pairs):,} windows", "gold span above its best rival"]]
    rows += [[name, format_estimate(risk.estimate(risk.share_preferred(row)))] for name, row in margins.items()]
    return align(rows)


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
