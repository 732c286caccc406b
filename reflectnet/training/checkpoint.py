"""A stage's checkpoint: one file, replaced whole, so that a kill or a full disk leaves the last good one.

The step stands for the schedule, the place in the epoch and the random state, as the loop derives all three from it.
"""

from collections import defaultdict
from pathlib import Path
from typing import Any

import msgspec
import torch
from msgspec import Struct
from safetensors import SafetensorError
from safetensors.torch import load_file

from reflectnet.errors import UserError
from reflectnet.models.encoder import StageModel
from reflectnet.models.model import serialise
from reflectnet.system.files import write_whole

Weights = dict[str, torch.Tensor]


class Progress(Struct):
    step: int = 0
    history: list[dict[str, int | float]] = []  # msgspec copies it
    unlogged: list[dict[str, float]] = []
    """The figures of each step since the history's last row. The next row has their means."""
    scaler: dict[str, int | float] = {}
    """The state of fp16 loss scaling."""
    best_step: int = 0
    """Where the held-out score was highest; 0 until there is one."""
    best_score: float = 0.0


def save_checkpoint(path: Path, model: StageModel, optimizer: Any, progress: Progress, best: Weights) -> None:
    tensors = {f"model/{name}": tensor for name, tensor in model.tuned().items()}
    tensors |= {f"best/{name}": tensor for name, tensor in best.items()}
    for index, state in optimizer.state_dict()["state"].items():
        tensors |= {f"optimizer/{index}/{name}": tensor for name, tensor in state.items()}
    tensors["progress"] = torch.frombuffer(bytearray(msgspec.json.encode(progress)), dtype=torch.uint8)
    write_whole(path, serialise(tensors))


def load_checkpoint(path: Path, model: StageModel, optimizer: Any) -> tuple[Progress, Weights]:
    """Restore the model and the optimiser, if there is a checkpoint. Also gives the best weights so far, if any."""
    if not path.exists():
        return Progress(), {}
    try:
        tensors = load_file(path)
    except SafetensorError as error:
        raise UserError(f"{path}: the checkpoint is damaged. Delete it to train this stage from its start") from error
    progress = msgspec.json.decode(tensors.pop("progress").numpy().tobytes(), type=Progress)
    weights = _take(tensors, "model/")
    try:
        model.restore(weights)
    except ValueError as error:
        raise UserError(
            f"{path}: the checkpoint is from another version of ReflectNet. Delete it to train this stage from its "
            "start, or finish the run with that version"
        ) from error
    best = {name: weight.clone() for name, weight in _take(tensors, "best/").items()}
    state: dict[int, Weights] = defaultdict(dict)
    for key, tensor in tensors.items():
        _, index, name = key.split("/")
        state[int(index)][name] = tensor.clone()  # not a view of the file, which is about to be replaced
    optimizer.load_state_dict({"state": dict(state), "param_groups": optimizer.state_dict()["param_groups"]})
    return progress, best


def _take(tensors: Weights, prefix: str) -> Weights:
    """Remove those under this prefix, and give them without it."""
    return {key.removeprefix(prefix): tensors.pop(key) for key in list(tensors) if key.startswith(prefix)}
