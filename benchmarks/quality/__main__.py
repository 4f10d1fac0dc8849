"""Measure the product on a dataset: a folder `photos` beside a `truth.jsonl`, as docs/evaluation.md describes.

python -m benchmarks.quality CHECK DATASET --work FOLDER
"""

import argparse
from pathlib import Path
from typing import get_args

from benchmarks.quality import searches, suggestions
from benchmarks.quality.trial import trial
from tagbrowser.settings import Method, SuggestOptions

CHECKS = {
    check.__name__: check
    for check in (
        *(suggestions.suggest, suggestions.telling, suggestions.shoot, suggestions.subjects, suggestions.audit),
        searches.tiles,
        *(searches.search, searches.finds, searches.sentences, searches.text, searches.cluster, searches.exposure),
    )
}


def main() -> None:
    about = "\n".join(f"{name}: {check.__doc__}" for name, check in CHECKS.items())
    parser = argparse.ArgumentParser(
        description=__doc__, epilog=about, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("check", choices=CHECKS)
    parser.add_argument("dataset", type=Path)
    parser.add_argument(
        "--work", type=Path, required=True, help="keeps the catalogues, so that photos are analysed once"
    )
    parser.add_argument(
        "--beside", type=Path, help="another dataset, whose photos and keywords are in the catalogue too"
    )
    parser.add_argument("--method", choices=get_args(Method), default="auto")
    args = parser.parse_args()
    with trial(args.dataset, args.beside, args.work, SuggestOptions(args.method)) as opened:
        print(", ".join(f"{name} {value:.3g}" for name, value in CHECKS[args.check](opened).items()))


if __name__ == "__main__":
    main()
