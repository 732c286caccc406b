"""A chosen answer with its exact spans, and the score that NQ's short answer then deserves."""

import math

import numpy as np
from msgspec.structs import replace

from reflectnet.methods.base import Scored
from reflectnet.methods.ranked.packed.candidate import FLOOR, RankedCandidate

_CHECKER_ON_EDGES = 0.1  # the weight of its log-probability. Chosen on NQ-mini train


def with_exact_spans(candidate: RankedCandidate, scored: Scored) -> Scored:
    """Cut into its parts, and with the short logit of being right to the word, as NQ's short answer must be."""
    if not candidate.exact:
        return scored
    short = scored.short
    if candidate.answer.has_short:
        log_exact = candidate.exact.log_probability
        if candidate.check:
            log_exact += _CHECKER_ON_EDGES * max(candidate.check.answer, FLOOR)
        # The logit of sigmoid(short) * exp(log_exact), in a form that cannot overflow.
        log_inexact = math.log(max(-math.expm1(log_exact), 1e-9))
        short = log_exact - float(np.logaddexp(-short, log_inexact))
    cut = replace(candidate, answer=candidate.exact.answer, texts=candidate.exact.texts)
    return replace(scored, candidate=cut, short=short, short_is_exact=True)
