"""Fit the default method's priors to keyworded folders, and write resources/priors.json.

    python -m benchmarks.priors DATASET... --work FOLDER

Each DATASET has a folder `photos`, and only the keywords in those files are read. The catalogues in --work are kept, so
that the photos are analysed once. Each stage starts from the file as it is and nothing is random, so a second run
changes little. With four sets of 200 to 4,500 photos it takes about half an hour on two cores.
"""

import argparse
import json
import re
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path

from benchmarks.priors import thresholds
from benchmarks.priors.answers import fit_answers
from benchmarks.priors.sources import load
from benchmarks.priors.weights import fit_weights
from benchmarks.priors.zero_shot import fit_zero_shot
from tagbrowser.core.bundled import resource
from tagbrowser.suggesting.priors import Priors, shipped_priors

STAGES = (
    "completeness",
    "zero_shot",
    "uptake",
    "model_weights",
    "colour_weights",
    "l2_penalty",
    "answers",
    "doubtful_below",
)


def write(priors: Priors, path: Path) -> None:
    rounded = json.loads(json.dumps(asdict(priors)), parse_float=lambda text: float(f"{float(text):.3g}") + 0.0)
    text = re.sub(r"\[[^][]*\]", lambda numbers: json.dumps(json.loads(numbers[0])), json.dumps(rounded, indent=1))
    path.write_text(text + "\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("datasets", type=Path, nargs="+")
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--only", choices=STAGES, action="append", help="fit just this; can be repeated")
    parser.add_argument("--out", type=Path, default=resource("priors.json"))
    args = parser.parse_args()
    sources = [load(dataset, args.work, "model") for dataset in args.datasets]
    private = [source.with_private_words() for source in sources]
    stages: dict[str, Callable[[Priors], object]] = {
        "completeness": lambda p: thresholds.fit_completeness(sources, p.completeness),
        "zero_shot": lambda p: fit_zero_shot(sources, p, print),
        "uptake": lambda p: thresholds.fit_uptake(sources, p),
        "model_weights": lambda p: fit_weights(private, p, list(p.model_weights)),
        "colour_weights": lambda p: fit_weights(
            [load(d, args.work, "hsv") for d in args.datasets], p, list(p.model_weights)
        ),
        "l2_penalty": lambda p: thresholds.fit_l2_penalty(sources, p),
        "answers": lambda p: fit_answers(private, p, print),
        "doubtful_below": lambda p: thresholds.fit_doubtful(sources, p),
    }
    priors = shipped_priors()
    for name in (name for name in STAGES if name in (args.only or STAGES)):
        priors = replace(priors, **{name: stages[name](priors)})
        print(f"Fitted {name}", flush=True)
        write(priors, args.out)


if __name__ == "__main__":
    main()
