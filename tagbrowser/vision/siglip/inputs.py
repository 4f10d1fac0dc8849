"""Pictures and texts in the form that the towers take."""

import unicodedata
from pathlib import Path

import numpy as np
from PIL import Image

from tagbrowser.errors import ModelError
from tagbrowser.vision.siglip import layout

SIDE = 224
TOKENS = 64
MAX_CHARACTERS = 4000  # more than TOKENS tokens can hold
_WORD_START = "\N{LOWER ONE EIGHTH BLOCK}"  # in a token


def pixels(picture: Image.Image) -> np.ndarray:
    """Squash the whole picture into a square, as in the model's training."""
    return np.asarray(picture.resize((SIDE, SIDE), Image.Resampling.BILINEAR))


def token_table_type(width: int) -> np.dtype:
    return np.dtype([("step", "<f4", (1,)), ("levels", "i1", (width,))])


class Tokens:
    """Turns texts into token embeddings. The table has 256,000 rows and few are used, so it is memory-mapped."""

    def __init__(self, installation: Path) -> None:
        import sentencepiece

        # Given as bytes, because SentencePiece cannot open every Unicode path on Windows.
        self._pieces = sentencepiece.SentencePieceProcessor(model_proto=(installation / layout.TOKENIZER).read_bytes())
        self._table = installation / layout.TOKEN_TABLE

    def ids(self, text: str) -> list[int]:
        """Tokenise a text in lower case, cut or padded to TOKENS, as in the model's training."""
        clean = unicodedata.normalize("NFC", text[:MAX_CHARACTERS]).lower().encode(errors="replace")
        ids = [*self._pieces.encode(clean)[: TOKENS - 1], self._pieces.eos_id()]
        return ids + [self._pieces.pad_id()] * (TOKENS - len(ids))

    def usual_spelling(self, word: str) -> str | None:
        """Return a word in lower case or capitalised, whichever is the commoner token, or None if neither is one."""
        ids = {form: self._pieces.piece_to_id(_WORD_START + form) for form in (word.lower(), word.capitalize())}
        return min((form for form in ids if ids[form] != self._pieces.unk_id()), key=ids.__getitem__, default=None)

    def rows(self, text: str) -> np.ndarray:
        try:
            # Mapped anew each time: a map that is kept comes to hold most of the table in memory.
            found = np.load(self._table, mmap_mode="r")[self.ids(text)]
        except (OSError, ValueError, EOFError) as error:
            raise ModelError(f"The model's token table cannot be read: {error}") from error
        return found["levels"] * found["step"]
