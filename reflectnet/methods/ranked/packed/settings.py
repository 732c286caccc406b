"""This method's section of a model folder, and its two companions: "ranker" and "checker". Either may be absent."""

import msgspec
from msgspec import Struct

from reflectnet.config import Config, Size
from reflectnet.errors import UserError
from reflectnet.models.checker import Checker
from reflectnet.models.model import Companion, Model, source_of
from reflectnet.models.ranker import Ranker
from reflectnet.models.runtime import Runtime


class Settings(Struct, frozen=True):
    candidates: Size = 1
    """How many answers to a question reflection chooses among."""
    exact_spans: bool = False
    """Whether a chosen list is cut into its parts, and NQ's short score allows for doubt about the edges."""
    checker_rank: int = 0
    """Of the checker's adapters. With 0 it is used as published."""
    checks_every_window: bool = True
    """If not, the checker reads a later round's window only where the MRC model finds its best answer so far."""

    @classmethod
    def of(cls, model: Model) -> "Settings":
        try:
            return msgspec.convert(model.settings, cls)
        except msgspec.ValidationError as error:
            raise UserError(f"The model's settings are damaged: {error}") from error


def configure(model: Model, config: Config) -> None:
    """A model that has a checker keeps it, with any adapters. A new companion is loaded, to check and pin it."""
    companions = {}
    checker_rank = 0
    if config.ranker:
        companions["ranker"] = Companion(Ranker(source_of(config.ranker), Runtime()).source)
    if config.checker.name and "checker" in model.companions:
        companions["checker"] = model.companions["checker"]
        checker_rank = Settings.of(model).checker_rank
    elif config.checker.name:
        companions["checker"] = Companion(Checker(source_of(config.checker.name)).source)
    settings = Settings(
        candidates=config.reflection.candidates,
        exact_spans=config.reflection.exact_spans,
        checker_rank=checker_rank,
        checks_every_window=config.checker.every_window,
    )
    model.companions = companions
    model.settings = msgspec.to_builtins(settings)
