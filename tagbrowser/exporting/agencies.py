"""Stock agencies: the CSV that each takes with an upload, and what it would refuse.

The columns and limits are those of Adobe Stock's "CSV requirements" and "Photo and illustration requirements", and
of Shutterstock's help pages on including existing metadata and on submitting photos.
"""

import csv
import io
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count, filterfalse

from tagbrowser.core.fields import Values
from tagbrowser.exporting.copying import new_file
from tagbrowser.exporting.spreadsheet import as_text
from tagbrowser.settings import AgencyName

_MOST_ROWS, _MOST_BYTES = 5000, 1_000_000  # of one CSV, by Adobe's limits
_FEWEST_PIXELS = 4_000_000
# By the section of the starter vocabulary that the first keyword is in: Adobe's number and Shutterstock's name.
_CATEGORIES = {
    "People": ("13", "People"),
    "Clothing": ("12", "Beauty/Fashion"),
    "Animals": ("1", "Animals/Wildlife"),
    "Plants": ("14", "Nature"),
    "Landscape": ("11", "Nature"),
    "Sky and weather": ("11", "Nature"),
    "Places and buildings": ("2", "Buildings/Landmarks"),
    "Landmarks": ("21", "Buildings/Landmarks"),
    "Transport": ("20", "Transportation"),
    "Food and drink": ("7", "Food and drink"),
    "Things": ("9", "Objects"),
    "Activities": ("18", "Sports/Recreation"),
    "Events": ("12", "Holidays"),
}


@dataclass(frozen=True)
class Agency:
    name: str
    header: tuple[str, ...]
    texts: tuple[str, str]  # the field that describes a photo, and the one to use if that is empty
    longest_text: int
    keywords: range  # how many it takes
    categories: Mapping[str, str]
    other_category: str
    takes_commas: bool = True  # in the text
    longest_name: int = 255
    most_pixels: float = float("inf")


AGENCIES: dict[AgencyName, Agency] = {
    "adobe": Agency(
        "Adobe Stock",
        ("Filename", "Title", "Keywords", "Category", "Releases"),
        ("title", "caption"),
        longest_text=70,
        keywords=range(1, 50),  # its CSV takes 50, and its portal 49
        categories={section: number for section, (number, _) in _CATEGORIES.items()},
        other_category="",
        takes_commas=False,
        longest_name=30,
        most_pixels=100e6,
    ),
    "shutterstock": Agency(
        "Shutterstock",
        ("Filename", "Description", "Keywords", "Categories"),
        ("caption", "title"),
        longest_text=200,
        keywords=range(7, 51),
        categories={section: name for section, (_, name) in _CATEGORIES.items()},
        other_category="Miscellaneous",
    ),
}


@dataclass(frozen=True)
class Listing:
    """What an agency is told of one copy."""

    file: str
    text: str
    keywords: tuple[str, ...]
    category: str


def _without_commas(text: str) -> str:
    return " ".join(text.replace(",", " ").split())


def listing(agency: Agency, path: str, values: Values, words: Sequence[str], sections: Sequence[str]) -> Listing:
    """Describe a copy. `sections` has, for each of its keywords, that of the vocabulary or ""."""
    text = " ".join((values.get(agency.texts[0]) or values.get(agency.texts[1], "")).split())
    category = next(filter(None, map(agency.categories.get, sections)), agency.other_category)
    text = text if agency.takes_commas else _without_commas(text)
    return Listing(os.path.basename(path), text, tuple(map(_without_commas, words)), category)


def objections(agency: Agency, entry: Listing, pixels: int | None, has_watermark: bool) -> list[str]:
    """List the reasons for which the agency would refuse a copy."""
    kind, fewest = agency.texts[0], agency.keywords.start
    rules = (
        (not entry.text, f"needs a {kind}"),
        (len(entry.text) > agency.longest_text, f"takes a {kind} of at most {agency.longest_text} characters"),
        (len(entry.keywords) < fewest, f"needs at least {fewest} keywords" if fewest > 1 else "needs keywords"),
        (len(entry.file) > agency.longest_name, f"takes a file name of at most {agency.longest_name} characters"),
        (as_text(entry.file) != entry.file, "would not find a file whose name begins like a formula"),
        (pixels is not None and pixels < _FEWEST_PIXELS, "needs at least 4 megapixels"),
        ((pixels or 0) > agency.most_pixels, f"takes at most {agency.most_pixels / 1e6:.0f} megapixels"),
        (has_watermark, "takes no watermark"),
    )
    return [f"{agency.name} {rule}." for is_broken, rule in rules if is_broken]


def _line(cells: Sequence[str]) -> bytes:
    csv.writer(line := io.StringIO()).writerow(map(as_text, cells))
    return line.getvalue().encode(errors="replace")


def _sheets(agency: Agency, entries: Sequence[Listing]) -> Iterator[bytes]:
    lines, size = [header := _line(agency.header)], len(header)
    for entry in entries:
        line = _line((entry.file, entry.text, ",".join(entry.keywords), entry.category, "")[: len(agency.header)])
        if len(lines) >= _MOST_ROWS or size + len(line) > _MOST_BYTES:
            yield b"".join(lines)
            lines, size = [header], len(header)
        lines.append(line)
        size += len(line)
    yield b"".join(lines)


def write(agency: Agency, entries: Sequence[Listing], folder: str) -> Iterator[str]:
    """Write as many CSV files as the limits call for, under names that are free, and yield their paths."""
    stem = os.path.join(folder, agency.name.lower().replace(" ", "-"))
    paths = (f"{stem}-{number}.csv" if number > 1 else f"{stem}.csv" for number in count(1))
    for data, path in zip(_sheets(agency, entries), filterfalse(os.path.lexists, paths), strict=False):
        with new_file(path) as file:
            file.write(data)
        yield path
