"""The tag filter of Li et al. (2013), section 4.1: frequent English nouns only.

It drops names, most places and every other language, so it belongs to the paper's preset alone.
"""

import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from tagbrowser.core import arrays
from tagbrowser.core.keywords import leaf
from tagbrowser.core.parameters import Preset, number
from tagbrowser.core.plurals import singular
from tagbrowser.errors import InputError
from tagbrowser.ranking.graph import PAPER_PHOTOS

INSTALLED_WORDNET = Path("/usr/share/wordnet")


@dataclass(frozen=True)
class TagFilter(Preset):
    min_uses: int = number(
        20, 1, 1000, "Rarer tags are dropped", lambda photos: min(max(round(20 * photos / PAPER_PHOTOS), 2), 20)
    )


@dataclass(frozen=True, eq=False)
class Filtered:
    tags: csr_array  # the same shape as before; the spellings of one tag are all in the column of the most used
    column: np.ndarray  # (tags,) the column that each went to, or -1 if it was dropped


def read_nouns(folder: Path | None = None) -> frozenset[str]:
    """Read WordNet's nouns and their irregular plurals, from `folder`, else WNSEARCHDIR, else Debian's copy."""
    folder = Path(folder or os.environ.get("WNSEARCHDIR") or INSTALLED_WORDNET)
    if (folder / "dict").is_dir():  # as Princeton's archive unpacks
        folder /= "dict"
    try:
        lines = [
            line
            for name in ("index.noun", "noun.exc")
            for line in (folder / name).read_text(encoding="utf-8-sig", errors="replace").splitlines()
        ]
    except OSError as error:
        raise InputError(
            f"The paper's tag filter needs WordNet, but {error.filename} cannot be read. "
            "Install wordnet-base, or name a folder that holds index.noun and noun.exc."
        ) from error
    # The licence at the top of the index is indented.
    return frozenset(line.split(maxsplit=1)[0] for line in lines if line[:1].strip())


def spelling(tag: str) -> str:
    """Return a keyword's last level, in lower case and without spaces."""
    return "".join(leaf(tag).lower().split())


def is_noun(word: str, nouns: Collection[str]) -> bool:
    return any(map(str.isalpha, word)) and (word in nouns or singular(word) in nouns)


def filter_tags(
    tags: Any, names: Sequence[str], nouns: Collection[str], parameters: TagFilter = TagFilter()
) -> Filtered:
    """Merge the spellings in a (photos, tags) matrix and empty the columns that fail. One pass over the matrix."""
    tags = arrays.ones(tags)
    if tags.shape[1:] != (len(names),):
        raise InputError(f"There are {len(names):,} names, but the tags have the shape {tags.shape}.")
    column = np.full(len(names), -1)
    most_used: dict[str, int] = {}
    for at in np.argsort(-tags.sum(axis=0), kind="stable"):
        if is_noun(word := spelling(names[at]), nouns):
            column[at] = most_used.setdefault(word, at)
    uses = _moved(tags, column).sum(axis=0)
    column[uses[column] < parameters.min_uses] = -1
    return Filtered(_moved(tags, column), column)


def _moved(tags: csr_array, column: np.ndarray) -> csr_array:
    kept = np.flatnonzero(column >= 0)
    move = csr_array((np.ones(len(kept)), (kept, column[kept])), shape=(len(column), len(column)))
    return (tags @ move != 0).astype(np.float32)
