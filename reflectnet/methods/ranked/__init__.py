"""Beyond the paper: rank, then read; have a second reader check; and let reflection choose among several answers.

`judged` is how the package's own model does that, on chunks of text. `packed` does it on windows of stored sub-words.
"""

from reflectnet.methods.base import AnyMethod
from reflectnet.methods.ranked.judged.method import JudgedMethod
from reflectnet.methods.ranked.packed.ablations import additions
from reflectnet.methods.ranked.packed.settings import configure
from reflectnet.methods.runner import Runner

__all__ = ["additions", "configure", "load"]


def load(runner: Runner) -> AnyMethod:
    if "judge" in runner.model.companions:
        return JudgedMethod(runner)
    from reflectnet.methods.ranked.packed.method import PackedMethod  # it brings Arrow, which is slow to import

    return PackedMethod(runner)
