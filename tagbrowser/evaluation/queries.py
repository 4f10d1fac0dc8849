"""Search results of 50 photos whose right clusters are known, as Hirota et al. (2012) use in section 4.2."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from tagbrowser.clustering.paper import MAX_PHOTOS
from tagbrowser.datasets.groupings import Groupings
from tagbrowser.datasets.items import malformed
from tagbrowser.evaluation.corpus import Corpus
from tagbrowser.evaluation.metrics import adjusted_rand

RESULT_SIZE = 50
_LARGEST_GROUP = 0.6  # a keyword whose photos are mostly of one group is not ambiguous


@dataclass(frozen=True, eq=False)
class Query:
    keyword: str  # empty for a draw from all photos
    rows: np.ndarray
    groups: np.ndarray  # (assessors, photos): the name of the right cluster of each


@dataclass(frozen=True)
class Queries:
    queries: tuple[Query, ...]
    with_exposure: bool
    note: str


def draw_queries(corpus: Corpus, count: int, random: np.random.Generator) -> Queries | None:
    """Draw random results, preferring photos with exposure. Return None if too few keyworded photos have groups."""
    groups, names, grouped_by = _groups(corpus)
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
    queries = tuple(Query(keyword, rows, names[groups[rows]][None]) for keyword, rows in draws)
    note = (
        f"{count} results of {RESULT_SIZE} photos: {len(pools)} for keywords that span several groups, and "
        f"{len(at_random)} drawn from all {eligible.sum():,} usable photos. The right clusters are the photos' "
        f"{grouped_by}, {np.mean([len(set(query.groups[0])) for query in queries]):.1f} a result on average."
    )
    return Queries(queries, eligible is exposed, note)


def given_queries(corpus: Corpus, groupings: Groupings) -> Queries:
    """Build the results that people have grouped. Everyone who grouped one must have grouped the same photos."""
    queries = []
    for keyword, by_assessor in groupings.items():
        placed = {
            assessor: {corpus.row_of(file, where): (group, where) for file, (group, where) in each.items()}
            for assessor, each in by_assessor.items()
        }
        places = {row: where for each in placed.values() for row, (_, where) in each.items()}
        for assessor, each in placed.items():
            for row in sorted(places.keys() - each.keys()):
                raise malformed(places[row], f"{assessor} has not grouped {corpus.items[row].file} for “{keyword}”.")
        if not 1 < len(rows := sorted(places)) <= MAX_PHOTOS:
            raise malformed(
                places[rows[0]], f"A result needs from 2 to {MAX_PHOTOS:,} photos; “{keyword}” has {len(rows):,}."
            )
        groups = np.array([[each[row][0] for row in rows] for each in placed.values()])
        queries.append(Query(keyword, np.array(rows), groups))
    agreement = [adjusted_rand(*pair) for query in queries for pair in combinations(query.groups, 2)]
    assessors = {name for each in groupings.values() for name in each}
    note = f"{len(queries)} results, as {len(assessors)} people grouped them."
    note += f" They agree with each other with an ARI of {np.mean(agreement):.3f}." if agreement else ""
    exposed = (corpus.table.exposure[np.concatenate([query.rows for query in queries]), :3] > 0).all(axis=1)
    return Queries(tuple(queries), bool(exposed.mean() > 0.5), note)


def _groups(corpus: Corpus) -> tuple[np.ndarray, np.ndarray, str]:
    """Return each photo's group number (-1 if unknown), the groups' names, and "themes", "folders" or "days"."""
    table = corpus.table
    if any(item.group for item in corpus.items):
        names, kind = np.array([item.group or "" for item in corpus.items]), "themes"
    elif np.ptp(table.folder.codes):
        names, kind = np.array([item.file.rpartition("/")[0] or "." for item in corpus.items]), "folders"
    else:
        days = np.nan_to_num(table.taken).astype("datetime64[s]").astype("datetime64[D]").astype(str)
        names, kind = np.where(np.isnan(table.taken), "", days), "days"
    distinct, numbers = np.unique(names, return_inverse=True)
    return np.where(names == "", -1, numbers), distinct, kind
