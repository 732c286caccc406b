"""All that only old model and run folders need. Each is read as if it had been written in today's format.

Calibrating in place renews a manifest but not the weights beside it, so those are known by their names and shapes.
"""

from pathlib import Path
from typing import Any

from safetensors import safe_open
from torch import Tensor

from reflectnet.errors import UserError
from reflectnet.models.scorer import Scorer

FORMAT_VERSION = 7

# Up to format 4 a scorer knew its features only by their order, which was this.
_TYPES = "no_answer", "long_only", "single_span", "multi_span", "yes", "no"
_HEAD = [
    "heuristic_score",
    *(f"is_{kind}" for kind in _TYPES),
    *(f"{kind}_probability" for kind in (*_TYPES, "type")),
    *(
        quantity + place
        for quantity in ("start_logit", "end_logit", "start_probability", "end_probability")
        for place in ("", "_cls", "_top1", "_top2", "_top3", "_top4", "_top5")
    ),
]
_RIVALS_3 = [
    "type_log_probability", "support_margin", "support_share", "agreement", "log_copies", "is_best_span", "log_words",
    "log_parts", "question_in_passage", "answer_in_question", "question_in_passage_margin",
]  # fmt: skip
_RIVALS_4 = [
    *_RIVALS_3, "question_in_sentence", "lead_in_in_question", "closeness_margin", "is_in_row",
    "row_lead_in_in_question", "row_closeness_margin", "part_of_list_probability",
]  # fmt: skip
_RANKER = ["ranker_score", "ranker_best_score", "ranker_gap_to_best", "ranker_margin", "is_unranked"]
_CHECKER_3 = [
    "is_checked", "checker_log_probability", "checker_probability", "checker_gap_to_reply", "checker_reply_probability",
    "checker_no_answer_log_probability", "checker_no_answer_probability", "checker_reply_f1", "checker_support",
    "checker_opposition", "checker_margin",
]  # fmt: skip
_CHECKER_4 = [*_CHECKER_3, "checker_yes_no_odds", "checker_yes_odds", "checker_reply_in_list"]
_GROUPS_BY_FEATURE_COUNT = {
    42: {"head_features": _HEAD},
    69: {"head_features": _HEAD, "rivals": _RIVALS_3, "ranker": _RANKER, "checker": _CHECKER_3},
    79: {"head_features": _HEAD, "rivals": _RIVALS_4, "ranker": _RANKER, "checker": _CHECKER_4},
}


def manifest(stored: dict[str, Any], path: Path) -> dict[str, Any]:
    """The content of a model folder's reflectnet.json."""
    version = stored["format_version"]
    if version > FORMAT_VERSION:
        raise UserError(f"{path}: format version {version} is newer than this ReflectNet. Upgrade ReflectNet")
    if version == 1:
        stored = _from_format_1(stored)
    if version <= 2 and stored["checker"]:
        stored["checker"]["every_window"] = True
    if version <= 3:
        stored["exact_spans"] = False
    if version <= 4:
        stored = _from_format_4(stored, path.parent)
    if version <= 5:
        stored["prefers_int8"] = False
    if version <= 6:
        stored["table_headers"] = True
    return stored | {"format_version": FORMAT_VERSION}


def mrc_weights(stored: dict[str, Tensor], new: dict[str, Tensor]) -> dict[str, Tensor]:
    """Format 1 had no head to choose between a row and its table. A `new` one takes the table, as that did."""
    return {name: weight for name, weight in new.items() if name.startswith("whole_head.")} | stored


def reflection_weights(stored: dict[str, Tensor], scorer: Scorer) -> dict[str, Tensor]:
    """Up to format 4, a scorer also had weights for the states and features that it left out, and was fed zeros."""
    if "feature_mean" not in stored:
        return stored
    old_names = _feature_names(len(stored["feature_mean"]))
    features = [old_names.index(name) for name in scorer.feature_names]
    # The inputs were the state of [CLS], any of the span, and then the features.
    old_state_size = stored["scorer.0.weight"].shape[1] - len(old_names)
    inputs = [*range(scorer.state_size), *(old_state_size + feature for feature in features)]
    others = {name: weight for name, weight in stored.items() if not name.startswith(("scorer.", "feature_"))}
    return others | {
        "scorer.feature_mean": stored["feature_mean"][features],
        "scorer.feature_scale": stored["feature_scale"][features],
        "scorer.hidden.weight": stored["scorer.0.weight"][:, inputs],
        "scorer.hidden.bias": stored["scorer.0.bias"],
        "scorer.output.weight": stored["scorer.2.weight"],
        "scorer.output.bias": stored["scorer.2.bias"],
    }


def run_settings(stored: dict[str, Any]) -> dict[str, Any]:
    """The content of a run folder's config.yaml."""
    if "ranker" not in stored:  # format 1
        reflection = {name: value for name, value in stored["reflection"].items() if name != "second_opinion"}
        mrc = {"hard_negatives": 0.0, "keep_best": 0} | stored["mrc"]
        return {"speed": "exhaustive"} | stored | {"mrc": mrc, "reflection": {"keep_best": 0} | reflection}
    # Up to format 4 the checker could be tuned, and had a stage's settings. Its rank is kept with the model.
    checker = {name: value for name, value in stored["checker"].items() if name in ("name", "every_window")}
    return stored | {"checker": checker}


def _from_format_1(stored: dict[str, Any]) -> dict[str, Any]:
    by_speed = {"exhaustive": stored["calibration"], **stored.get("faster", {})}
    calibrations = {speed: _format_1_calibration(calibration) for speed, calibration in by_speed.items()}
    if (stored["reflection"] or {}).get("second_opinion"):
        # Its short answers' logits had a term that is gone, so the probabilities no longer fit them.
        for calibration in calibrations.values():
            calibration["short"]["fitted"] = False
            calibration["given"]["fitted"] = False
    return stored | {
        "speed": stored.get("speed", "exhaustive"),
        "markers": {"paragraph": "¶", "table": "¶ table", "list": "¶ list"},
        "calibrations": calibrations,
        "candidates": 1,
        "ranker": None,
        "checker": None,
    }


def _format_1_calibration(stored: dict[str, Any]) -> dict[str, Any]:
    """It had a guarantee's threshold as a confidence, and no figures for an answer as `ask` gives it."""
    from scipy.special import logit  # slow to import

    for part in stored.values():
        guarantee = part["guarantee"]
        if guarantee:
            guarantee["logit"] = max((float(logit(guarantee["threshold"])) - part["intercept"]) / part["slope"], -1e9)
    return stored | {"reading": 1, "given": stored["short"] | {"guarantee": None}}


def _from_format_4(stored: dict[str, Any], folder: Path) -> dict[str, Any]:
    """It named no method, and had every method's settings side by side."""
    chooses = stored["candidates"] > 1
    if stored["reflection"]:
        stored["reflection"] = _format_4_reflection(stored["reflection"], chooses, folder)
    if not (chooses or stored["ranker"] or stored["exact_spans"]):
        return stored | {"method": "paper", "settings": {}, "companions": {}}
    settings = {"candidates": stored["candidates"], "exact_spans": stored["exact_spans"]}
    companions = {}
    if stored["ranker"]:
        companions["ranker"] = stored["ranker"]
    checker = stored["checker"]
    if checker:
        companions["checker"] = checker["source"]
    settings["checker_rank"] = checker["rank"] if checker else 0
    settings["checks_every_window"] = checker["every_window"] if checker else True
    return stored | {"method": "ranked", "settings": settings, "companions": companions}


def _format_4_reflection(stored: dict[str, Any], chooses: bool, folder: Path) -> dict[str, Any]:
    with safe_open(folder / "reflection.safetensors", "pt") as weights:
        feature_count = len(weights.get_tensor("feature_mean"))
    without = stored["without"]
    features = _feature_names(feature_count, without)
    return stored | {"features": features, "span_states": chooses and "span_states" not in without}


def _feature_names(count: int, without: list[str] | None = None) -> list[str]:
    groups = _GROUPS_BY_FEATURE_COUNT[count]
    return [name for group, names in groups.items() if group not in (without or ()) for name in names]
