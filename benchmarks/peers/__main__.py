"""tagbrowser beside exiftool, libvips and digiKam, on the same files in one run.

    python -m benchmarks.peers --work FOLDER --small FOLDER... --large FOLDER [--only NAME...]

--small are folders with 5,000 different JPEGs between them, and --large has camera JPEGs. Both are only read. --work
keeps the analysed copies for the next run. It needs the model, exiftool, vipsthumbnail, digiKam 7.9, Xvfb, openbox,
xdotool and dbus. Times are processor time, the best of --repeats; the grid's are by the clock.
"""

import argparse
from pathlib import Path

from benchmarks.measuring import HEADER
from benchmarks.peers import files, libraries

_PARTS = {
    "read": files.reading,
    "save": files.saving,
    "deliver": files.delivering,
    "grid": libraries.opening,
    "copies": libraries.finding_copies,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--small", type=Path, nargs="+", required=True)
    parser.add_argument("--large", type=Path, required=True)
    parser.add_argument("--only", choices=_PARTS, nargs="+", default=list(_PARTS))
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--user", default="nobody", help="who digiKam runs as, when this runs as root")
    arguments = parser.parse_args()
    arguments.work = arguments.work.absolute()
    print(HEADER)
    for name in arguments.only:
        for row in _PARTS[name](arguments):
            print(row, flush=True)


if __name__ == "__main__":
    main()
