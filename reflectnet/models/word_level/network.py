"""BiDAF and QANet read the question and the context apart. These classes give them a BERT-like encoder's interface,
which takes both in one window.
"""

from abc import abstractmethod
from typing import Any, ClassVar

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel
from transformers.modeling_outputs import BaseModelOutput, QuestionAnsweringModelOutput

from reflectnet.models.word_level.embedding import WordEmbedding, WordLevelConfig


class _Network(PreTrainedModel):  # type: ignore[misc]
    base_model_prefix = "reader"
    supports_gradient_checkpointing = True

    def _init_weights(self, module: nn.Module) -> None:
        """Each layer keeps its own initialisation. That of transformers is too small for these."""


class WordLevelModel(_Network):
    """A token's state is [shared; start; end]: what both output layers read, and then what each reads alone."""

    def __init__(self, config: WordLevelConfig) -> None:
        super().__init__(config)
        self.embedding = WordEmbedding(config)

    def get_input_embeddings(self) -> WordEmbedding:
        return self.embedding

    @abstractmethod
    def read(self, context: Tensor, query: Tensor, context_mask: Tensor, query_mask: Tensor) -> Tensor:
        """(batch, context, hidden), from embeddings that are padded at the end."""

    def forward(self, inputs_embeds: Tensor, attention_mask: Tensor, token_type_ids: Tensor) -> BaseModelOutput:
        """[CLS] opens the context, where it stands for no answer. The question's own states are zero."""
        is_real = attention_mask.bool()  # (batch, tokens)
        in_context = token_type_ids == 1
        in_context[:, 0] = True
        in_context &= is_real
        context, context_mask = _select(inputs_embeds, in_context)
        query, query_mask = _select(inputs_embeds, is_real & ~in_context)
        states = self.read(context, query, context_mask, query_mask)  # (batch, context, hidden)

        # Put the states back at their positions in the window: the nth context token gets the nth state.
        context_indices = in_context.cumsum(1) - 1  # (batch, tokens)
        hidden = states.take_along_dim(context_indices[..., None], dim=1)  # (batch, tokens, hidden)
        return BaseModelOutput(last_hidden_state=hidden * in_context[..., None])


class SpanOutput(nn.Module):
    """start = w1 · [shared; start], and end = w2 · [shared; end]."""

    def __init__(self, hidden_size: int, state_size: int) -> None:
        """`state_size` is the width of the start part, and of the end part."""
        super().__init__()
        shared_size = hidden_size - 2 * state_size
        self.sizes = [shared_size, state_size, state_size]
        self.start = nn.Linear(shared_size + state_size, 1, bias=False)
        self.end = nn.Linear(shared_size + state_size, 1, bias=False)

    def forward(self, hidden: Tensor) -> Tensor:
        """(batch, tokens, 2)."""
        shared, start_states, end_states = hidden.split(self.sizes, dim=-1)
        start_logits = self.start(torch.cat([shared, start_states], dim=-1))  # (batch, tokens, 1)
        end_logits = self.end(torch.cat([shared, end_states], dim=-1))
        return torch.cat([start_logits, end_logits], dim=-1)


class WordLevelForQuestionAnswering(_Network):
    reader_class: ClassVar[type[WordLevelModel]]

    def __init__(self, config: Any) -> None:
        super().__init__(config)
        self.reader = self.reader_class(config)
        self.qa_outputs = SpanOutput(config.hidden_size, config.state_size)
        self.post_init()

    def forward(self, input_ids: Tensor, attention_mask: Tensor, token_type_ids: Tensor) -> Any:
        embedded = self.reader.embedding(input_ids)
        hidden = self.reader(embedded, attention_mask, token_type_ids).last_hidden_state
        start, end = self.qa_outputs(hidden).unbind(-1)
        return QuestionAnsweringModelOutput(start_logits=start, end_logits=end)


def _select(embedded: Tensor, chosen: Tensor) -> tuple[Tensor, Tensor]:
    """The chosen tokens of each row, moved to its start, and their mask."""
    most_chosen = int(chosen.sum(1).max())
    # A stable sort of the mask puts the chosen positions first, in their own order.
    order = chosen.int().argsort(dim=1, descending=True, stable=True)[:, :most_chosen]  # (batch, most chosen)
    return embedded.take_along_dim(order[..., None], dim=1), chosen.gather(1, order)
