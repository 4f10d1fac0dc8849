"""What a video's tags say: its time, position, camera and texts."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime

from tagbrowser.core import fields, moments, zones
from tagbrowser.media.formats import charset
from tagbrowser.media.formats.container import Container
from tagbrowser.media.formats.ifds import Ifd, Tag
from tagbrowser.media.metadata import equipment
from tagbrowser.records import Facts

_PREFIX = re.compile(r"^com\.(apple\.quicktime|samsung\.android|android)\.")
_TEXTS = {
    "title": ("title", "displayname"),
    "caption": ("description",),
    "creator": ("artist",),
    "copyright": ("copyright",),
}
_POSITION = re.compile(r"([-+])(\d+)(\.\d*)?([-+])(\d+)(\.\d*)?")
_IN_NAME = re.compile(r"(?<!\d)(\d{8})[_-]?(\d{6})")
_UNSET_BEFORE = "1980"  # a clock that was never set starts at 1904 or 1970
_MAKERS = {0x103: "Panasonic", 0x108: "Sony", 0x1011: "Canon", 0x1104: "JVC"}


def _short(tags: Mapping[str, str]) -> dict[str, str]:
    return {_PREFIX.sub("", name.lower()): value for name, value in sorted(tags.items(), key=lambda tag: len(tag[0]))}


def identifier(container: Container) -> str:
    """Return what both halves of a Live Photo have in common, or "" for any other file."""
    if (note := container.exif.details.span(Tag.MakerNote)) and note.read(0, 10) == b"Apple iOS\0":
        return Ifd(note, ">").at(14).text(0x11) or ""
    return _short(container.tags).get("content.identifier", "")


def facts(container: Container) -> Facts:
    tags = _short(container.tags)
    camera = equipment.camera_name(tags.get("make") or tags.get("manufacturer") or tags.get("maker"), tags.get("model"))
    return Facts(camera=camera, lens=equipment.lens_name(tags.get("camera.lens_model")))


def keywords(container: Container) -> list[str] | None:
    listed = _short(container.tags).get("keywords")
    return None if listed is None else re.split("[,;]", listed)


def stated(container: Container, name: str) -> dict[str, str]:
    """Return the fields' values. The header's time is only `digitised`, since it is often that of an export."""
    tags = _short(container.tags)
    found = {
        field: fields.normalised(fields.FIELDS[field], [next(filter(None, map(tags.get, names)), "")])
        for field, names in _TEXTS.items()
    }
    found["position"] = position = _position(tags.get("location.iso6709") or tags.get("location") or "")
    found["taken"] = moments.parsed(tags.get("creationdate") or tags.get("date") or "")
    if (header := moments.parsed(tags.get("creation_time", ""))) and moments.has_clock(header):
        with suppress(OverflowError, ValueError):
            found["digitised"] = _with_zone(header, container, position, name)
    times = ("taken", "digitised")
    return {field: value for field, value in found.items() if value and not (field in times and value < _UNSET_BEFORE)}


def _with_zone(header: str, container: Container, position: str | None, name: str) -> str:
    """Put the header's time on the local clock. Phones and programs write UTC there, and cameras their own clock."""
    tags, utc = _short(container.tags), moments.start(header)
    if own := moments.zone(moments.parsed(tags.get("creationdate") or tags.get("date") or "") or ""):
        tags.setdefault("utc_offset", own)
    if offset := tags.get("utc_offset"):
        return zones.moment(utc, datetime.strptime(offset, "%z").tzinfo)  # type: ignore[arg-type]
    is_phones = any(map(_PREFIX.match, container.tags)) or bool(position and "firmware" not in tags)
    if position and is_phones and (zone := zones.at(*map(float, position.split(",")))):
        return zones.moment(utc, zone)
    # Phones name a file after the local time at its start, and some write the header at its end. Pixels use UTC.
    if (match := _IN_NAME.search(name)) and not name.startswith("PXL"):
        with suppress(ValueError):
            clock = datetime.strptime("".join(match.groups()), "%Y%m%d%H%M%S")
            if named := zones.between(utc, clock, min((container.duration or 0) + 10, 400)):
                return zones.moment(utc, named) if is_phones or named.utcoffset(None) else moments.clock(header)
    return moments.clock(header) + "+00:00" * (is_phones or bool(moments.zone(header)))


def _position(text: str) -> str | None:
    """Parse ISO 6709, in which the number of digits tells degrees from degrees with minutes and seconds."""

    def degrees(sign: str, whole: str, fraction: str | None, width: int) -> float:
        parts = [whole[:width], *re.findall("..", whole[width:])] if len(whole) > width + 1 else [whole]
        parts[-1] += fraction or ""
        return sum(float(part) / 60**at for at, part in enumerate(parts)) * (-1 if sign == "-" else 1)

    if not (match := _POSITION.match(text.strip())):
        return None
    return fields.position(degrees(match[1], match[2], match[3], 2), degrees(match[4], match[5], match[6], 3))


def avchd_tags(packet: bytes) -> dict[str, str]:
    """Read the list that AVCHD cameras put into the coded video. Each entry is a number and four bytes."""
    data = packet.partition(b"MDPM")[2].replace(b"\0\0\3", b"\0\0")
    entries = {data[at]: data[at + 1 : at + 5] for at in range(1, min(5 * data[0] if data else 0, len(data) - 4), 5)}
    tags = {}
    if entries.keys() >= {0x18, 0x19}:
        zone, digits = entries[0x18][0], (entries[0x18][1:] + entries[0x19]).hex()
        offset = f"{'-' if zone & 0x20 else '+'}{zone >> 1 & 15:02}:{30 * (zone & 1):02}" * (zone & 0x3F != 0x3F)
        tags["date"] = f"{digits[:8]}T{digits[8:]}{offset}"
    if 0xE0 in entries:
        tags["make"] = _MAKERS.get(int.from_bytes(entries[0xE0][:2], "big"), "")
        tags["model"] = charset.decoded(b"".join(entries.get(n, b"") for n in (0xE4, 0xE5, 0xE6)).partition(b"\0")[0])
    if entries.keys() >= set(range(0xB1, 0xB9)):

        def degrees(first: int) -> float:
            ratios = (divmod(int.from_bytes(entries[first + 1 + at], "big"), 65536) for at in range(3))
            total = sum(top / (bottom or 1) / 60**at for at, (top, bottom) in enumerate(ratios))
            return -total if entries[first][:1] in b"SW" else total

        tags["location"] = f"{degrees(0xB1):+.6f}{degrees(0xB5):+.6f}"
    return tags
