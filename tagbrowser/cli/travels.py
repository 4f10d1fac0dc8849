"""The commands for clocks and tracks."""

from argparse import Namespace
from dataclasses import replace

from tagbrowser.cli import output
from tagbrowser.cli.collections import chosen
from tagbrowser.cli.questions import finish_analysis
from tagbrowser.core import formatting, moments
from tagbrowser.core.formatting import counted
from tagbrowser.errors import InputError
from tagbrowser.library import Library
from tagbrowser.progress import Job


def clock(args: Namespace, library: Library, job: Job) -> None:
    ids = chosen(args, library, job)
    if args.by:
        if not (photo := library.scope(args.by[0]).ids):
            raise InputError("After --by, name one photo and then the time that it was taken at.")
        output.outcome(library.clocks.set_by(ids, photo[0], args.by[1]), "Nothing changed.")
        return
    finish_analysis(library, job)
    wanted = set(ids)
    for found in (proposals := library.clocks.wrong(ids, job)):
        found = replace(found, ids=tuple(id_ for id_ in found.ids if id_ in wanted))
        photos = library.photos(found.ids)
        row = {"camera": found.camera, "reference": found.reference, "seconds": found.shift.total_seconds()}
        text = f"{formatting.wrong_clock(found)}: {counted(len(photos))} from {formatting.taken(photos[0].facts)}."
        output.result(args.json, row | {"scenes": len(found.examples), "paths": [each.path for each in photos]}, text)
        if args.fix:
            output.outcome(library.clocks.mend(found), "Nothing changed.")
    if not proposals:
        output.note("No two cameras there saw the same scenes at different times.")


def tracks(args: Namespace, library: Library, job: Job) -> None:
    for path in args.add:
        output.note(f"{path} gives an estimated position to {counted(library.places.add_track(path))}.")
    for name in args.remove:
        if not (named := [each for each in library.places.tracks() if each.path == name]):
            raise InputError(f"There is no track “{name}”.")
        for track in named:
            library.places.remove_track(track)
    for track in () if args.add or args.remove else library.places.tracks():
        start, end = (f"{moments.at(each)}Z" for each in track.times[[0, -1]].tolist())
        row = {"path": track.path, "start": start, "end": end, "points": len(track.times)}
        output.result(args.json, row, f"{track.path}  {start} to {end}")
