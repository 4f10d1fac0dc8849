"""Algorithm 2 of Hirota et al. (2012): correct the estimates of photos that look unlike the others with a tag."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from tagbrowser.clustering.distances import ImageDistance
from tagbrowser.clustering.estimation import Estimates, average_exposure
from tagbrowser.clustering.maxmin import maxmin
from tagbrowser.core.parameters import Preset, number


@dataclass(frozen=True)
class Noise(Preset):
    alpha: float = number(0.25, 0, 1, "An estimated tag is removed in clusters below this share of its photos")
    beta: float = number(0.5, 0, 1, "Estimated exposure is refined in clusters below this share of a tag's photos")


def remove_noise(
    image: ImageDistance,
    tags: csr_array,
    exposure: np.ndarray,
    estimates: Estimates,
    random: np.random.Generator,
    parameters: Noise = Noise(),
) -> Estimates:
    """Cluster each tag's photos by Maxmin. In small clusters, drop that tag's estimates and refine estimated exposure.

    `tags` (n, tags) and `exposure` (n, 4) are what is recorded, which never changes. Refined exposure is the
    average of what the cluster records; if several tags refine one photo, the last column stands.
    Setting alpha and beta to 0 turns this off. Costs one Maxmin for each tag that touches an estimate.
    """
    carriers, guessed_tags = (tags + estimates.tags).tocsc(), estimates.tags.tocsc(copy=True)
    carriers.sort_indices()
    refined, exposure_from = estimates.exposure.copy(), dict(estimates.exposure_from)
    guessed = np.isfinite(estimates.exposure)
    refinable = guessed.any(axis=1) & (parameters.beta > 0)
    starts = random.random(tags.shape[1])
    removable = (np.diff(guessed_tags.indptr) > 0) & (parameters.alpha > 0)
    for tag in np.flatnonzero(removable | (refinable @ carriers > 0)):
        rows = carriers.indices[carriers.indptr[tag] : carriers.indptr[tag + 1]]
        rows = rows[image.present[rows]]
        if len(rows) < 2:
            continue
        labels = maxmin(image.pairs, rows, image.mean_from_average(rows), int(starts[tag] * len(rows)))
        sizes = np.bincount(labels)[labels]
        span = slice(guessed_tags.indptr[tag], guessed_tags.indptr[tag + 1])
        guessed_tags.data[span] *= ~np.isin(guessed_tags.indices[span], rows[sizes < parameters.alpha * len(rows)])
        for at in np.flatnonzero((sizes < parameters.beta * len(rows)) & refinable[rows]):
            row, cluster = rows[at], rows[labels == labels[at]]
            sources = cluster[np.isfinite(exposure[cluster][:, guessed[row]]).all(axis=1)]
            if len(sources):
                refined[row, guessed[row]] = average_exposure(exposure[sources])[guessed[row]]
                exposure_from[int(row)] = sources
    guessed_tags.eliminate_zeros()
    kept = guessed_tags.tocsr()
    tags_from = {row: others for row, others in estimates.tags_from.items() if kept.indptr[row] < kept.indptr[row + 1]}
    return Estimates(kept, refined, tags_from, exposure_from)
