"""Commands about folders, the catalogue and the model."""

from argparse import Namespace

from tagbrowser.cli import imports, output
from tagbrowser.core import formatting
from tagbrowser.core.formatting import counted
from tagbrowser.errors import NO_TEXT_TOWER, DamagedCatalog, InputError
from tagbrowser.library import Library
from tagbrowser.library.catalog import Catalog
from tagbrowser.progress import Job
from tagbrowser.records import IndexReport, Scope

_REPAIR_ADVICE = (
    "Version 0.1.0 installed the model in a way that makes suggestions and search slightly worse on many processors. "
    "`tagbrowser model install` mends it, and `tagbrowser index` then analyses the photos again."
)


def _print_report(folder: str, report: IndexReport) -> int:
    status = output.status(report.problems)
    counts = {name: getattr(report, name) for name in ("added", "changed", "moved", "gone", "analysed")}
    changes = ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)
    if report.photos or changes:
        output.note(
            f"{formatting.items(report.photos, report.videos)} in {folder}: {changes or 'nothing has changed'}."
        )
    else:
        output.note(f"There are no photos in {folder}.")
    if report.edited_elsewhere:
        output.note(formatting.edited_elsewhere(report.edited_elsewhere))
    return status


def index(args: Namespace, library: Library, job: Job) -> int:
    status = _print_report(args.folder, report := library.index(args.folder, job))
    if report.added or report.changed or report.analysed or report.gone:
        library.model.warm_up(job)
    if count := library.indexing.count_incomplete_sidecars():
        output.note(f"{formatting.incomplete_sidecars(count)} `tagbrowser save` completes them.")
    repairs = library.repairs()
    if repairs.shifting:
        output.note(f"{formatting.shifting_sidecars(repairs.shifting)} `tagbrowser save` mends them.")
    if repairs.suspects:
        output.note(formatting.suspect_rejections(repairs.suspects.photos or 0, repairs.suspects.name))
    if library.model.needs_repair:
        output.note(_REPAIR_ADVICE)
    imports.offer_backups(library, args.folder)
    return status


def folders(args: Namespace, library: Library, job: Job) -> None:
    library.indexing.check_drives()
    for folder in library.folders():
        if folder.is_root:
            count = counted(library.count(Scope(folder.path)))
            output.line(f"{folder.path}  {count}{' (offline)' if folder.offline else ''}")


def relocate(args: Namespace, library: Library, job: Job) -> int:
    report = library.relocate(args.old, args.new, job)
    output.note(f"Relocated {args.old} to {args.new}.")
    return _print_report(args.new, report)


def forget(args: Namespace, library: Library, job: Job) -> None:
    count = library.forget(args.folder, discard_unsaved=args.discard_unsaved)
    output.note(f"Removed {counted(count)} from the catalogue. The files were not touched.")


def restore(args: Namespace) -> int:
    backup = args.backup
    if not backup and not args.empty:
        try:
            Library(args.catalog).close()
        except DamagedCatalog as damage:
            if damage.backup is None:
                raise
            backup = damage.backup
        else:
            raise InputError("The catalogue is not damaged. To go back to a backup anyway, name it with --from.")
    Catalog.restore(args.catalog, backup)
    done = f"Restored {backup}" if backup else "Started an empty catalogue"
    output.note(f"{done}. The old one is kept beside it. Index your folders to read in what was saved since.")
    return output.DONE


def _face_models(args: Namespace, library: Library, job: Job) -> None:
    if args.action == "install":
        library.install_faces(args.source, job)
    elif args.action == "remove":
        library.uninstall_faces()
        output.note(f"Every face was erased from {library.locations.catalog} and its backups.")
    output.line(f"Finding people is {'on' if library.indexing.finds_faces else 'off'}.")


def _text_models(args: Namespace, library: Library, job: Job) -> None:
    if args.action == "install":
        library.text.install(args.source, job)
    elif args.action == "remove":
        library.text.uninstall()
        output.note(f"All text that was read was erased from {library.locations.catalog} and its backups.")
    output.line(f"Reading text is {'on' if library.text.is_on else 'off'}.")
    if unread := library.text.count_unread():
        output.note(f"`tagbrowser index` reads the {counted(unread)} still unread, folder by folder.")


def model(args: Namespace, library: Library, job: Job) -> None:
    if args.which:
        (_face_models if args.which == "faces" else _text_models)(args, library, job)
        return
    if args.action == "install":
        was_flawed = library.model.needs_repair
        library.model.install(args.source, job)
        if was_flawed:
            output.note("The model is mended. Index your folders to analyse their photos again.")
    elif args.action == "remove":
        library.model.uninstall()
    if library.model.is_installed:
        megabytes = library.model.disk_use() / 1e6
        output.line(f"The model is installed in {library.locations.model} ({megabytes:,.0f} MB).")
        if not library.model.has_text_tower:
            output.line(NO_TEXT_TOWER)
        if library.model.needs_repair:
            output.line(_REPAIR_ADVICE)
    else:
        output.line("The model is not installed.")
