"""Beyond the paper: rank, then read; have a second reader check; and let reflection choose among several answers."""

from reflectnet.methods.base import AnyMethod
from reflectnet.methods.ranked.ablations import additions
from reflectnet.methods.ranked.judged.method import JudgedMethod
from reflectnet.methods.ranked.method import RankedMethod
from reflectnet.methods.ranked.settings import configure
from reflectnet.methods.runner import Runner

__all__ = ["additions", "configure", "load"]


def load(runner: Runner) -> AnyMethod:
    return JudgedMethod(runner) if "judge" in runner.model.companions else RankedMethod(runner)
