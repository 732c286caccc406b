"""The three pretrained networks beside the reader, on the runner's device and in its precision."""

from collections import OrderedDict
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import torch

from reflectnet.methods.ranked.companions import RankerRunner
from reflectnet.methods.runner import Runner
from reflectnet.models.companion import cast_linear_layers
from reflectnet.models.embedder import Embedder, Vectors
from reflectnet.models.judge import Judge
from reflectnet.models.pretrained import unobtrusively
from reflectnet.system import hardware

_REMEMBERED_VECTORS = 20_000  # 30 MB


class Networks:
    """Each is loaded when a question first needs it, so the speed "fast" never fetches the judge."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner

    @cached_property
    def rank(self) -> RankerRunner:
        with unobtrusively():
            return RankerRunner(self._runner.model.companions["ranker"], self._runner)

    @cached_property
    def embedder(self) -> "RememberingEmbedder":
        with unobtrusively():
            return RememberingEmbedder(self._runner)

    @cached_property
    def judge(self) -> Judge:
        # T5 overflows in fp16, and eight bits change its states too much.
        dtype = torch.bfloat16 if self._runner.precision == "bf16" else torch.float32
        with unobtrusively():
            return Judge(self._runner.model.companions["judge"].source, dtype).to(self._runner.device)


class RememberingEmbedder:
    """It keeps its latest vectors, so a folder that is asked again is not embedded again."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._network = Embedder(runner.model.companions["embedder"].source)
        cast_linear_layers(self._network, hardware.TYPES[runner.precision])
        self._network.to(runner.device)
        self._vectors: OrderedDict[str, Vectors] = OrderedDict()

    @property
    def name(self) -> str:
        return self._network.name

    def question(self, text: str) -> Vectors:
        with hardware.autocast(self._runner.device, self._runner.precision):
            return self._network.question(text)

    def passages(self, texts: Sequence[str]) -> Vectors:
        new = [text for text in dict.fromkeys(texts) if text not in self._vectors]
        if new:
            with hardware.autocast(self._runner.device, self._runner.precision):
                self._vectors.update(zip(new, self._network.passages(new), strict=True))
        for text in texts:
            self._vectors.move_to_end(text)
        vectors = np.stack([self._vectors[text] for text in texts])
        while len(self._vectors) > _REMEMBERED_VECTORS:
            self._vectors.popitem(last=False)
        return vectors
