"""Context-query attention, as far as both architectures have it in common."""

import torch
from torch import Tensor, nn


class Similarity(nn.Module):
    """S[t, j] = w · [c_t; q_j; c_t ∘ q_j], worked out without building that concatenation."""

    def __init__(self, width: int) -> None:
        super().__init__()
        # The three parts of w.
        self.context = nn.Parameter(torch.zeros(width))
        self.query = nn.Parameter(torch.zeros(width))
        # It starts as a scaled dot product, so that a word attends to similar words from the first step.
        self.product = nn.Parameter(torch.full((width,), width**-0.5))

    def forward(self, context: Tensor, query: Tensor, context_mask: Tensor, query_mask: Tensor) -> Tensor:
        """(batch, context, query). Padding on either side has the lowest value, and so gets no attention."""
        product_term = (context * self.product) @ query.mT  # (batch, context, query)
        context_term = (context @ self.context)[:, :, None]  # (batch, context, 1)
        query_term = (query @ self.query)[:, None]  # (batch, 1, query)
        similarity = product_term + context_term + query_term
        is_real = context_mask[:, :, None] & query_mask[:, None]  # (batch, context, query)
        return similarity.float().masked_fill(~is_real, torch.finfo(torch.float32).min)


def fuse(context: Tensor, to_query: Tensor, to_context: Tensor) -> Tensor:
    """[c; a; c ∘ a; c ∘ b], from context-to-query attention a and query-to-context attention b."""
    return torch.cat([context, to_query, context * to_query, context * to_context], dim=-1)
