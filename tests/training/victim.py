"""A training process that kills itself at a chosen moment. A fork server imports this once for all of them."""

import json
import os
import signal
import sys

import peft  # noqa: F401
import sklearn.linear_model  # noqa: F401
import transformers.models.roberta.modeling_roberta  # noqa: F401

import reflectnet.training.run  # noqa: F401
from reflectnet.cli.app import main

STAGES = ["preparing", "mrc", "mining", "reflection", "finishing"]
_OPENERS = {"prepare": "preparing", "mine": "mining", "_calibrate": "finishing", "_write_results": "finishing"}
_OPENERS["describe_mined"] = "reflection"  # it reads what was mined, at every start


def train_until(settings, fatal_stage, fatal_call, counts_path, environment=()):
    os.environ.update(environment)
    calls, stage = dict.fromkeys([None, *STAGES, "mined chunks"], 0), None

    def count(frame, *_):
        nonlocal stage
        module, name = frame.f_globals.get("__name__", ""), frame.f_code.co_name
        if module.startswith("reflectnet."):
            if module.endswith(".loop") and name == "train":
                stage = frame.f_locals["task"].name
            stage = _OPENERS.get(name, stage)
            calls[stage] += 1
            calls["mined chunks"] += module.endswith(".mining") and name == "work"
            if (stage, calls[stage]) == (fatal_stage, fatal_call):
                os.kill(os.getpid(), signal.SIGKILL)

    sys.argv = ["reflectnet", "train", *settings]
    sys.settrace(count)
    try:
        main()
    finally:
        counts_path.write_text(json.dumps(calls))
