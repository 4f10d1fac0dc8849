"""Measure each piece of work beside its baseline, and print a Markdown table. It needs the installed model.

    python -m benchmarks.speed --work FOLDER --catalogs CATALOG... --fullsize FOLDER --source FOLDER
                               --reference-python PYTHON_WITH_TORCH [--rows NAME...]

The large libraries are made up (see benchmarks.large_catalog), built once in --work, and read from a warm disk cache.
Timings within a library are medians. A target that is missed is shown, and does not change the exit status.
"""

import argparse
import json
import os
import platform
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import psutil

from benchmarks import large_catalog
from benchmarks.measuring import HEADER, Row, duration, megabytes, run, slower
from benchmarks.speed_index import index_rows, install_rows
from tagbrowser.settings import locations
from tagbrowser.vision.siglip.install import is_installed

SMALL, LARGE = 20_000, 200_000
MOST_GROWTH = 11
LARGE_PARTS = ("rescan", "suggest", "search", "edit", "whole", "memory")
NEEDS = {"index": "fullsize", "install": "source", **dict.fromkeys(LARGE_PARTS, "work")}
COMPARED = (  # a timing, its name in the table, its baseline, and the most times as long that it may take
    ("rescan", "Rescan, nothing changed", "walk", 3),
    ("suggest", "Suggestions just after an accept", "pass", 2),
    ("search", "Search and cluster 1,000 results for a recent text", "pass", 15),
    ("new search", "The same for a new text, with the text tower", "pass", None),
)
BUDGETS = (
    ("open", "Open the catalogue and list every photo", None),
    ("first suggestion", "The first suggestion, with loading and fitting", None),
    ("add", "Add a keyword to 10,000 photos", 1),
    ("undo", "Undo that", 1),
    ("cluster", "Cluster the whole library", 5),
    ("rank", "Rank it for one keyword", 5),
)


def measure_large(count: int, arguments: argparse.Namespace, scratch: Path) -> dict[str, float]:
    built = large_catalog.build(arguments.work / str(count), count, arguments.catalogs)
    catalog = shutil.copyfile(built, scratch / f"{count}.sqlite")
    command = [sys.executable, "-m", "benchmarks.speed_large", catalog]
    command += ["process_time" if arguments.processor_time else "perf_counter"]
    parts = [part for part in arguments.rows if part in LARGE_PARTS and part != "memory"]
    found = json.loads(run([*command, *parts], arguments.processor_time).output)
    return found | ({"memory": run([*command, "memory"], False).peak_bytes} if "memory" in arguments.rows else {})


def large_rows(arguments: argparse.Namespace, scratch: Path) -> Iterator[Row]:
    small, large = (measure_large(count, arguments, scratch) for count in (SMALL, LARGE))
    for name, work, baseline, target in COMPARED:
        if name in large:
            for count, seconds in ((SMALL, small), (LARGE, large)):
                yield slower(f"{work}, {count:,} photos", seconds[name], seconds[baseline], target)
            if target:
                yield slower(f"{work}, {LARGE:,} against {SMALL:,}", large[name], small[name], MOST_GROWTH)
    for name, work, budget in BUDGETS:
        if name in large:
            verdict = {"target": f"≤ {budget} s", "met": large[name] <= budget} if budget else {}
            yield Row(f"{work}, {LARGE:,} photos", duration(large[name]), **verdict)
    if "memory" in arguments.rows:
        peak, growth = large["memory"], large["memory"] / small["memory"]
        work = f"Peak memory with both towers loaded, {LARGE:,}"
        yield Row(f"{work} photos", megabytes(peak), target="≤ 1,000 MB", met=peak <= 1e9)
        sizes = megabytes(peak), megabytes(small["memory"])
        yield Row(f"{work} against {SMALL:,}", *sizes, f"{growth:.1f}×", f"≤ {MOST_GROWTH}×", growth <= MOST_GROWTH)


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", nargs="+", choices=NEEDS, default=list(NEEDS), help="default: all")
    parser.add_argument("--work", type=Path, help="where the large libraries are kept between runs (6 GB)")
    parser.add_argument("--catalogs", type=Path, nargs="+", default=[], help="indexed catalogues to build them from")
    parser.add_argument("--fullsize", type=Path, help="a folder with a few camera JPEGs, for `index`")
    parser.add_argument("--source", type=Path, help="the publisher's model files, for `install` and the baseline")
    parser.add_argument("--reference-python", default=sys.executable, help="has torch, transformers and pillow")
    parser.add_argument("--processor-time", action="store_true", help="instead of elapsed time, on a busy machine")
    arguments = parser.parse_args()
    for row in arguments.rows:
        if getattr(arguments, NEEDS[row]) is None:
            parser.error(f"the row `{row}` needs --{NEEDS[row]}")
    if not is_installed(locations().model):
        parser.error("the model is not installed: run `tagbrowser model install`")
    return arguments


def main() -> None:
    arguments = parse()
    memory, clock = psutil.virtual_memory().total / 1e9, "processor" if arguments.processor_time else "elapsed"
    print(f"{os.cpu_count()} cores ({platform.machine()}), {memory:.0f} GB, {platform.system()}; {clock} time.\n")
    print(HEADER, flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        for parts, rows in ((["index"], index_rows), (LARGE_PARTS, large_rows), (["install"], install_rows)):
            if set(parts) & set(arguments.rows):
                for row in rows(arguments, Path(scratch)):
                    print(row, flush=True)


if __name__ == "__main__":
    main()
