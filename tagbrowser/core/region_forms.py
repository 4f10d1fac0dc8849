"""The three forms in which files list regions: the Metadata Working Group's, Windows' and ACDSee's."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from tagbrowser.core import fields
from tagbrowser.core.fields import Values
from tagbrowser.core.regions import Box

Entry = dict[str, Any]  # one region, as its file has it
Size = tuple[float, float]

_EXTENSIONS, _OURS, _FORMER_AREA = "mwg-rs:Extensions", "tagbrowser:Confirmed", "tagbrowser:FormerArea"
_ASSIGNED = "acdsee-rs:NameAssignType"
# What else says who it is, and so goes with the name.
_IDENTITY = ("MPReg:PersonEmailDigest", "MPReg:PersonLiveIdCID", "MPReg:PersonSourceID", _ASSIGNED)


@dataclass(frozen=True)
class Form:
    """A field, and the names of its parts. Windows' has no type and no dimensions, and its area is one text."""

    field: str
    members: str
    name: str
    area: str
    type: str = ""
    dimensions: str = ""
    in_area: str = ""  # the prefix of x, y, w and h
    in_dimensions: str = ""


MWG = Form(
    "regions",
    members="mwg-rs:RegionList",
    name="mwg-rs:Name",
    area="mwg-rs:Area",
    type="mwg-rs:Type",
    dimensions="mwg-rs:AppliedToDimensions",
    in_area="stArea:",
    in_dimensions="stDim:",
)
WINDOWS = Form("windows_regions", "MPRI:Regions", "MPReg:PersonDisplayName", "MPReg:Rectangle")
ACDSEE = Form(
    "acdsee_regions",
    members="acdsee-rs:RegionList",
    name="acdsee-rs:Name",
    area="acdsee-rs:DLYArea",
    type="acdsee-rs:Type",
    dimensions="acdsee-rs:AppliedToDimensions",
    in_area="{http://ns.acdsee.com/sType/Area#}",
    in_dimensions="{http://ns.acdsee.com/sType/Dimensions#}",
)
FORMS = (WINDOWS, MWG, ACDSEE)  # where they disagree, digiKam goes by the first


def _structure(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _numbers(*texts: Any) -> list[float]:
    """Empty unless all are numbers. Some programs write their own country's decimal comma."""
    numbers = [fields.number(text.replace(",", ".")) if isinstance(text, str) else None for text in texts]
    return [number for number in numbers if number is not None] if None not in numbers else []


def _parts(value: Any, names: str) -> list[float]:
    """Numbers of a structure, in whichever namespace."""
    by_name = {key.rpartition(":")[2].rpartition("}")[2]: part for key, part in _structure(value).items()}
    return _numbers(*map(by_name.get, names))


class RegionList:
    """One form's regions in a photo's values. Its methods return new entries, and change nothing."""

    def __init__(self, form: Form, values: Values) -> None:
        self.form, self._text = form, values.get(form.field, "")
        self._whole = _structure(json.loads(self._text)) if self._text else {}
        arrays = _structure(self._whole.get(form.members)).items()
        self._kind, members = next(((kind, each) for kind, each in arrays if isinstance(each, list)), ("rdf:Bag", []))
        self.entries: list[Entry] = [member for member in members if isinstance(member, dict)]
        size = _parts(self._whole.get(form.dimensions), "wh")
        self.size: Size | None = (size[0], size[1]) if size and min(size) > 0 else None

    def name(self, entry: Entry) -> str:
        name = entry.get(self.form.name)
        name = name.get("rdf:value") if isinstance(name, dict) else name
        return fields.plain(name) if isinstance(name, str) else ""

    def is_face(self, entry: Entry) -> bool:
        """And not a pet, a barcode or a focus point."""
        return entry.get(self.form.type, "Face") == "Face"

    def box(self, entry: Entry) -> Box | None:
        """Its area, in the list's own frame. None if it has none that can be read."""
        area = entry.get(self.form.area)
        numbers = _numbers(*str(area).split(",")) if self.form is WINDOWS else _parts(area, "xywh")
        if len(numbers) != 4:
            return None
        if self.form is not WINDOWS and max(numbers) > 2:  # in pixels
            if not self.size:
                return None
            numbers = [number / side for number, side in zip(numbers, self.size * 2, strict=True)]
        x, y, width, height = numbers
        left, top = (x, y) if self.form is WINDOWS else (x - width / 2, y - height / 2)
        box = Box.between(left, top, left + width, top + height)
        return box if box.area else None

    def new(self, name: str) -> Entry:
        """A face that has no area yet."""
        entry: Entry = {self.form.type: "Face"} if self.form.type else {}
        return self.named(entry | ({_EXTENSIONS: {_OURS: "True"}} if self.form is MWG else {}), name)

    def named(self, entry: Entry, name: str) -> Entry:
        """As the owner's word on who this is."""
        own = entry if self.name(entry) == name else _without(entry, *_IDENTITY)
        return own | {self.form.name: name} | ({_ASSIGNED: "manual"} if self.form is ACDSEE else {})

    def unnamed(self, entry: Entry) -> list[Entry]:
        """Another program's area stays. Of any other region nothing does."""
        is_kept = self.form.area in entry and not is_ours(entry)
        return [_without(entry, self.form.name, *_IDENTITY)] if is_kept else []

    def at(self, entry: Entry, box: Box) -> Entry:
        if self.form is WINDOWS:
            return entry | {self.form.area: ", ".join(f"{number:.5f}" for number in box)}
        numbers = zip("xywh", (*box.centre, box.width, box.height), strict=True)
        area = {f"{self.form.in_area}{key}": f"{number:.5f}" for key, number in numbers}
        return entry | {self.form.area: area | ({"stArea:unit": "normalized"} if self.form is MWG else {})}

    def set_aside(self, entry: Entry) -> Entry:
        """With its name, and with its area only as a note that no program takes for a place in the picture."""
        if (area := entry.get(self.form.area)) is None:
            return entry
        parts = ", ".join(f"{key.rpartition(':')[2].rpartition('}')[2]}={n}" for key, n in _structure(area).items())
        note = {_FORMER_AREA: (parts or str(area)) + (" of {:g} by {:g}".format(*self.size) if self.size else "")}
        more = {_EXTENSIONS: _structure(entry.get(_EXTENSIONS)) | note} if self.form is MWG else note
        return _without(entry, self.form.area, "acdsee-rs:ALGArea") | more

    def changed(self, entries: Sequence[Entry], size: Size | None = None) -> dict[str, str]:
        """The field with these regions, for a picture of this size. Empty if that is what it holds."""
        whole, prefix = self._whole, self.form.in_dimensions
        if size and size != self.size and self.form.dimensions:
            sides = {f"{prefix}{key}": f"{side:.0f}" for key, side in zip("wh", size, strict=True)}
            whole = whole | {self.form.dimensions: sides | {f"{prefix}unit": "pixel"}}
        elif list(entries) == self.entries:
            return {}
        # digiKam stops reading at the first region without a name, and an iPhone writes such ones.
        ordered = sorted(entries, key=lambda entry: (not self.name(entry), self.form.area not in entry))
        return {
            self.form.field: fields.structure(whole | {self.form.members: {self._kind: ordered}} if entries else "")
        }


def lists(values: Values) -> list[RegionList]:
    """Those that the photo has."""
    return [RegionList(form, values) for form in FORMS if values.get(form.field)]


def is_ours(entry: Entry) -> bool:
    return _OURS in _structure(entry.get(_EXTENSIONS))


def is_guess(entry: Entry) -> bool:
    """ACDSee also writes the names that it only suggests, and those that its user has denied."""
    return entry.get(_ASSIGNED, "manual") != "manual"


def _without(entry: Entry, *keys: str) -> Entry:
    return {key: value for key, value in entry.items() if key not in keys}
