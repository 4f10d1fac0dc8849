"""What each witness should say of a photo, and whose fault it is if it says something else."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from benchmarks.other_programs import stories
from benchmarks.other_programs.stories import CLOCK, SEPARATOR, Edit, Story, Values

Wrong = tuple[str, str, str]  # a field, the value that it should have, and the one that it has

_FAMILIES = {"RegionInfo": "Region", "GPSLatitude": "GPS"}  # an edit of the first is one of all tags that start so


@dataclass(frozen=True)
class Difference:
    witness: str
    field: str
    expected: str
    found: str
    is_own: bool  # the program does the same to the control


def _wrong(wanted: Values, found: Values, fits: Callable[[str, str], bool]) -> Iterator[Wrong]:
    """Each keyword counts by itself, so that the program's own mistake with one does not hide ours with another."""
    for name, value in found.items():
        if name == "keywords":
            should, has = set(stories.keywords(wanted)), set(filter(None, value.split(SEPARATOR)))
            yield from (("keyword", word, "") for word in sorted(should - has))
            yield from (("keyword", "", word) for word in sorted(has - should))
        elif value != wanted[name] and not fits(name, value):
            yield name, wanted[name], value


def _history(story: Story, edits: list[Edit], name: str) -> list[str]:
    return [values[name] for values in (story.start, *(edit.values for edit in edits)) if name in values]


def _is_time(value: str, wanted: str, history: list[str]) -> bool:
    """A clock that was given without a zone may keep one that the photo had."""
    return len(wanted) == CLOCK and any(value == wanted + earlier[CLOCK:] for earlier in history)


def _is_exif_time(value: str, wanted: str, history: list[str]) -> bool:
    """A vague date is its first second or nothing. A zone need not be added where the camera recorded none."""
    if not value or not wanted:
        return not value and len(wanted) < CLOCK
    if len(wanted) > CLOCK:
        return value == wanted or (value == wanted[:CLOCK] and not history[0][CLOCK:])
    return _is_time(value, stories.clock(wanted), ["", *history])


def wrongly_shown(story: Story, edits: list[Edit], found: Values) -> list[Wrong]:
    wanted = story.after(edits)

    def fits(name: str, value: str) -> bool:
        # The programs show no zone and no vague date, and a file has no stars while it is rejected.
        return (name, value) == ("taken", stories.clock(wanted["taken"])) or (name, wanted["flag"]) == (
            "rating",
            "reject",
        )

    return list(_wrong(wanted, found, fits))


def wrongly_held(story: Story, edits: list[Edit], found: Values) -> list[Wrong]:
    wanted, times = story.after(edits), _history(story, edits, "taken")
    return list(_wrong(wanted, found, lambda name, value: name == "taken" and _is_time(value, wanted[name], times)))


def wrong_in_exif(story: Story, edits: list[Edit], found: Values) -> list[Wrong]:
    """EXIF may lag behind a sidecar, and need not gain a tag. It may not lag behind a save inside the photo."""

    def fits(name: str, value: str) -> bool:
        history = _history(story, edits, name)
        saved = [n for n, edit in enumerate((e for e in edits if name in e.values), 1) if edit.is_here]
        allowed = history[max(saved, default=0) if story.saving == "inside" else 0 :] + [""] * (not history[0])
        if name == "taken":
            return any(_is_exif_time(value, moment, history) for moment in allowed)
        return value in allowed

    return list(_wrong(story.after(edits), found, fits))


def against_control(witness: str, ours: list[Wrong], control: list[Wrong]) -> list[Difference]:
    return [Difference(witness, *wrong, wrong in control) for wrong in ours]


def lost_tags(before: Mapping[str, object], after: Mapping[str, object], edited: set[str]) -> list[Wrong]:
    """Those that changed although nobody edited them."""
    return [
        (tag, _gist(tag, value), _gist(tag, after.get(tag, "")))
        for tag, value in before.items()
        if _gist(tag, value) not in ("", _gist(tag, after.get(tag, "")))
        and not _is_bookkeeping(tag)
        and not _is_edited(tag, edited)
    ]


def _gist(tag: str, value: object) -> str:
    """Without spacing or order. Of a date in XMP only the clock, since the programs would shift one that had a zone."""
    text = " ".join(str(sorted(map(str, value)) if isinstance(value, list) else value).split())
    is_date = tag.startswith("XMP") and "Date" in tag
    return (text + " 00:00:00")[:CLOCK] if is_date and text else text


def _is_bookkeeping(tag: str) -> bool:
    group, _, name = tag.partition(":")
    return (
        group in ("System", "File", "ExifTool", "Composite", "XMP-x", "XMP-rdf")
        or name.endswith(("Offset", "Start", "Digest"))  # where something lies in the file, or a checksum
    )


def _is_edited(tag: str, edited: set[str]) -> bool:
    name = tag.partition(":")[2]
    return name in edited or any(name.startswith(start) and key in edited for key, start in _FAMILIES.items())
