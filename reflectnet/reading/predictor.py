"""A model on a device: windows in batches through its two stages."""

from collections.abc import Iterator, Sequence
from typing import cast

import numpy as np
import torch
from torch import Tensor

from reflectnet.config import Dtype, Precision, Speed
from reflectnet.errors import UserError
from reflectnet.models.batch import Batch, collate, in_batches, pad
from reflectnet.models.checker import Checker, Reply
from reflectnet.models.model import Model
from reflectnet.models.ranker import Ranker
from reflectnet.models.reflection import Mark
from reflectnet.reading.guess import Guess
from reflectnet.reading.proposing import Proposals
from reflectnet.reading.shortlist import lead
from reflectnet.retrieval.ranking import Scores
from reflectnet.scoring.calibration import Calibration
from reflectnet.system import hardware
from reflectnet.windows.tokens import Excerpt


class Predictor:
    def __init__(
        self,
        model: Model,
        device: torch.device | None = None,
        batch_size: int = 32,
        precision: Dtype = "auto",
        speed: Speed | None = None,
        frozen: bool = False,
    ) -> None:
        """A `frozen` model answers faster, but can no longer be trained or saved. Only such a one runs in int8."""
        self.model, self.batch_size, self.speed = model, batch_size, speed or model.speed
        self.device = device or hardware.best_device()
        self.precision: Precision
        if precision == "int8":
            hardware.require_int8(self.device)
            self.precision, weights = "fp32", torch.int8
        else:
            self.precision = hardware.resolve_precision(precision, self.device)
            weights = hardware.TYPES[self.precision]
        for stage in filter(None, [model.mrc, model.reflection]):
            if frozen:
                stage.encoder = stage.encoder.frozen(weights)
            stage.to(self.device)
        self._checker_precision: Precision = "fp32" if self.precision == "fp16" else self.precision  # T5 overflows
        for companion in filter(None, [model.ranker, model.checker]):
            if frozen:
                companion.freeze(torch.float32 if weights == torch.float16 and companion is model.checker else weights)
            companion.to(self.device)

    @property
    def calibration(self) -> Calibration:
        return self.model.calibration(self.speed)

    def rank(self, question: str, texts: Sequence[str]) -> Scores:
        with hardware.autocast(self.device, self.precision):
            return cast(Scores, cast(Ranker, self.model.ranker)(question, texts))

    @torch.no_grad()
    def guess(
        self, excerpts: Sequence[Excerpt], count: int, max_words: int | None, bars: Sequence[float] = ()
    ) -> Iterator[tuple[int, int, Guess]]:
        """Each window's answers, enough for `count` that differ, after the numbers of their excerpt and window.

        With `bars`, one for each excerpt, the checker reads the windows whose `lead` is above theirs.
        """
        slicer = self.model.slicer
        lengths = {
            (number, index): length
            for number, excerpt in enumerate(excerpts)
            for index, length in enumerate(slicer.lengths(len(excerpt.question), len(excerpt.document.ids)))
        }
        for places in in_batches(lengths, self.batch_size, self.device):
            windows = [slicer.window(excerpts[number], index) for number, index in places]
            batch = collate(windows, slicer.pair.padding, self.device)
            with hardware.autocast(self.device, self.precision):
                output = self.model.mrc(batch)
            _require_finite(output.start + output.end)
            proposals = Proposals(self.model, [excerpts[n] for n, _ in places], windows, batch, output, max_words)
            proposals.add_own(count)
            rows = [row for row, (n, _) in enumerate(places) if bars and lead(proposals.guesses[row]) > bars[n]]
            if rows and self.model.checker:
                proposals.add_checked(self._replies(self.model.checker, proposals, rows))
            for (number, index), guesses in zip(places, proposals.guesses, strict=True):
                yield from ((number, index, guess) for guess in guesses)

    @torch.no_grad()
    def reflect(self, guesses: Sequence[Guess]) -> None:
        """Give the guesses their logits."""
        if self.model.reflection is None:
            raise UserError("This model has only its first stage. Finish its run, or ask for --score heuristic")
        for places in in_batches(dict(enumerate(guess.length for guess in guesses)), self.batch_size, self.device):
            inputs = reflection_inputs([guesses[at] for at in places], self.model.tokenizer.pair.padding, self.device)
            with hardware.autocast(self.device, self.precision):
                logits = self.model.reflection(*inputs)
            _require_finite(logits)
            for at, (long, short) in zip(places, logits.tolist(), strict=True):
                guesses[at].logits = long, short

    def _replies(self, checker: Checker, proposals: Proposals, rows: Sequence[int]) -> dict[int, Reply]:
        prompts = dict(zip(rows, checker.prompts(list(map(proposals.asked, rows))), strict=True))
        size = 1 if self.device.type == "cpu" else self.batch_size  # its answers' lengths would pad a batch
        replies = dict[int, Reply]()
        for some in in_batches({row: len(prompt) for row, prompt in prompts.items()}, size, self.device):
            with hardware.autocast(self.device, self._checker_precision):
                read = checker.read([prompts[row] for row in some], [proposals.wordings(row) for row in some])
            replies |= zip(some, read, strict=True)
        return replies


def reflection_inputs(guesses: Sequence[Guess], padding: int, device: torch.device) -> tuple[Batch, Tensor, Tensor]:
    """The guesses' windows, their marks and their features."""
    rows = (np.frombuffer(guess.window, np.int32).reshape(3, -1).astype(np.int64) for guess in guesses)
    ids, segments, marks = zip(*rows, strict=True)
    features = torch.tensor([guess.features + guess.evidence for guess in guesses], device=device)
    return Batch.of(ids, segments, padding, device), pad(marks, Mark.EMPTY, device), features


def _require_finite(logits: Tensor) -> None:
    if not logits.isfinite().all():
        raise UserError("The model's output is not finite: its weights are damaged, or it overflows in fp16")
