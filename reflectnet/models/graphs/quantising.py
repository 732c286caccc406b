"""Rewrites a graph's linear layers to multiply in eight bits.

Weights are rounded once, with a scale for each output. Inputs are rounded at each run, with a scale for each token:
ONNX Runtime's own quantiser has one for the whole input, which a single large value makes too coarse.
"""

from collections.abc import Callable

import numpy as np
import onnx_ir as ir
from numpy.typing import NDArray

_RUNTIME_OPERATORS = "com.microsoft"
_LARGEST = 127
_UNSIGNED_ZERO = 128
_LEAST_SCALE = 1e-12  # for a row of zeros
_BLOCK = 128  # inputs that share a scale, in a layer with outliers
_HEAD_OUTPUTS = 8  # a layer with no more than these is a head, and stays in fp32: in eight bits, scores would tie


def quantise(model: ir.Model, has_outliers: Callable[[str], bool]) -> None:
    model.opset_imports[_RUNTIME_OPERATORS] = 1
    writer = _Writer(model.graph)
    for node in list(model.graph):
        weight = _weight_of_linear_layer(node)
        if weight is None or weight.const_value is None or int(weight.const_value.shape.numpy()[0]) <= _HEAD_OUTPUTS:
            continue
        inputs = node.inputs[0]
        assert inputs and weight.name
        matrix = weight.const_value.numpy()  # (outputs, inputs)
        writer.before = node
        if has_outliers(weight.name.removesuffix(".weight")) and matrix.shape[1] % _BLOCK == 0:
            product = writer.product_by_block(inputs, matrix)
        else:
            product = writer.product_by_token(inputs, matrix)
        ir.convenience.replace_all_uses_with(node.outputs[0], product, replace_graph_outputs=True)
    ir.passes.common.RemoveUnusedNodesPass()(model)


def _weight_of_linear_layer(node: ir.Node) -> ir.Value | None:
    """torch writes such a layer as MatMul(inputs, Transpose(weight))."""
    second = node.inputs[1] if node.op_type == "MatMul" else None
    transpose = second.producer() if second else None
    if transpose is None or transpose.op_type != "Transpose":
        return None
    weight = transpose.inputs[0]
    return weight if weight and weight.is_initializer() else None


def _rounded(values: NDArray[np.float32]) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Integers from -127 to 127, and a scale for each row of the last dimension, whose product is near `values`."""
    scales = np.maximum(np.abs(values).max(-1), _LEAST_SCALE) / _LARGEST
    return np.rint(values / scales[..., None]).astype(np.int8), scales


class _Writer:
    """Adds nodes to a graph, in front of the node `before`."""

    before: ir.Node

    def __init__(self, graph: ir.Graph) -> None:
        self._graph = graph
        self._rounded_inputs: dict[ir.Value, tuple[ir.Value, ir.Value]] = {}
        self._step = self._constant(np.array(1 / _LARGEST, np.float32))
        self._zero = self._constant(np.array(_UNSIGNED_ZERO, np.uint8))
        self._least_scale = self._constant(np.array(_LEAST_SCALE, np.float32))
        self._last_axis = self._constant(np.array([-1]))

    def product_by_token(self, inputs: ir.Value, matrix: NDArray[np.float32]) -> ir.Value:
        rounded_inputs, magnitudes = self._rounded_by_token(inputs)
        rounded, scales = _rounded(matrix)
        operands = rounded_inputs, self._constant(rounded.T.copy()), self._step, self._constant(scales), self._zero
        return self._node("Mul", self._node("MatMulIntegerToFloat", *operands, domain=_RUNTIME_OPERATORS), magnitudes)

    def product_by_block(self, inputs: ir.Value, matrix: NDArray[np.float32]) -> ir.Value:
        """Half as fast. At accuracy level 4, the operator rounds each block of the inputs with a scale of its own."""
        output_count, input_count = matrix.shape
        rounded, scales = _rounded(matrix.reshape(output_count, -1, _BLOCK))
        unsigned = (rounded.astype(np.int16) + _UNSIGNED_ZERO).astype(np.uint8)
        settings = {"K": input_count, "N": output_count, "bits": 8, "block_size": _BLOCK, "accuracy_level": 4}
        operands = inputs, self._constant(unsigned), self._constant(scales)
        return self._node("MatMulNBits", *operands, domain=_RUNTIME_OPERATORS, **settings)

    def _rounded_by_token(self, inputs: ir.Value) -> tuple[ir.Value, ir.Value]:
        """The inputs over each token's largest magnitude, and those magnitudes. Queries, keys and values share them."""
        if inputs not in self._rounded_inputs:
            largest = self._node("ReduceMax", self._node("Abs", inputs), self._last_axis)
            magnitudes = self._node("Max", largest, self._least_scale)
            rounded = self._node("QuantizeLinear", self._node("Div", inputs, magnitudes), self._step, self._zero)
            self._rounded_inputs[inputs] = rounded, magnitudes
        return self._rounded_inputs[inputs]

    def _node(self, operator: str, *inputs: ir.Value, domain: str = "", **attributes: int) -> ir.Value:
        node = ir.node(operator, inputs, attributes, domain=domain)
        self._graph.insert_before(self.before, node)
        return node.outputs[0]

    def _constant(self, array: NDArray[np.generic]) -> ir.Value:
        name = f"quantised_{len(self._graph.initializers)}"
        tensor = ir.tensor(array, name=name)
        value = ir.Value(name=name, shape=ir.Shape(array.shape), type=ir.TensorType(tensor.dtype), const_value=tensor)
        self._graph.register_initializer(value)
        return value
