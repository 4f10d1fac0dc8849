"""Pearson correlation between feature vectors: Li et al. (2013), section 4.1."""

import numpy as np

_BLOCK = 4096


def spreads(features: np.ndarray) -> np.ndarray:
    """Return the length of each row less its mean. Works in blocks, so that no copy of `features` is made."""
    lengths = np.zeros(len(features), np.float32)
    for start in range(0, len(features), _BLOCK):
        lengths[start : start + _BLOCK] = np.linalg.norm(_centred(features[start : start + _BLOCK]), axis=1)
    return lengths


def pearson(queries: np.ndarray, features: np.ndarray, lengths: np.ndarray | None = None) -> np.ndarray:
    """Return the correlations (queries, photos), clipped to 0..1; 0 where a vector is constant.

    `lengths` is `spreads(features)`, for callers that ask many times. A centred query sums to zero, so
    the photos need no centring and the whole costs one matrix product.
    """
    if lengths is None:
        lengths = spreads(features)
    centred = _centred(queries)
    centred *= _inverse(np.linalg.norm(centred, axis=1))[:, None]
    correlations = centred @ features.T
    correlations *= _inverse(lengths)
    return np.clip(correlations, 0, 1, out=correlations)


def _centred(rows: np.ndarray) -> np.ndarray:
    return (rows - rows.mean(axis=1, keepdims=True, dtype=np.float64)).astype(np.float32)


def _inverse(lengths: np.ndarray) -> np.ndarray:
    return np.divide(1, lengths, out=np.zeros_like(lengths), where=lengths > 1e-12)
