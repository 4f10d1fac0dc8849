"""Search, clusters and estimated exposure."""

from collections import Counter, defaultdict
from math import log2
from statistics import fmean, median

import numpy as np

from benchmarks.quality.trial import Trial
from tagbrowser.evaluation.metrics import adjusted_rand, average_precision
from tagbrowser.records import EXPOSURE_FIELDS
from tagbrowser.searching.query import quote_filter
from tagbrowser.settings import SearchOptions

AS_TYPED = {"male": "man", "female": "woman"}


def search(trial: Trial) -> dict[str, float]:
    """The best thousand for each strict concept's name, against the photos that have the concept."""
    showing = defaultdict(set)
    for id_, item in trial.items.items():
        for concept in item.strict:
            showing[concept].add(id_)
    found = {
        name: trial.library.search(AS_TYPED.get(name, name), options=SearchOptions(limit=1000)) for name in showing
    }
    ranked = {name: results.ids[np.argsort(results.ranks)].tolist() for name, results in found.items()}
    return {
        "searches": len(found),
        "mean average precision": fmean(average_precision(ranked[n], showing[n]) for n in found),
    }


def cluster(trial: Trial) -> dict[str, float]:
    """The clusters of each keyword's photos against their themes, if they are 50 to 300 and no theme has 60%."""
    scores = []
    for entry, count in trial.library.keywords().items():
        if 50 <= count <= 300:
            results = trial.library.search(quote_filter("keyword", entry.path))
            themes = [trial.items[id_].group for id_ in results.ids.tolist()]
            found = [at for at, section in enumerate(results.sections) for _ in range(section.start, section.stop)]
            if max(Counter(themes).values()) < 0.6 * len(themes):
                scores.append(adjusted_rand(np.unique(themes, return_inverse=True)[1], np.array(found)))
    return {"searches": len(scores), "adjusted Rand index": fmean(scores)}


def exposure(trial: Trial) -> dict[str, float]:
    """Where files lack it: the error in stops over that of the library's median, and how often the range holds."""
    photos = trial.library.photos(trial.items)
    guesses, ratios, inside = trial.library.estimates(list(trial.items)), [], []
    for name in EXPOSURE_FIELDS:
        usual = median(value for photo in photos if (value := getattr(photo.facts.exposure, name)))
        pairs = [
            (g.exposure[name], getattr(trial.items[i].exposure, name)) for i, g in guesses.items() if name in g.exposure
        ]
        ratios.append(
            sum(abs(log2(g.value / true)) for g, true in pairs) / sum(abs(log2(usual / true)) for _, true in pairs)
        )
        inside += [0.999 * guess.low <= true <= 1.001 * guess.high for guess, true in pairs]
    return {"error": fmean(ratios), "coverage": fmean(inside)}
