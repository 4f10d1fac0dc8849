"""Commands that change keywords, and save them."""

from argparse import Namespace
from dataclasses import asdict

from tagbrowser.cli import output
from tagbrowser.cli.questions import photo_row
from tagbrowser.core import culling, moments
from tagbrowser.core.fields import FIELDS
from tagbrowser.core.formatting import counted
from tagbrowser.errors import InputError
from tagbrowser.library import Library
from tagbrowser.library.keywording import DRAFTED
from tagbrowser.media import disk
from tagbrowser.progress import Job
from tagbrowser.records import Step
from tagbrowser.settings import SaveOptions


def change(args: Namespace, library: Library, job: Job) -> int:
    edit, nothing = {
        "add": (library.add, "no photo there lacks that"),
        "remove": (library.remove, "no photo there has that"),
        "reject": (library.reject, "every photo there has rejected that, or has it and needs `remove`"),
    }[args.command]
    return output.outcome(edit(library.ids(library.scope(args.path)), args.keywords), f"Nothing changed: {nothing}.")


def set_fields(args: Namespace, library: Library, job: Job) -> int:
    values = {name: text for name, text in vars(args).items() if name in FIELDS and text is not None}
    values |= {"rating": culling.REJECTED} if args.rating == "rejected" else {}
    if args.preset and not library.preset():
        raise InputError("There is no preset yet. Keep one in the window, under Photo › Describe.")
    values = (library.preset() if args.preset else {}) | values
    if args.turn:
        if values or args.first or args.shift is not None:
            raise InputError("Give --turn on its own, since it is an undo step of its own.")
        step = library.turn(ids := library.ids(library.scope(args.path)), args.turn)
        library.analyse(job=job, only=ids)
        return output.outcome(step, "Nothing changed.")
    if not (values or args.first) and args.shift is None:
        raise InputError("Name what to set, as in --rating 3 or --caption TEXT.")
    shift = None if args.shift is None else moments.duration(args.shift)
    step = library.set_fields(library.ids(library.scope(args.path)), values, shift, first=args.first)
    return output.outcome(step, "Nothing changed.")


def accept(args: Namespace, library: Library, job: Job) -> int:
    if len(are_drafts := {name in DRAFTED for name in args.names}) > 1:
        raise InputError("Accept the dates and positions first, since titles and captions are drafted from them.")
    edit = library.keywording.accept_drafts if are_drafts.pop() else library.accept_estimates
    step = edit(library.ids(library.scope(args.path)), args.names)
    return output.outcome(step, "Nothing changed: no photo there has such an estimate.")


def drafts(args: Namespace, library: Library, job: Job) -> None:
    ids = library.ids(library.scope(args.path))
    if patterns := {name: pattern for name in DRAFTED if (pattern := getattr(args, name)) is not None}:
        library.keywording.set_patterns(patterns)
    found = library.keywording.drafts(ids, job=job)
    for photo in library.photos(found):
        texts = found[photo.id]
        output.result(args.json, {"path": photo.path, **texts}, "  ≈ ".join([photo.path, *texts.values()]))


def order(args: Namespace, library: Library, job: Job) -> int:
    edit = library.keywording.unpin if args.by == "relevance" else library.keywording.pin_as_in_files
    return output.outcome(edit(library.ids(library.scope(args.path))), "Nothing changed.")


def _analysed(step: Step | None, library: Library, job: Job) -> Step | None:
    """Look anew at the photos that a step has turned."""
    if step and step.action.kind == "turn":
        library.analyse(job=job)
    return step


def undo(args: Namespace, library: Library, job: Job) -> int:
    return output.outcome(_analysed(library.undo(job), library, job), "There is nothing to undo.", "Undone. ")


def redo(args: Namespace, library: Library, job: Job) -> int:
    return output.outcome(_analysed(library.redo(job), library, job), "There is nothing to redo.", "Redone. ")


def save(args: Namespace, library: Library, job: Job) -> int:
    sidecar_name = args.sidecar_name or (library.preferences.save_options() or SaveOptions()).sidecar_name
    options, embeds = SaveOptions(args.embed, sidecar_name, args.embed_all), args.embed or args.embed_all
    report = library.save(library.scope(args.path), options, job, again=args.again)
    status = output.status(report.problems)
    for fallback in report.fallbacks:
        output.note(f"{fallback.path}: Saved to a sidecar instead. {fallback.reason}")
    if report.photos:
        rest = report.photos - report.embedded
        where = f"{report.embedded:,} inside the photo, {rest:,} in sidecars" if embeds else "in sidecars"
        output.note(f"Saved {counted(report.photos)}: {where}.")
    if report.problems:
        output.note(f"Not saved: {counted(len(report.problems))}. The edits are kept; save again to retry.")
    elif not report.photos:
        hint = " With --again, keywords that were saved to sidecars go into the photos too."
        output.note("There is nothing to save." + (hint if embeds and not args.again else ""))
    return status


def revert(args: Namespace, library: Library, job: Job) -> int:
    report = library.revert(library.scope(args.path), job)
    output.note(f"Gave {counted(report.photos)} the original bytes back. No keyword left the catalogue.")
    return output.status(report.problems)


def missing(args: Namespace, library: Library, job: Job) -> int:
    where = library.indexing.folder_path(args.path) if args.path else None
    photos = [photo for photo in library.missing() if not where or any(disk.is_inside(f, where) for f in photo.files)]
    if args.move_to:
        targets = library.scope(args.move_to).ids
        if len(photos) != 1 or not targets:
            raise InputError("To move keywords, name one missing photo, and after --move-to one photo that is there.")
        return output.outcome(library.move_waiting(photos[0].id, targets[0]), "Nothing changed.")
    if args.drop:
        step = library.drop_waiting([photo.id for photo in photos])
        return output.outcome(step, "No missing photo there has unsaved keywords.")
    for photo in photos:
        output.result(args.json, photo_row(photo), f"{photo.path}  {', '.join(photo.keywords)}")
    return output.DONE


def keyword_list(args: Namespace, library: Library, job: Job) -> None:
    if args.source:
        output.outcome(library.import_keywords(args.source), "Nothing changed: all of those are on the list.")
    elif args.target:
        for remark in [*library.export_keywords(args.target), f"Wrote {args.target}."]:
            output.note(remark)
    elif args.private or args.not_private:
        output.outcome(library.set_private(args.private or args.not_private, bool(args.private)), "Nothing changed.")
    else:
        for entry, count in sorted(library.keywords().items(), key=lambda item: item[0].path.casefold()):
            synonyms = "".join(f" {{{synonym}}}" for synonym in entry.synonyms)
            output.result(args.json, {**asdict(entry), "photos": count}, f"{count:7,}  {entry.path}{synonyms}")
