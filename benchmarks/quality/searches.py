"""Search, clusters and estimated exposure."""

import json
import re
from collections import Counter, defaultdict
from math import log2
from statistics import fmean, median
from typing import Any

import numpy as np

from benchmarks.quality.trial import Trial
from tagbrowser.core.keywords import leaf
from tagbrowser.evaluation.metrics import adjusted_rand, average_precision
from tagbrowser.records import EXPOSURE_FIELDS
from tagbrowser.searching.query import quote_filter
from tagbrowser.settings import SearchOptions

AS_TYPED = {"male": "man", "female": "woman"}
ABSENT = ("xkqzv", "dolor sit amet", "platypus", "zeppelin", "yurt", "wombat", "bassoon", "lunar rover")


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


def _shown(trial: Trial, query: str) -> list[int]:
    results = trial.library.search(query, options=SearchOptions(grouping="none"))
    return results.ids[np.argsort(results.ranks)].tolist()


def finds(trial: Trial) -> dict[str, float]:
    """What a search shows by default: for each strict concept, for absent things, and with a name on every 25th photo.

    Recall is of the photos with the strict concept, and a photo is right if it has the concept at all.
    """
    items, names = trial.items, sorted({name for item in trial.items.values() for name in item.strict})
    plain = [{id_ for id_, item in items.items() if name in item.strict} for name in names]
    right = [{id_ for id_, item in items.items() if name in (*item.concepts, *item.strict)} for name in names]
    found = [set(_shown(trial, AS_TYPED.get(name, name))) for name in names]
    absent = fmean(len(_shown(trial, query)) for query in ABSENT)
    hers = set(sorted(items, key=lambda id_: items[id_].file)[::25])
    trial.library.add(hers, ["Anna"])
    named = [set(_shown(trial, f"Anna {AS_TYPED.get(name, name)}")) for name in names]
    return {
        "recall": fmean(len(shown & due) / len(due) for shown, due in zip(found, plain, strict=True)),
        "precision": fmean(len(shown & true) / max(len(shown), 1) for shown, true in zip(found, right, strict=True)),
        "with a name, recall": sum(map(len, map(set.intersection, named, plain))) / sum(len(p & hers) for p in plain),
        "with a name, precision": sum(len(n & r & hers) for n, r in zip(named, right, strict=True))
        / sum(map(len, named)),
        "the name alone": len(_shown(trial, "Anna")) / len(hers),
        "absent": absent,
    }


def _truth(trial: Trial, field: str) -> dict[int, Any]:
    rows = map(json.loads, (trial.dataset / "truth.jsonl").read_text(encoding="utf-8").splitlines())
    by_file = {row["file"]: row[field] for row in rows}
    return {id_: by_file[item.file] for id_, item in trial.items.items()}


def sentences(trial: Trial) -> dict[str, float]:
    """Each photo is searched for by its `sentence`: is it shown, is it first, and how many are shown (the median)?"""
    found = {id_: _shown(trial, sentence) for id_, sentence in _truth(trial, "sentence").items()}
    return {
        "found": fmean(id_ in shown for id_, shown in found.items()),
        "first": fmean(shown[:1] == [id_] for id_, shown in found.items()),
        "shown": median(map(len, found.values())),
    }


def tiles(trial: Trial) -> dict[str, float]:
    """How often one of the first three words on a photo's tile is in the `sentence` that a person wrote about it."""

    def stems(words: str) -> set[str]:
        return {each.removesuffix("s") for each in re.findall("[a-z]+", words.lower())}

    written, estimates = _truth(trial, "sentence"), trial.library.estimates(list(trial.items))
    firsts = {id_: filter(None, (stems(leaf(word)) for word in each.keywords[:3])) for id_, each in estimates.items()}
    return {"named": fmean(any(word <= stems(written[id_]) for word in words) for id_, words in firsts.items())}


def text(trial: Trial) -> dict[str, float]:
    """Each of the photos' `text` is searched for: are its photos among the first ten, or as many as have it?"""
    if not trial.library.text.is_on:
        raise SystemExit("This needs the text models: run `tagbrowser model install text`.")
    holders, hits = defaultdict(set), defaultdict(list)
    for id_, words in _truth(trial, "text").items():
        for word in words:
            holders[word.lower()].add(id_)
    for word, ids in holders.items():
        first = _shown(trial, word)[: max(10, len(ids))]
        hits["numbers" if word.isdigit() else "words"] += [id_ in first for id_ in ids]
    return {kind: fmean(found) for kind, found in hits.items()}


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
