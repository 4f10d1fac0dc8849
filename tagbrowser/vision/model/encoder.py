"""Pictures and texts as unit vectors in one space."""

import os
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from tagbrowser.vision.model import inputs, layout, runtime


class Encoder:
    def __init__(self, folder: Path) -> None:
        self.workers = os.cpu_count() or 1
        self._folder = folder
        self._lock = threading.Lock()
        self._image: Any = None
        self._text: Any = None

    def embed_pictures(self, pictures: Sequence[Image.Image]) -> np.ndarray:
        with self._lock:
            self._image = self._image or runtime.open_session(self._folder / "image.onnx")
        return _unit([self._image.run(None, {"input": inputs.pixels(picture)})[0] for picture in pictures])

    def embed_texts(self, texts: Sequence[str]) -> np.ndarray:
        with self._lock:
            self._text = self._text or (
                runtime.open_session(self._folder / "text.onnx"),
                inputs.Tokenizer(self._folder / layout.TOKENIZER),
                np.load(self._folder / layout.TOKEN_TABLE, mmap_mode="r"),
            )
        session, tokenizer, table = self._text
        rows = (table[tokenizer.ids(text)] for text in texts)
        return _unit([session.run(None, {"input": row["values"] * row["scale"]})[0] for row in rows])


def _unit(rows: list[np.ndarray]) -> np.ndarray:
    vectors = np.array(rows, np.float32).reshape(-1, 768)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
