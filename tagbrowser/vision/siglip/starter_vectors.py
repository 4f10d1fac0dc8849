"""The starter vocabulary's text vectors, kept in the model's folder."""

import zipfile
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from tagbrowser.core.files import replacing
from tagbrowser.core.models import Model
from tagbrowser.errors import ModelError

_NAME = "starter-vectors.npz"


def load(folder: Path, model: Model) -> dict[str, np.ndarray]:
    """Empty if there is no usable file: the vectors can always be computed again."""
    try:
        with (folder / _NAME).open("rb") as file, np.load(file) as stored:
            if stored["model"] != model.id:
                return {}
            return dict(zip(stored["texts"].tolist(), stored["vectors"], strict=True))
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
        return {}


def save(folder: Path, model: Model, vectors: Mapping[str, np.ndarray]) -> None:
    try:
        with replacing(folder / _NAME) as file:
            np.savez(file, model=model.id, texts=list(vectors), vectors=np.array(list(vectors.values()), np.float16))
    except OSError as error:
        raise ModelError(f"Cannot write in {folder}: {error.strerror}.") from error


def remove(folder: Path) -> None:
    (folder / _NAME).unlink(missing_ok=True)
