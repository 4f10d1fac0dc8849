"""The English for the report of an import, shared by the window and the command line."""

import os
import re
from collections import defaultdict
from typing import Literal

from tagbrowser.core.fields import FIELDS
from tagbrowser.core.formatting import counted
from tagbrowser.records import Difference, ImportReport, OmissionKind, Program

THINGS = {
    "photos": "Photos",
    "keywords": "Keywords in the list",
    "keyworded": "Photos with keywords",
    "rating": "With stars",
    "flag": "With a flag",
    "label": "With a label",
    "title": "With a title",
    "caption": "With a caption",
    "position": "With a position",
    "taken": "With a corrected time",
    "faces": "Named faces",
    "collections": "Collections",
    "searches": "Saved searches",
}
_OMISSIONS: dict[OmissionKind, str] = {
    "folder": "Folders that were not found",
    "file": "Photos that were not found",
    "other_photo": "Files that were taken at another time, and so are other photos under the same name",
    "virtual_copy": "Virtual copies: the photo joins their collections, and takes nothing else from them",
    "stack": "Stacks and groups, by their top photo: the photos come one by one",
    "turn": "Turns that are not in the file",
    "search": "Smart collections and searches that tagbrowser's search cannot express",
    "published": "Published collections",
    "keyword": "Keywords that are empty, too long or nested too deeply",
    "collection": "Collections whose name is too long, or is that of a saved search here",
    "metadata": "Photos whose title, creator and place names cannot be read there",
    "translation": "Titles and captions in further languages",
    "pending": "The flag Pending",
    "album_text": "Captions and categories of albums",
    "face": "Boxes of faces on photos whose shape has changed: the keyword comes without its box",
    "private_face": "Boxes of faces of people who are kept out of exported files: the keyword comes without its box",
    "rejection": "Rejections that may be meant for another copy of the photo",
    "waiting": "Unsaved edits of photos that were missing there too",
}
_NEVER_TAKEN: dict[Program, str] = {
    "Lightroom": "Develop settings, crops, the order within collections and plug-ins' fields stay in Lightroom.",
    "digiKam": "Versions, the order within albums and unconfirmed faces stay in digiKam.",
    "tagbrowser": "The undo history, and how unnamed faces were grouped, stay in that catalogue.",
}
_OUTCOMES: dict[Literal["replaced", "kept"], str] = {
    "replaced": "The files or this library say otherwise, and the imported catalogue counts",
    "kept": "The imported catalogue says otherwise, and what is here stays",
}


def found(report: ImportReport) -> list[str]:
    return [f"{label}: {report.found[key]:,}" for key, label in THINGS.items() if report.found.get(key)]


def summary_lines(report: ImportReport) -> list[str]:
    lines = [f"A catalogue of {report.program}", *(f"  {text}" for text in found(report))]
    for folder in report.folders:
        place = "not found" if folder.found is None else "here" if folder.found == folder.path else f"at {folder.found}"
        lines.append(f"{folder.path}, with {counted(folder.photos)}: {place}")
    return lines


def not_found(folders: int) -> str:
    return f"{counted(folders, 'folder')} not found. Use “Locate folder”, or connect its drive."


def details(report: ImportReport, most: int | None) -> dict[str, list[str]]:
    """Return under a heading for each reason what differs and what is left out, with at `most` so many names."""
    differing, omitted, sections = defaultdict(list), defaultdict(list), {}
    for difference in report.differences:
        differing[difference.outcome].append(difference)
    for omission in report.omissions:
        omitted[omission.kind].append(omission.name)

    def add(heading: str, names: list[str], count: int) -> None:
        if count:
            sections[f"{heading} ({count:,})"] = names + [f"and {count - len(names):,} more"] * (count > len(names))

    for key, heading in _OUTCOMES.items():
        add(heading, list(map(_difference, differing[key][:most])), len(differing[key]))
    for kind, heading in _OMISSIONS.items():
        add(f"Not taken over. {heading}", omitted[kind][:most], len(omitted[kind]))
    return sections | {_NEVER_TAKEN[report.program]: []}


def detail_lines(report: ImportReport, most: int | None) -> list[str]:
    sections = details(report, most).items()
    return [line for heading, names in sections for line in (heading, *(f"  {name}" for name in names))]


def _difference(each: Difference) -> str:
    field = FIELDS.get(each.what)
    here, there = (_shown(each.what, text) for text in (each.here, each.there))
    values = "" if field and field.kind == "structure" else f" {here} here, {there} there"
    return f"{os.path.basename(each.path) or 'Saved'}: {field.label if field else each.what}{values}"


def _shown(what: str, value: str) -> str:
    if what == "position":
        value = re.sub(r"(\.\d{5})\d+", r"\1", value)
    return f"“{' '.join(value.split())[:200]}”" if value else "none"


def outcome(report: ImportReport) -> str:
    """Say how many photos an import changes, or would change."""
    return f"{counted(report.matched)} found here, of which {report.changed:,} change{'s' * (report.changed == 1)}."
