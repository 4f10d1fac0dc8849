"""Keeps the catalogue's tracks in step with the GPX files of a folder."""

import os
from collections.abc import Container

from tagbrowser.catalog import folders, tracks
from tagbrowser.catalog.database import Database
from tagbrowser.errors import MediaError
from tagbrowser.media import gpx, names
from tagbrowser.media.scan import Listing
from tagbrowser.records import Problem


def read(database: Database, listing: Listing, growing: Container[str]) -> list[Problem]:
    """Read the files that are new or changed, and return those that are no tracks. Planned routes are passed over."""
    files = {
        (name, f"{size} {time}") for name, size, time, _ in listing.entries if names.extension(name) == names.TRACK
    }
    known, problems = database.query(tracks.stamps, listing.folder), []
    if gone := [id_ for key, id_ in known.items() if key not in files]:
        database.change(tracks.remove, gone)
    for name, stamp in sorted(each for each in files - known.keys() if each[0] not in growing):
        try:
            points = gpx.read(path := os.path.join(listing.folder, name))
        except gpx.Untimed:
            continue
        except MediaError as error:
            problems.append(Problem(path, str(error)))
            continue
        with database.write(durable=False) as connection:
            tracks.put(connection, folders.ensure(connection, listing.folder), name, stamp, points)
    return problems
