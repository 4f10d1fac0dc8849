"""MIRFLICKR-25000 as it unpacks: `imN.jpg`, `meta/tags_raw/tagsN.txt`, and a list of numbers for each concept."""

import re
from collections import defaultdict
from pathlib import Path

from tagbrowser.core import keywords
from tagbrowser.datasets.items import Dataset, Item, located_lines, malformed
from tagbrowser.errors import InputError

_PICTURE = re.compile(r"im([1-9][0-9]*)\.jpg")


def read_mirflickr(pictures: Path, first: int) -> Dataset:
    numbers = sorted(int(found[1]) for path in pictures.iterdir() if (found := _PICTURE.fullmatch(path.name)))[:first]
    if not numbers:
        raise InputError(f"{pictures} has MIRFLICKR's folder “meta”, but no pictures named like im1.jpg.")
    loose: dict[int, list[str]] = defaultdict(list)
    strict: dict[int, list[str]] = defaultdict(list)
    for path in sorted(_annotations(pictures).glob("[!.]*.txt")):
        if path.stem.lower() != "readme":
            for number in _numbers(path):
                (strict if path.stem.endswith("_r1") else loose)[number].append(path.stem.removesuffix("_r1"))
    tags = pictures / "meta" / "tags_raw"
    tags = tags if tags.is_dir() else pictures / "meta" / "tags"
    items = (
        Item(f"im{n}.jpg", _tags(tags / f"tags{n}.txt"), concepts=tuple(loose[n]), strict=tuple(strict[n]))
        for n in numbers
    )
    return Dataset("MIRFLICKR-25000", pictures, tuple(items))


def _annotations(pictures: Path) -> Path:
    """Find the annotations' folder. They come in their own archive, so look in and beside the pictures' folder."""
    for near in (pictures, pictures.parent):
        for folder in (near, *sorted(near.glob("*annotation*"))):
            if any(folder.glob("*_r1.txt")):
                return folder
    raise InputError(
        f"MIRFLICKR's annotations are missing. Unpack mirflickr25k_annotations_v080.zip in or beside {pictures}."
    )


def _numbers(path: Path) -> set[int]:
    numbers = set()
    for where, line in located_lines(path):
        if not re.fullmatch(r"[0-9]{1,9}", line):
            raise malformed(where, f"Expected a picture's number, not “{line[:40]}”.")
        numbers.add(int(line))
    return numbers


def _tags(path: Path) -> tuple[str, ...]:
    try:
        # Nobody can save these again in another encoding, and a tag with a stray byte is not worth ending a run for.
        lines = path.read_text(encoding="utf-8-sig", errors="replace").split("\n")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    return tuple(dict.fromkeys(filter(None, map(keywords.clean, lines))))
