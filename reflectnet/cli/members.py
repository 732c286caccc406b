"""`reflectnet members`: the single-span models that `vote` needs, each a run that stops after stage one."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from accelerate import Accelerator
from msgspec.structs import replace

from reflectnet.config import Config
from reflectnet.datasets import leaderboard
from reflectnet.errors import UserError
from reflectnet.system import progress
from reflectnet.system.files import check_output
from reflectnet.training import checking, processes
from reflectnet.training.run import Run
from reflectnet.training.run_folder import RunFolder


def train_members(recipes: Config | Sequence[Config], encoders: Sequence[str], seeds: int) -> list[Path]:
    """The first process returns each member's file of dev predictions."""
    recipes = [recipes] if isinstance(recipes, Config) else recipes
    kinds = [replace(recipe, encoder=encoder) for recipe in recipes for encoder in encoders or [recipe.encoder]]
    members = [_member(kind, kind.seed + number) for number in range(seeds) for kind in kinds]
    if repeated := [output for output, count in Counter(member.output for member in members).items() if count > 1]:
        raise UserError(f"Two members would both be {repeated[0]}. For more members of one encoder, raise --seeds")
    if len({(recipe.runtime.precision, *recipe.runtime.trackers) for recipe in recipes}) > 1:
        raise UserError("The recipes differ in runtime.precision or runtime.trackers. Set them for all, as key=value")
    for member in members:
        RunFolder(member).check()
        check_output(_predictions(member), [])
    accelerator = processes.start(recipes[0].runtime, Path(recipes[0].output).expanduser())
    accelerator.init_trackers("reflectnet")
    files = []
    for number, member in enumerate(members, start=1):
        progress.note(f"Member {number} of {len(members)}: {member.output}")
        files.append(_train(member, accelerator))
    processes.stop(accelerator)
    return files if accelerator.is_main_process else []


def _member(recipe: Config, seed: int) -> Config:
    """Members have no probabilities to fit, and their runs lie side by side, so they share one cache."""
    name = re.sub(r"[^\w.-]+", "-", recipe.encoder).strip("-.")
    output = Path(recipe.output).expanduser() / f"{name}-seed{seed}"
    data = replace(recipe.data, single_span=True, holdout=0)
    mrc = replace(recipe.mrc, folds=0)
    return replace(recipe, seed=seed, output=str(output), data=data, mrc=mrc)


def _predictions(member: Config) -> Path:
    return Path(f"{member.output}.json")


def _train(config: Config, accelerator: Accelerator) -> Path:
    folder = RunFolder(config)
    path = _predictions(config)
    with ExitStack() as stack:
        processes.on_main(accelerator, lambda: stack.enter_context(folder.claim()))
        if path.exists() and folder.mrc.exists():
            processes.on_main(accelerator, folder.require_same_files)
        else:
            run = Run(config, folder, accelerator)
            dev = run.stage_one()

            def write() -> None:
                leaderboard.write(path, checking.predictions(dev.store, checking.heuristic(run.predictor, dev)))

            processes.on_main(accelerator, write)
    return path
