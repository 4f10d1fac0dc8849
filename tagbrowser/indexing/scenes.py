"""Makes one result for a video from those of its scenes."""

from collections.abc import Sequence

import numpy as np

from tagbrowser.catalog.features import OfVideo
from tagbrowser.core.models import Model
from tagbrowser.core.regions import SAME_PERSON, DetectedFace


def vectors(model: Model, scenes: Sequence[tuple[float, np.ndarray]]) -> OfVideo:
    mean = np.mean([vector for _, vector in scenes], axis=0)
    return OfVideo(mean / (np.linalg.norm(mean) or 1), scenes) if model.is_embedding else OfVideo(mean, ())


def faces(scenes: Sequence[tuple[float, Sequence[DetectedFace]]]) -> list[DetectedFace]:
    """Keep each person once, where their face is largest. Two faces in one frame are two people, however alike."""
    kept: list[tuple[float, DetectedFace]] = []
    for at, face in sorted(((at, face) for at, found in scenes for face in found), key=lambda pair: -pair[1].box.area):
        if not any(when != at and other.vector @ face.vector >= SAME_PERSON for when, other in kept):
            kept.append((at, face))
    return sorted((face for _, face in kept), key=lambda face: face.box)
