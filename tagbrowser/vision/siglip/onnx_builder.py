"""Writes an ONNX graph node by node, sending its weights straight to disk."""

from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import onnx
from onnx import helper, numpy_helper

CONTRIB = "com.microsoft"
FLOAT = onnx.TensorProto.FLOAT
INLINE_BYTES = 1024  # shapes and axes must stay in the graph, where shape inference reads them
ALIGNMENT = 65536  # Windows maps files at multiples of this


class Graph:
    """A graph with one input, named "input", and one output. `weights` is an open file in the graph's folder."""

    def __init__(self, weights: BinaryIO) -> None:
        self._weights = weights
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def node(self, operator: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        return self.nodes(1, operator, *inputs, **attributes)[0]

    def nodes(self, count: int, operator: str, *inputs: str | np.ndarray, **attributes: Any) -> list[str]:
        """Add an operator with `count` outputs. Arrays among its inputs become constants."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        outputs = [f"{operator}{len(self._nodes)}.{index}" for index in range(count)]
        self._nodes.append(helper.make_node(operator, names, outputs, name=outputs[0], **attributes))
        return outputs

    def save(self, file: Path, example: np.ndarray, output: str) -> None:
        """Write the graph, for inputs with the type and shape of `example`."""
        given = helper.make_tensor_value_info("input", helper.np_dtype_to_tensor_dtype(example.dtype), example.shape)
        result = helper.make_tensor_value_info(output, FLOAT, None)
        graph = helper.make_graph(self._nodes, file.stem, [given], [result], self._constants)
        versions = [helper.make_opsetid("", 20), helper.make_opsetid(CONTRIB, 1)]
        file.write_bytes(helper.make_model(graph, opset_imports=versions, ir_version=9).SerializeToString())

    def _constant(self, array: np.ndarray) -> str:
        name = f"constant{len(self._constants)}"
        if array.nbytes <= INLINE_BYTES:
            self._constants.append(numpy_helper.from_array(array, name))
            return name
        self._weights.write(bytes(-self._weights.tell() % ALIGNMENT))
        place = {"location": Path(self._weights.name).name, "offset": self._weights.tell(), "length": array.nbytes}
        self._weights.write(np.ascontiguousarray(array).data)
        self._constants.append(
            onnx.TensorProto(
                name=name,
                dims=array.shape,
                data_type=helper.np_dtype_to_tensor_dtype(array.dtype),
                data_location=onnx.TensorProto.EXTERNAL,
                external_data=[onnx.StringStringEntryProto(key=key, value=str(value)) for key, value in place.items()],
            )
        )
        return name
