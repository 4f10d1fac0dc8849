"""Working out where a file's face regions lie in the upright picture, and whether they are still valid.

Regions are meant to refer to the pixels as stored. But programs crop and turn a picture and leave its regions, or give
them for the upright picture. The size that a list states shows some of that, and detected faces settle the rest.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tagbrowser.core import names, precedence, region_forms
from tagbrowser.core.fields import Values
from tagbrowser.core.region_forms import ACDSEE, MWG, WINDOWS, Form, RegionList, Size
from tagbrowser.core.regions import Box, Region

_MARGIN = 0.02  # of a side: programs differ in how much of a sensor's edge they count
# Other programs' boxes are the size of ours or take in the whole head. A crop only ever makes a face larger.
_FACE_TO_REGION = (1 / 5, 3 / 2)  # in area
_OFF_CENTRE = 0.3  # of a side


class Picture(NamedTuple):
    """The size, orientation and detected faces of the picture that regions are checked against."""

    size: Size  # as stored
    orientation: int
    faces: Sequence[Box]  # as the model detected them
    is_paired: bool = False  # it is the JPEG of a RAW, and the regions may be those of the RAW

    @classmethod
    def of(
        cls, width: int, height: int, turn: int | None, values: Values, faces: Sequence[Box], is_paired: bool
    ) -> "Picture":
        """Build one from the upright size. `turn` is the orientation of a format that turns its own pixels."""
        orientation = turn or precedence.orientation(values)
        return cls((height, width) if orientation > 4 else (width, height), orientation, faces, is_paired)

    def is_other_half(self, size: Size | None) -> bool:
        """Tell whether regions that state this size may be right for the RAW of a pair, though not for its JPEG."""
        return self.is_paired and size is not None and not _is_shape(size, self.size)


@dataclass(frozen=True)
class Placed:
    regions: RegionList
    turns: Sequence[int]  # the one orientation from the list's frame to the upright picture; empty if unknown
    boxes: Sequence[Box | None]  # for each entry; None if it has no valid area


def _is_size(size: Size, other: Size) -> bool:
    return all(abs(a - b) <= _MARGIN * b for a, b in zip(size, other, strict=True))


def _is_shape(size: Size, other: Size) -> bool:
    """Tell whether two sizes have the same aspect ratio, allowing for a pixel of rounding in the smaller."""
    return abs(size[0] * other[1] / (size[1] * other[0]) - 1) <= _MARGIN + 1 / min(*size, *other)


def _is_on_a_face(box: Box, picture: Picture) -> bool:
    return any(map(box.is_same_face, picture.faces))


def _matching_face(box: Box, picture: Picture) -> Box | None:
    """Return the detected face that the box frames too well for chance, if there is one."""
    (x, y), (least, most) = box.centre, _FACE_TO_REGION
    for face in picture.faces:
        across, down = abs(face.centre[0] - x), abs(face.centre[1] - y)
        is_centred = max(across / max(box.width, face.width), down / max(box.height, face.height)) < _OFF_CENTRE
        if is_centred and least <= face.area / box.area <= most and box.is_same_face(face):
            return face
    return None


def _confirmed_turns(areas: Sequence[Box], turns: Sequence[int], picture: Picture) -> list[int]:
    """Return the turn that puts most areas, and at least half, on faces. A tie on other faces gives no turn."""
    fits = {turn: [_matching_face(area.turned(turn), picture) for area in areas] for turn in turns}
    counts = {turn: sum(map(bool, faces)) for turn, faces in fits.items()}
    best = [turn for turn, count in counts.items() if count == max(counts.values()) and 2 * count >= len(areas)]
    return best[:1] if all(fits[turn] == fits[best[0]] for turn in best) else []


def _turns(size: Size | None, areas: Sequence[Box], is_ours: bool, picture: Picture) -> list[int]:
    stored = picture.orientation
    if size is None or _is_size(size, picture.size):
        if stored == 1 or is_ours or any(_is_on_a_face(area.turned(stored), picture) for area in areas):
            return [stored]
        return _confirmed_turns(areas, [stored, 1], picture) or [stored]
    if _is_shape(size, picture.size):  # resized, or cropped to the same shape
        return _confirmed_turns(areas, [stored, 1], picture) if picture.faces else [stored]
    if _is_shape(size[::-1], picture.size):
        # digiKam turns the areas and not the size. Others give both for the upright picture, or turn only the pixels.
        return _confirmed_turns(areas, [stored, 1] if stored > 4 else [stored, 6, 8], picture)
    return []


def _placed(regions: RegionList, picture: Picture, twins: dict[int, Box | None]) -> Placed:
    """Locate one list's regions. `twins` has the boxes that are known already, by the number of the entry."""
    areas = {at: area for at, entry in enumerate(regions.entries) if at not in twins and (area := regions.box(entry))}
    faces = {at: area for at, area in areas.items() if regions.is_face(regions.entries[at])}
    turns = _turns(regions.size, list(faces.values()), any(map(region_forms.is_ours, regions.entries)), picture)
    boxes = {at: area.turned(turn) for turn in turns for at, area in areas.items()}
    if not (regions.size and _is_size(regions.size, picture.size)):
        # In a picture of another size, a face's area that lies on a detected face has to frame it well.
        for at, box in list(boxes.items()):
            if at in faces and _is_on_a_face(box, picture) and not _matching_face(box, picture):
                del boxes[at]
    return Placed(regions, turns, [twins.get(at) or boxes.get(at) for at in range(len(regions.entries))])


def _twins(windows: RegionList, mwg: Placed) -> dict[int, Box | None]:
    """Locate Windows' regions, whose list states no size, from the MWG regions that digiKam wrote with them."""
    if mwg.regions.entries and not mwg.turns:
        return dict.fromkeys(range(len(windows.entries)))
    known = [(mwg.regions.box(entry), box) for entry, box in zip(mwg.regions.entries, mwg.boxes, strict=True)]
    return {
        at: box and area.turned(mwg.turns[0])
        for at, entry in enumerate(windows.entries)
        if (area := windows.box(entry))
        for other, box in known
        if other and area.is_same_face(other)
    }


def placed(values: Values, picture: Picture) -> dict[Form, Placed]:
    """Locate the regions of the MWG list, even if it is empty, and of each other list that the photo has."""
    found = {MWG: _placed(RegionList(MWG, values), picture, {})}
    for form in (WINDOWS, ACDSEE):
        if values.get(form.field):
            regions = RegionList(form, values)
            found[form] = _placed(regions, picture, _twins(regions, found[MWG]) if form is WINDOWS else {})
    return found


def named(values: Values, picture: Picture) -> list[Region]:
    """Return the named faces that are still valid. If lists disagree about a detected face, digiKam's choice wins."""
    lists = placed(values, picture)
    claims = [
        (form, Region(box, name), _is_on_a_face(box, picture))
        for form in region_forms.FORMS
        if (each := lists.get(form))
        for entry, box in zip(each.regions.entries, each.boxes, strict=True)
        if box and each.regions.is_face(entry) and not region_forms.is_guess(entry)
        if (name := each.regions.name(entry))
    ]
    found, form_of = list[Region](), dict[str, Form]()
    for form, region, is_on_a_face in sorted(claims, key=lambda claim: not claim[2]):
        is_open = is_on_a_face or not any(region.box.is_same_face(other.box) for other in found)
        if is_open and form_of.setdefault(names.key(region.name), form) is form:
            found.append(region)
    return found
