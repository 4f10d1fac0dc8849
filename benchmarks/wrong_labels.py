"""How well the audit finds wrong labels in a set with one label a photo, beside cleanlab on the same vectors.

    uv run --with cleanlab python -m benchmarks.wrong_labels CATALOGUE DATASET

DATASET has `photos/`, which CATALOGUE has indexed, and `truth.jsonl`. A photo's class is its `theme`, or its only
strict concept. Classes and photos are drawn at random, and a share of the labels is changed to another class. cleanlab
gets the five-fold probabilities of a tuned logistic regression. Each cell is recall/precision; "first" flags as many
photos as there are wrong labels.
"""

import argparse
import json
import warnings
from pathlib import Path

import numpy as np
from cleanlab.filter import find_label_issues
from cleanlab.rank import get_label_quality_scores
from sklearn.linear_model import LogisticRegressionCV
from sklearn.model_selection import cross_val_predict

from tagbrowser.library import Library
from tagbrowser.suggesting.classes import DOUBTED_BELOW, label_chances

# Classes, photos of each, the share of wrong labels, and draws
SETS = (
    (6, 6, 0.1, 20),
    (3, 20, 0.05, 20),
    (6, 30, 1 / 30, 20),
    (6, 30, 0.1, 10),
    (12, 50, 0.05, 4),
    (45, 100, 0.05, 1),
)


def labelled_vectors(catalogue: Path, dataset: Path) -> tuple[np.ndarray, np.ndarray]:
    classes = {}
    for row in map(json.loads, (dataset / "truth.jsonl").read_text().splitlines()):
        if len(labels := [row["theme"]] if "theme" in row else row["concepts_strict"]) == 1:
            classes[str((dataset / "photos" / row["file"]).resolve())] = labels[0]
    with Library(catalogue) as library:
        snapshot = library.snapshot()
        photos = [photo for photo in library.photos(snapshot.photos.ids) if photo.path in classes]
    vectors = snapshot.features.vectors[snapshot.photos.rows([photo.id for photo in photos])]
    return vectors, np.unique([classes[photo.path] for photo in photos], return_inverse=True)[1]


def by_cleanlab(vectors: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    model = LogisticRegressionCV(Cs=[1, 10, 100, 1000], cv=3, scoring="neg_log_loss", max_iter=300)
    chances = cross_val_predict(model, vectors, labels, cv=5, method="predict_proba")
    return find_label_issues(labels, chances, n_jobs=1), get_label_quality_scores(labels, chances)


def figures(flagged: np.ndarray, wrong: np.ndarray) -> str:
    return f"{flagged[wrong].mean():.2f}/{wrong[flagged].sum() / max(flagged.sum(), 1):.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("catalogue", type=Path)
    parser.add_argument("dataset", type=Path)
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    vectors, truth = labelled_vectors(args.catalogue, args.dataset)
    for count, each, share, draws in SETS:
        if len(large := np.flatnonzero(np.bincount(truth) >= 0.9 * each)) < count:
            continue
        runs = []
        for random in map(np.random.default_rng, range(100, 100 + draws)):
            drawn = random.permutation(large)[:count]
            rows = np.concatenate([random.permutation(np.flatnonzero(truth == one))[:each] for one in drawn])
            labels = np.unique(truth[rows], return_inverse=True)[1]
            wrong = random.permutation(len(rows)) < round(share * len(rows))
            labels = (labels + wrong * random.integers(1, count, len(rows))) % count
            ours, (theirs, quality) = label_chances(vectors, rows, labels)[0], by_cleanlab(vectors[rows], labels)
            first = [np.argsort(np.argsort(scores)) < wrong.sum() for scores in (ours, quality)]
            runs.append(np.array([wrong, ours < DOUBTED_BELOW, theirs, *first]))
        wrong, *flags = np.hstack(runs)
        names = ("ours", "cleanlab", "our first", "cleanlab's first")
        cells = (f"{name} {figures(flagged, wrong)}" for name, flagged in zip(names, flags, strict=True))
        print(f"{count} classes of {each}, {share:.0%} wrong:", "; ".join(cells), flush=True)


if __name__ == "__main__":
    main()
