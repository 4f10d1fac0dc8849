"""Commands for collections, and for delivering copies."""

from argparse import Namespace
from dataclasses import replace

from tagbrowser.cli import output
from tagbrowser.cli.questions import finish_analysis
from tagbrowser.core.formatting import counted, delivered, refused
from tagbrowser.errors import InputError
from tagbrowser.library import Library
from tagbrowser.progress import Job
from tagbrowser.settings import DeliveryOptions, SearchOptions


def chosen(args: Namespace, library: Library, job: Job) -> list[int]:
    scope = library.scope(args.path)
    if not args.query.strip():
        return library.ids(scope)
    finish_analysis(library, job)
    results = library.search(args.query, scope, SearchOptions(grouping="none", order="oldest"), job)
    output.understood(results)
    if guessed := int(results.by_estimate.sum()):
        output.note(f"{guessed:,} of the {counted(len(results.ids))} match by an estimate. Look them over.")
    return results.ids.tolist()


def collection(args: Namespace, library: Library, job: Job) -> int:
    match args.action:
        case "list":
            for each in library.collections():
                text = f"{each.photos:7,}  {each.name}" if each.query is None else f" search  {each.name}: {each.query}"
                output.result(args.json, {"name": each.name, "photos": each.photos, "query": each.query}, text)
            return output.DONE
        case "add":
            step = library.add_to_collection(args.name, chosen(args, library, job))
        case "remove":
            step = library.remove_from_collection(args.name, chosen(args, library, job))
        case "save":
            step = library.save_search(args.name, args.query)
        case "rename":
            step = library.rename_collection(args.name, args.new)
        case _:
            step = library.delete_collection(args.name)
    return output.outcome(step, "Nothing changed.")


def _delivery_options(args: Namespace, library: Library) -> DeliveryOptions:
    presets = library.deliveries.presets()
    if args.preset is not None and args.preset not in presets:
        raise InputError(f"There is no preset “{args.preset}”. There are {', '.join(presets)}.")
    given = {name: value for name in vars(DeliveryOptions()) if (value := getattr(args, name)) not in (None, False)}
    return replace(presets.get(args.preset, DeliveryOptions()), **given)


def deliver(args: Namespace, library: Library, job: Job) -> int:
    if not (ids := chosen(args, library, job)):
        output.note("No photo matches, so nothing was delivered.")
        return output.DONE
    options = _delivery_options(args, library)
    for line in refused(library.deliveries.refusals(ids, args.folder, options, job)):
        output.note(line)
    if args.dry_run:
        output.note(f"Would deliver {counted(len(ids))} to {args.folder}.")
        return output.DONE
    if args.keep_as:
        library.deliveries.set_preset(args.keep_as, options)
    report = library.deliver(ids, args.folder, options, job)
    for path in report.files if args.json else ():
        output.json_line({"path": path})
    status = output.status(report.problems)
    for line in delivered(report, args.folder).split("\n"):
        output.note(line)
    return status
