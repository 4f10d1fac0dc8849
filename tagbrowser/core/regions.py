"""Faces' boxes, and the regions in which files keep their names.

A box here is of the upright picture. A region in a file is of the pixels as stored, before the orientation turns them.
"""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from tagbrowser.core import fields, precedence
from tagbrowser.core.fields import Values

FIELD = "regions"  # the one that is written
_LIST, _NAME, _AREA, _EXTENSIONS = (f"mwg-rs:{name}" for name in ("RegionList", "Name", "Area", "Extensions"))
_OURS = "tagbrowser:Confirmed"
_UNDONE_BY = {6: 8, 8: 6}  # every other orientation undoes itself


class Box(NamedTuple):
    """In fractions of the picture."""

    left: float
    top: float
    width: float
    height: float

    @classmethod
    def between(cls, x0: float, y0: float, x1: float, y1: float) -> "Box":
        """From opposite corners, cut to the picture."""
        (left, right), (top, bottom) = (sorted(min(max(at, 0), 1) for at in pair) for pair in ((x0, x1), (y0, y1)))
        return cls(left, top, right - left, bottom - top)

    @property
    def area(self) -> float:
        return self.width * self.height

    @property
    def centre(self) -> tuple[float, float]:
        return self.left + self.width / 2, self.top + self.height / 2

    def overlap(self, other: "Box") -> float:
        """Intersection over union."""
        width = min(self.left + self.width, other.left + other.width) - max(self.left, other.left)
        height = min(self.top + self.height, other.top + other.height) - max(self.top, other.top)
        return width * height / (self.area + other.area - width * height) if width > 0 and height > 0 else 0

    def is_same_face(self, other: "Box") -> bool:
        """Programs differ in how much of the head they take in, but each box holds the other's centre.

        Boxes of arrays give an array.
        """
        across, down = (2 * abs(a - b) for a, b in zip(self.centre, other.centre, strict=True))
        return (across < self.width) & (across < other.width) & (down < self.height) & (down < other.height)

    def turned(self, orientation: int) -> "Box":
        left, top, width, height = (self.top, self.left, self.height, self.width) if orientation > 4 else self
        left = 1 - left - width if orientation in (2, 3, 6, 7) else left
        return Box(left, 1 - top - height if orientation in (3, 4, 7, 8) else top, width, height)


@dataclass(frozen=True, eq=False)
class Found:
    """A face that the model has found."""

    box: Box
    vector: np.ndarray
    portrait: bytes  # a small JPEG


@dataclass(frozen=True)
class Region:
    box: Box
    name: str


def named(values: Values) -> tuple[Region, ...]:
    """The named faces of the Metadata Working Group's list, and then the others of Windows'."""
    orientation, found = precedence.orientation(values), list[Region]()
    for box, name in (*_mwg_faces(values), *_windows_faces(values)):
        if box and name and isinstance(name, str) and (name := fields.plain(name)):
            upright = box.turned(orientation)
            if not any(upright.is_same_face(other.box) for other in found):
                found.append(Region(upright, name))
    return tuple(found)


def _structure(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _loaded(values: Values, field: str) -> dict[str, Any]:
    return _structure(json.loads(values.get(field) or "{}"))


def _members(array: Any) -> list[Any]:
    return next((members for members in _structure(array).values() if isinstance(members, list)), [])


def _numbers(*texts: Any) -> list[float]:
    """Empty unless all are numbers. Some programs write their own country's decimal comma."""
    numbers = [fields.number(text.replace(",", ".")) if isinstance(text, str) else None for text in texts]
    return [number for number in numbers if number is not None] if None not in numbers else []


def _stored_box(whole: dict[str, Any], region: Any) -> Box | None:
    """None for a pet, a barcode, a focus point, or an area that cannot be read."""
    area = _structure(_structure(region).get(_AREA))
    if (
        not (numbers := _numbers(*(area.get(f"stArea:{name}") for name in "xywh")))
        or region.get("mwg-rs:Type", "Face") != "Face"
    ):
        return None
    if max(numbers) > 2:  # in pixels
        size = _numbers(*(_structure(whole.get("mwg-rs:AppliedToDimensions")).get(f"stDim:{name}") for name in "wh"))
        if not (size and all(size)):
            return None
        numbers = [number / side for number, side in zip(numbers, size * 2, strict=True)]
    x, y, width, height = numbers
    box = Box.between(x - width / 2, y - height / 2, x + width / 2, y + height / 2)
    return box if box.area else None


def _mwg_faces(values: Values) -> Iterator[tuple[Box | None, Any]]:
    whole = _loaded(values, FIELD)
    return ((_stored_box(whole, region), _structure(region).get(_NAME)) for region in _members(whole.get(_LIST)))


def _windows_faces(values: Values) -> Iterator[tuple[Box | None, Any]]:
    for region in map(_structure, _members(_loaded(values, "windows_regions").get("MPRI:Regions"))):
        if len(numbers := _numbers(*str(region.get("MPReg:Rectangle")).split(","))) == 4:
            left, top, width, height = numbers
            box = Box.between(left, top, left + width, top + height)
            yield box if box.area else None, region.get("MPReg:PersonDisplayName")


def _dumped(whole: dict[str, Any], regions: list[Any]) -> str:
    kind = next(iter(_structure(whole.get(_LIST))), "rdf:Bag")
    return fields.structure(whole | {_LIST: {kind: regions}} if regions else "")


def with_name(values: Values, size: tuple[int, int], box: Box, name: str) -> str:
    """The field, with this name on the face at `box` and on no other. `size` is the upright picture's.

    A region that is there already keeps its area and all else. With no name, it stays as an unnamed one.
    """
    whole, orientation = _loaded(values, FIELD), precedence.orientation(values)
    box, regions, is_placed = box.turned(_UNDONE_BY.get(orientation, orientation)), [], not name
    for region in _members(whole.get(_LIST)):
        there = _stored_box(whole, region)
        is_this = there is not None and there.is_same_face(box)
        if is_this and not is_placed:
            regions.append(region | {_NAME: name})
            is_placed = True
        elif not (is_this or (there and name and region.get(_NAME) == name)):
            regions.append(region)
        elif not _is_ours(region):
            regions.append({key: value for key, value in region.items() if key != _NAME})
    if not is_placed:
        numbers = zip("xywh", (*box.centre, box.width, box.height), strict=True)
        area = {f"stArea:{key}": f"{number:.5f}" for key, number in numbers} | {"stArea:unit": "normalized"}
        regions.append({_NAME: name, "mwg-rs:Type": "Face", _AREA: area, _EXTENSIONS: {_OURS: "True"}})
        width, height = size[::-1] if orientation > 4 else size
        whole.setdefault(
            "mwg-rs:AppliedToDimensions", {"stDim:w": str(width), "stDim:h": str(height), "stDim:unit": "pixel"}
        )
    return values.get(FIELD, "") if regions == _members(whole.get(_LIST)) else _dumped(whole, regions)


def renamed(values: Values, new_names: Mapping[str, str]) -> str:
    """The field, with its faces' names changed. Where the new one is "", a region of ours goes and another's stays."""
    whole, regions = _loaded(values, FIELD), []
    for region in _members(whole.get(_LIST)):
        old = region.get(_NAME) if _stored_box(whole, region) else None
        if not isinstance(old, str):
            regions.append(region)
        elif (name := new_names.get(old, old)) or not _is_ours(region):
            regions.append(region | {_NAME: name or old})
    return values.get(FIELD, "") if regions == _members(whole.get(_LIST)) else _dumped(whole, regions)


def _is_ours(region: dict[str, Any]) -> bool:
    return _OURS in _structure(region.get(_EXTENSIONS))
