"""What reflection trains on: mined answers, each labelled with whether it is right."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from reflectnet.config import Config, Speed, StageConfig
from reflectnet.datasets.example import Label
from reflectnet.documents.annotation import Annotation, AnswerType
from reflectnet.documents.document import Integers
from reflectnet.errors import UserError
from reflectnet.models.batch import Batch
from reflectnet.models.encoder import StageModel
from reflectnet.models.reflection import ReflectionModel, reflection_loss
from reflectnet.reading.guess import Guess
from reflectnet.reading.policy import Policy
from reflectnet.reading.predictor import Predictor, reflection_inputs
from reflectnet.reading.search import candidates
from reflectnet.reading.shortlist import unchecked
from reflectnet.scoring.labels import is_exact, is_right
from reflectnet.scoring.nq import accepted_answer, long_is_right, short_is_right
from reflectnet.system.hardware import CPU
from reflectnet.training import checking
from reflectnet.training.mining import Mined

NEAR = 0.75  # the label of a span that would pass, but is not the exact one: of the two, the exact one should win
_FAST_SHARE = 0.2  # of questions, which are seen a second time as "fast" reads them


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
        self._predictor, self._train, self._held_out, self._dev = predictor, train, held_out, dev
        self._checked = range(min(len(dev.store), config.runtime.dev_questions))
        random, rows, features, labels = np.random.default_rng(config.seed), list[tuple[int, ...]](), [], []
        for question in questions:
            mined = train[question]
            places = {guess.window: at for at, guess in enumerate(mined)}
            for guess in self._candidates(mined, random):
                rows.append((question, places[guess.window], len(rows), guess.length))
                features.append(np.array(guess.features + guess.evidence, np.float32))
                labels.append(self._labels(question, guess))
        if not rows:
            raise UserError("data.train: no document has a passage, so there is nothing to reflect on")
        self._rows: Integers = np.array(rows)
        self._features, self._right = torch.from_numpy(np.stack(features)), torch.tensor(labels, dtype=torch.float32)
        reflection.standardise_like(self._features.mean(0), self._features.std(0, correction=0))

    def __len__(self) -> int:
        return len(self._rows)

    def draw(self, random: np.random.Generator) -> Integers:
        """(answers, 4): the question, the guess's place among its mined ones, the row's own number, and its length."""
        return self._rows

    def tensors(self, rows: Integers) -> tuple[Tensor | Batch, ...]:
        guesses = [self._train[question][place] for question, place, _, _ in rows.tolist()]
        batch, marks, _ = reflection_inputs(guesses, self._predictor.model.tokenizer.pair.padding, CPU)
        return batch, marks, self._features[rows[:, 2]], self._right[rows[:, 2]]

    def losses(self, network: torch.nn.Module, tensors: tuple[Any, ...]) -> Tensor:
        *inputs, right = tensors
        return reflection_loss(network(*inputs), right)

    def dev_figures(self) -> dict[str, float]:
        found = checking.reflect(self._predictor, self._dev, self._checked)
        return checking.dev_figures(self._dev.store.subset(self._checked), found)

    def held_out_score(self) -> float | None:
        found = checking.reflect(self._predictor, self._train, self._held_out)
        return checking.mean_f1(self._train.store.subset(self._held_out), found)

    def _candidates(self, mined: list[Guess], random: np.random.Generator) -> Iterator[Guess]:
        """As they would be when reading stops, which can be after any round."""
        model, first = self._predictor.model, [guess for guess in mined if not guess.round]
        views: list[tuple[list[Guess], Speed]] = [(first if random.random() < 0.5 else mined, "balanced")]
        if model.checker and random.random() < _FAST_SHARE:
            views.append((unchecked(first), "fast"))
        for guesses, speed in views:
            yield from candidates(model, guesses, Policy(), speed) if guesses else ()

    def _labels(self, question: int, guess: Guess) -> tuple[float, float]:
        store, answer = self._train.store, guess.answer
        gold, label = store.annotations(question), store.label(question)
        long, short = long_is_right(gold, answer), short_is_right(gold, answer)
        if not label and not guess.evidence:
            return long, short
        accepted = label or self._as_label(question, accepted_answer(gold))
        if not answer.has_short:
            return long, is_right(label, guess.texts) if label else long and accepted.kind == "passage"
        passes = is_right(accepted, guess.texts)
        to_the_word = short or (label and is_exact(label, guess.texts))
        return long or (bool(label) and passes), 1.0 if to_the_word else NEAR * passes

    def _as_label(self, question: int, answer: Annotation) -> Label:
        if not answer.has_short:
            return Label("passage" if answer.has_long else "none")
        texts = self._predictor.model.tokenizer.answer_texts(self._train.store[question].document, answer)
        is_several = answer.type == AnswerType.MULTI_SPAN
        return Label("several" if is_several else "span" if answer.short else "yes-no", (tuple(texts),))
