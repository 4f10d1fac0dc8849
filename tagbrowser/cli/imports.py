"""The commands that bring work from another catalogue, and that let this one's work travel."""

import shlex
from argparse import Namespace
from dataclasses import asdict

from tagbrowser.cli import output
from tagbrowser.core import import_wording as wording
from tagbrowser.library import Library
from tagbrowser.progress import Job
from tagbrowser.records import ImportReport

_MOST_NAMED = 20  # under one heading, except in a dry run
_NOT_FOUND = ("folder", "file", "other_photo")


def import_catalog(args: Namespace, library: Library, job: Job) -> int:
    imports = library.imports
    source = imports.read(args.file, dict(args.root), job)
    if not args.json:
        _print(wording.summary_lines(imports.summary(source)))
    if args.dry_run:
        report = imports.preview(source, args.keep_files, job)
    else:
        imports.scan(source, job)
        report = imports.apply(source, args.keep_files, job)
    if args.json:
        _print_rows(report)
    else:
        _print([*wording.detail_lines(report, None if args.dry_run else _MOST_NAMED), wording.outcome(report)])
    for missing in (each.name for each in report.omissions if each.kind == "folder"):
        output.note(f"{missing} was not found. Say where it is now: --root {shlex.quote(missing)}=FOLDER")
    if args.dry_run:
        output.note("That was a dry run: nothing has changed.")
    else:
        output.outcome(report.step, "Nothing has changed.")
        output.note("No photo's file changes until you save.")
        for folder in imports.folders(source):
            library.index(folder, job)
        library.model.embed_keywords(job, long_lists=False)
        library.model.warm_up(job)
    return output.INCOMPLETE if any(each.kind in _NOT_FOUND for each in report.omissions) else output.DONE


def _print(lines: list[str]) -> None:
    for line in lines:
        output.line(line)


def _print_rows(report: ImportReport) -> None:
    counts = {"found": report.found, "matched": report.matched, "changed": report.changed}
    output.json_line({"row": "summary", "program": report.program, **counts})
    for name, rows in (("folder", report.folders), ("difference", report.differences), ("omission", report.omissions)):
        for row in rows:
            output.json_line({"row": name, **asdict(row)})


def offer_backups(library: Library, folder: str) -> None:
    for backup in library.imports.backups_near(folder):
        command = f"tagbrowser import-catalog {shlex.quote(str(backup))}"
        output.note(f"This drive has collections and other decisions from another catalogue. To take them: {command}")


def backup(args: Namespace, library: Library, job: Job) -> None:
    if args.folder or args.off:
        library.catalog.set_backup_folder(args.folder)
    written = library.catalog.back_up_decisions()
    output.line(f"Your decisions are backed up in {written}." if written else "Backups stay beside the catalogue only.")
