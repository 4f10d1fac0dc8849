"""The publisher's weights, rewritten into an equivalent network that survives 8 bits.

A few channels of the residual stream are hundreds of times larger than the rest, and would use up the whole range
of a byte. Rotating the stream spreads them over all channels. Layers that write to the stream are rotated on their
output side and those that read it on their input side, so the rotation cancels and costs nothing at run time. It
needs no calibration data. The idea is from QuaRot (Ashkboos et al., 2024).
"""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from tagbrowser.vision.model_files import Place

HEAD_WIDTH = 64


@dataclass(frozen=True)
class Linear:
    weight: np.ndarray  # (outputs, inputs)
    bias: np.ndarray


@dataclass(frozen=True)
class Norm:
    """The gain and shift that a layer normalisation applies after standardising."""

    gain: np.ndarray
    shift: np.ndarray


def rotate(rows: np.ndarray) -> np.ndarray:
    """Apply a fixed, random-looking rotation to the last axis.

    Shifting the phases of a row's frequencies keeps its length and mean, which is what lets the rotation pass
    through a layer normalisation.
    """
    width = rows.shape[-1]
    phases = np.exp(2j * np.pi * np.random.default_rng(0).random(width // 2 + 1)).astype(np.complex64)
    phases[[0, -1]] = 1
    return np.fft.irfft(np.fft.rfft(rows) * phases, width)


def rotate_heads(rows: np.ndarray) -> np.ndarray:
    """Rotate within each attention head, which cancels between queries and keys, and passes through values."""
    return rotate(rows.reshape(*rows.shape[:-1], -1, HEAD_WIDTH)).reshape(rows.shape)


class Weights:
    """Reads one float32 tensor at a time from ranges of a safetensors file, which its own library cannot do."""

    def __init__(self, ranges: Mapping[int, Place]) -> None:
        """`ranges` is keyed by where each range starts in the whole file."""
        self._ranges = ranges
        with ranges[0].path.open("rb") as file:
            self._tensors = json.loads(file.read(int.from_bytes(file.read(8), "little")))
            self._data = file.tell()

    def __getitem__(self, name: str) -> np.ndarray:
        return self.rows(name, 0, self.shape(name)[0])

    def rows(self, name: str, start: int, stop: int) -> np.ndarray:
        shape = self.shape(name)[1:]
        at = self._data + self._tensors[name]["data_offsets"][0] + 4 * start * math.prod(shape)
        first = max(first for first in self._ranges if first <= at)
        path, offset = self._ranges[first]
        numbers = np.fromfile(path, "<f4", (stop - start) * math.prod(shape), offset=offset + at - first)
        return numbers.reshape(-1, *shape)

    def shape(self, name: str) -> list[int]:
        return self._tensors[name]["shape"]

    def layers(self, tower: str) -> list[str]:
        count = sum(name.startswith(tower) and name.endswith("layer_norm1.bias") for name in self._tensors)
        return [f"{tower}.encoder.layers.{index}" for index in range(count)]

    def linear(self, name: str) -> Linear:
        return Linear(self[f"{name}.weight"], self[f"{name}.bias"])

    def norm(self, name: str) -> Norm:
        return Norm(self[f"{name}.weight"], self[f"{name}.bias"])


def as_reader(layer: Linear, norm: Norm) -> Linear:
    """Adapt a layer to read the rotated stream, and fold into it the gain and shift of the normalisation before it."""
    return Linear(rotate(layer.weight * norm.gain), layer.bias + (layer.weight * norm.shift).sum(axis=1))


def to_stream(rows: np.ndarray) -> np.ndarray:
    """Rotate rows that are added to the stream. Every reader would subtract their mean, so it is left out."""
    return rotate(rows - rows.mean(axis=-1, keepdims=True))


def as_writer(layer: Linear) -> Linear:
    return Linear(to_stream(layer.weight.T).T, to_stream(layer.bias))
