"""The least that the loop can train: a tiny encoder learns one number for each of 16 rows of ids."""

from typing import NamedTuple

import numpy as np
import torch

from reflectnet.config import AdapterConfig, StageConfig
from reflectnet.models.encoder import Encoder, StageModel
from reflectnet.models.pretrained import Source, load_pretrained


class Ids(NamedTuple):
    ids: torch.Tensor
    attention: torch.Tensor
    segments: torch.Tensor


class ToyModel(StageModel):
    def __init__(self, folder, rank):
        super().__init__()
        self.encoder = Encoder(load_pretrained(Source(str(folder)), 0.0).transformer, AdapterConfig(rank), "toy")
        self.head = torch.nn.Linear(self.encoder.size, 1)

    def forward(self, batch):
        return self.head(self.encoder(batch).mean(1))[:, 0]


class Toy:
    name = "toy"
    loss_names = ("squared",)

    def __init__(self, folder, rank=0, **settings):
        torch.manual_seed(0)
        self.model = ToyModel(folder, rank)
        self.settings = StageConfig(batch_size=4, learning_rate=1e-2, head_learning_rate=1e-2, **settings)
        self._ids, self._labels = torch.randint(5, 100, (16, 6)), torch.randn(16)

    def __len__(self):
        return 16

    def draw(self, _):
        return np.stack([np.arange(16), np.full(16, 6)], axis=1)

    def tensors(self, rows):
        ids = self._ids[rows[:, 0]]
        return Ids(ids, torch.ones_like(ids), torch.zeros_like(ids)), self._labels[rows[:, 0]]

    def losses(self, network, tensors):
        batch, labels = tensors
        return (network(batch) - labels)[:, None] ** 2

    def dev_figures(self):
        return {}

    def weights(self):
        return {name: weight.detach().to("cpu", copy=True) for name, weight in self.model.tuned().items()}


class JudgedToy(Toy):
    """Gives these held-out scores in turn. Running out of them stops the training."""

    def __init__(self, folder, scores, **settings):
        super().__init__(folder, **settings)
        self._scores, self.judged = list(scores), []

    def held_out_score(self):
        self.judged.append(self.weights())
        return self._scores.pop(0)
