"""NUS-WIDE's tag files. Each has a line for each photo, and all are in one order.

All_Tags.txt has Flickr's number of the photo, then its tags. A table such as AllTags81.txt has 0 or 1 for each word of
Concepts81.txt, and Imagelist.txt names its photos. Each Labels_CONCEPT.txt has the annotators' 0 or 1.
"""

import io
import re
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from tagbrowser.core import keywords
from tagbrowser.core.files import read_text
from tagbrowser.datasets.changes import UNCHANGED, Changes, Rewritten
from tagbrowser.datasets.items import MAX_BYTES, Item, file_key, located_lines, malformed
from tagbrowser.errors import InputError

_TABLE_ROW = re.compile(r"[01](?:\s+[01])+")
_WORD_LISTS = ("Concepts81.txt", "TagList1k.txt")


def is_tag_file(path: Path) -> bool:
    if path.is_dir():
        return True
    return path.suffix.lower() == ".txt" and bool(re.match(r"\s*\d+(\s|$)", read_text(path, MAX_BYTES)))


def tag_file(path: Path) -> Path:
    return _beside(path, "All_Tags.txt") if path.is_dir() else path


def read(path: Path, files: Sequence[str]) -> Iterator[Item | None]:
    """Yield an item for each line, or None for a photo that is not among `files`."""
    lines = located_lines(path := tag_file(path))
    by_number = {_number(file): file for file in files}
    concepts: list[list[str]] = [[] for _ in lines]
    for labels in _near(path.parent, "Labels_*.txt"):
        if not labels.stem.endswith(("_Train", "_Test")):
            for at, (where, mark) in enumerate(_parallel(labels, path, len(lines))):
                if mark not in ("0", "1"):
                    raise malformed(where, f"Expected 0 or 1, not “{mark[:40]}”.")
                concepts[at] += [labels.stem.removeprefix("Labels_")] * int(mark)
    tagged = _from_table(path, lines) if lines and _TABLE_ROW.fullmatch(lines[0][1]) else _from_tags(lines)
    for (where, _), (number, tags), seen in zip(lines, tagged, concepts, strict=True):
        words = tuple(dict.fromkeys(filter(None, map(keywords.clean, tags))))
        yield Item(by_number[number], words, where, concepts=tuple(seen)) if number in by_number else None


def rewritten(path: Path, changes: Changes, original: Path) -> Rewritten:
    """Return the text of `path`, a copy of `original`, with the changes. Other lines stay byte for byte."""
    lines, filled = io.StringIO(read_text(path, MAX_BYTES, verbatim=True), newline="").readlines(), located_lines(path)
    is_table = bool(_TABLE_ROW.fullmatch(filled[0][1]))
    words = list(map(keywords.clean, _columns(original, len(filled[0][1].split())))) if is_table else []
    by_number, unfit = {_number(file): change for file, change in changes.by_file.items()}, set[str]()
    places = (at for at, line in enumerate(lines) if line.lstrip("\ufeff").strip())
    for at, (number, tags) in zip(
        places, _from_table(original, filled) if is_table else _from_tags(filled), strict=True
    ):
        if (change := by_number.get(number, UNCHANGED)) == UNCHANGED:
            continue
        new, line = change.applied(map(keywords.clean, tags)), lines[at]
        unfit |= {tag for tag in new if (tag not in words if is_table else " " in tag)}
        if is_table:
            marks = iter(["01"[word in new] for word in words])
            lines[at] = "".join(next(marks) if each in "01" else each for each in line)
        else:
            start, _, gap = re.split(r"(\d+)", line, maxsplit=1)
            gap = gap[: len(gap) - len(gap.lstrip(" \t"))] or " "
            listed = " ".join(tag.replace(" ", "_") for tag in new)
            lines[at] = start + number + gap + listed + line[len(line.rstrip()) :].lstrip("" if tags else " \t")
    remark = "Left out, since the table has no column for them" if is_table else "Written with _ for a space"
    return Rewritten("".join(lines), (f"{remark}: {', '.join(sorted(unfit))}.",) if unfit else ())


def _from_tags(lines: list[tuple[str, str]]) -> Iterator[tuple[str, list[str]]]:
    for where, line in lines:
        number, *tags = line.split()
        if not number.isdecimal():
            raise malformed(where, f"Expected the photo's number and then its tags, not “{line[:40]}”.")
        yield number, tags


def _columns(path: Path, width: int) -> list[str]:
    lists = ([word for _, word in located_lines(each)] for name in _WORD_LISTS for each in _near(path.parent, name))
    if (words := next((each for each in lists if len(each) == width), None)) is None:
        raise InputError(f"{path} has {width} columns, but no {' or '.join(_WORD_LISTS)} of that length is near it.")
    return words


def _from_table(path: Path, lines: list[tuple[str, str]]) -> Iterator[tuple[str, list[str]]]:
    words = _columns(path, width := len(lines[0][1].split()))
    images = _parallel(_beside(path.parent, "Imagelist.txt"), path, len(lines))
    for (where, line), (_, image) in zip(lines, images, strict=True):
        if not _TABLE_ROW.fullmatch(line) or len(marks := line.split()) != width:
            raise malformed(where, f"Expected 0 or 1 for each of {width} words.")
        yield _number(image), [word for word, mark in zip(words, marks, strict=True) if mark == "1"]


def _number(file: str) -> str:
    """Extract Flickr's number from a name such as 0001_2124494179.jpg."""
    return PurePosixPath(file_key(file)).stem.rpartition("_")[2]


def _parallel(path: Path, first: Path, count: int) -> list[tuple[str, str]]:
    if len(lines := located_lines(path)) != count:
        raise InputError(f"{path} has {len(lines):,} lines, but {first.name} has {count:,}.")
    return lines


def _near(folder: Path, pattern: str) -> list[Path]:
    """Find files in or beside a folder. The dataset comes in several archives, which unpack side by side."""
    places = (folder, folder.parent)
    below = ("", "Groundtruth/AllLabels/", "AllLabels/", "NUS_WID_Tags/", "ImageList/", "ConceptsList/")
    return next(filter(None, (sorted(place.glob(start + pattern)) for place in places for start in below)), [])


def _beside(folder: Path, name: str) -> Path:
    if not (found := _near(folder, name)):
        raise InputError(f"NUS-WIDE's {name} is not in or beside {folder}.")
    return found[0]
