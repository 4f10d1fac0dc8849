"""The three-way merge of the fields other than keywords.

Each property is compared with what it held at the last reading, and whichever changed gives its field's value. A
property that has vanished from a metadata block that is otherwise still there was cleared. An echo, which is a known
value that a program has only copied or converted, is ignored. A "place" is where a file keeps a field, such as "exif"
or "xmp".
"""

import dataclasses
from collections.abc import Callable, Iterator, Set
from dataclasses import dataclass

from tagbrowser.catalog.baselines import Baseline, FileBaseline
from tagbrowser.core import culling, moments, precedence
from tagbrowser.core.fields import FIELDS, Values
from tagbrowser.core.names import propagated
from tagbrowser.records import Reading, Source


@dataclass(frozen=True)
class FieldState:
    values: Values  # the photo's
    unsaved: Values  # where the files say something else, what they say
    edited: Set[str] = frozenset()  # the fields whose values the owner gave here
    cleared: Values = dataclasses.field(default_factory=dict)  # the former values of fields that the owner cleared

    def on_disk(self, name: str) -> str:
        return self.unsaved.get(name, self.values.get(name, ""))


@dataclass(frozen=True)
class _Merge:
    before: FieldState
    baseline: Baseline
    reading: Reading
    has_new_pixels: bool

    def outside_values(self, name: str, sources: list[Source]) -> Iterator[str]:
        """Yield the values that other programs have given a field. The last one counts."""
        fresh = self.reading.values.get(name, "")
        for source in (each for each in sources if precedence.applies(name, each, self.reading.sources)):
            old = self.baseline.get(source.ending)
            is_comparable = old is not None and old.stated is not None and source.role != "takeout"
            if old and is_comparable and (name in old.values or not source.is_sidecar):
                yield from self._edit(name, old, source)
            # A file that has the field for the first time is compared with what the other files said.
            elif (
                name in source.values
                and not precedence.restates(name, fresh, self.before.on_disk(name))
                and not (self._is_echo(name, fresh, source) or self._was_typed_unread(name, old))
            ):
                yield fresh

    def _was_typed_unread(self, name: str, old: FileBaseline | None) -> bool:
        """Return whether the owner set a field that format 1 did not read, before the file was read again."""
        is_unread = old is not None and old.stated is None and not self.before.on_disk(name)
        return is_unread and name in self.before.edited and FIELDS[name].kind != "structure"

    def _edit(self, name: str, old: FileBaseline, source: Source) -> list[str]:
        """Return the file's new value in a list, if it has one. A copy from one of its places to another is no edit."""
        was, now = old.values.get(name, ""), source.values.get(name, "")
        changes = self._changes(name, old, source)
        if (typed := changes.get(precedence.TYPED)) is not None:
            return [typed] if typed != self.before.on_disk(name) else []
        old_exif = (old.stated or {}).get("exif", {}).get(name, "")
        if FIELDS[name].kind == "moment" and moments.zone(changes.get("exif", "")) not in ("", moments.zone(old_exif)):
            return [changes["exif"]]  # no program changes the camera's zone unasked
        if was and not (now or FIELDS[name].is_restored or source.is_sidecar or self.has_new_pixels):
            changes[""] = ""
        new = (value for value in changes.values() if not precedence.restates(name, value, was))
        edits = [value for value in new if not self._is_echo(name, value, source)]
        return [now] if any(edits) and any(precedence.restates(name, value, now) for value in edits) else edits[:1]

    def _changes(self, name: str, old: FileBaseline, source: Source) -> dict[str, str]:
        """Return, by place, what the file says of a field that it did not say before."""
        before, found = old.stated or {}, {}
        for place in {**source.stated, **before}:
            was, now = before.get(place, {}).get(name), source.stated.get(place, {}).get(name)
            if now is None:
                if was and self._was_cleared(name, place, old, source):
                    found[place] = "" if FIELDS[name].is_copied else self.reading.values.get(name, "")
            elif now != (was or ("0" if (name, now) == ("rating", "0") else "")) and (
                place in (*before, precedence.TYPED) or all(now != each.get(name) for each in before.values())
            ):
                found[place] = now
        return found

    def _was_cleared(self, name: str, place: str, old: FileBaseline, source: Source) -> bool:
        """Return whether a property that has vanished was deleted on purpose."""
        if not source.is_sidecar and (self.has_new_pixels or self._was_written_from_sidecar(name)):
            return False
        if FIELDS[name].kind == "moment":  # programs move a time between properties as they please
            return name not in self.reading.values and old.is_edited_in(source, place)
        # Programs drop a second name for a field while they keep the first.
        return (place != "other xmp" or name not in source.values) and old.is_edited_in(source, place)

    def _was_written_from_sidecar(self, name: str) -> bool:
        """Return whether digiKam may have erased the field from the image, because the sidecar lacked it."""
        pairs = ((each, self.baseline.get(each.ending)) for each in self.reading.sources if each.is_sidecar)
        written = (old for now, old in pairs if old and (old.digest != now.digest or not (now.values or now.lists)))
        return any(name not in old.values for old in written)

    def _is_echo(self, name: str, value: str, source: Source) -> bool:
        """Return whether a program has only copied, padded or converted a value that the photo had all along."""
        field, before = FIELDS[name], self.before
        if name in before.edited and name in before.unsaved and precedence.restates(name, value, before.on_disk(name)):
            return True
        if name == "rating" and before.on_disk(name) in ("", "0") and name in before.edited:
            return value == "0" or (value == "1" and self._is_darktables_import(source))
        if not value or name in (*culling.REJECTION, "label", "orientation"):
            return False
        if field.kind == "moment" and self._is_conversion(name, value, source):
            return True
        # darktable cannot unlearn a position or a time, and writes it again.
        if field.kind in ("moment", "position") and precedence.restates(name, value, before.cleared.get(name, "")):
            return True
        images = (self.baseline.get(each.ending) for each in self.reading.sources if each.role == "image")
        held = (
            stated.get(name, "")
            for image in filter(None, images)
            for place, stated in (image.stated or {}).items()
            if name in before.edited or (place == "exif" and field.kind in ("moment", "position"))
        )
        return any(precedence.restates(name, value, each) for each in held)

    def _is_darktables_import(self, source: Source) -> bool:
        """Return whether darktable has just imported the photo, which gives one star to a photo that has none."""
        old = self.baseline.get(source.ending)
        return precedence.is_darktables(source) and not (old and "darktable" in old.namespaces)

    def _is_conversion(self, name: str, moment: str, source: Source) -> bool:
        """Return whether a time is only the photo's own: padded, vaguer, in another zone, or misread by exiv2."""
        own = self.before.values.get(name, "")
        if moments.restates(moment, own) or (own and moments.clock(moment) == moments.clock(own)):
            return True
        for ending, old in self.baseline.items():
            instant = (said := (old.stated or {}).get("xmp", {}).get(name)) and moments.as_exiv2_reads(said)
            # A real correction changes the sidecar too.
            if instant and moments.is_clock_of(moment, instant, ending.endswith(".xmp") and not source.is_sidecar):
                return True
        return False

    def contradiction(self, name: str, value: str) -> str | None:
        """Return what a property still says against the field's value, if the next save would correct it."""
        field, sources = FIELDS[name], [each for each in self.reading.sources if each.readable]
        sidecars = [each for each in sources if each.is_sidecar and name in each.values]
        for source in sidecars or (each for each in sources if each.role == "image"):
            for place, stated in source.stated.items():
                codes, said = field.codes.get(place), stated.get(name, value)
                if codes is not None:
                    is_stale = said != value and (said != "" or value in codes.values())
                elif source.is_sidecar or (place, name) == ("exif", "position"):
                    is_padded = field.kind == "moment" and value != "" and said == moments.clock(value)
                    is_stale = said != "" and not (is_padded or precedence.restates(name, said, value))
                else:
                    is_stale = False
                if is_stale and field.is_copied:
                    return said
        return None


def _with_rejection(before: FieldState, incoming: Values, reading: Reading) -> dict[str, str]:
    """Bring flag and stars into line. A rejection is in both, and a program changes only the one that it knows."""
    changed = {name: value for name, value in incoming.items() if value != before.on_disk(name)}
    verdict: dict[str, str] = {name: changed[name] for name in ("flag", "rating") if name in changed}
    if not verdict:
        return dict(incoming)
    if culling.is_rejected(before.values):
        was_in_stars = before.on_disk("rating") == culling.REJECTED
        if was_in_stars and verdict.get("rating") in ("", "0"):  # that program never knew the stars
            verdict["rating"] = str(culling.stars(before.values))
        if not was_in_stars or precedence.is_rated_by_digikam(reading.sources):
            verdict.setdefault("flag", "reject")  # where stars stand beside the flag, new stars leave it alone
    others = {name: value for name, value in incoming.items() if name not in ("flag", "rating")}
    return culling.completed(before.values, verdict) | others


def merge(
    before: FieldState, baseline: Baseline, reading: Reading, is_ours: Callable[[Source], bool], has_new_pixels: bool
) -> FieldState:
    """Merge a reading into a photo's fields.

    Where both sides have changed a field, the file wins, since a save must not remove what the owner has not seen.
    `is_ours` tells the files in which no other program can have changed anything.
    """
    if not (baseline or before.unsaved):
        return FieldState({**before.values, **reading.values}, {})
    state = _Merge(before, baseline, reading, has_new_pixels)
    sources = [source for source in reading.sources if source.readable and not is_ours(source)]
    is_known = all(source.readable for source in reading.sources if source.is_sidecar or source.ending in baseline)
    names = dict.fromkeys([*before.values, *reading.values, *before.unsaved, *before.edited])
    derived = {name for name in names if FIELDS[name].is_derived}
    names = dict.fromkeys(name for name in names if name not in derived)
    outside = {name: found[-1] for name in names if (found := list(state.outside_values(name, sources)))}
    incoming = _with_rejection(before, outside, reading)
    incoming |= propagated(before.values, {**before.values, **before.unsaved}, outside)
    values = {name: value for name, value in reading.values.items() if name in derived}
    unsaved, edited = dict[str, str](), set(before.edited)
    for name in {**names, **incoming}:
        value, fresh = before.values.get(name, ""), reading.values.get(name, "")
        is_held = name in before.unsaved or name in before.edited
        if name in incoming and not (is_held and precedence.is_equal(name, incoming[name], value)):
            value, is_held = incoming[name], False
            # A position that was cleared anywhere is the owner's decision, which no estimate may undo.
            edited = edited | {name} if (name, value) == ("position", "") else edited - {name}
        elif name not in incoming and is_known and _follows_files(name, is_held, baseline, reading, sources):
            value = value if precedence.is_equal(name, value, fresh) else fresh
        on_disk = fresh if is_known else outside.get(name, before.on_disk(name))
        if not is_held and FIELDS[name].kind == "moment" and moments.restates(value, on_disk):
            # Programs drop a zone, and make one up.
            value = on_disk = value if name not in incoming and moments.restates(on_disk, value) else on_disk
        if not precedence.is_equal(name, value, on_disk):
            unsaved[name] = on_disk
        elif (is_held or name in incoming) and is_known and (stale := state.contradiction(name, value)) is not None:
            unsaved[name] = stale
        values |= {name: value} if value else {}
    return FieldState(values, unsaved, edited)


def _follows_files(name: str, is_held: bool, baseline: Baseline, reading: Reading, changed: list[Source]) -> bool:
    """Return whether a field that no program has edited should take the files' value. Not so if they lost it."""
    if name == "orientation" and reading.sources[0].ending != next(iter(baseline), ""):
        return True
    could_lose = {source.ending for source in changed} | (baseline.keys() - {each.ending for each in reading.sources})
    return not is_held and not any(name in baseline[ending].values for ending in could_lose & baseline.keys())
