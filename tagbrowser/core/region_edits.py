"""Naming a face in every list of regions that a photo has. Each edit returns only the fields that it changes."""

from collections.abc import Mapping, Sequence

from tagbrowser.core import framing, names, region_forms
from tagbrowser.core.fields import Values
from tagbrowser.core.framing import Picture, Placed
from tagbrowser.core.region_forms import ACDSEE, MWG, Entry
from tagbrowser.core.regions import Box


def _reframed(placed: Placed, picture: Picture) -> list[Entry]:
    """Convert entries to the pixels as stored now. Invalid areas are set aside, or the new size would revive them."""
    regions, entries = placed.regions, []
    is_as_stored = picture.orientation in placed.turns
    for entry, box in zip(regions.entries, placed.boxes, strict=True):
        area, stored = regions.box(entry), box and box.turned_back(picture.orientation)
        if stored is None:  # a point or a circle has no box, and is valid if the list is
            entries.append(entry if is_as_stored and area is None else regions.set_aside(entry))
        else:
            is_same = area and area.overlap(stored) > 0.999 and regions.size in (None, picture.size)
            entries.append(entry if is_same else regions.at(entry, stored))
    return entries


def _with_name(
    placed: Placed, picture: Picture, box: Box, name: str, turns: Sequence[int] | None
) -> tuple[dict[str, str], list[str]]:
    """Name a face in one list, and also return its former names. Without `turns`, the list is reframed first."""
    regions = placed.regions
    before, size = (_reframed(placed, picture), picture.size) if turns is None else (regions.entries, None)
    turns = [picture.orientation] if turns is None else turns
    entries, displaced, without_area, is_placed = list[Entry](), list[str](), list[Entry](), not name
    for entry, there in zip(before, placed.boxes, strict=True):
        is_face = regions.is_face(entry)
        if is_face and there and there.is_same_face(box):
            displaced.append(regions.name(entry))
            entries += regions.unnamed(entry) if is_placed else [regions.named(entry, name)]
            is_placed = True
        elif not (is_face and name and names.key(regions.name(entry)) == names.key(name)):
            entries.append(entry)
        elif there:
            entries += regions.unnamed(entry)
        else:
            without_area.append(entry)
    if not is_placed and turns:
        entry = regions.named(without_area[0], name) if without_area else regions.new(name)
        entries.append(regions.at(entry, box.turned_back(turns[0])))
    elif not is_placed:
        entries += without_area
    return regions.changed(entries, size), displaced


def with_name(values: Values, picture: Picture, box: Box, name: str) -> dict[str, str]:
    """Put this name on the face at `box` and on no other face. An empty name takes the face's name off.

    A region that is there already keeps its area and all else.
    """
    changes, displaced = dict[str, str](), list[str]()
    lists = framing.placed(values, picture)
    kept = lists[MWG].turns if not name or picture.is_other_half(lists[MWG].regions.size) else None
    for form, placed in lists.items():
        # Which frame ACDSee expects is not published, so its list keeps the one that it has.
        changed, had = _with_name(placed, picture, box, name, placed.turns if form is ACDSEE else kept)
        changes |= changed
        displaced += had
    changes |= names.with_person(values, name) if name else {}
    if not any(displaced):
        return changes
    now = {**values, **changes}
    still = {names.key(each) for each in (name, *(region.name for region in framing.named(now, picture)))}
    return changes | names.without(now, (each for each in displaced if each and names.key(each) not in still))


def moved(values: Values, picture: Picture, boxes: Mapping[str, Box]) -> dict[str, str]:
    """Give these names these boxes, and take all other areas away, after a picture was edited but not its regions."""
    now = dict(values)
    for regions in region_forms.lists(values):
        now |= regions.changed([regions.set_aside(entry) for entry in regions.entries], picture.size)
    for name, box in boxes.items():
        now |= with_name(now, picture, box, name)
    return {field: value for field, value in now.items() if value != values.get(field, "")}
