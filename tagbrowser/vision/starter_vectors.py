"""The starter vocabulary's text vectors, kept in the model's folder."""

import os
import zipfile
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from tagbrowser.errors import ModelError
from tagbrowser.vision.model.install import MODEL_ID

_NAME = "starter-vectors.npz"


def load(folder: Path) -> dict[str, np.ndarray]:
    """Empty if there is no usable file: the vectors can always be computed again."""
    try:
        with (folder / _NAME).open("rb") as file, np.load(file) as stored:
            if stored["model"] != MODEL_ID:
                return {}
            return dict(zip(stored["texts"].tolist(), stored["vectors"], strict=True))
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
        return {}


def save(folder: Path, vectors: Mapping[str, np.ndarray]) -> None:
    partial = folder / f"{_NAME}.partial"
    try:
        with partial.open("wb") as file:
            np.savez(file, model=MODEL_ID, texts=list(vectors), vectors=np.array(list(vectors.values()), np.float16))
        os.replace(partial, folder / _NAME)
    except OSError as error:
        partial.unlink(missing_ok=True)
        raise ModelError(f"Cannot write in {folder}: {error.strerror}.") from error


def remove(folder: Path) -> None:
    (folder / _NAME).unlink(missing_ok=True)
