"""The costly operations of a transformer, in floating point and in 8 bits."""

from typing import Literal

import numpy as np

from tagbrowser.vision.siglip.onnx_builder import CONTRIB, FLOAT, Graph
from tagbrowser.vision.siglip.weights import HEAD_WIDTH, Linear, Norm, as_reader, rotate

Precision = Literal["float32", "float16", "int8"]

# x86 processors without VNNI add the byte products of two neighbouring inputs in 16 bits, and clip the sum. An input
# is at most 255, so nothing is clipped while two neighbouring weights add up to no more than this.
PAIR_LIMIT = 128
NORMALISED_RANGE = 4.25  # standard deviations. Rotated channels are close to Gaussian, so few are clipped.
GELU_FLOOR = 0.17  # GELU is never below minus this,
GELU_ZERO = 20  # so few of the 256 levels are spent below zero
MIDDLE = np.array(128, np.uint8)
ZERO = np.array(0, np.int8)
EPSILON = 1e-6


def floats(value: float) -> np.ndarray:
    return np.array(value, np.float32)


def integers(*values: int) -> np.ndarray:
    return np.array(values, np.int64)


def quantise(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each row as int8 levels whose pairs keep within PAIR_LIMIT, and each row's step size."""
    largest = np.maximum(np.abs(rows).max(axis=1), np.abs(rows[:, ::2] + rows[:, 1::2]).max(axis=1))
    steps = np.maximum(largest, 1e-12) / (PAIR_LIMIT - 1)  # rounding a pair may add one
    return np.rint(rows / steps[:, None]).astype(np.int8), steps


class FloatArithmetic:
    """Adds layers to a graph with standard operators, which accelerators run. Values are (1, tokens, channels)."""

    def __init__(self, graph: Graph, precision: Precision) -> None:
        self.graph = graph
        self._precision = precision

    def normalise(self, stream: str, width: int) -> str:
        return self.graph.node("LayerNormalization", stream, np.ones(width, np.float32), epsilon=EPSILON)

    def linear(self, values: str, layer: Linear) -> str:
        weight: str | np.ndarray = layer.weight.T
        if self._precision == "float16":  # halves the file; the sums are still float32
            weight = self.graph.node("Cast", layer.weight.T.astype(np.float16), to=FLOAT)
        return self.graph.node("Add", self.graph.node("MatMul", values, weight), layer.bias)

    def read(self, stream: str, norm: Norm, *layers: Linear) -> list[str]:
        """Apply each layer to the normalised stream."""
        normalised = self.normalise(stream, len(norm.gain))
        return [self.linear(normalised, as_reader(layer, norm)) for layer in layers]

    def attend(self, queries: str, keys: str, values: str, output: Linear) -> str:
        node = self.graph.node
        mixed = node("MatMul", node("Softmax", self._scores(queries, keys)), self._heads(values))
        mixed = node("Reshape", node("Transpose", mixed, perm=[0, 2, 1, 3]), integers(0, 0, -1))
        return self._project(mixed, output)

    def activate(self, hidden: str, output: Linear) -> str:
        return self.linear(self.graph.node("Gelu", hidden, approximate="tanh"), output)

    def _scores(self, queries: str, keys: str) -> str:
        products = self.graph.node("MatMul", self._heads(queries), self._heads(keys, transposed=True))
        return self.graph.node("Mul", products, floats(HEAD_WIDTH**-0.5))

    def _project(self, values: str, layer: Linear) -> str:
        return self.linear(values, layer)

    def _heads(self, values: str, transposed: bool = False) -> str:
        split = self.graph.node("Reshape", values, integers(0, 0, -1, HEAD_WIDTH))
        return self.graph.node("Transpose", split, perm=[0, 2, 3, 1] if transposed else [0, 2, 1, 3])


class ByteArithmetic(FloatArithmetic):
    """Adds 8-bit layers with ONNX Runtime's fused operators for the processor. `linear` stays in floating point."""

    def normalise(self, stream: str, width: int) -> str:
        # This operator is quicker and gives the same result, since the stream has no mean to subtract.
        return self.graph.node("SimplifiedLayerNormalization", stream, np.ones(width, np.float32), epsilon=EPSILON)

    def read(self, stream: str, norm: Norm, *layers: Linear) -> list[str]:
        normalised = self.normalise(stream, len(norm.gain))
        if _mutes_many_channels(norm):
            # Rounding first would spend the byte on large channels that the gain then throws away.
            gained = self.graph.node("MatMul", normalised, rotate(rotate(np.diag(norm.gain)).T))
            shift_only = Norm(np.ones_like(norm.gain), norm.shift)
            return [self._project(gained, as_reader(layer, shift_only)) for layer in layers]
        step = floats(NORMALISED_RANGE / 127)
        levels = self.graph.node("QuantizeLinear", normalised, step, MIDDLE)
        folded = (as_reader(layer, norm) for layer in layers)
        return [self._product(levels, step, MIDDLE, layer.weight, layer.bias) for layer in folded]

    def activate(self, hidden: str, output: Linear) -> str:
        """Apply GELU and the output layer. Each token gets its own step, since a few are a hundred times larger."""
        node, zero = self.graph.node, np.array(GELU_ZERO, np.uint8)
        active = node("Gelu", hidden)  # quicker than the tanh form, and within 0.0005 of it
        steps = node("Mul", node("ReduceMax", active, integers(-1)), floats(1 / (255 - GELU_ZERO)))
        steps = node("Max", steps, floats(GELU_FLOOR / GELU_ZERO))
        flat = node("Reshape", steps, integers(-1))
        levels = node("QuantizeLinear", active, flat, node("Expand", zero, node("Shape", flat)), axis=1)
        return node("Add", node("Mul", self._product(levels, floats(1), zero, output.weight, ""), steps), output.bias)

    def _scores(self, queries: str, keys: str) -> str:
        node = self.graph.node
        query_levels, query_step, query_zero = self.graph.nodes(3, "DynamicQuantizeLinear", queries)
        key_step = node("Mul", node("ReduceMax", node("Abs", keys), keepdims=0), floats(2 / PAIR_LIMIT))
        key_levels = node("QuantizeLinear", keys, key_step, ZERO)
        levels = self._heads(query_levels), self._heads(key_levels, transposed=True)
        steps = query_step, node("Mul", key_step, floats(HEAD_WIDTH**-0.5))
        return node("MatMulIntegerToFloat", *levels, *steps, query_zero, ZERO, domain=CONTRIB)

    def _project(self, values: str, layer: Linear) -> str:
        levels, steps = quantise(layer.weight)
        return self.graph.node("DynamicQuantizeMatMul", values, levels.T, steps, ZERO, layer.bias, domain=CONTRIB)

    def _product(
        self, levels: str, step: np.ndarray, zero: np.ndarray, weight: np.ndarray, bias: np.ndarray | str
    ) -> str:
        weight_levels, weight_steps = quantise(weight)
        inputs = levels, weight_levels.T, step, weight_steps, zero, ZERO, bias
        return self.graph.node("MatMulIntegerToFloat", *inputs, domain=CONTRIB)


def arithmetic(graph: Graph, precision: Precision) -> FloatArithmetic:
    return (ByteArithmetic if precision == "int8" else FloatArithmetic)(graph, precision)


def _mutes_many_channels(norm: Norm) -> bool:
    """Return whether many gains are near zero, as in SigLIP 2 only before the image tower's first perceptron."""
    muted = np.abs(norm.gain) < 0.2 * np.sqrt(np.mean(norm.gain**2))
    return bool(muted.mean() > 0.2)
