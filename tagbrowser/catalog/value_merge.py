"""The three-way merge of the fields other than keywords.

Each property is compared with what it held at the last reading, and whichever changed speaks for its field. One that
has vanished from a packet that is otherwise still there was cleared. One that only echoes a known value says nothing.
"""

import dataclasses
from collections.abc import Callable, Iterator, Set
from dataclasses import dataclass

from tagbrowser.catalog.memory import Memory, Remembered
from tagbrowser.core import culling, moments, precedence
from tagbrowser.core.fields import FIELDS, Values
from tagbrowser.core.names import carried_over
from tagbrowser.records import Reading, Source


@dataclass(frozen=True)
class Standing:
    values: Values  # the photo's
    unsaved: Values  # where the files say something else, what they say
    edited: Set[str] = frozenset()  # the fields whose values the owner gave here
    cleared: Values = dataclasses.field(default_factory=dict)  # of those that they cleared, the values before

    def on_disk(self, name: str) -> str:
        return self.unsaved.get(name, self.values.get(name, ""))


@dataclass(frozen=True)
class _Merge:
    before: Standing
    memory: Memory
    reading: Reading
    is_redrawn: bool

    def news(self, name: str, sources: list[Source]) -> Iterator[str]:
        """The values that other programs have given the field. The last one counts."""
        fresh = self.reading.values.get(name, "")
        for source in (each for each in sources if precedence.counts(name, each, self.reading.sources)):
            old = self.memory.get(source.ending)
            if (
                old
                and old.stated is not None
                and source.role != "takeout"
                and (name in old.values or not source.is_sidecar)
            ):
                yield from self._edit(name, old, source)
            # What speaks for the first time is measured against what the others amounted to.
            elif (
                name in source.values
                and not precedence.is_same(name, fresh, self.before.on_disk(name))
                and not (self._is_echo(name, fresh, source) or self._was_typed_unread(name, old))
            ):
                yield fresh

    def _was_typed_unread(self, name: str, old: Remembered | None) -> bool:
        """Whether the owner set a field that format 1 did not read, before the file was read again."""
        is_unread = old is not None and old.stated is None and not self.before.on_disk(name)
        return is_unread and name in self.before.edited and FIELDS[name].kind != "structure"

    def _edit(self, name: str, old: Remembered, source: Source) -> list[str]:
        """The file's new value, if someone gave it one. Copying it from one of its places to another is no edit."""
        was, now = old.values.get(name, ""), source.values.get(name, "")
        changes = self._changes(name, old, source)
        if (typed := changes.get(precedence.TYPED)) is not None:
            return [typed] if typed != self.before.on_disk(name) else []
        if FIELDS[name].kind == "moment" and moments.zone(changes.get("exif", "")) not in (
            "",
            moments.zone((old.stated or {}).get("exif", {}).get(name, "")),
        ):
            return [changes["exif"]]  # no program changes the camera's zone unasked
        if was and not (now or FIELDS[name].is_restored or source.is_sidecar or self.is_redrawn):
            changes[""] = ""
        edits = [
            v for v in changes.values() if not (precedence.is_same(name, v, was) or self._is_echo(name, v, source))
        ]
        return [now] if any(edits) and any(precedence.is_same(name, value, now) for value in edits) else edits[:1]

    def _changes(self, name: str, old: Remembered, source: Source) -> dict[str, str]:
        """By place, what it says of the field that it did not say before."""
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

    def _was_cleared(self, name: str, place: str, old: Remembered, source: Source) -> bool:
        """Whether a property that has vanished was deleted on purpose."""
        if not source.is_sidecar and (self.is_redrawn or self._was_written_from_sidecar(name)):
            return False
        if FIELDS[name].kind == "moment":  # programs move a time between properties as they please
            return name not in self.reading.values and old.is_edited_in(source, place)
        # Programs drop a second name for a field while they keep the first.
        return (place != "other xmp" or name not in source.values) and old.is_edited_in(source, place)

    def _was_written_from_sidecar(self, name: str) -> bool:
        """digiKam writes a photo together with its sidecar, and erases from the photo whatever the sidecar lacked."""
        pairs = ((each, self.memory.get(each.ending)) for each in self.reading.sources if each.is_sidecar)
        written = (old for now, old in pairs if old and (old.digest != now.digest or not (now.values or now.lists)))
        return any(name not in old.values for old in written)

    def _is_echo(self, name: str, value: str, source: Source) -> bool:
        """Whether a program has only copied, padded or converted a value that the photo had all along."""
        field, before = FIELDS[name], self.before
        if name in before.edited and name in before.unsaved and precedence.is_same(name, value, before.on_disk(name)):
            return True
        if name == "rating" and before.on_disk(name) in ("", "0") and name in before.edited:
            return value == "0" or (value == "1" and self._is_darktables_import(source))
        if not value or name in (*culling.REJECTION, "label", "orientation"):
            return False
        if field.kind == "moment" and self._is_conversion(name, value, source):
            return True
        # darktable cannot unlearn a position or a time, and writes it again.
        if field.kind in ("moment", "position") and precedence.is_same(name, value, before.cleared.get(name, "")):
            return True
        images = (self.memory.get(each.ending) for each in self.reading.sources if each.role == "image")
        held = (
            stated.get(name, "")
            for image in filter(None, images)
            for place, stated in (image.stated or {}).items()
            if name in before.edited or (place == "exif" and field.kind in ("moment", "position"))
        )
        return any(precedence.is_same(name, value, each) for each in held)

    def _is_darktables_import(self, source: Source) -> bool:
        """Which gives one star to a photo that has none."""
        old = self.memory.get(source.ending)
        return precedence.is_darktables(source) and not (old and "darktable" in old.namespaces)

    def _is_conversion(self, name: str, moment: str, source: Source) -> bool:
        """Whether a time is only the photo's own: padded, vaguer, in another zone, or as exiv2 misreads a sidecar."""
        own = self.before.values.get(name, "")
        if moments.restates(moment, own) or (own and moments.clock(moment) == moments.clock(own)):
            return True
        for ending, old in self.memory.items():
            instant = (said := (old.stated or {}).get("xmp", {}).get(name)) and moments.as_exiv2_reads(said)
            # A real correction changes the sidecar too.
            if instant and moments.is_clock_of(moment, instant, ending.endswith(".xmp") and not source.is_sidecar):
                return True
        return False

    def contradiction(self, name: str, value: str) -> str | None:
        """What a property still says against the field's value, where the next save would bring it into line."""
        field, sources = FIELDS[name], [each for each in self.reading.sources if each.readable]
        sidecars = [each for each in sources if each.is_sidecar and name in each.values]
        for source in sidecars or (each for each in sources if each.role == "image"):
            for place, stated in source.stated.items():
                codes, said = field.codes.get(place), stated.get(name, value)
                if codes is not None:
                    is_stale = said != value and (said != "" or value in codes.values())
                elif source.is_sidecar or (place, name) == ("exif", "position"):
                    is_padded = field.kind == "moment" and value != "" and said == moments.clock(value)
                    is_stale = said != "" and not (is_padded or precedence.is_same(name, said, value))
                else:
                    is_stale = False
                if is_stale and field.is_copied:
                    return said
        return None


def _with_rejection(before: Standing, news: Values, reading: Reading) -> dict[str, str]:
    """A rejection is in the flag and in the stars, and a program changes only the one that it knows."""
    verdict = {name: news[name] for name in ("flag", "rating") if name in news and news[name] != before.on_disk(name)}
    if not verdict:
        return dict(news)
    if culling.is_rejected(before.values):
        was_in_stars = before.on_disk("rating") == culling.REJECTED
        if was_in_stars and verdict.get("rating") in ("", "0"):  # that program never knew the stars
            verdict["rating"] = str(culling.stars(before.values))
        if not was_in_stars or precedence.is_rated_by_digikam(reading.sources):
            verdict.setdefault("flag", "reject")  # where stars stand beside the flag, new stars leave it alone
    others = {name: value for name, value in news.items() if name not in ("flag", "rating")}
    return culling.completed(before.values, verdict) | others


def merge(
    before: Standing, memory: Memory, reading: Reading, is_known_already: Callable[[Source], bool], is_redrawn: bool
) -> Standing:
    """Where both sides have changed a field, the file wins: a save must not take what the owner has not seen.

    `is_known_already` names the files in which no other program can have changed anything.
    """
    if not (memory or before.unsaved):
        return Standing({**before.values, **reading.values}, {})
    state = _Merge(before, memory, reading, is_redrawn)
    sources = [source for source in reading.sources if source.readable and not is_known_already(source)]
    is_known = all(source.readable for source in reading.sources if source.is_sidecar or source.ending in memory)
    names = dict.fromkeys([*before.values, *reading.values, *before.unsaved, *before.edited])
    heard = {name: found[-1] for name in names if (found := list(state.news(name, sources)))}
    news = _with_rejection(before, heard, reading) | carried_over(
        before.values, {**before.values, **before.unsaved}, heard
    )
    values, unsaved, edited = dict[str, str](), dict[str, str](), set(before.edited)
    for name in {**names, **news}:
        value, fresh = before.values.get(name, ""), reading.values.get(name, "")
        is_held = name in before.unsaved or name in before.edited
        if name in news and not (is_held and precedence.is_equal(name, news[name], value)):
            value, is_held = news[name], False
            # A position that was cleared anywhere is the owner's decision, which no estimate may undo.
            edited = edited | {name} if (name, value) == ("position", "") else edited - {name}
        elif name not in news and is_known and _follows_files(name, is_held, memory, reading, sources):
            value = value if precedence.is_equal(name, value, fresh) else fresh
        on_disk = fresh if is_known else heard.get(name, before.on_disk(name))
        if not is_held and FIELDS[name].kind == "moment" and moments.restates(value, on_disk):
            # Programs drop a zone, and make one up.
            value = on_disk = value if name not in news and moments.restates(on_disk, value) else on_disk
        if not precedence.is_equal(name, value, on_disk):
            unsaved[name] = on_disk
        elif (is_held or name in news) and is_known and (stale := state.contradiction(name, value)) is not None:
            unsaved[name] = stale
        values |= {name: value} if value else {}
    return Standing(values, unsaved, edited)


def _follows_files(name: str, is_held: bool, memory: Memory, reading: Reading, changed: list[Source]) -> bool:
    """Whether a field that no program has edited is simply what the files say, and not something that they lost."""
    if name == "orientation" and reading.sources[0].ending != next(iter(memory), ""):
        return True
    could_lose = {source.ending for source in changed} | (memory.keys() - {each.ending for each in reading.sources})
    return not is_held and not any(name in memory[ending].values for ending in could_lose & memory.keys())
