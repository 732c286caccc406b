"""Stage two: the reflection model, which reads an answer in its window and says how likely it is to be right."""

from collections.abc import Iterable
from enum import IntEnum

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, dropout

from reflectnet.config import ReflectionPart
from reflectnet.documents.annotation import AnswerType
from reflectnet.documents.document import Integers
from reflectnet.models.batch import Batch
from reflectnet.models.encoder import Encoder, StageModel
from reflectnet.models.features import HEAD_FEATURES
from reflectnet.windows.labels import CLS

# Among several candidates, this many numbers follow the head features, from each source.
EVIDENCE: dict[ReflectionPart, int] = {"rivals": 18, "ranker": 5, "checker": 14}
_STATE_DROPOUT = 0.3  # the states have many more numbers than the features, and are the sooner learnt by heart


class Mark(IntEnum):
    EMPTY = 0
    LONG = 1
    SHORT_BEGIN = 2
    SHORT_INSIDE = 3
    FIRST_TYPE = 4  # one mark for each answer type follows


def mark_answer(in_long: NDArray[np.bool_], answer_type: AnswerType, spans: Iterable[tuple[int, int]]) -> Integers:
    """A mark for each position of a window. `spans` are the short answers, as positions."""
    marks = np.where(in_long, Mark.LONG, Mark.EMPTY)
    marks[CLS] = Mark.FIRST_TYPE + answer_type
    for start, end in spans:
        marks[start:end] = Mark.SHORT_INSIDE
        marks[start] = Mark.SHORT_BEGIN
    return marks


class ReflectionModel(StageModel):
    feature_mean: Tensor
    feature_scale: Tensor
    feature_mask: Tensor

    def __init__(
        self, mrc_encoder: Encoder, hidden_size: int, without: Iterable[ReflectionPart] = (), chooses: bool = False
    ) -> None:
        """One that `chooses` among candidates also reads the answer's own states, and the evidence."""
        super().__init__()
        self.encoder = mrc_encoder.branch("reflection")
        self.hidden_size, self.without, self.chooses = hidden_size, set(without), chooses
        marks = Mark.FIRST_TYPE + len(AnswerType)
        self.answer_embedding = nn.Embedding(marks, self.encoder.embedding_size, padding_idx=Mark.EMPTY)
        nn.init.zeros_(self.answer_embedding.weight)  # so that training starts from the MRC model's representation
        sizes = {"head_features": HEAD_FEATURES, **(EVIDENCE if chooses else {})}
        mask = torch.tensor([float(part not in self.without) for part, size in sizes.items() for _ in range(size)])
        self._states = self.encoder.size * (2 if chooses else 1)
        self.scorer = nn.Sequential(
            nn.Linear(self._states + len(mask), hidden_size), nn.GELU(), nn.Linear(hidden_size, 2)
        )
        self.register_buffer("feature_mean", torch.zeros(len(mask)))
        self.register_buffer("feature_scale", torch.ones(len(mask)))
        self.register_buffer("feature_mask", mask, persistent=False)

    def forward(self, batch: Batch, marks: Tensor, features: Tensor) -> Tensor:
        """(batch, 2): logits that the marked long and short answers are right."""
        standardised = (features - self.feature_mean) / self.feature_scale * self.feature_mask
        if "encoder" in self.without:
            states = features.new_zeros(len(features), self._states)
        else:
            added = None if "answer_embedding" in self.without else self.answer_embedding(marks)
            hidden = self.encoder(batch, added)  # (batch, tokens, hidden)
            states = self._with_span(hidden, marks) if self.chooses else hidden[:, CLS]
        with torch.autocast(features.device.type, enabled=False):
            logits: Tensor = self.scorer(torch.cat([states, standardised], dim=1))
        return logits

    def _with_span(self, hidden: Tensor, marks: Tensor) -> Tensor:
        """(batch, 2 * hidden): the state of [CLS], and the mean of the short answer's, or else the long answer's."""
        short = (marks == Mark.SHORT_BEGIN) | (marks == Mark.SHORT_INSIDE)
        own = torch.where(short.any(1, keepdim=True), short, marks == Mark.LONG)[..., None]  # (batch, tokens, 1)
        span = (hidden * own).sum(1) / own.sum(1).clamp(min=1) * ("span_states" not in self.without)
        return dropout(torch.cat([hidden[:, CLS], span], dim=1), _STATE_DROPOUT, self.training)

    def tuned(self) -> dict[str, Tensor]:
        unused = self.without | ({"answer_embedding"} if "encoder" in self.without else set())
        return {name: tensor for name, tensor in super().tuned().items() if name.partition(".")[0] not in unused}

    def standardise_like(self, mean: Tensor, deviation: Tensor) -> None:
        self.feature_mean.copy_(mean)
        # A feature that hardly varied in training, such as a type never predicted, must not explode later.
        self.feature_scale.copy_(deviation.clamp(min=0.05))


def reflection_loss(logits: Tensor, right: Tensor) -> Tensor:
    """(batch,): binary cross-entropy, summed over the long and the short answer."""
    return binary_cross_entropy_with_logits(logits, right, reduction="none").sum(1)
