"""What each of the blend's signals is worth: how much worse the keywords are predicted when it is taken away.

    python -m benchmarks.priors.ablation DATASET... --work FOLDER

The weights are fitted again without each signal, on the libraries that `benchmarks.priors` draws from the keywords in
the files. It prints the rise in deviance on the dataset that loses most, with the model and with colour features.
"""

import argparse
from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np

from benchmarks.priors.optimising import deviances
from benchmarks.priors.sources import load
from benchmarks.priors.weights import TOWARDS_ZERO, source_examples
from tagbrowser.ranking.blend import fit_logistic, sigmoid
from tagbrowser.suggesting.blend.fitted import Examples
from tagbrowser.suggesting.priors import shipped_priors


def deviance_of_each(sources: Sequence[Examples], columns: Collection[int]) -> np.ndarray:
    """Fit these signals to each source by itself, as its own library would, and return the deviances."""
    found = []
    for each in sources:
        signals, zeros = each.signals[:, list(columns)], np.zeros(len(columns))
        weights = fit_logistic(signals, each.truth, each.weights, zeros, zeros + TOWARDS_ZERO, each.offset)
        found.append(deviances(sigmoid(each.offset + signals @ weights), each.truth, each.weights))
    return np.array(found)


def rises(sources: Sequence[Examples], count: int) -> list[float]:
    """Return, for each signal, the largest share by which a source's deviance rises without it."""
    whole = deviance_of_each(sources, range(count))
    return [max(deviance_of_each(sources, {*range(count)} - {at}) / whole) - 1 for at in range(count)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("datasets", type=Path, nargs="+")
    parser.add_argument("--work", type=Path, required=True)
    args, priors = parser.parse_args(), shipped_priors()
    names = list(priors.model_weights)
    with_model = [load(dataset, args.work, "model").with_private_words() for dataset in args.datasets]
    by_colour = [load(dataset, args.work, "hsv") for dataset in args.datasets]
    columns = [rises([source_examples(s, priors, names) for s in each], len(names)) for each in (with_model, by_colour)]
    print("| Without | With the model | By colour |\n|---|---|---|")
    for name, model, colour in zip(names, *columns, strict=True):
        print(f"| {name} | {model:+.2%} | {colour:+.2%} |")


if __name__ == "__main__":
    main()
