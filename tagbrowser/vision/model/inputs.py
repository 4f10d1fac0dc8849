"""Pictures and texts in the form that the towers take."""

from pathlib import Path

import numpy as np
from PIL import Image

SIDE = 224
TOKENS = 64


def pixels(picture: Image.Image) -> np.ndarray:
    return np.asarray(picture.resize((SIDE, SIDE), Image.Resampling.BILINEAR))


class Tokenizer:
    def __init__(self, file: Path) -> None:
        import sentencepiece

        self._pieces = sentencepiece.SentencePieceProcessor(model_proto=file.read_bytes())

    def ids(self, text: str) -> list[int]:
        ids = [*self._pieces.encode(text.lower())[: TOKENS - 1], self._pieces.eos_id()]
        return ids + [self._pieces.pad_id()] * (TOKENS - len(ids))
