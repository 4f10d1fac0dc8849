"""Merges another catalogue's faces into one photo: names become regions, and ignored faces are ignored here too."""

from collections.abc import Sequence, Set

from tagbrowser.catalog.marks import Marks
from tagbrowser.core import framing, keywords, names, privacy, region_edits
from tagbrowser.core.fields import Values
from tagbrowser.core.framing import Picture
from tagbrowser.core.regions import Box
from tagbrowser.importing.contents import FaceBox, path_of
from tagbrowser.importing.merging import PhotoMerge
from tagbrowser.records import Omission

_SHAPE_MARGIN = 0.03  # programs differ in how much of a sensor's edge they count


def upright(face: FaceBox, picture: Picture, values: Values) -> Box:
    """Return a face's box in the picture as it is shown here. One that turns itself, such as HEIC, has one way up."""
    if not face.orientation or "orientation" not in values:
        return face.box
    return face.box.turned_back(face.orientation).turned(picture.orientation)


def _has_same_shape(size: tuple[int, int] | None, picture: Picture, values: Values) -> bool:
    sizes = [size, size[::-1]] if size and "orientation" not in values else [size or picture.size]
    return any(abs(wide * picture.size[1] / (high * picture.size[0]) - 1) <= _SHAPE_MARGIN for wide, high in sizes)


def changed(merge: PhotoMerge) -> tuple[list[FaceBox], list[FaceBox]]:
    """Return the faces that the other catalogue has gained and lost since the last import."""
    base, theirs = merge.base.faces if merge.base else [], merge.theirs.faces
    return [face for face in theirs if face not in base], [face for face in base if face not in theirs]


def named(
    merge: PhotoMerge,
    values: Values,
    picture: Picture,
    marks: Marks,
    lost: Sequence[str],
    private: Set[str],
    omissions: list[Omission],
) -> Values:
    """Return the photo's fields with its names in step. `lost` are keywords that leave it, and `marks` its new ones."""
    gained, gone = changed(merge)
    if lost or gone:
        staying = {names.key_of_keyword(keyword) for keyword, state in marks.items() if state > 0}
        leaving = [keyword for keyword in lost if names.key_of_keyword(keyword) not in staying]
        leaving += {face.keyword for face in gone} - {face.keyword for face in merge.theirs.faces} - {""}
        values = {**values, **names.without(values, map(keywords.leaf, leaving))}
    held = framing.named(values, picture) if names.listed(values) else []
    for face in (face for face in gained if marks.get(face.keyword, 0) > 0):
        box, name = upright(face, picture, values), keywords.leaf(face.keyword)
        if privacy.is_private(face.keyword, private):
            omissions.append(Omission("private_face", path_of(merge.item)))
        elif not _has_same_shape(merge.item.size, picture, values):
            omissions.append(Omission("face", path_of(merge.item)))
        elif there := next((region for region in held if region.box.is_same_face(box)), None):
            if names.key(there.name) != names.key(name):  # a wrong name is worse than none
                merge.note("face", there.name, name, "kept")
        elif any(names.key(each.name) == names.key(name) for each in held) and face.keyword not in dict(
            f[:2] for f in gone
        ):
            merge.note("face", name, f"{name}, on another face", "kept")
        else:
            values = {**values, **region_edits.with_name(values, picture, box, name)}
    return values
