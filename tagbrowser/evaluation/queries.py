"""Search results of 50 photos whose right clusters are known, as Hirota et al. (2012) use in section 4.2."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from tagbrowser.evaluation.corpus import Corpus

RESULT_SIZE = 50
_LARGEST_GROUP = 0.6  # a keyword whose photos are mostly of one group is not ambiguous


@dataclass(frozen=True, eq=False)
class Query:
    keyword: str  # empty for a draw from all photos
    rows: np.ndarray
    groups: np.ndarray  # the right cluster of each


@dataclass(frozen=True)
class Queries:
    queries: tuple[Query, ...]
    with_exposure: bool
    note: str


def draw_queries(corpus: Corpus, count: int, random: np.random.Generator) -> Queries | None:
    """None if too few keyworded photos have groups. Photos with exposure are preferred, if there are enough."""
    groups, grouped_by = _groups(corpus)
    usable = (groups >= 0) & np.array([bool(item.keywords) for item in corpus.items])
    exposed = usable & (corpus.table.exposure[:, :3] > 0).all(axis=1)
    for eligible in (exposed, usable):
        if eligible.sum() >= RESULT_SIZE and np.ptp(groups[eligible]):
            break
    else:
        return None
    having = defaultdict(list)
    for row in np.flatnonzero(eligible):
        for keyword in corpus.items[row].keywords:
            having[keyword].append(row)
    ambiguous = [
        (keyword, np.array(rows))
        for keyword, rows in sorted(having.items())
        if len(rows) >= RESULT_SIZE and np.bincount(groups[rows]).max() < _LARGEST_GROUP * len(rows)
    ]
    pools = [ambiguous[at] for at in random.permutation(len(ambiguous))[:count]]
    at_random = [("", np.flatnonzero(eligible))] * (count - len(pools))
    draws = ((keyword, np.sort(random.choice(rows, RESULT_SIZE, replace=False))) for keyword, rows in pools + at_random)
    queries = tuple(Query(keyword, rows, groups[rows]) for keyword, rows in draws)
    note = (
        f"{count} results of {RESULT_SIZE} photos: {len(pools)} for keywords that span several groups, and "
        f"{len(at_random)} drawn from all {eligible.sum():,} usable photos. The right clusters are the photos' "
        f"{grouped_by}, {np.mean([len(set(query.groups)) for query in queries]):.1f} a result on average."
    )
    return Queries(queries, eligible is exposed, note)


def _groups(corpus: Corpus) -> tuple[np.ndarray, str]:
    """A number for each photo, or -1 where its group is unknown, and what the groups are."""
    table = corpus.table
    if any(item.group for item in corpus.items):
        names = np.array([item.group or "" for item in corpus.items])
        return np.where(names == "", -1, np.unique(names, return_inverse=True)[1]), "themes"
    if np.ptp(table.folder.codes):
        return table.folder.codes.astype(int), "folders"
    return np.where(np.isnan(table.taken), -1, np.unique(table.taken // 86400, return_inverse=True)[1]), "days"
