"""Finds wrong labels in a set with one label a photo, where the labels exclude each other.

A linear classifier predicts each photo's class with that photo left out. A model of label noise then weighs two
explanations of a disagreement: the classifier erred, or the label is wrong. Its three numbers are fitted to each set
by maximum likelihood, so a set whose classes the pictures do not tell apart raises no doubts. The cost is O(n d²).
"""

from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from tagbrowser.core.packed import Packed
from tagbrowser.core.snapshot import Snapshot
from tagbrowser.progress import Job
from tagbrowser.records import Finding

_ONE_LABEL = 0.9  # the share of a set's labelled photos that have just one
_FEWEST = 4  # photos of a class, or it cannot be learned
_SHRINKAGES = (0.1, 0.3, 1.0, 3.0, 10.0, 30.0)  # of the covariance towards a sphere; each is tried
_BLOCK, _FITTED_ON, _RIVALS = 4096, 5000, 20
_NOISE = (0.03, 0.3)  # the share of wrong labels. Public test sets average 3% (Northcutt, Athalye and Mueller, 2021).
DOUBTED_BELOW = 0.5  # more likely wrong than right


@dataclass(frozen=True)
class Labelled:
    """An imported dataset."""

    labels: Set[str]  # as keywords
    earlier: Mapping[int, Sequence[str]]  # for each of its photos, by id, the keywords that it had before


@dataclass(frozen=True)
class Judged:
    """The photos and labels that were judged as classes, and so need no other judgement."""

    sets: Sequence[tuple[set[int], set[str]]] = ()

    def leaves(self, finding: Finding) -> bool:
        return not any(finding.photo in photos and finding.keyword in labels for photos, labels in self.sets)


def mislabelled(
    snapshot: Snapshot, rows: np.ndarray, datasets: Sequence[Labelled], job: Job
) -> tuple[list[Finding], Judged]:
    """Judge those of `rows` that are in a set with one label a photo, each with the label that it should have."""
    findings, judged, ids = dict[tuple[int, str], Finding](), [], snapshot.photos.ids
    for members, columns, is_imported in _sets(snapshot, rows, datasets):
        if not (is_asked := np.isin(members, rows)).any():
            continue
        job.report("Checking the labels", 0, 0)
        used, labels = np.unique(columns, return_inverse=True)
        names = [snapshot.keywords.entries[column].path for column in used.tolist()]
        right, instead = label_chances(snapshot.features.vectors, members, labels)
        is_wrong = (
            is_asked & (right < DOUBTED_BELOW) & (is_imported | ~_is_of_its_day(snapshot.photos.taken[members], labels))
        )
        for at in np.flatnonzero(is_wrong).tolist():
            photo, name = int(ids[members[at]]), names[labels[at]]
            findings[photo, name] = Finding(photo, name, "doubtful", names[instead[at]], float(right[at]))
        judged.append((set(ids[members].tolist()), set(names)))
    return list(findings.values()), Judged(judged)


def _sets(
    snapshot: Snapshot, rows: np.ndarray, datasets: Sequence[Labelled]
) -> Iterator[tuple[np.ndarray, np.ndarray, bool]]:
    """Yield each set's rows, the column of each one's label, and whether it is an imported dataset."""
    table = snapshot.keywords
    imported = np.zeros(len(snapshot.photos.ids), bool)
    for dataset in _joined(datasets):
        imported[members := snapshot.photos.rows(sorted(dataset.earlier))] = True
        if found := _one_each(snapshot, members, _labels_on(snapshot, members, dataset)):
            yield *found, True
    for members in (np.flatnonzero(~imported), rows[~imported[rows]]):  # the library, or else just the folder
        if found := _one_each(snapshot, members, table.assigned[members]):
            yield *found, False
            return


def _joined(datasets: Sequence[Labelled]) -> list[Labelled]:
    """Join the datasets that mostly share their labels, as the parts of one do."""
    found: list[Labelled] = []
    for each in datasets:
        alike = (at for at, other in enumerate(found) if 2 * len(other.labels & each.labels) > len(each.labels))
        if (at := next(alike, None)) is None:
            found.append(each)
        else:
            found[at] = Labelled(found[at].labels | each.labels, {**each.earlier, **found[at].earlier})
    return found


def _labels_on(snapshot: Snapshot, rows: np.ndarray, dataset: Labelled) -> csr_array:
    """Return the photos' labels as an export has them: an earlier keyword counts only where there is no other."""
    table, held = snapshot.keywords, []
    for row, photo in zip(rows.tolist(), snapshot.photos.ids[rows].tolist(), strict=True):
        labels = [column for column in table.on(row).tolist() if table.entries[column].path in dataset.labels]
        held.append([each for each in labels if table.entries[each].path not in dataset.earlier[photo]] or labels)
    columns, starts = np.array([each for some in held for each in some], int), np.cumsum([0, *map(len, held)])
    return csr_array((np.ones(len(columns)), columns, starts), (len(rows), len(table.entries)))


def _one_each(snapshot: Snapshot, rows: np.ndarray, held: csr_array) -> tuple[np.ndarray, np.ndarray] | None:
    """Return the photos with one label of a learnable class, and its column, if nearly all have just one."""
    sizes = np.diff(held.indptr)
    if not sizes.any() or np.mean(sizes[sizes > 0] == 1) < _ONE_LABEL:
        return None
    single = np.flatnonzero((sizes == 1) & snapshot.features.present[rows])
    labels = held.indices[held.indptr[single]]
    is_learnable = np.bincount(labels)[labels] >= _FEWEST
    return (rows[single[is_learnable]], labels[is_learnable]) if len(set(labels[is_learnable])) > 1 else None


def _is_of_its_day(taken: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Mask the photos whose label most of their day has. It may name the occasion, which no picture contradicts."""
    days = np.unique(np.nan_to_num(taken // 86400), return_inverse=True)[1]
    pairs = np.unique(days * (labels.max() + 1) + labels, return_inverse=True)[1]
    alike = np.bincount(pairs)[pairs]
    return ~np.isnan(taken) & (alike > 1) & (2 * alike > np.bincount(days)[days])


def label_chances(vectors: np.ndarray | Packed, rows: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the probability that each label is right, and the likeliest other class. Classes count from 0."""
    classifier = _Classifier(vectors, rows, labels)
    sample = np.unique(np.linspace(0, len(rows) - 1, _FITTED_ON).astype(int))
    fits = [
        (*_fitted(*classifier.left_out(sample, shrinkage)[:2], classifier.classes), shrinkage)
        for shrinkage in _SHRINKAGES
    ]
    _, numbers, shrinkage = min(fits, key=lambda fit: fit[0])
    right, instead = np.zeros(len(rows)), np.zeros(len(rows), int)
    for start in range(0, len(rows), _BLOCK):
        at = np.arange(start, min(start + _BLOCK, len(rows)))
        scores, sizes, rivals = classifier.left_out(at, shrinkage)
        if_right, if_wrong = _likelihoods(numbers, scores, sizes, classifier.classes)
        right[at], instead[at] = if_right / (if_right + if_wrong), rivals[:, 1]
    return right, instead


class _Classifier:
    """Regularised linear discriminant analysis, whose leave-one-out distances to the classes have a closed form."""

    def __init__(self, vectors: np.ndarray | Packed, rows: np.ndarray, labels: np.ndarray) -> None:
        self._vectors, self._rows, self._labels, self._sizes = vectors, rows, labels, np.bincount(labels)
        self.classes, width = len(self._sizes), vectors.shape[1]
        gram, sums = np.zeros((width, width)), np.zeros((self.classes, width))
        for at in np.array_split(np.arange(len(rows)), len(rows) // _BLOCK + 1):
            block = vectors[rows[at]]
            gram += block.T @ block
            sums += csr_array((np.ones(len(at)), (labels[at], np.arange(len(at)))), (self.classes, len(at))) @ block
        means = sums / self._sizes[:, None]
        spreads, basis = np.linalg.eigh(gram - means.T @ sums)  # of the scatter within the classes
        self._spreads, self._basis = np.maximum(spreads, 0), basis.astype(np.float32)
        self._means = means @ basis

    def left_out(self, at: np.ndarray, shrinkage: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the scores, sizes and numbers of each photo's class and then of its k best rivals."""
        scale = (self._spreads + shrinkage * max(self._spreads.mean(), 1e-9)) ** -0.5
        points, means = self._vectors[self._rows[at]] @ self._basis * scale, self._means * scale
        own, each = self._labels[at], np.arange(len(at))
        offsets, growth = points - means[own], (self._sizes[own] / (self._sizes[own] - 1))[:, None]
        distances = (points**2).sum(axis=1)[:, None] - 2 * points @ means.T + (means**2).sum(axis=1)
        overlaps, own_distance = (offsets * points).sum(axis=1)[:, None] - offsets @ means.T, distances[each, own, None]
        distances += growth * overlaps**2 / np.maximum(1 - growth * own_distance, 1e-6)  # Sherman and Morrison
        distances[each, own] *= growth[:, 0] ** 2  # its class's mean moves away from it
        ranked = np.argsort(np.where(own[:, None] == np.arange(self.classes), -1, distances), axis=1)[:, : _RIVALS + 1]
        usual = max(self._spreads @ scale**2 / len(self._rows), 1e-12)  # the mean distance to one's own class
        return -np.take_along_axis(distances, ranked, 1) / usual, self._sizes[ranked], ranked


def _likelihoods(
    numbers: np.ndarray, scores: np.ndarray, sizes: np.ndarray, classes: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the chance of each given label by being right, and by being a slip from some other class."""
    sharpness, size_weight, noise = numbers
    logits = sharpness * scores + size_weight * np.log(sizes)
    weights = np.exp(logits - logits.max(axis=1, keepdims=True))
    own = weights[:, 0] / weights.sum(axis=1)
    return (1 - noise) * own, noise * (1 - own) / (classes - 1)


def _fitted(scores: np.ndarray, sizes: np.ndarray, classes: int) -> tuple[float, np.ndarray]:
    """Fit the softmax's sharpness, the weight of a class's size, and the rate of wrong labels. Return the loss too."""
    from scipy.optimize import minimize  # slow to import

    def loss(numbers: np.ndarray) -> float:
        return -float(np.log(np.add(*_likelihoods(numbers, scores, sizes, classes))).mean())

    found = minimize(loss, np.array([10, 0, 0.05]), bounds=[(0, 300), (-2, 2), _NOISE])
    return found.fun, found.x
