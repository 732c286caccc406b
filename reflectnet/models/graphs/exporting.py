"""The program that converts networks. `cache` starts it, sends it what to build, and reads its last line on failure."""

import logging
import pickle
import signal
import sys
import warnings
from pathlib import Path
from typing import NoReturn

import msgspec
import numpy as np
import onnx_ir as ir
import onnxscript.optimizer
import torch
from transformers import PreTrainedModel

from reflectnet.errors import UserError
from reflectnet.models.graphs.cache import FACTS, TOKENIZER, cannot_write
from reflectnet.models.graphs.graph import PROBE, PROBE_SHAPE
from reflectnet.models.graphs.quantising import quantise
from reflectnet.models.network import VARYING, Network, Parts
from reflectnet.system.hub import first_line

_IR_VERSION = 10
_OPSET = 20  # the first with Gelu as one operator


def write(parts: Parts, folder: Path) -> None:
    folder.mkdir()
    (folder / TOKENIZER).write_text(parts.tokenizer, "utf-8")
    (folder / FACTS).write_bytes(msgspec.json.encode(parts.facts))
    ir.save(_probe(), folder / PROBE, format="protobuf")
    for name, network in parts.networks.items():
        model = _traced(network.eval())
        quantise(model, network.has_outliers)
        onnxscript.optimizer.optimize(model)
        for node in model.graph:
            node.metadata_props.clear()  # stack traces, which are most of the file
        # Weights in a file of their own are mapped, not copied.
        ir.save(model, folder / f"{name}.onnx", external_data=f"{name}.weights")


def _probe() -> ir.Model:
    """Its inputs, times weights that are all 127."""
    inputs = ir.val("inputs", ir.DataType.UINT8, PROBE_SHAPE)
    weights = ir.val("weights", const_value=ir.tensor(np.full(PROBE_SHAPE[::-1], 127, np.int8)))
    product = ir.node("MatMulInteger", [inputs, weights], outputs=[ir.val("sums", ir.DataType.INT32)])
    graph = ir.Graph(
        [inputs], product.outputs, nodes=[product], initializers=[weights], opset_imports={"": _OPSET}, name="probe"
    )
    return ir.Model(graph, ir_version=_IR_VERSION)


def _traced(network: Network) -> ir.Model:
    for module in network.modules():
        if isinstance(module, PreTrainedModel):
            module.set_attn_implementation("eager")  # the exporter loses track of fused attention's strides
    example = network.example()
    varying = [
        {axis: torch.export.Dim.AUTO for axis, size in enumerate(tensor.shape) if size in VARYING} for tensor in example
    ]
    # Optimising now would copy every weight, to transpose it.
    program = torch.onnx.export(
        network, example, dynamic_shapes=varying, opset_version=_OPSET, dynamo=True, optimize=False, verbose=False
    )
    assert program
    return program.model


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C is for the program that started this one to report
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    folder = Path(sys.argv[1])
    try:
        write(pickle.load(sys.stdin.buffer)(), folder)
    except UserError as error:
        _fail(str(error))
    except OSError as error:
        _fail(cannot_write(folder.parent, error))
    except torch.onnx.OnnxExporterError as error:
        _fail(f"Cannot convert to int8. Upgrade torch, or use --dtype fp32: {first_line(error.__cause__ or error)}")


def _fail(message: str) -> NoReturn:
    print(message)
    sys.exit(1)


if __name__ == "__main__":
    main()
