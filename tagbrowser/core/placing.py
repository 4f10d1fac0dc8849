"""Putting a name on a face, in every form of regions that a photo has. Each returns the fields that it changes."""

from collections.abc import Mapping, Sequence

from tagbrowser.core import framing, names, region_forms
from tagbrowser.core.fields import Values
from tagbrowser.core.framing import Picture, Placed
from tagbrowser.core.region_forms import ACDSEE, MWG, Entry
from tagbrowser.core.regions import Box


def _reframed(placed: Placed, picture: Picture) -> list[Entry]:
    """For the pixels as they are stored now. Under their size, an area that no longer holds would seem to."""
    regions, entries = placed.regions, []
    is_as_stored = picture.orientation in placed.turns
    for entry, box in zip(regions.entries, placed.boxes, strict=True):
        area, stored = regions.box(entry), box and box.turned_back(picture.orientation)
        if stored is None:  # a point or a circle has no box, and holds if the list does
            entries.append(entry if is_as_stored and area is None else regions.set_aside(entry))
        else:
            is_same = area and area.overlap(stored) > 0.999 and regions.size in (None, picture.size)
            entries.append(entry if is_same else regions.at(entry, stored))
    return entries


def _with_name(
    placed: Placed, picture: Picture, box: Box, name: str, turns: Sequence[int] | None
) -> tuple[dict[str, str], list[str]]:
    """And the names that the face had. The list keeps the frame that `turns` gives, or else gets the picture's."""
    regions = placed.regions
    before, size = (_reframed(placed, picture), picture.size) if turns is None else (regions.entries, None)
    turns = [picture.orientation] if turns is None else turns
    entries, displaced, homeless, is_placed = list[Entry](), list[str](), list[Entry](), not name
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
            homeless.append(entry)
    if not is_placed and turns:
        entry = regions.named(homeless[0], name) if homeless else regions.new(name)
        entries.append(regions.at(entry, box.turned_back(turns[0])))
    elif not is_placed:
        entries += homeless
    return regions.changed(entries, size), displaced


def with_name(values: Values, picture: Picture, box: Box, name: str) -> dict[str, str]:
    """This name on the face at `box` and on no other. With no name, the face loses the one that it has.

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
    now = {**values, **changes}
    still = {names.key(each) for each in (name, *(region.name for region in framing.named(now, picture)))}
    return changes | names.without(now, (each for each in displaced if each and names.key(each) not in still))


def moved(values: Values, picture: Picture, boxes: Mapping[str, Box]) -> dict[str, str]:
    """For a picture that was changed under its regions. These names get these boxes, and the others keep no area."""
    now = dict(values)
    for regions in region_forms.lists(values):
        now |= regions.changed([regions.set_aside(entry) for entry in regions.entries], picture.size)
    for name, box in boxes.items():
        now |= with_name(now, picture, box, name)
    return {field: value for field, value in now.items() if value != values.get(field, "")}
