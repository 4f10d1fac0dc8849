"""Cut the power at every flush of tagbrowser's work, on a model of a disk, and check what a restart finds.

    python -m benchmarks.power_cuts [--mixtures 2] [--seed 0] [--only ACT]

Needs Linux and strace. It works on generated photos in a temporary folder, and exits with 1 if it finds a fault.
"""

import argparse
import random
import sys
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.power_cuts import replay, story, tracing


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--mixtures", type=int, default=2, help="how many random states of each kind to try at a cut")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", action="append", choices=sorted({act.name for act in story.ACTS}), metavar="ACT")
    arguments = parser.parse_args()
    if obstacle := tracing.obstacle():
        parser.error(obstacle)
    rng, cuts, states, faults = random.Random(arguments.seed), Counter[str](), Counter[str](), Counter[str]()
    with tempfile.TemporaryDirectory() as scratch:
        recording = replay.record(Path(scratch))
        for cut in replay.cuts(recording):
            if arguments.only and cut.act.name not in arguments.only:
                continue
            cuts[cut.act.name] += 1
            for state in replay.states(cut, rng, arguments.mixtures):
                states[cut.act.name] += 1
                if fault := replay.fault_in(recording.top, state):
                    faults[cut.act.name] += 1
                    print(f"FAULT: {fault}", flush=True)
    print("| Act | Cuts | States | Faulty |\n|---|---|---|---|")
    for name in cuts:
        print(f"| {name} | {cuts[name]} | {states[name]} | {faults[name]} |")
    print(f"| all | {cuts.total()} | {states.total()} | {faults.total()} |")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
