"""Turns photos by their orientation alone. Face regions refer to the stored pixels, so they turn with them."""

from collections.abc import Collection
from dataclasses import replace

from tagbrowser.catalog import journal, photos
from tagbrowser.catalog.database import Connection
from tagbrowser.core import precedence
from tagbrowser.errors import InputError
from tagbrowser.records import Action, Photo, Problem, Step

_WORDS = {90: "right", 180: "upside down", 270: "left"}


def _obstacle(photo: Photo) -> str | None:
    if photo.is_video:
        return "A video cannot be turned without writing into its file."
    if photo.offline:
        return "It is offline."
    if photo.facts.turn:
        return "Its format (HEIC, AVIF or JPEG XL) keeps its turn with the pixels, where other programs look for it."
    return None if photo.fingerprint and "orientation" in photo.facts.fields else "Its picture cannot be read."


def turn(connection: Connection, ids: Collection[int], degrees: int) -> Step | None:
    """Turn photos clockwise. Those that cannot be turned are the step's `problems`, or an InputError if all are."""
    if (degrees := degrees % 360) not in _WORDS:
        raise InputError("A photo can be turned by 90, 180 or 270 degrees.")
    rows, problems = [], []
    for photo in photos.fetch(connection, ids):
        if obstacle := _obstacle(photo):
            problems.append(Problem(photo.path, obstacle))
            continue
        old = precedence.orientation(photo.facts.fields)
        rows.append((photo.id, "orientation", str(old), str(precedence.turned(old, degrees // 90))))
    if problems and not rows:
        raise InputError(f"Nothing was turned. {problems[0].path}: {problems[0].reason}")
    step = journal.apply(connection, Action("turn", value=_WORDS[degrees]), values=rows)
    return step and replace(step, problems=tuple(problems))
