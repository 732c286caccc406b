"""A converted network, which is called as the network itself is."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
import torch
from torch import Tensor

from reflectnet.errors import UserError
from reflectnet.models.network import Network
from reflectnet.system.hub import first_line

PROBE = "overflow.probe"
"""A graph that lies beside the others, and sums the largest 8-bit products."""
PROBE_SHAPE = 16, 64
_ERRORS_ONLY = 3
_SLOWER_FUSIONS = ["SkipLayerNormFusion", "BiasGeluFusion"]  # than the operators that they replace, by a sixth


class Graph(Network):
    """Its file is opened in the background, beside other graphs and whatever else the start has to do."""

    def __init__(self, path: Path, thread_count: int = 1) -> None:
        super().__init__()
        opener = ThreadPoolExecutor(1)
        self._opening = opener.submit(_open, path, thread_count)
        opener.shutdown(wait=False)

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        """Each row is run alone. Rounding to eight bits would magnify the least effect of the rest of its batch."""
        session = self._opening.result()
        names = [graph_input.name for graph_input in session.get_inputs()]
        by_row = []
        for row in zip(*inputs, strict=True):
            batch_of_one = {name: tensor[None].numpy() for name, tensor in zip(names, row, strict=True)}
            by_row.append(session.run(None, batch_of_one))
        return tuple(torch.from_numpy(np.concatenate(rows)) for rows in zip(*by_row, strict=True))


def _open(path: Path, thread_count: int) -> onnxruntime.InferenceSession:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.log_severity_level = _ERRORS_ONLY
    options.intra_op_num_threads = thread_count
    # Its threads would go on spinning after a run, while the next network needs their cores.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    if _overflows(path.with_name(PROBE)):
        options.add_session_config_entry("session.x64quantprecision", "1")  # a slower kernel, in which no sum overflows
    # It would keep a plan of memory for every length of text that it has seen.
    options.enable_mem_pattern = False
    return _session(path, options)


def _overflows(probe: Path) -> bool:
    """On x86 processors without VNNI, sums of 8-bit products can overflow with no sign."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    inputs = np.full(PROBE_SHAPE, 255, np.uint8)
    [sums] = _session(probe, options).run(None, {"inputs": inputs})
    return bool((sums != 255 * 127 * PROBE_SHAPE[1]).any())


def _session(path: Path, options: onnxruntime.SessionOptions) -> onnxruntime.InferenceSession:
    try:
        return onnxruntime.InferenceSession(
            path, options, ["CPUExecutionProvider"], disabled_optimizers=_SLOWER_FUSIONS
        )
    except Exception as error:  # its errors share no other base
        cause = first_line(error)
        raise UserError(f"{path.parent} is damaged. Delete it, and it will be made again: {cause}") from error
