"""The methods, by the names that model folders give them. Each is imported only when a model asks for it."""

from importlib import import_module
from typing import Protocol, cast

from reflectnet.config import Config
from reflectnet.errors import UserError
from reflectnet.methods.base import AnyMethod
from reflectnet.methods.runner import Runner
from reflectnet.models.model import Model

_MODULES = {
    "paper": "reflectnet.methods.paper",
    "plain": "reflectnet.methods.plain",
    "ranked": "reflectnet.methods.ranked",
}


class MethodModule(Protocol):
    """What a registered module has. One that no recipe trains needs only `load`."""

    def load(self, runner: Runner) -> AnyMethod:
        """The method, for the runner's model."""

    def configure(self, model: Model, config: Config) -> None:
        """Give a model that is about to be trained the settings and the companions that a recipe asks for."""

    def additions(self, config: Config) -> dict[str, list[str]]:
        """The rows of its ablation, each with its overrides. With none, it is ablated as the paper is."""


def module_of(method: str) -> MethodModule:
    if method not in _MODULES:
        raise UserError(f"This ReflectNet has no method called {method!r}, only {', '.join(_MODULES)}")
    return cast(MethodModule, import_module(_MODULES[method]))
