"""Reflection Net as it was published (Wang, Shou, Gong, Duan and Jiang, 2020). Start at `method.py`."""

from reflectnet.config import Config
from reflectnet.methods.base import Candidate, Trainable
from reflectnet.methods.paper.method import PaperMethod
from reflectnet.methods.runner import Runner
from reflectnet.models.model import Model


def load(runner: Runner) -> Trainable[Candidate]:
    return PaperMethod(runner)


def configure(model: Model, config: Config) -> None:
    """It has no settings or companions of its own."""
    model.settings = {}
    model.companions = {}


def additions(config: Config) -> dict[str, list[str]]:
    return {}
