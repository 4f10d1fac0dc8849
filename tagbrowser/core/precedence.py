"""Merging what a photo's image files and sidecars say, as a program that has never seen them before would."""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from tagbrowser.core import keywords, moments
from tagbrowser.core.fields import FIELDS, Values
from tagbrowser.records import Exposure, Facts, Reading, Source

SAME_SHOT_SECONDS = 2  # some cameras stamp each file of a pair as they write it
TYPED = "typed"  # a key of `Source.stated`: times that the owner typed, which count even if they restate the camera's
_SAME_PLACE_DEGREES = 1e-6  # formats round differently
_NAMING = {"Name", "PersonDisplayName", "LocationName", "Sublocation", "City", "ProvinceState", "CountryName"}


def is_darktables(source: Source) -> bool:
    return source.is_sidecar and any(name.startswith("darktable:") for name in source.properties)


def is_rated_by_digikam(sources: Sequence[Source]) -> bool:
    """Tell whether digiKam wrote the rating. It also writes ACDSee's rating, and a pick label of its own."""
    has_both = any("acdsee:rating" in each.properties and "digiKam:PickLabel" in each.stated for each in sources)
    return has_both and not any(map(is_darktables, sources))


def without_time(source: Source) -> Source:
    return replace(source, values={name: value for name, value in source.values.items() if name != "taken"})


def without_invented(sidecar: Source, images: Sequence[Source]) -> Source:
    """Return a sidecar without the values that darktable invents when it imports a photo.

    darktable makes a keyword of each IPTC word, even one that is only a level of the photo's paths, and gives a photo
    that has no time that of its file.
    """
    if not is_darktables(sidecar):
        return sidecar
    times = {datetime.fromtimestamp(image.modified // 10**9).isoformat() for image in images if image.modified > 0}
    if sidecar.values.get("taken") in times and "taken" not in sidecar.stated["xmp"]:
        sidecar = without_time(sidecar)
    levels = {word for image in images for word in image.lists.get("iptc", ()) if word not in image.listed}
    listed = sidecar.listed - (levels & keywords.implied(sidecar.keywords or ()))
    return replace(sidecar, listed=listed, keywords=sidecar.keywords and keywords.collapse(sidecar.keywords, listed))


def keywords_of(sources: Sequence[Source]) -> tuple[str, ...]:
    """Merge the keywords. A sidecar overrides its own image, not the other half of a pair."""
    speaking = [source for source in sources if source.keywords is not None]
    overruled = {name for source in speaking for name in source.describes}
    files = [source for source in speaking if source.name not in overruled]
    listed = {keyword for source in files for keyword in source.listed}
    return keywords.collapse((keyword for source in files for keyword in source.keywords or ()), listed)


def best_value(name: str, candidates: Sequence[str], camera: str | None = None) -> str:
    """Return the first candidate, or the camera's value or a more exact one if the first only restates that."""
    first = candidates[0]
    exact = (other for other in candidates if restates(name, first, other) and not restates(name, other, first))
    # exiv2 gives +00:00 to an IPTC time that has no zone.
    zones = (moments.zone(other) for other in candidates if FIELDS[name].kind == "moment" and other.startswith(first))
    zoned = (first + zone for zone in zones if zone not in ("", "+00:00", moments.zone(first)))
    return camera if camera and restates(name, first, camera) else next(exact, next(zoned, first) if first else first)


def is_equal(name: str, value: str, other: str) -> bool:
    """Tell whether two values of a field differ by no more than a format's rounding."""
    return value == other or (FIELDS[name].kind == "position" and restates(name, value, other))


def restates(name: str, value: str, known: str) -> bool:
    """Tell whether `value` adds nothing to `known`. This is not symmetric: a year adds nothing to a day in it."""
    if value != known and value and known and FIELDS[name].kind == "position":
        return math.dist(_degrees(value), _degrees(known)) < _SAME_PLACE_DEGREES
    return moments.restates(value, known) if FIELDS[name].kind == "moment" else value == known


def values_of(sources: Sequence[Source]) -> dict[str, str]:
    """Merge the fields. A sidecar wins where it differs from its image; then come the images; then Google Takeout."""
    if len(sources) == 1:
        return {name: value for name, value in sources[0].values.items() if value}
    found = {}
    for name in {name: None for source in sources for name in source.values}:
        offered = [(source, value) for source in sources for value in _offered(name, source, sources)]
        ranked = [value for _, value in sorted(offered, key=lambda pair: _rank(*pair))]
        typed = (value for source, value in offered if value == source.stated.get(TYPED, {}).get(name))
        if ranked and (value := ranked[0] if ranked[0] in typed else best_value(name, ranked)):
            found[name] = value
    return found


def applies(name: str, source: Source, sources: Sequence[Source]) -> bool:
    """Tell whether a source's value applies. An orientation does not if its image is stored another way up."""
    if name != "orientation":
        return True
    shown = sources[0].values.get(name)
    return shown is not None and any(each.values.get(name) == shown for each in _images_of(source, sources))


def _images_of(source: Source, sources: Sequence[Source]) -> list[Source]:
    return [each for each in sources if each.name in (source.describes or [source.name])]


def _offered(name: str, source: Source, sources: Sequence[Source]) -> list[str]:
    """Return a source's candidates for a field, less a sidecar's copies of its image's value. A time can have two."""
    if name not in source.values or not applies(name, source, sources):
        return []
    if not source.is_sidecar or name in source.stated.get(TYPED, ()):
        return [source.values[name]]
    places = source.stated.values() if name == "taken" and source.values[name] else ()
    values = [source.values[name], *filter(None, (place.get(name) for place in places))]
    images = _images_of(source, sources)
    held = (place for image in images for place in (image.values, *(image.stated.values() if places else ())))
    own = [place[name] for place in held if name in place]
    return [value for value in values if not any(restates(name, value, known) for known in own)]


def _rank(source: Source, value: str) -> int:
    """Rank sidecars first and Takeout last. An image's 0 ranks below other values: cameras write a rating of 0."""
    return 0 if source.is_sidecar else 3 if source.role == "takeout" else 1 + (value in ("", "0"))


def were_digitised_together(images: Sequence[Source]) -> bool:
    """Tell whether images share their digitised time, which survives a correction of the capture time."""
    times = [moments.span(time)[0] for each in images if (time := each.stated.get("exif", {}).get("digitised"))]
    return len(times) == len(images) and max(times) - min(times) <= SAME_SHOT_SECONDS


def camera_facts(each: Sequence[Facts]) -> Facts:
    """Merge what the camera recorded, taking each fact from the first file that has it, and the size from the first."""
    known = ((facts.camera, facts.lens, *vars(facts.exposure).values()) for facts in each)
    camera, lens, *exposure = (next(filter(None, values), None) for values in zip(*known, strict=True))
    lines = (line for facts in each for line in (facts.translations or "").splitlines())
    return Facts(
        each[0].width,
        each[0].height,
        exposure=Exposure(*exposure),
        camera=camera,
        lens=lens,
        subsecond=next((facts.subsecond for facts in each if facts.subsecond is not None), None),
        turn=each[0].turn,
        duration=each[0].duration,
        translations="\n".join(dict.fromkeys(lines)) or None,
    )


def with_sources(reading: Reading, sources: Sequence[Source]) -> Reading:
    """Return `reading` with these sources, and with the keywords, values and facts that they merge to."""
    stored = camera_facts([source.facts for source in sources])
    words, values = keywords_of(sources), values_of(sources)
    return replace(reading, sources=tuple(sources), keywords=words, values=values, stored=stored)


def without_strays(reading: Reading, strays: Sequence[Source]) -> Reading:
    """Return `reading` without these sidecars, which are about another photo."""
    if not strays:
        return reading
    rest = [source for source in reading.sources if source not in strays]
    return with_sources(replace(reading, disowned=(*reading.disowned, *strays)), rest)


def incomplete_sidecars(reading: Reading) -> list[Source]:
    """Return our sidecars that lack some of their image's metadata. Other programs read them instead of the image."""

    def hides(sidecar: Source, image: Source) -> bool:
        lacking = (name for name, value in image.values.items() if value and name not in sidecar.values)
        return image.readable and (
            any(FIELDS[name].is_copied for name in lacking) or not image.properties <= sidecar.properties
        )

    ours = (source for source in reading.sources if source.is_ours)
    return [source for source in ours if any(hides(source, image) for image in _images_of(source, reading.sources)[:1])]


def misread_times(source: Source) -> list[str]:
    """Name the time fields of this sidecar that digiKam and darktable would misread."""
    stated = source.stated.get("xmp", {}) if source.is_sidecar else {}
    return [name for name, v in stated.items() if v and FIELDS[name].kind == "moment" and v != moments.clock(v)]


def with_values(upright: Facts, values: Values) -> Facts:
    latitude, longitude = _degrees(values["position"]) if values.get("position") else (None, None)
    moment = capture_time(values)
    taken = moments.start(moment) if moment else None
    rating = int(values["rating"]) if values.get("rating") else None
    return replace(upright, taken=taken, latitude=latitude, longitude=longitude, rating=rating, fields=values)


def _degrees(position: str) -> list[float]:
    return [float(each) for each in position.split(",")]


def capture_time(values: Values) -> str | None:
    return values.get("taken") or values.get("digitised")


def capture_period(values: Values) -> str | None:
    """Return the capture time or its range. A range no longer counts once any program has changed the time."""
    moment, (first, _, last) = capture_time(values), values.get("period", "").partition("/")
    return values["period"] if first == moment and last > first and moments.parsed(last) == last else moment


def iso_time(facts: Facts) -> str | None:
    """Format the capture time on the local clock, or the year, month, day or range where no more is known."""
    if not (moment := capture_period(facts.fields)):
        return None
    return moments.start(moment).isoformat() if moments.has_clock(moment) else moment


def turned(orientation: int, quarters: int) -> int:
    """Return the EXIF orientation after so many quarter turns clockwise."""
    cycle = (1, 6, 3, 8) if orientation in (1, 6, 3, 8) else (2, 7, 4, 5)
    return cycle[(cycle.index(orientation) + quarters) % 4]


def orientation(values: Values) -> int:
    return int(values.get("orientation") or 1)


def searched_text(values: Values, kind: str) -> str:
    """Return the searchable text of the fields whose `search` is `kind`, one value a line."""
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
