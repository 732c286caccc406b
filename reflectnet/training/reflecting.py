"""What reflection trains on: mined answers, each labelled with whether it is right, and any rival pairs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from reflectnet.config import Config, StageConfig
from reflectnet.documents.document import Integers
from reflectnet.errors import UserError
from reflectnet.models.batch import Batch
from reflectnet.models.encoder import StageModel
from reflectnet.models.reflection import ReflectionModel, collate_marked, reflection_loss, rival_loss, window_length
from reflectnet.reading.labelling import targets
from reflectnet.reading.predictor import Predictor
from reflectnet.system.hardware import CPU
from reflectnet.training import checking
from reflectnet.training.mining import Mined
from reflectnet.training.rivals import Pair, Pairs
from reflectnet.training.warm_start import fit_on_features

_PAIR = -1


class _Tensors(NamedTuple):
    """The windows are those of the mined answers, then those of the pairs' right answers, then of their wrong ones."""

    batch: Batch
    marks: Tensor
    features: Tensor  # (windows, features)
    right: Tensor  # (mined answers, 2)
    differs: Tensor  # (pairs, 2)


class _Row(NamedTuple):
    """One answer to train on, or one pair. Its window stays on disk until a batch needs it."""

    question: int
    place: int
    """Among the question's mined candidates, or _PAIR."""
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
        pairs: Pairs | None = None,
    ) -> None:
        """Gives the predictor's model this reflection model."""
        self.name = name
        self.loss_names: Sequence[str] = ("long", "short", "rival") if pairs else ("long", "short")
        self.settings: StageConfig = config.reflection
        self.model: StageModel = reflection
        predictor.model.reflection = reflection
        self._predictor = predictor
        self._train = train
        self._pairs = pairs
        self._held_out = held_out
        self._dev = dev
        self._dev_questions = range(min(len(dev.store), config.runtime.dev_questions))

        random = np.random.default_rng(config.seed)
        rows: list[_Row] = []
        features = []
        right: list[tuple[float, float]] = []
        for question in questions:
            mined = train[question]
            truth = checking.truth_of(train.store, question, predictor.model.tokenizer)
            places = {candidate.window: place for place, candidate in enumerate(mined)}
            for candidate in predictor.trainable.training_candidates(mined, random):
                rows.append(_Row(question, places[candidate.window], len(rows), window_length(candidate.window)))
                features.append(reflection.scorer.columns([candidate.features]))
                right.append(targets(truth, candidate))
        if not rows:
            raise UserError("data.train: no document has a passage, so there is nothing to reflect on")
        mined_features = torch.cat(features).cpu()  # (rows, features)
        reflection.scorer.standardise_like(mined_features)
        if config.reflection.warm_start and reflection.shape.features:
            fit_on_features(reflection.scorer, mined_features, torch.tensor(right, dtype=torch.float32), config.seed)

        for question in questions:
            if pair := self._pair(question):
                rows.append(_Row(question, _PAIR, len(rows), window_length(pair.right.window)))
                features.append(reflection.scorer.columns([pair.right.features]))
                right.append(pair.differs)
        self._rows: Integers = np.array(rows)
        self._features = torch.cat(features).cpu()  # (rows, features)
        self._targets = torch.tensor(right, dtype=torch.float32)  # (rows, 2)

    def __len__(self) -> int:
        return len(self._rows)

    def draw(self, random: np.random.Generator) -> Integers:
        return self._rows

    def tensors(self, rows: Integers) -> _Tensors:
        named = [_Row(*row) for row in rows.tolist()]
        mined_rows = [row for row in named if row.place != _PAIR]
        pair_rows = [row for row in named if row.place == _PAIR]
        pairs = [pair for row in pair_rows if (pair := self._pair(row.question))]
        candidates = [self._train[row.question][row.place] for row in mined_rows]
        candidates += [pair.right for pair in pairs] + [pair.wrong for pair in pairs]
        windows = [candidate.window for candidate in candidates]
        batch, marks = collate_marked(windows, self._predictor.model.tokenizer.pair.padding, CPU)
        return _Tensors(
            batch,
            marks,
            features=self._features[[row.number for row in (*mined_rows, *pair_rows, *pair_rows)]],
            right=self._targets[[row.number for row in mined_rows]],
            differs=self._targets[[row.number for row in pair_rows]],
        )

    def losses(self, network: torch.nn.Module, tensors: _Tensors) -> Tensor:
        logits = network(tensors.batch, tensors.marks, tensors.features)
        pair_count = len(tensors.differs)
        mined_logits, right_logits, wrong_logits = logits.split([len(tensors.right), pair_count, pair_count])
        mined_losses = reflection_loss(mined_logits, tensors.right)  # (mined answers, 2)
        if not self._pairs:
            return mined_losses
        pair_losses = rival_loss(right_logits, wrong_logits, tensors.differs)[:, None]  # (pairs, 1)
        # Each kind of row has zeros for the other's terms.
        return torch.cat([pad(mined_losses, (0, 1)), pad(pair_losses, (2, 0))])

    def dev_figures(self) -> dict[str, float]:
        best = checking.reflect(self._predictor, self._dev, self._dev_questions)
        return checking.dev_figures(self._dev.store.subset(self._dev_questions), best)

    def held_out_score(self) -> float | None:
        best = checking.reflect(self._predictor, self._train, self._held_out)
        return checking.mean_f1(self._train.store.subset(self._held_out), best)

    def _pair(self, question: int) -> Pair | None:
        return self._pairs[question] if self._pairs else None
