"""The commands that copy, move, rename and trash files."""

import sys
from argparse import Namespace
from dataclasses import asdict

from tagbrowser.cli import output
from tagbrowser.cli.collections import chosen
from tagbrowser.core import file_wording
from tagbrowser.errors import InputError
from tagbrowser.library import Library
from tagbrowser.media import disk
from tagbrowser.progress import Job
from tagbrowser.records import FileOperation, FilePlan
from tagbrowser.settings import CardOptions

_DRY_RUN = "That was a dry run: no file has changed."


def _show(args: Namespace, item: FileOperation) -> None:
    to = item.after if item.after != item.before else None
    output.result(args.json, {"path": item.before, "to": to}, f"{item.before} → {to}" if to else item.before)


def _carry_out(args: Namespace, library: Library, plan: FilePlan, job: Job) -> int:
    for item in plan.items if args.dry_run else ():
        _show(args, item)
    for warning in plan.warnings:
        output.note(f"{warning.path}: {warning.reason}")
    if plan.warnings and not args.dry_run and sys.stdin.isatty() and sys.stderr.isatty():
        output.note("Move those to the trash too? [y/N]")
        plan = plan if sys.stdin.readline().strip().lower() in ("y", "yes") else plan.without_warned()
    output.note(file_wording.planned(plan))
    if args.dry_run:
        output.note(_DRY_RUN)
        return output.status(plan.problems)
    step = library.files.apply(plan, job)
    left = {each.path for each in step.problems} if step else set()
    for item in (each for each in plan.items if args.json and each.before not in left):
        _show(args, item)
    return output.outcome(step, "Nothing changed.")


def move(args: Namespace, library: Library, job: Job) -> int:
    scope = library.scope(args.path)
    if not args.whole_folder:
        plan = library.files.plan_move(chosen(args, library, job), args.folder, job, scope.folder)
    elif scope.ids is None and not args.query:
        plan = library.files.plan_folder_move(args.path, disk.absolute_forms(args.folder)[0], job)
    else:
        raise InputError("--whole-folder takes a folder, and no --query.")
    return _carry_out(args, library, plan, job)


def rename(args: Namespace, library: Library, job: Job) -> int:
    return _carry_out(args, library, library.files.plan_rename(chosen(args, library, job), args.pattern, job), job)


def trash(args: Namespace, library: Library, job: Job) -> int:
    if args.bring_back:
        where = library.indexing.folder_path(args.path)
        ids = [each.id for each in library.files.in_trash() if disk.is_inside(each.path, where)]
        return _carry_out(args, library, library.files.plan_bring_back(ids, job), job)
    status = _carry_out(args, library, plan := library.files.plan_trash(chosen(args, library, job), job), job)
    if plan.batches and not args.dry_run:
        output.note("Until the trash is emptied, `tagbrowser undo` or `tagbrowser trash --bring-back` returns them.")
    return status


def import_card(args: Namespace, library: Library, job: Job) -> int:
    if args.preset and not library.preset():
        raise InputError("There is no preset yet. Keep one in the window, under Photo › Describe.")
    fields = library.preset() if args.preset else {}
    options = CardOptions(args.folders, args.names, tuple(args.keyword), fields, args.second_copy)
    if args.dry_run:
        report = library.cards.plan(library.cards.read(args.source, job), args.folder, options)
    else:
        report = library.cards.copy(args.source, args.folder, options, job)
    left = {each.path for each in report.left}
    for item in report.items:
        if args.json:
            output.json_line(asdict(item) | ({"status": "left", "target": None} if item.path in left else {}))
        elif args.dry_run and item.status == "new":
            output.line(f"{item.path} → {item.target}")
    for path in (*(each.path for each in report.with_status("thrown_away")), *report.others):
        output.note(f"Left on the card: {path}")
    status = output.status(report.left)
    for line in (
        [*file_wording.card_plan(report), _DRY_RUN]
        if args.dry_run
        else file_wording.card_outcome(report, args.second_copy)
    ):
        output.note(line)
    if report.items and not args.dry_run:
        library.index(args.folder, job)
        library.model.warm_up(job)
    return status
