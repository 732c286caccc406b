"""A model's networks on a device: windows in batches through the MRC model, and candidates through reflection."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from msgspec.structs import replace
from torch import Tensor

from reflectnet.errors import UserError
from reflectnet.methods.base import Candidate, CandidateT, Scored
from reflectnet.methods.spans import WindowBatch
from reflectnet.models.batch import Batch, build_ahead, collate, in_batches, pinned
from reflectnet.models.model import Model
from reflectnet.models.mrc import MrcOutput
from reflectnet.models.reflection import ReflectionModel, collate_marked, window_length
from reflectnet.models.runtime import Runtime
from reflectnet.models.scorer import Scorer
from reflectnet.system import gpus, hardware
from reflectnet.windows.slicing import Window
from reflectnet.windows.tokens import Excerpt

Excerpts = Sequence[Sequence[Excerpt]]
"""What is read for each question."""


class Place(NamedTuple):
    """Where a window lies."""

    question: int
    excerpt: int
    window: int


class _Sliced(NamedTuple):
    places: Sequence[Place]
    excerpts: list[Excerpt]
    windows: list[Window]
    batch: Batch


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
        self, excerpts: Excerpts, decode: Callable[[WindowBatch], list[list[CandidateT]]]
    ) -> list[list[CandidateT]]:
        """Run the MRC model over the windows of each question's excerpts. `decode` gives each window's candidates.

        A question's come back by falling heuristic score.
        """
        found: list[list[tuple[CandidateT, Place]]] = [[] for _ in excerpts]
        for places, windows in self.read(excerpts, self.answerable_windows(excerpts)):
            require_finite(windows.output.start + windows.output.end)
            for place, candidates in zip(places, decode(windows), strict=True):
                found[place.question] += [(candidate, place) for candidate in candidates]

        def order(placed: tuple[CandidateT, Place]) -> tuple[float, int, Place]:
            candidate, place = placed
            return best_first(candidate.score, place, excerpts)

        return [[candidate for candidate, _ in sorted(placed, key=order)] for placed in found]

    def answerable_windows(self, excerpts: Excerpts) -> dict[Place, int]:
        """The length of each window that can hold an answer."""
        slicer = self.model.slicer
        lengths = {}
        for question, question_excerpts in enumerate(excerpts):
            for excerpt_index, excerpt in enumerate(question_excerpts):
                sizes = len(excerpt.question), len(excerpt.document.ids)
                excerpt_lengths = slicer.lengths(*sizes)
                for window in slicer.answerable(*sizes, excerpt.document.passages).tolist():
                    lengths[Place(question, excerpt_index, window)] = excerpt_lengths[window]
        return lengths

    @torch.no_grad()
    def read(
        self,
        excerpts: Excerpts,
        lengths: Mapping[Place, int],
        logits: Callable[[Sequence[Place], Batch], MrcOutput] | None = None,
    ) -> Iterator[tuple[Sequence[Place], WindowBatch]]:
        """These windows in batches, with the MRC model's logits, or with `logits` that are known already.

        Nothing here waits for the device, and a thread builds each batch while the one before it is read.
        """

        def read_batch(sliced: _Sliced) -> tuple[Sequence[Place], WindowBatch]:
            places, sources, windows, on_host = sliced
            batch = Batch(*(field.to(self.device, non_blocking=True) for field in on_host))
            with self.runtime.autocast(), gpus.attention_for_any_length(self.device):
                output = logits(places, batch) if logits else self.model.mrc(batch)
            questions = [place.question for place in places]
            return places, WindowBatch(self.model, questions, sources, windows, batch, output)

        batches = in_batches(lengths, self.runtime.batch_limit(self.batch_size), self.device)
        yield from self.runtime.map(read_batch, build_ahead(partial(self._slice, excerpts), batches))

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

    def _slice(self, excerpts: Excerpts, places: Sequence[Place]) -> _Sliced:
        slicer = self.model.slicer
        sources = [excerpts[place.question][place.excerpt] for place in places]
        windows = [slicer.window(excerpt, place.window) for excerpt, place in zip(sources, places, strict=True)]
        batch = collate(windows, slicer.pair.padding, hardware.CPU)
        return _Sliced(places, sources, windows, Batch(*(pinned(field, self.device) for field in batch)))

    def _encode(self, windows: Sequence[bytes]) -> dict[bytes, bytes]:
        """Reflection's state for each marked window."""
        states = {}
        lengths = {window: window_length(window) for window in windows}
        for group in in_batches(lengths, self.batch_size, self.device):
            batch, marks = collate_marked(group, self.model.tokenizer.pair.padding, self.device)
            with self.runtime.autocast(), gpus.attention_for_any_length(self.device):
                encoded = self.reflection.states(batch, marks)  # (windows, state)
            for window, state in zip(group, encoded.cpu().numpy(), strict=True):
                states[window] = state.tobytes()
        return states


def best_first(score: float, place: Place, excerpts: Excerpts) -> tuple[float, int, Place]:
    """A sort key. No window holds two documents, and ties go by a document's content, so their order cannot matter."""
    return -score, excerpts[place.question][place.excerpt].document.digest, place


@torch.no_grad()
def scored_by(
    scorer: Scorer, candidates: Sequence[Candidate], with_states: Sequence[Candidate] | None = None
) -> list[Scored]:
    """`with_states` are the same candidates with their states, unless they carry those themselves."""
    logits = scorer(*scorer_rows(with_states or candidates, scorer))
    require_finite(logits)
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


def require_finite(logits: Tensor) -> None:
    if not logits.isfinite().all():
        raise UserError("The model's output is not finite: its weights are damaged, or it overflows in fp16")
