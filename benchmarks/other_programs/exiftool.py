"""exiftool makes the photos, makes on each control the edits that tagbrowser makes on its twin, and reads EXIF."""

import json
import subprocess
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.other_programs import stories
from benchmarks.other_programs.stories import BOX, CLOCK, SIZE, Story, Values

Tags = Mapping[str, object]
_TEXTS = {
    "rating": ("XMP-xmp:Rating",),
    "label": ("XMP-xmp:Label",),
    "title": ("XMP-dc:Title", "IPTC:ObjectName"),
    "caption": ("XMP-dc:Description", "IPTC:Caption-Abstract", "IFD0:ImageDescription"),
    "creator": ("XMP-dc:Creator", "IPTC:By-line", "IFD0:Artist"),
    "copyright": ("XMP-dc:Rights", "IPTC:CopyrightNotice", "IFD0:Copyright"),
    "sublocation": ("XMP-iptcCore:Location", "IPTC:Sub-location"),
    "city": ("XMP-photoshop:City", "IPTC:City"),
    "state": ("XMP-photoshop:State", "IPTC:Province-State"),
    "country": ("XMP-photoshop:Country", "IPTC:Country-PrimaryLocationName"),
}
_OTHER_KEYWORDS = (
    "TagsList",
    "LastKeywordXMP",
    "LastKeywordIPTC",
    "CatalogSets",
    "XMP-acdsee:Categories",
    "IFD0:XPKeywords",
    "WeightedFlatSubject",
)
# What nobody edits.
_OTHERS = (
    *("-IPTC:CodedCharacterSet=UTF8", "-IPTC:Headline=Fair", "-XMP-plus:LicensorName=Agency"),
    *("-XMP-photoshop:Headline=Fair", "-IPTC:OriginalTransmissionReference=Job 7"),
    *("-Make=Maker", "-Model=One", "-EXIF:ISO=200", "-EXIF:LensModel=35mm", "-EXIF:ExposureTime=1/250"),
)


def _run(commands: Iterable[list[str]]) -> None:
    lines = [line for command in commands for line in (*command, "-execute")][:-1]
    call = ["exiftool", "-@", "-", "-common_args", "-q", "-q", "-m", "-n", "-overwrite_original"]
    if lines:
        subprocess.run(call, input="\n".join(lines).encode(), check=False)  # it may refuse a camera's file


def _time(moment: str, in_xmp: bool) -> list[str]:
    """As a camera has it: the clock, with the zone beside it. EXIF cannot hold a year alone."""
    clock = stories.clock(moment).replace("-", ":").replace("T", " ")
    tags = [f"-EXIF:{tag}={clock}" for tag in ("DateTimeOriginal", "CreateDate", "ModifyDate")]
    tags += [f"-EXIF:OffsetTime{tag}={moment[CLOCK:]}" for tag in ("Original", "Digitized", "")]
    xmp = ("exif:DateTimeOriginal", "photoshop:DateCreated", "xmp:CreateDate")
    return tags + [f"-XMP-{tag}={clock}" for tag in xmp if in_xmp]


def _position(value: str, in_xmp: bool) -> list[str]:
    tags = []
    for axis, sides, number in zip(("Latitude", "Longitude"), ("NS", "EW"), value.partition(",")[::2], strict=True):
        tags += [f"-GPS:GPS{axis}={number.lstrip('-')}", f"-GPS:GPS{axis}Ref={number and sides[number[0] == '-']}"]
        tags += [f"-XMP-exif:GPS{axis}={number}"] * in_xmp
    return tags


def _region(name: str) -> str:
    left, top, width, height = BOX
    area = f"Area={{X={left + width / 2},Y={top + height / 2},W={width},H={height},Unit=normalized}}"
    frame = f"AppliedToDimensions={{W={SIZE[0]},H={SIZE[1]},Unit=pixel}}"
    return name and f"{{{frame},RegionList=[{{{area},Name={name},Type=Face}}]}}"


def _arguments(values: Values, names: Iterable[str], is_edit: bool) -> list[str]:
    """An edit also goes into the properties that the programs add."""
    tags = []
    for name in names:
        tags += [f"-{tag}={values[name]}" for tag in _TEXTS.get(name, ())]
        if name == "taken":
            tags += _time(values[name], is_edit)
        elif name == "position":
            tags += _position(values[name], is_edit)
        elif name == "flag":
            pick, code = {"": ("", ""), "pick": ("1", "3"), "reject": ("-1", "1")}[values[name]]
            tags += [f"-XMP-digiKam:PickLabel={code}", f"-XMP-xmp:Rating={pick if pick == '-1' else values['rating']}"]
        elif name == "face":
            tags += [f"-XMP-mwg-rs:RegionInfo={_region(values[name])}", "-XMP-MP:RegionInfoMP="]
    if {"keywords", "face"} & set(names):
        paths = stories.keywords(values) or [""]
        tags += [f"-XMP-lr:HierarchicalSubject={path}" for path in paths]
        for word in dict.fromkeys(word for path in paths for word in path.split("|")):
            tags += [f"-XMP-dc:Subject={word}", f"-IPTC:Keywords={word}"]
        tags += [f"-{tag}=" for tag in _OTHER_KEYWORDS]
    return tags


def make(folder: Path, all_stories: list[Story]) -> None:
    """No two files are alike, or the programs would take one for a copy of the other."""
    noise, commands = np.random.default_rng(0), []
    for story in all_stories:
        for is_control in (False, True):
            (path := folder / story.file(is_control)).parent.mkdir(parents=True, exist_ok=True)
            if story.picture:
                path.write_bytes(story.picture.read_bytes())
                commands.append([f"-Comment={story.file(is_control)}", str(path)])
            else:
                Image.fromarray(noise.integers(256, size=(4, 5, 3), dtype=np.uint8)).resize(SIZE).save(path)
                commands.append([*_arguments(story.start, list(story.start), False), *_OTHERS, str(path)])
    _run(commands)


def edit(changes: Iterable[tuple[Path, bool, Values, Values]]) -> None:
    """Each is a photo, whether to write inside it, all its new values, and those of them that changed."""
    commands = []
    for photo, is_inside, values, changed in changes:
        sidecar, arguments = Path(f"{photo}.xmp"), _arguments(values, list(changed), True)
        if is_inside:
            commands.append([*arguments, str(photo)])
        elif not sidecar.exists():
            commands.append(["-tagsFromFile", str(photo), "-XMP:all", str(sidecar)])
        if sidecar.exists() or not is_inside:
            commands.append(
                [*(tag for tag in arguments if not tag.startswith(("-EXIF", "-GPS", "-IPTC", "-IFD0"))), str(sidecar)]
            )
    _run(commands)


def names(fields: Iterable[str]) -> set[str]:
    """Of the tags that hold these fields, without their groups."""
    return {
        tag.partition("=")[0].lstrip("-").rpartition(":")[2] for tag in _arguments(stories.USUAL, list(fields), True)
    }


class Reader:
    """Reads a file again only if it has changed."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._times: dict[Path, int] = {}
        self._tags: dict[Path, Tags] = {}

    def tags(self) -> dict[Path, Tags]:
        before, self._times = self._times, {path: path.stat().st_mtime_ns for path in self._folder.rglob("*.jpg")}
        if changed := "\n".join(str(path) for path, time in self._times.items() if before.get(path) != time):
            call = ["exiftool", "-q", "-q", "-j", "-n", "-G1", "--composite", "-@", "-"]
            rows = json.loads(subprocess.run(call, input=changed.encode(), capture_output=True, check=False).stdout)
            self._tags |= {Path(row.pop("SourceFile")): row for row in rows}
        return dict(self._tags)


def exif_values(tags: Tags) -> Values:
    def text(tag: str) -> str:
        return str(tags.get(tag, "")).strip(" :")

    def degrees(axis: str) -> float | None:
        number = text(f"GPS:GPS{axis}")
        return float(number) * (-1 if text(f"GPS:GPS{axis}Ref") in ("S", "W") else 1) if number else None

    date, _, clock = text("ExifIFD:DateTimeOriginal").partition(" ")
    return {
        **{name: text(_TEXTS[name][-1]) for name in ("caption", "creator", "copyright")},
        "taken": date and f"{date.replace(':', '-')}T{clock}{text('ExifIFD:OffsetTimeOriginal')}",
        "position": stories.position(degrees("Latitude"), degrees("Longitude")),
    }
