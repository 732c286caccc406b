"""What the MRC model trains on: positive windows, and a fresh sample of negative ones."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from reflectnet.config import Config, StageConfig
from reflectnet.documents.document import Integers
from reflectnet.errors import UserError
from reflectnet.methods.base import Sampler
from reflectnet.models.batch import Batch, collate, pad
from reflectnet.models.encoder import StageModel
from reflectnet.models.mrc import LOSS_NAMES, MrcLabels, mrc_loss
from reflectnet.reading.predictor import Predictor
from reflectnet.system.hardware import CPU
from reflectnet.training import checking
from reflectnet.windows.labels import IGNORED, label_window
from reflectnet.windows.store import TokenStore


class MrcTask:
    loss_names: Sequence[str] = LOSS_NAMES

    def __init__(
        self,
        predictor: Predictor,
        sampler: Sampler,
        dev: TokenStore,
        held_out: TokenStore,
        config: Config,
        name: str = "mrc",
    ) -> None:
        if not sampler.positives:
            raise UserError("data.train: no question that is trained on has an answer, so there is nothing to learn")
        self.name = name
        self.model: StageModel = predictor.model.mrc
        self.settings: StageConfig = config.mrc
        self._predictor = predictor
        self._sampler = sampler
        self._held_out = held_out
        self._dev = dev.subset(range(min(len(dev), config.runtime.dev_questions)))

    def __len__(self) -> int:
        return len(self._sampler)

    def draw(self, random: np.random.Generator) -> Integers:
        return self._sampler.draw(random)

    def tensors(self, rows: Integers) -> tuple[Batch, MrcLabels]:
        drawn = list(map(self._sampler.window, rows.tolist()))
        windows = [window for _, window, _ in drawn]
        labels = [label_window(window, excerpt.document, target) for excerpt, window, target in drawn]
        return collate(windows, self._predictor.model.tokenizer.pair.padding, CPU), MrcLabels(
            type=torch.tensor([label.type for label in labels]),
            start=torch.tensor([label.start for label in labels]),
            end=torch.tensor([label.end for label in labels]),
            tags=pad([label.tags for label in labels], IGNORED, CPU),
            whole=torch.tensor([label.whole for label in labels]),
        )

    def losses(self, network: torch.nn.Module, tensors: tuple[Batch, MrcLabels]) -> Tensor:
        batch, labels = tensors
        return mrc_loss(network(batch), labels)

    def dev_figures(self) -> dict[str, float]:
        return checking.dev_figures(self._dev, checking.read_afresh(self._predictor, self._dev))

    def held_out_score(self) -> float | None:
        return checking.mean_f1(self._held_out, checking.read_afresh(self._predictor, self._held_out))
