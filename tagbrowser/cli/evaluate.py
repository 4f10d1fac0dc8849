"""The `evaluate` command. Every command imports this file, so the experiments are imported only when they run."""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from tagbrowser.evaluation.options import EXPERIMENTS, LIMITS, Options
from tagbrowser.progress import Job
from tagbrowser.settings import FeatureKind

if TYPE_CHECKING:
    from tagbrowser.library import Library


def assignment(text: str) -> tuple[str, str]:
    name, sign, value = text.partition("=")
    if not sign:
        raise argparse.ArgumentTypeError(f"“{text}” is not NAME=VALUE")
    return name, value


def _whole_number(name: str) -> Callable[[str], int]:
    def parse(text: str) -> int:
        low, high = LIMITS[name]
        if not text.isdecimal() or not low <= int(text) <= high:
            raise argparse.ArgumentTypeError(f"“{text}” is not a whole number from {low} to {high}")
        return int(text)

    return parse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options. One that is not given stays None, so that a repeated run keeps its recorded value."""
    add, many = parser.add_argument, partial(parser.add_argument, action="append")
    add("folder", type=Path, metavar="FOLDER", help="photos, a dataset, or the results.json of a run to repeat")
    add("--out", type=Path, metavar="FOLDER", default="tagbrowser-evaluation", help="for the report (%(default)s)")
    truth = "the truth: a CSV, COCO JSON, NUS-WIDE's tags, or the folders' names; twice for train and test"
    many("--labels", metavar="FILE|folders", help=truth)
    many("--scores", type=Path, metavar="FILE.csv", help="your own predictions: file, and a column a label; repeatable")
    add("--groupings", type=Path, metavar="FILE", help="people's clusters: a CSV of query, assessor, file and group")
    many("--vectors", type=Path, metavar="FILE.npz", help="your own features; repeatable")
    many("--ranker", dest="rankers", metavar="MODULE:FUNCTION", help="your own tag ranking; repeatable")
    many("--clusterer", dest="clusterers", metavar="MODULE:FUNCTION", help="your own clustering; repeatable")
    many("--set", dest="parameters", type=assignment, metavar="[METHOD.]NAME=VALUE", help="adds rows with this value")
    add("--baseline", metavar="ROW", help='test the others against this: MMRA, or "MMRA, hsv"')
    many("--only", dest="experiments", choices=EXPERIMENTS, help="run just this; repeatable")
    many("--features", choices=get_args(FeatureKind), help="for the papers' methods; repeatable")
    add("--paper", action="store_const", const=True, help="use the papers' own parameters, unscaled")
    for name, about in (
        ("seed", "for every random choice"),
        ("photos", "take N of a dataset's photos"),
        ("queries", "results to cluster"),
        ("step", "remove metadata N photos at a time"),
    ):
        add(f"--{name}", type=_whole_number(name), metavar="N", help=f"{about} ({getattr(Options, name)})")
    add("--relevance", type=Path, metavar="FILE", help="grades for NDCG: a CSV of file, keyword and relevance (0 to 4)")
    add("--wordnet", type=Path, metavar="FOLDER", help="WordNet, for the tag filter (default: the installed copy)")
    add("--no-tag-filter", dest="tag_filter", action="store_const", const=False, help="rank every tag, without WordNet")
    add("--keep", type=Path, metavar="FOLDER", help="keep the computed features here, for the next run")
    add("--json", action="store_true", help="print the tables' rows as JSON Lines")


def run(args: argparse.Namespace, library: "Library", job: Job) -> int:
    from tagbrowser.cli import output
    from tagbrowser.evaluation.report import PAGE, as_text
    from tagbrowser.evaluation.running import evaluate

    options = {name: value for name, value in vars(args).items() if name in vars(Options()) and value is not None}
    options |= {"parameters": dict(args.parameters)} if args.parameters else {}
    report = evaluate(args.folder, args.out, library=library, keep=args.keep, job=job, **options)
    for table in report.findings.shown:
        if args.json:
            for record in table.records():
                output.json_line({"table": table.name, **record})
        elif not table.is_long:
            for line in as_text(table):
                output.line(line)
    for note in (*report.findings.notes, f"The report is {(args.out / PAGE).absolute()}"):
        output.note(note)
    return output.status(report.problems)
