"""The only module that imports ONNX Runtime."""

import os
from pathlib import Path
from typing import Any


def open_session(graph: Path) -> Any:
    """A session that computes on its caller's thread, so that many threads share one copy of the weights."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
