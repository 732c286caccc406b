"""`reflectnet summarise`: the mean and the deviation of runs that differ only in their seed."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean, stdev

from reflectnet.config import flatten
from reflectnet.errors import UserError
from reflectnet.scoring.nq import KINDS, Figures
from reflectnet.scoring.table import RECALL_TITLES, align
from reflectnet.training.run_folder import MAY_CHANGE, stored_config, stored_metrics


def summarise(runs: Sequence[Path]) -> str:
    metrics = list(map(stored_metrics, runs))
    _require_alike(runs)
    rows = [[f"mean ± deviation of {len(runs)} seeds", "F1", *RECALL_TITLES]]
    for kind in KINDS:
        for system in metrics[0]:
            by_run: list[Figures] = [getattr(run[system], kind) for run in metrics]
            columns = zip(*([figures.f1, *figures.recall_at_precision.values()] for figures in by_run), strict=True)
            cells = [f"{100 * fmean(column):.1f} ± {100 * stdev(column):.1f}" for column in columns]
            rows.append([f"{kind:<6}{system}", *cells])
    return align(rows)


def _require_alike(runs: Sequence[Path]) -> None:
    if len(runs) < 2:
        raise UserError("A deviation needs two runs or more. Train the recipe again with seed=1 and a new output=...")
    first = dict(flatten(stored_config(runs[0])))
    run_by_seed: dict[int, Path] = {}
    for run in runs:
        config = stored_config(run)
        for key, value in flatten(config):
            if value != first[key] and not key.startswith(("seed", *MAY_CHANGE)):
                raise UserError(
                    f"{run} has {key}={value}, and {runs[0]} has {first[key]}. Name runs that differ only in their seed"
                )
        if config.seed in run_by_seed:
            raise UserError(f"{run_by_seed[config.seed]} and {run} both have seed={config.seed}. Leave one out")
        run_by_seed[config.seed] = run
