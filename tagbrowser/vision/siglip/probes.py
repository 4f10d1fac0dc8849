"""Inputs with their float32 answers, which show whether a graph computes rightly on this computer."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from tagbrowser.vision.runtime import Session
from tagbrowser.vision.siglip.inputs import SIDE

MIN_COSINE = 0.997  # photos stray about three times as far as the probes, and must reach 0.99
TEXTS = ("sunset", "a photo of a dog running on the beach", "Schnee in den Bergen", "東京の夜景")


@dataclass(frozen=True)
class Probes:
    inputs: np.ndarray
    answers: np.ndarray

    def cosine(self, session: Session) -> float:
        """Return the mean cosine between the output of `session` and the answers."""
        return float((answers(session, self.inputs) * self.answers).sum(axis=1).mean())

    def save_first(self, graph: Path) -> None:
        """Save one probe, to be repeated at every load in case the folder has moved to another processor."""
        np.savez(graph.with_suffix(".npz"), inputs=self.inputs[:1], answers=self.answers[:1])


def answers(session: Session, inputs: np.ndarray) -> np.ndarray:
    return np.array([session.embed(item) for item in inputs])


def saved(graph: Path) -> Probes:
    with np.load(graph.with_suffix(".npz")) as arrays:
        return Probes(arrays["inputs"], arrays["answers"])


def pictures(count: int = 4) -> np.ndarray:
    """Draw coloured discs on a smooth ground, with grain, for a photo's mix of edges, gradients and noise."""
    random = np.random.default_rng(0)
    drawn = []
    for _ in range(count):
        ground = Image.fromarray(random.integers(256, size=(3, 3, 3), dtype=np.uint8))
        picture = ground.resize((SIDE, SIDE), Image.Resampling.BICUBIC)
        for x, y, radius, *colour in random.integers(SIDE, size=(12, 6)).tolist():
            ImageDraw.Draw(picture).circle((x, y), 4 + radius // 6, tuple(colour))
        drawn.append(np.asarray(picture) + random.normal(0, 4, (SIDE, SIDE, 3)))
    return np.clip(drawn, 0, 255).astype(np.uint8)
