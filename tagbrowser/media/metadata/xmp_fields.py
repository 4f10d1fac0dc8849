"""The table of fields, as XMP holds it."""

import json
import re

from tagbrowser.core import fields
from tagbrowser.core.fields import FIELDS, Field
from tagbrowser.media.metadata import equipment, xmp
from tagbrowser.media.metadata.xmp import Properties, Value
from tagbrowser.records import Exposure, Facts

_COORDINATE = re.compile(r"([-+]?)(\d+(?:\.\d*)?)(?:,(\d+(?:\.\d*)?))?(?:,(\d+(?:\.\d*)?))?\s*([NSEW]?)")
_ISO = ("exif:ISOSpeedRatings", "exifEX:PhotographicSensitivity", "exifEX:RecommendedExposureIndex")
_ISO_PAST_16_BITS = ("exifEX:StandardOutputSensitivity", "exifEX:ISOSpeed", "exif:RecommendedExposureIndex")
NAMES = frozenset(name for field in FIELDS.values() for name in field.xmp) | {
    "exif:GPSLatitudeRef",
    "exif:GPSLongitudeRef",
}


def stated(properties: Properties) -> list[dict[str, str]]:
    """The values under each field's first name, and those under its second."""
    found: list[dict[str, str]] = [{}, {}]
    for field in FIELDS.values():
        for at, name in enumerate(field.xmp[:1] if field.kind == "position" else field.xmp):
            if name in properties.names and (value := _read(properties, field, name)) is not None:
                found[at][field.name] = value
        # Each program updates only its own, so one that says something else than the rest is the news.
        coded = [
            _read(properties, field, name) for name in field.codes if name in properties.names and name not in field.xmp
        ]
        if known := [value for value in coded if value is not None]:
            found[1][field.name] = next((value for value in known if value != found[0].get(field.name, "")), known[0])
    return found


def _read(properties: Properties, field: Field, name: str) -> str | None:
    if name in field.codes:
        return field.codes[name].get(items[0].strip()) if (items := properties.items(name)) else ""
    if field.kind == "structure":
        return fields.structure(properties.values(name)[0])
    if field.kind == "position":
        return fields.position(*(_degrees(properties, each) for each in field.xmp)) if properties.text(name) else ""
    return fields.spelled(field, properties.items(name) or ())


def _degrees(properties: Properties, name: str) -> float | None:
    """XMP ends it in a letter. Apple Photos gives that letter a property of its own, and others give a sign."""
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
    names = (field.xmp[0] for field in FIELDS.values() if field.kind == "prose" and field.search == "caption")
    languages = ([fields.plain(text) for text in properties.items(name) or ()] for name in names)
    return [text for texts in languages for text in texts[1:] if text and text != texts[0]]


def changes(properties: Properties, field: Field, value: str) -> dict[str, Value | None]:
    """The properties that give a packet this value."""
    if field.kind == "position":
        sides = zip(map(float, value.split(",")), ("NS", "EW"), strict=True) if value else ()
        spelled = [f"{int(abs(each))},{abs(each) % 1 * 60:.7f}{letters[each < 0]}" for each, letters in sides]
        found: dict[str, Value | None] = dict(zip(field.xmp, spelled or ("", ""), strict=True))
        return found | {name + "Ref": None for name in field.xmp}
    # Programs differ in which name of a time they read.
    names = [name for name in field.xmp if name == field.xmp[0] or name in properties.names or field.name == "taken"]
    # No property for a flag is read by every program, so all are written.
    coded = {
        name: _coded(field, name, value)
        for name in field.codes
        if name in properties.names or field.xmp[0] in field.codes
    }
    return {name: _written(field, value, properties.values(name)) for name in names} | coded


def _coded(field: Field, name: str, value: str) -> Value | None:
    numbers = [number for number, meaning in field.codes[name].items() if meaning == value]
    return {"rdf:Seq": numbers} if "" not in field.codes[name].values() else next(iter(numbers), "0")


def _written(field: Field, value: str, old: list[Value]) -> Value:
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
