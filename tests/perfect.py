"""A first stage that gives the training labels as its logits, to show what decoding can reach."""

import torch

from reflectnet.documents.annotation import AnswerType
from reflectnet.models.mrc import MASKED, MrcOutput
from reflectnet.reading.driver import find
from reflectnet.reading.policy import Policy
from reflectnet.reading.predictor import Predictor
from reflectnet.windows.labels import CLS, Tag, label_window, split_windows, target_of
from reflectnet.windows.tokens import Query
from tests.builders import CPU, tokens_of


class PerfectMrc(torch.nn.Module):
    """Stands in for the MRC model on one question."""

    def __init__(self, slicer, tokens, gold):
        super().__init__()
        target = target_of(tokens.document, gold)
        positive, _ = split_windows(slicer.layout(len(tokens.question), len(tokens.document.ids)), target)
        windows = [slicer.window(tokens, index) for index in positive]
        self.labels = {tuple(window.ids.tolist()): label_window(window, tokens.document, target) for window in windows}

    def forward(self, batch):
        types, tags = torch.zeros(len(batch.ids), len(AnswerType)), torch.zeros(*batch.ids.shape, len(Tag))
        (start, end), whole = torch.zeros(2, *batch.ids.shape), torch.zeros(*batch.ids.shape, 2)
        for row, (ids, attention) in enumerate(zip(batch.ids, batch.attention, strict=True)):
            if label := self.labels.get(tuple(ids[attention.bool()].tolist())):
                types[row, label.type] = start[row, label.start] = end[row, label.end] = 10
                tags[row, torch.arange(len(label.tags)), torch.from_numpy(label.tags.clip(0))] = 10
                whole[row, label.start, max(label.whole, 0)] = 10
            else:
                types[row, AnswerType.NO_ANSWER] = start[row, CLS] = end[row, CLS] = 10
        start, end = (logits.masked_fill(~batch.pointable, MASKED) for logits in (start, end))
        return MrcOutput(types, start, end, tags, whole)


def round_trip(model, example):
    """Replaces the model's first stage."""
    tokens = tokens_of(model.tokenizer, example)
    model.mrc = PerfectMrc(model.slicer, tokens, example.annotations)
    query = Query(tokens.question, [tokens.document])
    [[best]] = find(Predictor(model, CPU, speed="exhaustive"), [query], Policy("heuristic"))
    return best.candidate
