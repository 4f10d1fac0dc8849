"""Running an ONNX graph. This is the only module that imports ONNX Runtime."""

import os
import threading
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

import numpy as np

from tagbrowser.errors import ModelError

CPU = "CPUExecutionProvider"
ACCELERATORS: dict[str, dict[str, str]] = {
    "CUDAExecutionProvider": {},
    "DmlExecutionProvider": {},
    "CoreMLExecutionProvider": {"ModelFormat": "MLProgram"},
}
MAX_WORKERS = 16  # each holds a decoded photo


def workers() -> int:
    """Return how many threads should run the model at once."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, MAX_WORKERS)


def offered_accelerators() -> list[str]:
    offered = _onnxruntime().get_available_providers()
    return [provider for provider in ACCELERATORS if provider in offered]


class Session:
    """Runs a graph on its caller's thread, so that any number of threads share one copy of the weights."""

    def __init__(self, graph: Path, provider: str = CPU, settings: Mapping[str, str] | None = None) -> None:
        onnxruntime = _onnxruntime()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4  # failures arrive as exceptions
        for name, value in (settings or {}).items():
            options.add_session_config_entry(name, value)
        # DirectML allows neither memory patterns nor two runs at once.
        options.enable_mem_pattern = provider == CPU
        self._lock: AbstractContextManager[Any] = nullcontext() if provider == CPU else threading.Lock()
        providers = [(provider, ACCELERATORS.get(provider, {}))]
        try:
            self._session = onnxruntime.InferenceSession(graph, options, providers, enable_fallback=False)
        except Exception as error:  # its errors share no narrower base class
            raise ModelError(f"ONNX Runtime cannot load the model: {error}") from error
        self._input = self._session.get_inputs()[0].name

    def run(self, item: np.ndarray) -> list[np.ndarray]:
        try:
            with self._lock:
                return self._session.run(None, {self._input: item})
        except Exception as error:
            raise ModelError(f"ONNX Runtime cannot run the model: {error}") from error

    def metadata(self, name: str) -> str:
        return self._session.get_modelmeta().custom_metadata_map[name]

    def embed(self, item: np.ndarray) -> np.ndarray:
        """Return the graph's output as a unit vector."""
        vector = self.run(item)[0].ravel()
        return vector / np.sqrt(np.square(vector).sum())


def _onnxruntime() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    try:
        import onnxruntime
    except ImportError as error:
        raise ModelError(f"ONNX Runtime, which runs the model, cannot be loaded: {error}") from error
    onnxruntime.disable_telemetry_events()
    return onnxruntime
