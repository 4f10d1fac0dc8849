"""What a photo's files amount to, for a program that meets them for the first time."""

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from tagbrowser.core import keywords, moments
from tagbrowser.core.fields import FIELDS, Values
from tagbrowser.records import EXPOSURE_FIELDS, Exposure, Facts, Reading, Source

SAME_SHOT_SECONDS = 2  # some cameras stamp each file of a pair as they write it
TYPED = "typed"  # among a source's places: times as the owner gave them, which count even if they restate the camera's
_SAME_PLACE_DEGREES = 1e-6  # formats round differently
_NAMING = {"Name", "PersonDisplayName", "LocationName", "Sublocation", "City", "ProvinceState", "CountryName"}


def deciding(sources: Sequence[Source]) -> list[Source]:
    """A sidecar with a keyword field decides over its own image, and not over the other half of a pair."""
    speaking = [source for source in sources if source.keywords is not None]
    overruled = {name for source in speaking for name in source.describes}
    return [source for source in speaking if source.name not in overruled]


def is_darktables(source: Source) -> bool:
    return source.is_sidecar and any(name.startswith("darktable:") for name in source.properties)


def is_rated_by_digikam(sources: Sequence[Source]) -> bool:
    """Whether the stars can be put down to digiKam, which writes them for ACDSee too, and has a flag of its own."""
    has_its_ways = any("acdsee:rating" in each.properties and "digiKam:PickLabel" in each.stated for each in sources)
    return has_its_ways and not any(map(is_darktables, sources))


def untimed(source: Source) -> Source:
    return replace(source, values={name: value for name, value in source.values.items() if name != "taken"})


def without_echoes(sidecar: Source, images: Sequence[Source]) -> Source:
    """A sidecar without what darktable makes up as it imports a photo.

    It makes a keyword of each IPTC word, even if that is only a level of one of the photo's paths, and gives a photo
    that has no time that of its file.
    """
    if not is_darktables(sidecar):
        return sidecar
    times = {datetime.fromtimestamp(image.modified // 10**9).isoformat() for image in images if image.modified > 0}
    if sidecar.values.get("taken") in times and "taken" not in sidecar.stated["xmp"]:
        sidecar = untimed(sidecar)
    levels = {word for image in images for word in image.lists.get("iptc", ()) if word not in image.listed}
    listed = sidecar.listed - (levels & keywords.implied(sidecar.keywords or ()))
    return replace(sidecar, listed=listed, keywords=sidecar.keywords and keywords.collapse(sidecar.keywords, listed))


def keywords_of(sources: Sequence[Source]) -> tuple[str, ...]:
    files = deciding(sources)
    listed = {keyword for source in files for keyword in source.listed}
    return keywords.collapse((keyword for source in files for keyword in source.keywords or ()), listed)


def first_stated(name: str, candidates: Sequence[str], camera: str | None = None) -> str:
    """The first value; or the camera's, or a more exact one, if the first only restates that."""
    first = candidates[0]
    exact = (other for other in candidates if is_same(name, first, other) and not is_same(name, other, first))
    # exiv2 gives +00:00 to an IPTC time that has no zone.
    zones = (moments.zone(other) for other in candidates if FIELDS[name].kind == "moment" and other.startswith(first))
    zoned = (first + zone for zone in zones if zone not in ("", "+00:00", moments.zone(first)))
    return camera if camera and is_same(name, first, camera) else next(exact, next(zoned, first) if first else first)


def is_equal(name: str, value: str, other: str) -> bool:
    """Whether they differ by no more than a format's rounding."""
    return value == other or (FIELDS[name].kind == "position" and is_same(name, value, other))


def is_same(name: str, value: str, known: str) -> bool:
    """Whether `value` adds nothing to `known`."""
    if value != known and value and known and FIELDS[name].kind == "position":
        return math.dist(_degrees(value), _degrees(known)) < _SAME_PLACE_DEGREES
    return moments.restates(value, known) if FIELDS[name].kind == "moment" else value == known


def values_of(sources: Sequence[Source]) -> dict[str, str]:
    """What a sidecar says beyond its own image; else what the images say; else what Takeout says."""
    if len(sources) == 1:
        return {name: value for name, value in sources[0].values.items() if value}
    found = {}
    for name in {name: None for source in sources for name in source.values}:
        offered = [(source, value) for source in sources for value in _offered(name, source, sources)]
        ranked = [value for _, value in sorted(offered, key=lambda pair: _rank(*pair))]
        typed = (value for source, value in offered if value == source.stated.get(TYPED, {}).get(name))
        if ranked and (value := ranked[0] if ranked[0] in typed else first_stated(name, ranked)):
            found[name] = value
    return found


def counts(name: str, source: Source, sources: Sequence[Source]) -> bool:
    """An orientation is of the pixels that are shown. The other half of a pair may be stored the other way up."""
    if name != "orientation":
        return True
    shown = sources[0].values.get(name)
    return shown is not None and any(each.values.get(name) == shown for each in _images_of(source, sources))


def _images_of(source: Source, sources: Sequence[Source]) -> list[Source]:
    return [each for each in sources if each.name in (source.describes or [source.name])]


def _offered(name: str, source: Source, sources: Sequence[Source]) -> list[str]:
    """A sidecar's copy of its image's value adds nothing. It has two places for a time, and one may be such a copy."""
    if name not in source.values or not counts(name, source, sources):
        return []
    if not source.is_sidecar or name in source.stated.get(TYPED, ()):
        return [source.values[name]]
    places = source.stated.values() if name == "taken" and source.values[name] else ()
    values = [source.values[name], *filter(None, (place.get(name) for place in places))]
    images = _images_of(source, sources)
    held = (place for image in images for place in (image.values, *(image.stated.values() if places else ())))
    own = [place[name] for place in held if name in place]
    return [value for value in values if not any(is_same(name, value, known) for known in own)]


def _rank(source: Source, value: str) -> int:
    """Cameras write a rating of 0."""
    return 0 if source.is_sidecar else 3 if source.role == "takeout" else 1 + (value in ("", "0"))


def were_digitised_together(images: Sequence[Source]) -> bool:
    """By the camera's second record of the time, which stays when the capture time of one of a pair is corrected."""
    times = [moments.span(time)[0] for each in images if (time := each.stated.get("exif", {}).get("digitised"))]
    return len(times) == len(images) and max(times) - min(times) <= SAME_SHOT_SECONDS


def recorded(each: Sequence[Facts]) -> Facts:
    """What the camera recorded, from the first that knows it. The size is the first one's."""
    exposure = Exposure(*(_first(getattr(facts.exposure, name) for facts in each) for name in EXPOSURE_FIELDS))
    camera, lens = (_first(getattr(facts, name) for facts in each) for name in ("camera", "lens"))
    lines = (line for facts in each for line in (facts.translations or "").splitlines())
    return Facts(
        each[0].width,
        each[0].height,
        exposure=exposure,
        camera=camera,
        lens=lens,
        subsecond=next((facts.subsecond for facts in each if facts.subsecond is not None), None),
        turn=each[0].turn,
        translations="\n".join(dict.fromkeys(lines)) or None,
    )


def as_read(reading: Reading, sources: Sequence[Source]) -> Reading:
    """`reading` with these sources, and with what they amount to."""
    stored = recorded([source.facts for source in sources])
    return replace(
        reading, sources=tuple(sources), keywords=keywords_of(sources), values=values_of(sources), stored=stored
    )


def disowning(reading: Reading, strays: Sequence[Source]) -> Reading:
    """Without these sidecars, which are about another photo."""
    if not strays:
        return reading
    rest = [source for source in reading.sources if source not in strays]
    return as_read(replace(reading, disowned=(*reading.disowned, *strays)), rest)


def hiding(reading: Reading) -> list[Source]:
    """Those of our own sidecars that lack some of their image's metadata. Other programs read them in its place."""

    def hides(sidecar: Source, image: Source) -> bool:
        lacking = (name for name, value in image.values.items() if value and name not in sidecar.values)
        return image.readable and (
            any(FIELDS[name].is_copied for name in lacking) or not image.properties <= sidecar.properties
        )

    ours = (source for source in reading.sources if source.is_ours)
    return [source for source in ours if any(hides(source, image) for image in _images_of(source, reading.sources)[:1])]


def shifting(source: Source) -> list[str]:
    """The times that digiKam and darktable would read differently from this sidecar than it means them."""
    stated = source.stated.get("xmp", {}) if source.is_sidecar else {}
    return [name for name, v in stated.items() if v and FIELDS[name].kind == "moment" and v != moments.clock(v)]


def _first(values: Iterable[Any]) -> Any:
    return next(filter(None, values), None)


def described(upright: Facts, values: Values) -> Facts:
    latitude, longitude = _degrees(values["position"]) if values.get("position") else (None, None)
    moment = capture_time(values)
    return replace(
        upright,
        taken=moments.start(moment) if moment else None,
        latitude=latitude,
        longitude=longitude,
        rating=int(values["rating"]) if values.get("rating") else None,
        fields=values,
    )


def _degrees(position: str) -> list[float]:
    return [float(each) for each in position.split(",")]


def capture_time(values: Values) -> str | None:
    return values.get("taken") or values.get("digitised")


def iso_time(facts: Facts) -> str | None:
    """The capture time on the local clock; or just the year or month, where that is all that is known."""
    if not (moment := capture_time(facts.fields)):
        return None
    return moment if moments.is_partial(moment) else moments.start(moment).isoformat()


def orientation(values: Values) -> int:
    return int(values.get("orientation") or 1)


def searched_text(values: Values, kind: str) -> str:
    """The names and words that a search finds, one field a line."""
    lines: list[str] = []
    for name, value in values.items():
        if value and FIELDS[name].search == kind:
            lines += _names(json.loads(value), False) if FIELDS[name].kind == "structure" else [value]
    return "\n".join(dict.fromkeys(lines))


def _names(value: Any, is_name: bool) -> Iterator[str]:
    if isinstance(value, dict):
        for key, inner in value.items():
            if key != "xml:lang":
                yield from _names(inner, is_name or key.rpartition(":")[2] in _NAMING)
    elif isinstance(value, list):
        for inner in value:
            yield from _names(inner, is_name)
    elif is_name and value:
        yield value
