"""Stage one: the machine reading comprehension (MRC) model, with its type, single-span and multi-span heads."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from reflectnet.documents.annotation import AnswerType
from reflectnet.models.batch import Batch
from reflectnet.models.encoder import Encoder, StageModel
from reflectnet.windows.labels import CLS, IGNORED, Tag

MASKED = -1e4  # the logit of a position at which the span head may not point
LOSS_NAMES = "type", "span", "tag", "whole"
_TAG_WEIGHT = 0.25  # of the multi-span loss, against 1 for each of the others
_OUTSIDE_PRIOR = 4.0  # few words are answers; without this, the first steps' tag loss would drown the others


class MrcOutput(NamedTuple):
    """The logits of each head."""

    type: Tensor  # (batch, types)
    start: Tensor  # (batch, tokens); MASKED on the question and padding
    end: Tensor  # (batch, tokens)
    tags: Tensor  # (batch, tokens, 3)
    whole: Tensor  # (batch, tokens, 2): for an answer that starts here, whether its row or its table is the long one


class MrcLabels(NamedTuple):
    """The `WindowLabel`s of a batch."""

    type: Tensor  # (batch,)
    start: Tensor  # (batch,)
    end: Tensor  # (batch,)
    tags: Tensor  # (batch, tokens); IGNORED outside the passage of a short answer
    whole: Tensor  # (batch,); IGNORED unless the answer is in a row or an item


class MrcModel(StageModel):
    def __init__(self, encoder: Encoder, span_head: nn.Module) -> None:
        super().__init__()
        self.encoder = encoder
        self.type_head = nn.Linear(encoder.size, len(AnswerType))
        self.span_head = span_head
        self.tag_head = nn.Linear(encoder.size, len(Tag))
        self.whole_head = nn.Linear(encoder.size, 2)
        with torch.no_grad():
            self.tag_head.bias[Tag.OUTSIDE] = _OUTSIDE_PRIOR
            # Until it is taught otherwise, it chooses the whole table or list, which is NQ's top-level candidate.
            self.whole_head.weight.zero_()
            self.whole_head.bias.copy_(torch.tensor([0.0, 1.0]))

    def forward(self, batch: Batch) -> MrcOutput:
        hidden = self.encoder(batch)  # (batch, tokens, hidden)
        with torch.autocast(hidden.device.type, enabled=False):
            span_logits = self.span_head(hidden)  # (batch, tokens, 2)
            start_logits, end_logits = span_logits.masked_fill(~batch.pointable[..., None], MASKED).unbind(-1)
            return MrcOutput(
                type=self.type_head(hidden[:, CLS]),
                start=start_logits,
                end=end_logits,
                tags=self.tag_head(hidden),
                whole=self.whole_head(hidden),
            )

    @torch.no_grad()
    def give_single_spans_only(self) -> None:
        """Make the type head always say "single span", for a checkpoint that has a span head but no type head."""
        self.type_head.weight.zero_()
        self.type_head.bias.zero_()
        self.type_head.bias[AnswerType.SINGLE_SPAN] = 1


def mrc_loss(output: MrcOutput, labels: MrcLabels) -> Tensor:
    """(batch, 4): the terms of each window's loss, which is their sum. `LOSS_NAMES` names them."""
    type_loss = cross_entropy(output.type, labels.type, reduction="none")
    start_loss = cross_entropy(output.start, labels.start, reduction="none")
    end_loss = cross_entropy(output.end, labels.end, reduction="none")
    span_loss = start_loss + end_loss

    # The tags' losses are summed: averaged, the few tags that matter would teach next to nothing.
    # An ignored label adds zero, but stays in the graph, as DDP expects a gradient for every weight.
    tag_logits = output.tags.transpose(1, 2)  # (batch, 3, tokens)
    tag_loss = cross_entropy(tag_logits, labels.tags, ignore_index=IGNORED, reduction="none").sum(1)

    # "Row or whole table" is judged at the gold start alone.
    windows = torch.arange(len(labels.start), device=labels.start.device)
    whole_logits = output.whole[windows, labels.start]  # (batch, 2)
    whole_loss = cross_entropy(whole_logits, labels.whole, ignore_index=IGNORED, reduction="none")
    return torch.stack([type_loss, span_loss, _TAG_WEIGHT * tag_loss, whole_loss], dim=1)
