"""Finding words and numbers in the text that was read in photos, which may have a letter wrong."""

import re

import numpy as np

from tagbrowser.core.snapshot import PhotoTable
from tagbrowser.core.text import UNSPACED, fold_words
from tagbrowser.searching.lookups import Lookups

# The probability that a photo has the words, by how they were found. The last is too low for a sure match.
_EXACT, _RUN_TOGETHER, _MISREAD, _ANOTHER = 0.98, 0.8, 0.6, 0.3
_FEWEST_INEXACT = 4  # characters. Anything shorter is in too many words, or a slip away from them.
_MOST_WORDS = 6


def text_probabilities(photos: PhotoTable, lookups: Lookups, text: str, is_common: bool) -> np.ndarray:
    """Return the probability that each row has a text written in it. `is_common` says that it is of everyday words."""
    found, words = np.zeros(len(photos), np.float32), fold_words(text).split()
    if not 0 < len(words) <= _MOST_WORDS:
        return found
    wanted, is_prefix = "".join(words), text.endswith("*")
    # Whoever asks for a beach wants no sign that says "teach". With one character wrong, one half is intact.
    may_differ = len(wanted) >= _FEWEST_INEXACT and not is_common
    parts = [wanted[: len(wanted) // 2], wanted[len(wanted) // 2 :]] if may_differ else [wanted]
    before, after = (r"\d" if end.isdigit() else r"[^\d\s]" for end in (wanted[0], wanted[-1]))
    whole = re.compile(f"(?<!{before})" + r"\s?".join(map(re.escape, words)) + ("" if is_prefix else f"(?!{after})"))
    chances = {}
    for photo, sure, unsure in lookups.read_text(parts):
        if whole.search(sure) or whole.search(unsure) or (UNSPACED.search(wanted) and wanted in sure + unsure):
            chances[photo] = _EXACT
        elif may_differ:
            is_exact = wanted.isdigit() or len(wanted) == _FEWEST_INEXACT  # runner 1235 is not runner 1234
            chances[photo] = max(_inexact(wanted, sure, is_exact), _inexact(wanted, unsure, False))
    rows = photos.rows(list(chances))
    found[rows] = [chances[photo] for photo in photos.ids[rows].tolist()]
    return found


def _inexact(wanted: str, lines: str, is_exact: bool) -> float:
    """Look for a word inside a longer one, or with a character wrong. If it `is_exact`, those are other words."""
    from rapidfuzz import process
    from rapidfuzz.distance import Levenshtein

    joined = lines.replace(" ", "")
    if wanted in joined:
        return _ANOTHER if is_exact else _RUN_TOGETHER
    close = process.extract(wanted, lines.split() + joined.split(), scorer=Levenshtein.distance, score_cutoff=1)
    if any(wanted.isdigit() and not word.isdigit() for word, _, _ in close):  # 1O44
        return _MISREAD
    return 0 if not close else _ANOTHER if is_exact else _MISREAD
