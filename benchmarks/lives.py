"""Many lives of the state machine in `tests/life`, which CI runs only a few of.

    python -m benchmarks.lives [--lives 2000] [--seed 1] [--released FOLDER]

Each batch of lives has a seed of its own. A batch that fails prints the moves that led there, and the run goes on.
`--released` is the source of a released version, such as `git archive` gives: half the lives then start by upgrading
its catalogue. Exits with 1 if any batch failed. Needs exiftool and exiv2.
"""

import argparse
import sys
import tempfile
import traceback
from collections import Counter
from pathlib import Path

from tests.life import machine, world

BATCH = 20


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--lives", type=int, default=2000)
    parser.add_argument("--moves", type=int, default=50, help="the most in one life")
    parser.add_argument("--seed", type=int, default=1, help="of the first batch")
    parser.add_argument("--released", type=Path, metavar="FOLDER")
    parser.add_argument("--shrink", action="store_true", help="look for the shortest life that fails, which is slow")
    args, counts = parser.parse_args(), Counter[str]()

    class Counted(machine.WholeLife):
        def teardown(self) -> None:
            counts["lives"] += 1
            super().teardown()

        def check_invariants(self, *arguments: object) -> None:
            counts["moves"] += 1
            super().check_invariants(*arguments)

    with tempfile.TemporaryDirectory() as scratch, world.world(scratch, args.released) as place:
        for seed in range(args.seed, args.seed + -(-args.lives // BATCH)):
            try:
                machine.live(Counted, place, min(BATCH, args.lives), args.moves, seed, args.shrink)
            except Exception as error:
                counts["failed batches"] += 1
                print(f"Seed {seed}:", *traceback.format_exception(error, limit=-2), sep="\n", flush=True)
    print(f"{counts['lives']:,} lives, {counts['moves']:,} moves: {counts['failed batches']} batches failed.")
    return bool(counts["failed batches"])


if __name__ == "__main__":
    sys.exit(main())
