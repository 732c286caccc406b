"""All that only old model and run folders need. Each is read as if it had been written in today's format."""

from pathlib import Path
from typing import Any

import torch
from scipy.special import logit
from torch import Tensor

from reflectnet.errors import UserError

FORMAT_VERSION = 4
_FORMAT_3_FEATURES = 69  # of a scorer that chooses
_AFTER_RIVALS, _NEW_OF_RIVALS, _NEW_OF_CHECKER = -16, 7, 3


def manifest(stored: dict[str, Any], path: Path) -> dict[str, Any]:
    """The content of a model folder's reflectnet.json."""
    if (version := stored["format_version"]) > FORMAT_VERSION:
        raise UserError(f"{path}: format version {version} is newer than this ReflectNet. Upgrade ReflectNet")
    if version == 1:
        calibrations = {"exhaustive": stored["calibration"], **stored.get("faster", {})}
        stored = {"speed": "exhaustive"} | stored
        stored["markers"] = {"paragraph": "¶", "table": "¶ table", "list": "¶ list"}
        stored["calibrations"] = {speed: _calibration(each) for speed, each in calibrations.items()}
        stored |= {"candidates": 1, "ranker": None, "checker": None}
        if (stored["reflection"] or {}).get("second_opinion"):
            # Its short answers' logits had a term that is gone, so the probabilities no longer fit them.
            for calibration in stored["calibrations"].values():
                calibration["short"]["fitted"] = calibration["given"]["fitted"] = False
    if version <= 2 and stored["checker"]:
        stored["checker"]["every_window"] = True
    if version <= 3:
        stored["exact_spans"] = False
    return stored | {"format_version": FORMAT_VERSION}


def mrc_weights(stored: dict[str, Tensor], new: dict[str, Tensor]) -> dict[str, Tensor]:
    """Format 1 had no head to choose between a row and its table. A `new` one takes the table, as that did."""
    return {name: weight for name, weight in new.items() if name.startswith("whole_head.")} | stored


def reflection_weights(stored: dict[str, Tensor], prefix: str = "") -> dict[str, Tensor]:
    """Up to format 3, a scorer that chooses had less evidence. It gives no weight to the rest, and so scores as it did.

    A checkpoint has the weights under a `prefix`, and beside them more tensors of their shapes.
    """
    if len(stored.get(f"{prefix}feature_mean", ())) != _FORMAT_3_FEATURES:
        return stored

    def widened(name: str, old: Tensor) -> Tensor:
        if (
            not name.endswith(("feature_mean", "feature_scale"))
            and old.shape != stored[f"{prefix}scorer.0.weight"].shape
        ):
            return old
        new = old.new_full((*old.shape[:-1], _NEW_OF_RIVALS), float(name.endswith("feature_scale")))
        return torch.cat([old[..., :_AFTER_RIVALS], new, old[..., _AFTER_RIVALS:], new[..., :_NEW_OF_CHECKER]], dim=-1)

    return {name: widened(name, tensor) for name, tensor in stored.items()}


def run_settings(stored: dict[str, Any]) -> dict[str, Any]:
    """The content of a run folder's config.yaml."""
    if "ranker" in stored:
        return stored
    reflection = {name: value for name, value in stored["reflection"].items() if name != "second_opinion"}
    mrc = {"hard_negatives": 0.0, "keep_best": 0} | stored["mrc"]
    return {"speed": "exhaustive"} | stored | {"mrc": mrc, "reflection": {"keep_best": 0} | reflection}


def _calibration(stored: dict[str, Any]) -> dict[str, Any]:
    """Format 1 had a guarantee's threshold as a confidence, and no figures for an answer as `ask` gives it."""
    for part in stored.values():
        if guarantee := part["guarantee"]:
            guarantee["logit"] = max((float(logit(guarantee["threshold"])) - part["intercept"]) / part["slope"], -1e9)
    return stored | {"reading": 1, "given": stored["short"] | {"guarantee": None}}
