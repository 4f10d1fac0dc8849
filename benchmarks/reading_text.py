"""How long reading text takes, against RapidOCR with the same models, each with all the cores.

    python -m benchmarks.reading_text FOLDER... --reference-python PYTHON_WITH_RAPIDOCR

Reading has to be on. RapidOCR has its defaults, less its classifier of upside-down lines, which we have none of.
Both times include decoding the photos and loading the models.
"""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

from tagbrowser.library import Library

_REFERENCE = """
import sys, time
from rapidocr import RapidOCR
started = time.perf_counter()
engine = RapidOCR(params={"Global.use_cls": False, "Global.log_level": "critical"})
for path in sys.stdin.read().splitlines():
    engine(path)
print(time.perf_counter() - started)
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--reference-python", required=True)
    args = parser.parse_args()
    print("| Folder | Photos | Ours | RapidOCR | Ratio |\n|---|---|---|---|---|")
    for folder in args.folders:
        with tempfile.TemporaryDirectory() as scratch, Library(Path(scratch, "catalog.sqlite")) as library:
            if not library.text.is_on:
                raise SystemExit("This needs the text models: run `tagbrowser model install text`.")
            library.scan(folder)
            library.analyse(folder)
            started = time.perf_counter()
            count, ours = library.text.read(folder), time.perf_counter() - started
            paths = "\n".join(photo.path for photo in library.photos(library.ids()))
        theirs = float(subprocess.check_output([args.reference_python, "-c", _REFERENCE], input=paths, text=True))
        print(f"| {folder} | {count:,} | {ours:.1f} s | {theirs:.1f} s | {theirs / ours:.1f}× as fast |", flush=True)


if __name__ == "__main__":
    main()
