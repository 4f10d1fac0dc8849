"""Commands that read the library."""

from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict

from tagbrowser.cli import output
from tagbrowser.core import formatting, moments, precedence
from tagbrowser.core.formatting import counted, sizes
from tagbrowser.errors import Busy, InputError
from tagbrowser.library import Library
from tagbrowser.progress import Job
from tagbrowser.records import CopyFile, Estimate, Photo, Results, Suggestion
from tagbrowser.settings import SearchOptions, SuggestOptions
from tagbrowser.suggesting.shortlist import is_in_picture

_BATCH, _FIRST_ESTIMATED, _MOST_AT_ONCE = 2000, 128, 20_000  # the more photos are scored together, the less each costs
_READ_BEFORE_SEARCH = 500  # photos
_LISTED = ("title", "caption", "label", "flag", "creator", "copyright", "city", "country")


def _photos(library: Library, ids: Sequence[int]) -> Iterator[Photo]:
    for start in range(0, len(ids), _BATCH):
        yield from library.photos(ids[start : start + _BATCH])


def finish_analysis(library: Library, job: Job) -> None:
    """Finish an analysis that was interrupted, or that a newly installed model calls for."""
    try:
        if library.indexing.count_unanalysed():
            with library.indexing.lock():
                library.analyse(job=job)
    except Busy:
        output.note("Another tagbrowser is still indexing, so some photos may not be analysed yet.")


def _finish_reading(library: Library, folder: str | None, job: Job) -> None:
    """Read the text of the photos that are still unread, unless that would keep a search waiting for minutes."""
    if (unread := library.text.count_unread(folder)) > _READ_BEFORE_SEARCH:
        output.note(f"The text in {counted(unread)} is not read yet. `tagbrowser index` reads it.")
    elif unread:
        with suppress(Busy), library.indexing.lock():
            library.text.read(folder, job)


def photo_row(photo: Photo) -> dict[str, object]:
    facts = photo.facts
    return {
        "path": photo.path,
        "files": photo.files,
        "kind": "video" if photo.is_video else "photo",
        **{name: value for name, value in vars(facts).items() if name != "fields"},
        "exposure": vars(facts.exposure),
        "taken": precedence.iso_time(facts),
        "place": photo.place or None,
        **{name: facts.fields.get(name) for name in _LISTED},
        "keywords": list(photo.keywords),
        "done": photo.is_done,
        "origins": photo.keywords,
        "rejected": photo.rejected,
        "overruled": photo.overruled,
        "collections": photo.collections,
        "unsaved": photo.unsaved,
        "offline": photo.offline,
        "problem": photo.problem or photo.save_error,
    }


def _with_text(library: Library, ids: Sequence[int], job: Job) -> Iterator[tuple[Photo, str | None]]:
    for start in range(0, len(ids), _BATCH):
        read = library.text.lines(batch := ids[start : start + _BATCH])
        for photo in library.keywording.in_order(library.photos(batch), job):
            yield photo, "\n".join(line.text for line in read.get(photo.id, ())) or None


def list_photos(args: Namespace, library: Library, job: Job) -> None:
    for photo, read in _with_text(library, library.ids(library.scope(args.path)), job):
        facts = photo.facts
        if args.json:
            output.json_line(photo_row(photo) | {"text": read})
            continue
        states = ("done", photo.is_done), ("unsaved", photo.unsaved), ("offline", photo.offline)
        flags = [flag for flag, is_set in states if is_set]
        output.line(photo.path + "".join(f" ({flag})" for flag in flags))
        taken = (precedence.iso_time(facts) or "").replace("T", " ")[:16]
        size = f"{facts.width}×{facts.height}" if facts.width else None
        length = facts.duration and formatting.length(max(facts.duration, 1))
        about = " · ".join(
            filter(None, (taken, size, length or None, facts.camera, *formatting.exposure(facts.exposure)))
        )
        overruled = f"In a file, but overruled: {', '.join(photo.overruled)}" if photo.overruled else ""
        problem = photo.problem or photo.save_error or photo.outdated
        read = read and f"≈ Text: {' · '.join(read.splitlines())}"
        for text in filter(None, (about, ", ".join(photo.keywords), overruled, read, problem)):
            output.line(f"  {text}")


def _suggestion_text(suggestion: Suggestion) -> str:
    seen = f"{suggestion.in_picture:.0%} in the picture" if is_in_picture(suggestion) else ""
    notes = ", ".join(filter(None, ("new" * suggestion.is_new, seen)))
    return f"{suggestion.score:5.0%}  {suggestion.keyword}{f' ({notes})' if notes else ''}"


def _suggestion_row(suggestion: Suggestion) -> dict[str, object]:
    score, seen = round(suggestion.score, 4), suggestion.in_picture and round(suggestion.in_picture, 4)
    return {"keyword": suggestion.keyword, "score": score, "new": suggestion.is_new, "in_picture": seen}


def suggest(args: Namespace, library: Library, job: Job) -> None:
    ids = library.ids(library.scope(args.path))
    options = SuggestOptions(
        args.method, args.features, args.top, args.paper, dict(args.set), args.wordnet, more=args.more
    )
    finish_analysis(library, job)
    rank = library.rank_keywords if args.own else library.rank_all if args.all else library.suggest
    found = rank(ids, options, job)
    for photo in _photos(library, ids):
        ranked = found.get(photo.id, [])
        if args.json:
            rows = [_suggestion_row(s) | ({"own": s.keyword in photo.keywords} if args.all else {}) for s in ranked]
            output.json_line({"path": photo.path, "suggestions": rows})
        else:
            output.line(photo.path)
            for suggestion in ranked:
                own = " (its own)" if args.all and suggestion.keyword in photo.keywords else ""
                output.line(f"  {_suggestion_text(suggestion)}{own}")
    if ids and not any(found.values()):
        advice = "" if library.model.is_installed else ", or run `tagbrowser model install` for a starter vocabulary"
        output.note(f"Nothing to suggest. Add keywords to a few similar photos{advice}.")


def faces(args: Namespace, library: Library, job: Job) -> None:
    ids = library.ids(library.scope(args.path))
    if library.indexing.finds_faces:
        finish_analysis(library, job)
    found = library.faces(ids)
    paths = {photo.id: photo.path for photo in _photos(library, list({face.photo for face in found}))}
    for face in found:
        path, box = paths[face.photo], [round(number, 5) for number in face.box]
        row = {"path": path, "box": box, "group": face.group, "name": face.name, "confirmed": face.is_confirmed}
        who = ("" if face.is_confirmed else "≈ ") + face.name if face.name else f"group {face.group or '-'}"
        output.result(args.json, row, f"{path}  {' '.join(f'{number:.2f}' for number in face.box)}  {who}")


def duplicates(args: Namespace, library: Library, job: Job) -> None:
    scope = library.scope(args.path)
    finish_analysis(library, job)
    library.compare(job)
    groups = library.duplicates(scope)
    for number, group in enumerate(groups, 1):
        if not args.json:
            output.line(f"{group.kind} · {len(group.ids)}")
        files = dict(zip(group.ids, group.files, strict=False))
        for at, photo in enumerate(library.photos(group.ids)):
            file, facts = files.get(photo.id, CopyFile()), photo.facts
            if args.json:
                row = {"path": photo.path, "group": number, "kind": group.kind, "keep": not at, "link": file.is_link}
                row |= {"width": facts.width, "height": facts.height, "bytes": file.size, "drive": file.drive}
                output.json_line(row)
            else:
                role = "link" if file.is_link else "    " if at else "keep"
                output.line(f"  {role} {photo.path}  {sizes(facts, file.size)}")
    if not groups:
        output.note("No copies and no bursts were found.")


def _result_row(photo: Photo, results: Results, at: int, cluster: int, estimate: Estimate) -> dict[str, object]:
    return {
        "path": photo.path,
        "rank": int(results.ranks[at]),
        "cluster": cluster,
        "cluster_label": results.sections[cluster].label,
        "cluster_label_estimated": results.sections[cluster].estimated,
        "match": "estimate" if results.by_estimate[at] else "fact",
        "weaker": results.sections[cluster].is_weaker,
        "at": results.moments.get(photo.id),
        "keywords": list(photo.keywords),
        "estimated": {
            "keywords": estimate.keywords,
            "exposure": {name: asdict(guess) for name, guess in estimate.exposure.items()},
            **({"taken": {k: moments.at(v) for k, v in asdict(estimate.taken).items()}} if estimate.taken else {}),
            **({"position": asdict(estimate.position)} if estimate.position else {}),
        },
    }


def search(args: Namespace, library: Library, job: Job) -> None:
    scope = library.scope(args.path)
    method = {"clustering": args.clustering, "features": args.features, "paper": args.paper}
    options = SearchOptions(args.limit, detail=args.detail, parameters=dict(args.set), weaker=args.weaker, **method)
    finish_analysis(library, job)
    if args.query:
        _finish_reading(library, scope.folder, job)
    results = library.search(args.query, scope, options, job)
    output.understood(results)
    ids = results.ids.tolist()
    estimates, place = dict[int, Estimate](), {id_: at for at, id_ in enumerate(ids)}
    for cluster, section in enumerate(results.sections):
        if not args.json:
            output.line(f"{'≈ ' if section.estimated else ''}{section.label} · {section.stop - section.start}")
        for photo in _photos(library, ids[section.start : section.stop]):
            at = place[photo.id]
            if photo.id not in estimates:  # as they are needed: thousands take a while, and the first can be read
                some = ids[at : at + max(4 * at, _FIRST_ESTIMATED)][:_MOST_AT_ONCE]
                estimates = library.estimates(some, results, job, sources=False)
            estimate = estimates.get(photo.id, Estimate())
            if args.json:
                output.json_line(_result_row(photo, results, at, cluster, estimate))
                continue
            guesses = [*estimate.keywords, *(formatting.setting_range(*item) for item in estimate.exposure.items())]
            words = ", ".join([*photo.keywords, *(f"≈{guess}" for guess in guesses)])
            moment = f" at {formatting.length(results.moments[photo.id])}" if photo.id in results.moments else ""
            output.line(f"  {'≈' if results.by_estimate[at] else ' '} {photo.path}{moment}  {words}".rstrip())
    if results.note or not ids:
        output.note(results.note or "Nothing was found.")
    if results.weaker:
        output.note(f"{counted(results.weaker)} may match less surely: --weaker shows them.")
    if results.elsewhere and not args.json:
        output.note(f"{results.elsewhere:,} more elsewhere in the catalogue.")
    if ids and not args.json:
        output.note("≈ marks an estimate, which is not recorded for the photo.")


def audit(args: Namespace, library: Library, job: Job) -> None:
    scope = library.scope(args.path)
    finish_analysis(library, job)
    findings = library.audit(scope, job)
    paths = {photo.id: photo.path for photo in _photos(library, sorted({finding.photo for finding in findings}))}
    for finding in findings:
        path, details = paths[finding.photo], {name: value for name, value in vars(finding).items() if name != "photo"}
        instead = f" → {finding.replacement}" if finding.replacement else ""
        output.result(args.json, {"path": path, **details}, f"{path}  {finding.problem}: {finding.keyword}{instead}")
    if not findings:
        output.note("No problems were found.")
    if step := library.fix([finding for finding in findings if finding.problem in args.fix]):
        output.note(f"{step.label}: {counted(step.photos)}. `tagbrowser undo` takes it back.")


def export(args: Namespace, library: Library, job: Job) -> None:
    scope = library.scope(args.path)
    if args.file.suffix.lower() == ".csv":
        library.export_csv(args.file, scope, job)
    elif args.file.suffix.lower() == ".npz":
        finish_analysis(library, job)
        library.export_features(args.file, scope, args.features, job)
    else:
        raise InputError(f"{args.file} must end in .csv, for keywords, or .npz, for features.")
    output.note(f"Wrote {args.file}.")
