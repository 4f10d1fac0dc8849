"""The `labels` command: a dataset's labels in, and out again."""

from argparse import Namespace

from tagbrowser.cli import output
from tagbrowser.core.formatting import counted
from tagbrowser.errors import InputError
from tagbrowser.library import Library
from tagbrowser.progress import Job


def labels(args: Namespace, library: Library, job: Job) -> None:
    if args.direction == "export":
        report = library.labels.export_to(args.folder, args.file, args.like)
        output.note(f"Wrote {args.file}: {counted(report.photos)}, {report.changed:,} of them with mended labels.")
    elif args.like:
        raise InputError("--like is for an export.")
    else:
        with library.indexing.lock():
            library.scan(args.folder, job)
        report = library.labels.import_from(args.folder, args.file)
        output.outcome(report.step, f"Nothing has changed: none of the labels of its {counted(report.photos)} is new.")
    for remark in report.remarks:
        output.note(remark)
