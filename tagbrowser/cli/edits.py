"""Commands that change keywords, and save them."""

from argparse import Namespace
from dataclasses import asdict

from tagbrowser.captions import counted
from tagbrowser.cli import output
from tagbrowser.library import Library
from tagbrowser.progress import Job
from tagbrowser.records import Step
from tagbrowser.settings import SaveOptions


def _tell(step: Step | None, nothing: str, prefix: str = "Done. ") -> int:
    photos = f": {counted(step.photos)}" if step and step.photos else ""
    output.note(f"{prefix}{step.label}{photos}." if step else nothing)
    return output.DONE


def change(args: Namespace, library: Library, job: Job) -> int:
    edit, nothing = {
        "add": (library.add, "no photo there lacks that"),
        "remove": (library.remove, "no photo there has that"),
        "reject": (library.reject, "every photo there has rejected that, or has it and needs `remove`"),
    }[args.command]
    return _tell(edit(library.ids(library.scope(args.path)), args.keywords), f"Nothing changed: {nothing}.")


def undo(args: Namespace, library: Library, job: Job) -> int:
    return _tell(library.undo(), "There is nothing to undo.", "Undone. ")


def redo(args: Namespace, library: Library, job: Job) -> int:
    return _tell(library.redo(), "There is nothing to redo.", "Redone. ")


def save(args: Namespace, library: Library, job: Job) -> int:
    sidecar_name = args.sidecar_name or (library.save_options() or SaveOptions()).sidecar_name
    report = library.save(library.scope(args.path), SaveOptions(args.embed, sidecar_name), job, again=args.again)
    status = output.status(report.problems)
    if report.photos:
        rest = report.photos - report.embedded
        where = f"{report.embedded:,} inside the JPEG, {rest:,} in sidecars" if args.embed else "in sidecars"
        output.note(f"Saved {counted(report.photos)}: {where}.")
    if report.problems:
        output.note(f"Not saved: {counted(len(report.problems))}. The edits are kept; save again to retry.")
    elif not report.photos:
        hint = " With --again, keywords that were saved to sidecars go into the JPEGs too."
        output.note("There is nothing to save." + (hint if args.embed and not args.again else ""))
    return status


def revert(args: Namespace, library: Library, job: Job) -> int:
    report = library.revert(library.scope(args.path), job)
    output.note(f"Gave {counted(report.photos)} the original bytes back. No keyword left the catalogue.")
    return output.status(report.problems)


def keyword_list(args: Namespace, library: Library, job: Job) -> int:
    if args.source:
        _tell(library.import_keywords(args.source), "Nothing changed: all of those are on the list.")
    elif args.target:
        library.export_keywords(args.target)
        output.note(f"Wrote {args.target}.")
    else:
        for entry, count in sorted(library.keywords().items(), key=lambda item: item[0].path.casefold()):
            if args.json:
                output.json_line({**asdict(entry), "photos": count})
            else:
                output.line(f"{count:7,}  {entry.path}" + "".join(f" {{{synonym}}}" for synonym in entry.synonyms))
    return output.DONE
