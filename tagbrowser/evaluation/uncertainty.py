"""Bootstrap intervals, and a paired test of each method against a baseline."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from tagbrowser.evaluation.methods import BOUNDS
from tagbrowser.evaluation.tables import Cell, Table, row_name

RESAMPLES = 2000
_BLOCK = 100
_FIGURES = ("mean", "low", "high", "difference", "difference low", "difference high", "p", "p (Holm)")
Key = tuple[str | None, ...]  # ends with the method's name and its features


def bootstrap(values: np.ndarray, seed: int) -> np.ndarray:
    """Return (2, columns): the 95% percentile interval of the mean of each column of (samples, columns)."""
    random, count = np.random.default_rng(seed), len(values)
    draws = (random.multinomial(count, np.full(count, 1 / count), _BLOCK) for _ in range(RESAMPLES // _BLOCK))
    return np.quantile(np.vstack([weights @ values / count for weights in draws]), (0.025, 0.975), axis=0)


def sign_flip(differences: np.ndarray, seed: int) -> np.ndarray:
    """Return each column's two-sided p in Fisher's randomisation test on paired differences."""
    random, seen = np.random.default_rng(seed), np.abs(differences.sum(axis=0)) - 1e-9
    flips = (random.choice((-1.0, 1.0), (_BLOCK, len(differences))) for _ in range(5 * RESAMPLES // _BLOCK))
    as_extreme = np.sum([(np.abs(signs @ differences) >= seen).sum(axis=0) for signs in flips], axis=0)
    return (as_extreme + 1) / (5 * RESAMPLES + 1)


def holm(p: np.ndarray) -> np.ndarray:
    """Correct p-values for multiple testing, by Holm's method."""
    order, found = np.argsort(p, kind="stable"), np.zeros(len(p))
    found[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)), 1)
    return found


def with_uncertainty(
    table: Table,
    scores: Mapping[Key, ArrayLike],
    samples: Sequence[str],
    measures: Sequence[str],
    baselines: Sequence[str | None],
    seed: int,
) -> tuple[Table, Table, Table]:
    """Return three tables: `table` with the first measure's interval and test, all intervals, and all samples.

    `scores` has (samples, measures) for the key that each row starts with. The first of `baselines` in it is used.
    """
    keys, width = list(scores), len(next(iter(scores)))
    # A baseline is a method, which each row meets on its own features, or one row of it.
    names = {row_name(key[-2:]).casefold(): key[-2:] for key in keys} | {str(k[-2]).casefold(): k[-2:-1] for k in keys}
    chosen = next(names[name.casefold()] for name in baselines if name and name.casefold() in names)
    baseline, against = row_name(chosen), [_partner(key, chosen, keys) for key in keys]
    values = np.stack([scores[key] for key in keys], axis=1)
    differences = values - np.stack([scores[other or key] for key, other in zip(keys, against, strict=True)], axis=1)
    own, gaps = (
        bootstrap(each.reshape(len(samples), -1), seed).reshape(2, len(keys), -1) for each in (values, differences)
    )
    p = sign_flip(differences.reshape(len(samples), -1), seed).reshape(len(keys), -1)
    is_tested = np.array([other is not None for other in against])
    corrected = np.ones_like(p)
    corrected[is_tested] = np.apply_along_axis(holm, 0, p[is_tested]) if is_tested.any() else 1

    def figures(at: int, m: int) -> list[Cell]:
        tests = (differences[:, at, m].mean(), *gaps[:, at, m], p[at, m], corrected[at, m])
        interval = (values[:, at, m].mean(), *own[:, at, m])
        return [*map(float, interval), *(float(x) if is_tested[at] else None for x in tests)]

    first = {key: figures(at, 0) for at, key in enumerate(keys)}
    note = f" low and high bound {measures[0]} at 95%; p is its paired test against {baseline}, corrected by Holm."
    head, after = table.header[:width], table.header.index(measures[0]) + 1
    header = (*table.header[:after], "low", "high", "p", *table.header[after:])
    added = (first[cast(Key, tuple(row[:width]))] for row in table.rows)
    rows = [(*row[:after], *more[1:3], more[-1], *row[after:]) for row, more in zip(table.rows, added, strict=True)]
    return (
        replace(table, note=table.note + note, header=header, rows=rows),
        Table(
            f"{table.name}-intervals",
            f"{table.title}: intervals and tests",
            f"From {RESAMPLES:,} resamples of the {len(samples):,} samples. The difference is from {baseline}.",
            (*head, "measure", *_FIGURES),
            [(*key, measure, *figures(at, m)) for at, key in enumerate(keys) for m, measure in enumerate(measures)],
            is_long=True,
        ),
        Table(
            f"{table.name}-samples",
            "",
            "",
            ("sample", *head, *measures),
            [(name, *key, *values[n, at].tolist()) for at, key in enumerate(keys) for n, name in enumerate(samples)],
            is_raw=True,
        ),
    )


def _partner(key: Key, baseline: Key, keys: Sequence[Key]) -> Key | None:
    """Find the baseline's key in the same mode, and on the same features if there is a choice. Bounds have none."""
    rows = [other for other in keys if other[-2:][: len(baseline)] == baseline and other[:-2] == key[:-2]]
    found = max(rows, key=lambda other: other[-1] == key[-1], default=None)
    return None if found == key or key[-2] in BOUNDS else found
