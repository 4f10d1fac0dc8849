"""The three-way merge of the other fields. One that has vanished is an accident; one that was emptied is an edit."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from tagbrowser.catalog.memory import Memory, Remembered
from tagbrowser.core import precedence
from tagbrowser.core.fields import FIELDS, Values
from tagbrowser.records import Reading, Source


@dataclass(frozen=True)
class Standing:
    values: Values  # the photo's
    unsaved: Values  # where the files say something else, what they say


def _edit(name: str, old: Remembered, source: Source) -> str | None:
    """The file's new value, if someone gave it one. Copying it from one of the file's places to another is no edit."""
    was, now = old.values.get(name, ""), source.values.get(name, "")
    edits = [
        value
        for place, stated in source.stated.items()
        if (value := stated.get(name)) is not None
        and value != (old.stated or {}).get(place, {}).get(name, "")
        and not precedence.is_same(name, value, was)
    ]
    return now if any(precedence.is_same(name, value, now) for value in edits) else next(iter(edits), None)


def _news(
    name: str, on_disk: str, memory: Memory, reading: Reading, sources: list[Source], is_redrawn: bool
) -> Iterator[str]:
    """The last one counts."""
    fresh = reading.values.get(name, "")
    for source in sources:
        old = memory.get(source.ending)
        if not precedence.counts(name, source, reading.sources):
            continue
        if not old or old.stated is None or source.role == "takeout" or (source.is_sidecar and name not in old.values):
            # What speaks for the first time is measured against what the others amounted to.
            if name in source.values and not precedence.is_same(name, fresh, on_disk):
                yield fresh
        elif (edit := _edit(name, old, source)) is not None:
            yield edit
        elif (
            not (FIELDS[name].is_restored or source.is_sidecar or is_redrawn)
            and name in old.values.keys() - source.values
        ):
            yield ""


def merge(
    before: Standing, memory: Memory, reading: Reading, is_ours: Callable[[Source], bool], is_redrawn: bool
) -> Standing:
    """Where both sides have changed a field, the file wins: a save must not take what the owner has not seen."""
    if not (memory or before.unsaved):
        return Standing({**before.values, **reading.values}, {})
    sources = [source for source in reading.sources if source.readable and not is_ours(source)]
    is_known = all(source.readable for source in reading.sources if source.is_sidecar or source.ending in memory)
    values, unsaved = dict[str, str](), dict[str, str]()
    for name in {**before.values, **reading.values, **before.unsaved}:
        value, fresh = before.values.get(name, ""), reading.values.get(name, "")
        on_disk = before.unsaved.get(name, value)
        news = list(_news(name, on_disk, memory, reading, sources, is_redrawn))
        was_stated = any(name in each.values for each in memory.values())
        is_other_image = name == "orientation" and reading.sources[0].ending != next(iter(memory), "")
        if news:
            value = value if precedence.is_same(name, news[-1], value) and name in before.unsaved else news[-1]
        elif is_known and (is_other_image or not (was_stated or name in before.unsaved)):
            value = fresh
        on_disk = fresh if is_known else news[-1] if news else on_disk
        if precedence.is_same(name, value, on_disk):
            value = on_disk
        else:
            unsaved[name] = on_disk
        values |= {name: value} if value else {}
    return Standing(values, unsaved)
