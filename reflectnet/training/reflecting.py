"""What reflection trains on: mined answers, each labelled with whether it is right."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from reflectnet.config import Config, StageConfig
from reflectnet.documents.document import Integers
from reflectnet.errors import UserError
from reflectnet.models.batch import Batch
from reflectnet.models.encoder import StageModel
from reflectnet.models.reflection import ReflectionModel, collate_marked, reflection_loss, window_length
from reflectnet.reading.labelling import Truth, targets
from reflectnet.reading.predictor import Predictor
from reflectnet.system.hardware import CPU
from reflectnet.training import checking
from reflectnet.training.mining import Mined


class _Row(NamedTuple):
    """One answer to train on. Its window stays on disk until a batch needs it."""

    question: int
    place: int
    """Among the question's mined candidates."""
    number: int
    """Among all rows."""
    length: int


class ReflectionTask:
    def __init__(
        self,
        predictor: Predictor,
        reflection: ReflectionModel,
        train: Mined,
        questions: Sequence[int],
        held_out: Sequence[int],
        dev: Mined,
        config: Config,
        name: str = "reflection",
    ) -> None:
        """Gives the predictor's model this reflection model."""
        self.name = name
        self.settings: StageConfig = config.reflection
        self.model: StageModel = reflection
        predictor.model.reflection = reflection
        self._predictor = predictor
        self._train = train
        self._held_out = held_out
        self._dev = dev
        self._dev_questions = range(min(len(dev.store), config.runtime.dev_questions))

        random = np.random.default_rng(config.seed)
        rows: list[_Row] = []
        features = []
        right = []
        for question in questions:
            mined = train[question]
            truth = self._truth(question)
            places = {candidate.window: place for place, candidate in enumerate(mined)}
            for candidate in predictor.trainable.training_candidates(mined, random):
                rows.append(_Row(question, places[candidate.window], len(rows), window_length(candidate.window)))
                features.append(reflection.scorer.columns([candidate.features]))
                right.append(targets(truth, candidate))
        if not rows:
            raise UserError("data.train: no document has a passage, so there is nothing to reflect on")
        self._rows: Integers = np.array(rows)
        self._features = torch.cat(features).cpu()  # (rows, features)
        self._right = torch.tensor(right)  # (rows, 2)
        reflection.scorer.standardise_like(self._features)

    def __len__(self) -> int:
        return len(self._rows)

    def draw(self, random: np.random.Generator) -> Integers:
        return self._rows

    def tensors(self, rows: Integers) -> tuple[Batch, Tensor, Tensor, Tensor]:
        named = [_Row(*row) for row in rows.tolist()]
        windows = [self._train[row.question][row.place].window for row in named]
        numbers = [row.number for row in named]
        batch, marks = collate_marked(windows, self._predictor.model.tokenizer.pair.padding, CPU)
        return batch, marks, self._features[numbers], self._right[numbers]

    def losses(self, network: torch.nn.Module, tensors: tuple[Batch, Tensor, Tensor, Tensor]) -> Tensor:
        batch, marks, features, right = tensors
        return reflection_loss(network(batch, marks, features), right)

    def dev_figures(self) -> dict[str, float]:
        best = checking.reflect(self._predictor, self._dev, self._dev_questions)
        return checking.dev_figures(self._dev.store.subset(self._dev_questions), best)

    def held_out_score(self) -> float | None:
        best = checking.reflect(self._predictor, self._train, self._held_out)
        return checking.mean_f1(self._train.store.subset(self._held_out), best)

    def _truth(self, question: int) -> Truth:
        store = self._train.store
        texts_of = partial(self._predictor.model.tokenizer.answer_texts, store[question].document)
        return Truth.with_texts(store.annotations(question), store.label(question), texts_of)
