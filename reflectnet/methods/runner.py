"""A model's networks on a device: windows in batches through the MRC model, and candidates through reflection."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from msgspec.structs import replace
from torch import Tensor

from reflectnet.errors import UserError
from reflectnet.methods.base import Candidate, CandidateT, Scored
from reflectnet.methods.spans import WindowBatch
from reflectnet.models.batch import collate, in_batches
from reflectnet.models.model import Model
from reflectnet.models.reflection import ReflectionModel, collate_marked, window_length
from reflectnet.models.runtime import Runtime
from reflectnet.models.scorer import Scorer
from reflectnet.system import hardware
from reflectnet.windows.tokens import Excerpt


class _Place(NamedTuple):
    """Where a window lies."""

    question: int
    excerpt: int
    window: int


class Runner:
    def __init__(self, model: Model, runtime: Runtime, batch_size: int, frozen: bool) -> None:
        """A `frozen` model answers faster, but can no longer be trained or saved."""
        self.model = model
        self.runtime = runtime
        self.device = runtime.device
        self.precision = runtime.precision
        self.batch_size = batch_size
        self.is_frozen = frozen
        if frozen and not runtime.is_int8:
            _freeze(model, hardware.TYPES[runtime.precision])
        for stage in model.stages.values():
            stage.to(self.device)

    @property
    def reflection(self) -> ReflectionModel:
        if self.model.reflection is None:
            raise UserError("This model has only its first stage. Finish its run, or ask for --score heuristic")
        return self.model.reflection

    @torch.no_grad()
    def slide(
        self, excerpts: Sequence[Sequence[Excerpt]], decode: Callable[[WindowBatch], list[list[CandidateT]]]
    ) -> list[list[CandidateT]]:
        """Run the MRC model over every window of each question's excerpts. `decode` gives each window's candidates.

        A question's come back by falling heuristic score. No window holds two documents, and ties go by a document's
        content, so the order of documents cannot matter.
        """
        slicer = self.model.slicer
        lengths = {
            _Place(question, excerpt_index, window_index): length
            for question, question_excerpts in enumerate(excerpts)
            for excerpt_index, excerpt in enumerate(question_excerpts)
            for window_index, length in enumerate(slicer.lengths(len(excerpt.question), len(excerpt.document.ids)))
        }
        found: list[list[tuple[CandidateT, _Place]]] = [[] for _ in excerpts]
        for places in in_batches(lengths, self.batch_size, self.device):
            for place, candidates in zip(places, decode(self._read(excerpts, places)), strict=True):
                found[place.question] += [(candidate, place) for candidate in candidates]

        def order(placed: tuple[CandidateT, _Place]) -> tuple[float, int, _Place]:
            candidate, place = placed
            return -candidate.score, excerpts[place.question][place.excerpt].document.digest, place

        return [[candidate for candidate, _ in sorted(placed, key=order)] for placed in found]

    @torch.no_grad()
    def score(self, shortlists: Sequence[Sequence[Candidate]], scorer: Scorer | None = None) -> list[list[Scored]]:
        """Reflect on each question's candidates, and keep their order."""
        scorer = scorer or self.reflection.scorer
        # The encoder takes all questions together. The scorer takes one at a time, so that none rounds another's.
        with_states = self.with_states(shortlists, shortlists)
        return [scored_by(scorer, *pair) for pair in zip(shortlists, with_states, strict=True)]

    @torch.no_grad()
    def with_states(
        self, candidates: Sequence[Sequence[CandidateT]], wanted: Iterable[Iterable[Candidate]]
    ) -> list[list[CandidateT]]:
        """The same candidates, but those that are `wanted` carry their state. Scoring them again is then cheap."""
        windows = dict.fromkeys(candidate.window for group in wanted for candidate in group if not candidate.state)
        states = self._encode(list(windows)) if self.reflection.reads_window else {}
        return [
            [
                replace(candidate, state=states[candidate.window]) if candidate.window in states else candidate
                for candidate in group
            ]
            for group in candidates
        ]

    def _read(self, excerpts: Sequence[Sequence[Excerpt]], places: Sequence[_Place]) -> WindowBatch:
        slicer = self.model.slicer
        sources = [excerpts[place.question][place.excerpt] for place in places]
        windows = [slicer.window(excerpt, place.window) for excerpt, place in zip(sources, places, strict=True)]
        batch = collate(windows, slicer.pair.padding, self.device)
        with self.runtime.autocast():
            output = self.model.mrc(batch)
        _require_finite(output.start + output.end)
        return WindowBatch(self.model, [place.question for place in places], sources, windows, batch, output)

    def _encode(self, windows: Sequence[bytes]) -> dict[bytes, bytes]:
        """Reflection's state for each marked window."""
        states = {}
        lengths = {window: window_length(window) for window in windows}
        for group in in_batches(lengths, self.batch_size, self.device):
            batch, marks = collate_marked(group, self.model.tokenizer.pair.padding, self.device)
            with self.runtime.autocast():
                encoded = self.reflection.states(batch, marks)  # (windows, state)
            for window, state in zip(group, encoded.cpu().numpy(), strict=True):
                states[window] = state.tobytes()
        return states


@torch.no_grad()
def scored_by(
    scorer: Scorer, candidates: Sequence[Candidate], with_states: Sequence[Candidate] | None = None
) -> list[Scored]:
    """`with_states` are the same candidates with their states, unless they carry those themselves."""
    logits = scorer(*scorer_rows(with_states or candidates, scorer))
    _require_finite(logits)
    return list(map(Scored.from_outputs, candidates, logits.tolist()))


def scorer_rows(candidates: Sequence[Candidate], scorer: Scorer) -> tuple[Tensor, Tensor]:
    """What a scorer reads of candidates that carry their state: (candidates, state) and (candidates, features)."""
    features = scorer.columns([candidate.features for candidate in candidates])
    states = np.frombuffer(b"".join(candidate.state for candidate in candidates), np.float32)
    return torch.tensor(states, device=features.device).view(len(candidates), scorer.state_size), features


def _freeze(model: Model, dtype: torch.dtype) -> None:
    model.mrc.encoder = model.mrc.encoder.frozen(dtype)
    if reflection := model.reflection:
        # One that reads no window never runs its encoder, and so needs no copy of its own.
        reflection.encoder = reflection.encoder.frozen(dtype) if reflection.reads_window else model.mrc.encoder


def _require_finite(logits: Tensor) -> None:
    if not logits.isfinite().all():
        raise UserError("The model's output is not finite: its weights are damaged, or it overflows in fp16")
