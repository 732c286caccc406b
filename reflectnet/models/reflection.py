"""Stage two: the reflection model, which reads an answer in its window and says how likely it is to be right."""

from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum

import numpy as np
import torch
from msgspec import Struct
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, dropout, softplus

from reflectnet.config import ReflectionConfig, ReflectionPart
from reflectnet.documents.annotation import AnswerType
from reflectnet.documents.document import Integers
from reflectnet.models.batch import Batch, pad
from reflectnet.models.encoder import Encoder, StageModel
from reflectnet.models.scorer import Scorer
from reflectnet.windows.labels import CLS

_STATE_DROPOUT = 0.3  # two states have many more numbers than the features, and are the sooner learnt by heart


class Mark(IntEnum):
    """The rows of the answer embedding."""

    EMPTY = 0
    LONG = 1
    SHORT_BEGIN = 2
    SHORT_INSIDE = 3
    FIRST_TYPE = 4  # one mark for each answer type follows


class ReflectionShape(Struct, frozen=True):
    """What a reflection model reads, as its model folder records it."""

    hidden_size: int
    features: tuple[str, ...]
    """The names of the scorer's features, in the order of its weights."""
    without: tuple[ReflectionPart, ...] = ()
    """What the recipe left out."""
    span_states: bool = False
    """Whether `h` has the mean of the answer's own states after that of [CLS]."""
    given_state_size: int = 0
    """Without the encoder: the size of an `h` that the method gives with each candidate."""

    @classmethod
    def of(
        cls, settings: ReflectionConfig, groups: Mapping[ReflectionPart, Sequence[str]], span_states: bool = False
    ) -> "ReflectionShape":
        """From all that a method could read, less what the recipe leaves out."""
        without = tuple(sorted(set(settings.without)))
        features = tuple(name for group, names in groups.items() if group not in without for name in names)
        has_span_states = (span_states or settings.span_states) and "span_states" not in without
        return cls(settings.hidden_size, features, without, has_span_states)


class ReflectionModel(StageModel):
    def __init__(self, mrc_encoder: Encoder, shape: ReflectionShape) -> None:
        super().__init__()
        self.shape = shape
        self.reads_window = "encoder" not in shape.without
        self.encoder = mrc_encoder.branch("reflection")
        mark_count = Mark.FIRST_TYPE + len(AnswerType)
        self.answer_embedding = nn.Embedding(mark_count, self.encoder.embedding_size, padding_idx=Mark.EMPTY)
        nn.init.zeros_(self.answer_embedding.weight)  # so that training starts from the MRC model's representation
        encoded_size = self.encoder.size * (2 if shape.span_states else 1)
        state_size = encoded_size if self.reads_window else shape.given_state_size
        self.scorer = Scorer(state_size, shape.features, shape.hidden_size)

    @property
    def reads_marks(self) -> bool:
        """Whether `h` depends on which answer is marked."""
        return self.reads_window and (self.shape.span_states or "answer_embedding" not in self.shape.without)

    def forward(self, batch: Batch, marks: Tensor, features: Tensor) -> Tensor:
        """(batch, 2): logits that the marked long and short answers are right."""
        states = self.states(batch, marks) if self.reads_window else features.new_zeros(len(features), 0)
        logits: Tensor = self.scorer(states, features)
        return logits

    def states(self, batch: Batch, marks: Tensor) -> Tensor:
        """(batch, state): the scorer's `h`."""
        added = None if "answer_embedding" in self.shape.without else self.answer_embedding(marks)
        hidden: Tensor = self.encoder(batch, added)  # (batch, tokens, hidden)
        if not self.shape.span_states:
            return hidden[:, CLS]
        both = torch.cat([hidden[:, CLS], _mean_over_answer(hidden, marks)], dim=1)  # (batch, 2 * hidden)
        return dropout(both, _STATE_DROPOUT, self.training)

    def tuned(self) -> dict[str, Tensor]:
        unused = {*self.shape.without} if self.reads_window else {"encoder", "answer_embedding"}
        return {name: tensor for name, tensor in super().tuned().items() if name.partition(".")[0] not in unused}


def reflection_loss(logits: Tensor, right: Tensor) -> Tensor:
    """(batch, 2): binary cross-entropy, of the long and of the short answer."""
    return binary_cross_entropy_with_logits(logits, right, reduction="none")


def rival_loss(right_logits: Tensor, wrong_logits: Tensor, differs: Tensor) -> Tensor:
    """(pairs,): -log P(the right answer is preferred), summed over the outputs on which the two answers differ.

    Only the gap counts. Half of these answers are right, so cross-entropy on each would pull all confidences to a half.
    """
    return (softplus(wrong_logits - right_logits) * differs).sum(1)


def mark_answer(in_long: NDArray[np.bool_], answer_type: AnswerType, spans: Iterable[tuple[int, int]]) -> Integers:
    """A mark for each position of a window. `spans` are the short answers, as positions."""
    marks = np.where(in_long, Mark.LONG, Mark.EMPTY)
    marks[CLS] = Mark.FIRST_TYPE + answer_type
    for start, end in spans:
        marks[start:end] = Mark.SHORT_INSIDE
        marks[start] = Mark.SHORT_BEGIN
    return marks


def pack_window(ids: Integers, segments: Integers, marks: Integers) -> bytes:
    """A marked window, in a form that can be stored and compared."""
    return np.array([ids, segments, marks], np.int32).tobytes()


def unpack_window(window: bytes) -> Integers:
    """(3, tokens): the ids, the segments and the marks."""
    return np.frombuffer(window, np.int32).reshape(3, -1)


def window_length(window: bytes) -> int:
    return int(unpack_window(window).shape[1])


def collate_marked(windows: Sequence[bytes], padding: int, device: torch.device) -> tuple[Batch, Tensor]:
    """Packed windows as a batch, and their marks."""
    ids, segments, marks = zip(*(unpack_window(window).astype(np.int64) for window in windows), strict=True)
    return Batch.of(ids, segments, padding, device), pad(marks, Mark.EMPTY, device)


def _mean_over_answer(hidden: Tensor, marks: Tensor) -> Tensor:
    """(batch, hidden): over the short answer's tokens, or else the long answer's."""
    in_short = (marks == Mark.SHORT_BEGIN) | (marks == Mark.SHORT_INSIDE)  # (batch, tokens)
    in_answer = torch.where(in_short.any(1, keepdim=True), in_short, marks == Mark.LONG)[..., None]
    return (hidden * in_answer).sum(1) / in_answer.sum(1).clamp(min=1)
