"""Reads and writes the fields of `core/fields.py` as XMP properties."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from lxml import etree

from tagbrowser.core import fields, moments, precedence
from tagbrowser.core.fields import FIELDS, Field
from tagbrowser.media.metadata import equipment, xmp
from tagbrowser.media.metadata.xmp import Properties, Value
from tagbrowser.records import Exposure, Facts

_COORDINATE = re.compile(r"([-+]?)(\d+(?:\.\d*)?)(?:,(\d+(?:\.\d*)?))?(?:,(\d+(?:\.\d*)?))?\s*([NSEW]?)")
_ISO = ("exif:ISOSpeedRatings", "exifEX:PhotographicSensitivity", "exifEX:RecommendedExposureIndex")
_ISO_PAST_16_BITS = ("exifEX:StandardOutputSensitivity", "exifEX:ISOSpeed", "exif:RecommendedExposureIndex")
_HEMISPHERES = {"exif:GPSLatitudeRef", "exif:GPSLongitudeRef"}
NAMES = frozenset(name for field in FIELDS.values() for name in field.xmp) | _HEMISPHERES
TYPED = {field.name: f"tagbrowser:{field.name.title()}" for field in FIELDS.values() if field.kind == "moment"}
_POSITION_NAME = re.compile(r"[:}][^:}]*(?:GPS|Latitude|Longt?itude|Altitude)[^:}]*$", re.IGNORECASE)
# Other programs' properties for 0 to 5 stars. They are updated, but never read.
_PERCENT = ("0", "1", "25", "50", "75", "99")
_STARS = {"acdsee:rating": tuple("012345"), "MicrosoftPhoto:Rating": _PERCENT, "MicrosoftPhoto_1_:Rating": _PERCENT}


def _places(field: Field) -> dict[str, str]:
    names = field.xmp[:1] if field.kind == "position" else field.xmp
    return dict(zip(field.codes, field.codes, strict=True)) | dict(zip(names, ("xmp", "other xmp"), strict=False))


_PLACES = [(name, field, place) for field in FIELDS.values() for name, place in _places(field).items()]
_TRANSLATED = [field.xmp[0] for field in FIELDS.values() if field.kind == "prose" and field.search == "caption"]


def stated(properties: Properties) -> dict[str, dict[str, str]]:
    """Return the field values by place, in order of precedence. Each property that holds a code is its own place."""
    found: dict[str, dict[str, str]] = {"xmp": {}, "other xmp": {}}
    for name, field, place in _PLACES:
        if name in properties.names and (value := _read(properties, field, name)) is not None:
            found.setdefault(place, {})[field.name] = value
    # Our record of a time that the owner typed is valid only until another program changes that time.
    notes = ((name, moments.parsed(properties.text(note) or "")) for name, note in TYPED.items())
    typed = {name: v for name, v in notes if v and found["xmp"].get(name) in (v, moments.clock(v))}
    return {precedence.TYPED: typed} | found if typed else found


class Selection:
    """Reads a few fields from each of many packets, in which most of those fields are absent or the same."""

    def __init__(self, wanted: Iterable[Field]) -> None:
        self._fields = {xmp.tag_of(field.xmp[0]): field for field in wanted}
        self._tags = defaultdict[bytes, list[str]](list)  # by their name without its prefix
        for tag in self._fields:
            self._tags[etree.QName(tag).localname.encode()].append(tag)
        self._names = re.compile(rb":(%b)\b" % b"|".join(self._tags))
        self._known = lru_cache(maxsize=4096)(self._value)

    def read(self, data: bytes) -> dict[str, str]:
        """Return the fields that have a value. The packet is UTF-8. Raise MediaError if it is malformed."""
        found, wanted = {}, self._fields
        tags = {
            tag for name in self._names.findall(data) for tag in self._tags[name]
        }  # often none, so nothing to parse
        for description in xmp.parse(data).rdf.iterchildren("*") if tags else ():
            for tag in tags:
                if (text := description.get(tag)) is not None:
                    found[wanted[tag].name] = self._known(tag, text)
            for child in description.iterchildren(*tags):
                found[wanted[child.tag].name] = self._known(child.tag, etree.tostring(child, with_tail=False))
        return {name: value for name, value in found.items() if value}

    def _value(self, tag: str, occurrence: str | bytes) -> str | None:
        field = self._fields[tag]
        if isinstance(occurrence, str):
            return None if field.kind == "structure" else fields.normalised(field, [occurrence])
        element = etree.fromstring(occurrence)
        value = xmp.Packet(element, element).value(element)
        return fields.structure(value) if field.kind == "structure" else fields.normalised(field, xmp.texts(value))


@lru_cache(maxsize=4096)
def is_position(name: str) -> bool:
    """Tell whether a property is part of a position, as the altitude or a drone's own latitude is."""
    return _POSITION_NAME.search(name) is not None


def _read(properties: Properties, field: Field, name: str) -> str | None:
    if name in field.codes:
        meanings = {code.lower(): meaning for code, meaning in field.codes[name].items()}
        return meanings.get(text.lower()) if (text := properties.text(name)) else ""
    if field.kind == "structure":
        return fields.structure(properties.values(name)[0])
    if field.kind == "position":
        return fields.position(*(_degrees(properties, each) for each in field.xmp)) if properties.text(name) else ""
    value = fields.normalised(field, properties.items(name) or ())
    if field.name == "label" and value and value not in fields.COLOURS:  # the owner's own name for a colour
        return _read(properties, field, "photoshop:LabelColor") or value
    return value


def _degrees(properties: Properties, name: str) -> float | None:
    """Parse a coordinate. XMP ends it in N, S, E or W; Apple Photos stores that letter apart, and others use a sign."""
    if not (match := _COORDINATE.fullmatch((properties.text(name) or "")[:100])):
        return None
    degrees = sum(float(part or 0) / 60**n for n, part in enumerate(match.groups()[1:4]))
    side = match[5] or (properties.text(name + "Ref") or "")[:1].upper()
    return -degrees if match[1] == "-" or side in ("S", "W") else degrees


def facts(properties: Properties) -> Facts:
    def number(name: str) -> float | None:
        return equipment.positive(fields.number(properties.text(name)))

    return Facts(
        exposure=Exposure(
            equipment.sensitivity(*map(number, _ISO + _ISO_PAST_16_BITS)),
            *(number(f"exif:{name}") for name in ("ExposureTime", "FNumber", "FocalLength")),
        ),
        camera=equipment.camera_name(properties.text("tiff:Make"), properties.text("tiff:Model")),
        lens=equipment.lens_name(properties.text("exifEX:LensModel", "aux:Lens")),
        translations="\n".join(_translations(properties)) or None,
    )


def _translations(properties: Properties) -> list[str]:
    languages = ([fields.plain(text) for text in properties.items(name) or ()] for name in _TRANSLATED)
    return [text for texts in languages for text in texts[1:] if text and text != texts[0]]


def changes(properties: Properties, field: Field, value: str, pads: bool = False) -> dict[str, Value | None]:
    """Return the properties that give a field this value. With `pads`, a bare year is also given its first second."""
    if field.kind == "position":
        return _position_changes(properties, field, value)
    if field.kind == "moment":
        # exiv2 would convert a zone under the first name to the computer's, and take 1987 for 1986.
        first = moments.clock(value) if value and (pads or moments.has_clock(value)) else value
        is_needed = field.name == "taken" or field.xmp[1] in properties.names
        return dict(zip(field.xmp, (first, value) if is_needed else (first,), strict=False))
    names = [name for name in field.xmp if name == field.xmp[0] or name in properties.names]
    if field.name == "label" and value and _read(properties, field, names[0]) == value:
        names = []  # it keeps the name that it has in the owner's language
    # No property for a flag is read by every program, so all are written.
    coded = {
        name: _coded(field, name, value)
        for name in field.codes
        if name in properties.names or field.xmp[0] in field.codes
    }
    written = {name: _encoded(field, value, properties.values(name)) for name in names}
    return written | coded | _mirror_changes(properties, field, value)


def _position_changes(properties: Properties, field: Field, value: str) -> dict[str, Value | None]:
    sides = zip(map(float, value.split(",")), ("NS", "EW"), strict=True) if value else ()
    spelled = [f"{int(abs(each))},{abs(each) % 1 * 60:.7f}{letters[each < 0]}" for each, letters in sides]
    old = _read(properties, field, field.xmp[0])
    has_moved = not value or (old is not None and not precedence.is_equal(field.name, value, old or value))
    stale = filter(is_position, properties.names) if has_moved else (name + "Ref" for name in field.xmp)
    return dict.fromkeys(stale) | dict(zip(field.xmp, spelled or ("", ""), strict=True))


def _mirror_changes(properties: Properties, field: Field, value: str) -> dict[str, Value | None]:
    if field.name == "rating":
        return {name: steps[max(int(value or 0), 0)] for name, steps in _STARS.items() if name in properties.names}
    old = {_read(properties, field, name) for name in field.xmp} - {""} if field.mirrors else ()
    return {name: value for name in field.mirrors if _read(properties, field, name) in old}


def _coded(field: Field, name: str, value: str) -> Value | None:
    meanings = field.codes[name]
    codes = [code for code, meaning in meanings.items() if meaning == value]
    if name == "darktable:colorlabels":
        return {"rdf:Seq": codes}
    return next(iter(codes), "0" if meanings.get("0") == "" else None)


def _encoded(field: Field, value: str, old: list[Value]) -> Value:
    if field.kind == "structure":
        return json.loads(value) if value else ""
    if field.kind in ("sequence", "bag"):
        return {"rdf:Seq" if field.kind == "sequence" else "rdf:Bag": fields.items(field, value)}
    if field.kind != "prose":
        return value
    # Translations stay. One that only repeated the default goes with it.
    before = [member for each in old for member in xmp.members(each)]
    others = [member for member in before[1:] if xmp.texts(member) != xmp.texts(before[0])] if value else []
    return {"rdf:Alt": [{"rdf:value": value, "xml:lang": "x-default"}, *others]}
