"""The three pretrained networks beside the reader, on the runner's device and in its precision."""

from functools import cached_property

from reflectnet.methods.runner import Runner
from reflectnet.models.embedder import Embedder
from reflectnet.models.judge import Judge
from reflectnet.models.ranker import Ranker


class Networks:
    """Each is loaded when a question first needs it, so the speed "fast" never fetches the judge."""

    def __init__(self, runner: Runner) -> None:
        self._companions = runner.model.companions
        self._runtime = runner.runtime
        self.embedder = Embedder(self._companions["embedder"].source, self._runtime)

    @cached_property
    def rank(self) -> Ranker:
        return Ranker(self._companions["ranker"].source, self._runtime)

    @cached_property
    def judge(self) -> Judge:
        return Judge(self._companions["judge"].source, self._runtime)
