"""The head features: what the MRC model's heads said about an answer, as 42 numbers."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import one_hot

from reflectnet.documents.annotation import AnswerType
from reflectnet.models.decoding import Decoded
from reflectnet.models.mrc import MASKED, MrcOutput
from reflectnet.windows.labels import CLS

_TOP = 5


class HeadFeatures(NamedTuple):
    """A saved scorer knows them by these names."""

    heuristic_score: float
    """start[s] + end[e] - start[CLS] - end[CLS]"""

    # The predicted type, one-hot.
    is_no_answer: float
    is_long_only: float
    is_single_span: float
    is_multi_span: float
    is_yes: float
    is_no: float

    # The type head's probabilities, and that of the predicted type.
    no_answer_probability: float
    long_only_probability: float
    single_span_probability: float
    multi_span_probability: float
    yes_probability: float
    no_probability: float
    type_probability: float

    # The start logits: at the predicted start, at [CLS], and the window's highest five.
    start_logit: float
    start_logit_cls: float
    start_logit_top1: float
    start_logit_top2: float
    start_logit_top3: float
    start_logit_top4: float
    start_logit_top5: float

    # The end logits: at the predicted end, at [CLS], and the window's highest five.
    end_logit: float
    end_logit_cls: float
    end_logit_top1: float
    end_logit_top2: float
    end_logit_top3: float
    end_logit_top4: float
    end_logit_top5: float

    # The start probabilities: at the predicted start, at [CLS], and the window's highest five.
    start_probability: float
    start_probability_cls: float
    start_probability_top1: float
    start_probability_top2: float
    start_probability_top3: float
    start_probability_top4: float
    start_probability_top5: float

    # The end probabilities: at the predicted end, at [CLS], and the window's highest five.
    end_probability: float
    end_probability_cls: float
    end_probability_top1: float
    end_probability_top2: float
    end_probability_top3: float
    end_probability_top4: float
    end_probability_top5: float


def head_features(output: MrcOutput, answer: Decoded) -> Tensor:
    """(batch, 42): each row has the fields of `HeadFeatures`."""
    type_probabilities = output.type.softmax(1)
    return torch.cat(
        [
            answer.score[:, None],
            one_hot(answer.type, len(AnswerType)),
            type_probabilities,
            type_probabilities.gather(1, answer.type[:, None]),
            _summary(_floored(output.start), answer.start),
            _summary(_floored(output.end), answer.end),
            _summary(output.start.softmax(1), answer.start),
            _summary(output.end.softmax(1), answer.end),
        ],
        dim=1,
    )


def _summary(values: Tensor, chosen: Tensor) -> Tensor:
    """(batch, 7): at the chosen position, at [CLS], and the top five."""
    return torch.cat([values.gather(1, chosen[:, None]), values[:, CLS, None], values.topk(_TOP).values], dim=1)


def _floored(logits: Tensor) -> Tensor:
    """In a document of three sub-words, the mask's value would be among the top five. The lowest logit stands in."""
    lowest_unmasked = logits.masked_fill(logits == MASKED, torch.inf).amin(1, keepdim=True)
    return logits.maximum(lowest_unmasked)
