"""The `evaluate` command. Every command imports this file, so the experiments are imported only when they run."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from tagbrowser.progress import Job
from tagbrowser.settings import FeatureKind

if TYPE_CHECKING:
    from tagbrowser.library import Library


def _whole(low: int, high: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not text.isdecimal() or not low <= int(text) <= high:
            raise argparse.ArgumentTypeError(f"“{text}” is not a whole number from {low} to {high}")
        return int(text)

    return parse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="FOLDER", help="keyworded photos, a dataset with truth.jsonl, or MIRFLICKR-25000")
    add("--out", type=Path, metavar="FOLDER", default="tagbrowser-evaluation", help="for the report (%(default)s)")
    add("--only", choices=("suggestions", "ranking", "clustering"), action="append", help="run just this; repeatable")
    add("--features", choices=get_args(FeatureKind), action="append", help="for the papers' methods; repeatable")
    add("--paper", action="store_true", help="use the papers' own parameters, unscaled")
    add("--seed", type=_whole(0, 999_999), metavar="N", default=0, help="for every random choice (%(default)s)")
    add("--photos", type=_whole(10, 200_000), metavar="N", default=10_000, help="a dataset's first N (%(default)s)")
    add("--queries", type=_whole(1, 1000), metavar="N", default=30, help="results to cluster (%(default)s)")
    add("--step", type=_whole(1, 50), metavar="N", default=5, help="remove metadata N photos at a time (%(default)s)")
    add("--relevance", type=Path, metavar="FILE", help="grades for NDCG: a CSV of file, keyword and relevance (0 to 4)")
    add("--wordnet", type=Path, metavar="FOLDER", help="WordNet, for the tag filter (default: the installed copy)")
    add("--no-tag-filter", action="store_true", help="rank every tag, so that WordNet is not needed")
    add("--keep", type=Path, metavar="FOLDER", help="keep the computed features here, for the next run")
    add("--json", action="store_true", help="print every table's rows as JSON Lines")


def run(args: argparse.Namespace, library: "Library", job: Job) -> int:
    from tagbrowser.cli import output
    from tagbrowser.evaluation.options import EXPERIMENTS, Options
    from tagbrowser.evaluation.report import PAGE, as_text
    from tagbrowser.evaluation.running import evaluate

    options = Options(
        experiments=tuple(args.only or EXPERIMENTS),
        features=tuple(dict.fromkeys(args.features or ())),
        paper=args.paper,
        seed=args.seed,
        photos=args.photos,
        queries=args.queries,
        step=args.step,
        relevance=args.relevance,
        wordnet=args.wordnet,
        tag_filter=not args.no_tag_filter,
    )
    report = evaluate(args.folder, args.out, library, options, args.keep, job)
    for table in report.findings.tables:
        if args.json:
            for record in table.records():
                output.json_line({"table": table.name, **record})
        elif not table.is_long:
            for line in as_text(table):
                output.line(line)
    for note in (*report.findings.notes, f"The report is {(args.out / PAGE).absolute()}"):
        output.note(note)
    return output.status(report.problems)
