"""What the readers of stage one train on: positive windows, and a fresh sample of negative ones."""

from typing import cast

import numpy as np
import torch
from torch import Tensor

from reflectnet.config import Config, StageConfig
from reflectnet.documents.document import Integers
from reflectnet.errors import UserError
from reflectnet.models.batch import Batch, collate, pad
from reflectnet.models.checker import Checker, wording
from reflectnet.models.encoder import StageModel
from reflectnet.models.mrc import MrcLabels, mrc_loss
from reflectnet.reading.predictor import Predictor
from reflectnet.reading.proposing import asked_of
from reflectnet.system.hardware import CPU
from reflectnet.training import checking
from reflectnet.training.ranked import RankedSampler
from reflectnet.windows.labels import IGNORED, label_window
from reflectnet.windows.sampling import WindowSampler
from reflectnet.windows.store import TokenStore

Sampler = WindowSampler | RankedSampler


class MrcTask:
    def __init__(
        self,
        predictor: Predictor,
        sampler: Sampler,
        dev: TokenStore,
        held_out: TokenStore,
        config: Config,
        name: str = "mrc",
    ) -> None:
        self.name = name
        self.model: StageModel = predictor.model.mrc
        self.settings: StageConfig = config.mrc
        self._predictor, self._sampler, self._held_out = predictor, sampler, held_out
        self._dev = dev.subset(range(min(len(dev), config.runtime.dev_questions)))
        if not sampler.positives:
            raise UserError("data.train: no question that is trained on has an answer, so there is nothing to learn")

    def __len__(self) -> int:
        return len(self._sampler)

    def draw(self, random: np.random.Generator) -> Integers:
        return self._sampler.draw(random)

    def tensors(self, rows: Integers) -> tuple[Batch, MrcLabels]:
        drawn = list(map(self._sampler.window, rows.tolist()))
        labels = [label_window(window, excerpt.document, target) for excerpt, window, target in drawn]
        answer_type, start, end, whole = torch.tensor([(*label[:3], label.whole) for label in labels]).T
        tags = pad([label.tags for label in labels], IGNORED, CPU)
        batch = collate([each.window for each in drawn], self._predictor.model.tokenizer.pair.padding, CPU)
        return batch, MrcLabels(answer_type, start, end, tags, whole)

    def losses(self, network: torch.nn.Module, tensors: tuple[Batch, MrcLabels]) -> Tensor:
        batch, labels = tensors
        return mrc_loss(network(batch), labels)

    def dev_figures(self) -> dict[str, float]:
        return checking.dev_figures(self._dev, checking.read_afresh(self._predictor, self._dev))

    def held_out_score(self) -> float | None:
        return checking.mean_f1(self._held_out, checking.read_afresh(self._predictor, self._held_out))


class CheckerTask:
    """The same windows, with the answer written out."""

    def __init__(self, predictor: Predictor, sampler: Sampler, config: Config, name: str) -> None:
        self.name, self._sampler, self._reader = name, sampler, predictor.model
        self._checker = cast(Checker, predictor.model.checker)
        self.model: StageModel = self._checker
        self.settings: StageConfig = config.checker

    def __len__(self) -> int:
        return len(self._sampler)

    def draw(self, random: np.random.Generator) -> Integers:
        return self._sampler.draw(random)

    def tensors(self, rows: Integers) -> tuple[Tensor, Tensor]:
        excerpts, windows, targets = zip(*map(self._sampler.window, rows.tolist()), strict=True)
        text = self._reader.tokenizer.text
        answers = [
            wording(target.type, [text(excerpt.document.own_ids(*span)).strip() for span in target.spans])
            for excerpt, target in zip(excerpts, targets, strict=True)
        ]
        asked = [asked_of(self._reader, excerpt, window) for excerpt, window in zip(excerpts, windows, strict=True)]
        prompts = pad(self._checker.prompts(asked), self._checker.padding, CPU)
        return prompts, pad(self._checker.replies(answers), IGNORED, CPU)

    def losses(self, network: torch.nn.Module, tensors: tuple[Tensor, Tensor]) -> Tensor:
        return cast(Tensor, network(*tensors))

    def dev_figures(self) -> dict[str, float]:
        return {}
