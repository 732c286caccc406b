"""The embedder: a pretrained E5 model, which puts a question near the passages that answer it. It is never tuned."""

from collections import OrderedDict
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from reflectnet.models.sources import Source, pinned

if TYPE_CHECKING:
    from reflectnet.models.pooling import MeanPooler
    from reflectnet.models.runtime import Runtime

DEFAULT_EMBEDDER = Source("intfloat/e5-small-v2", "ffb93f3bd4047442299a41ebb6fa998a38507c52")
Vectors = NDArray[np.float32]
_REMEMBERED_VECTORS = 20_000  # 30 MB


class Embedder:
    """It keeps its latest vectors, so a folder that is asked again is not embedded again.

    Its network, and torch, are loaded only when there is something to embed.
    """

    def __init__(self, source: Source, runtime: "Runtime | None" = None) -> None:
        """With no `runtime`, it runs as the package's model does by default."""
        self._source = source
        self._runtime = runtime
        self._vectors: OrderedDict[str, Vectors] = OrderedDict()

    @cached_property
    def name(self) -> str:
        """Vectors of two embedders can be compared only if this is the same."""
        source = pinned(self._source)
        return f"{source.name}@{source.revision}"

    def question(self, text: str) -> Vectors:
        """(dimensions,), of length 1."""
        vector: Vectors = self._embed([f"query: {text}"])[0]
        return vector

    def passages(self, texts: Sequence[str]) -> Vectors:
        """(texts, dimensions), each of length 1."""
        return self._embed([f"passage: {text}" for text in texts])

    def _embed(self, texts: Sequence[str]) -> Vectors:
        new = [text for text in dict.fromkeys(texts) if text not in self._vectors]
        if new:
            self._vectors.update(zip(new, self._pooler(new), strict=True))
        for text in texts:
            self._vectors.move_to_end(text)
        vectors = np.stack([self._vectors[text] for text in texts])
        while len(self._vectors) > _REMEMBERED_VECTORS:
            self._vectors.popitem(last=False)
        return vectors

    @cached_property
    def _pooler(self) -> "MeanPooler":
        from reflectnet.models.pooling import MeanPooler
        from reflectnet.models.runtime import Runtime
        from reflectnet.system import hardware

        return MeanPooler(self._source, self._runtime or Runtime.of(hardware.best_device(), "auto", prefers_int8=True))
