"""Applies a save to what a file repeats outside its primary blocks: in a second block, text chunk, page or preview."""

import re
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass, replace
from typing import Literal

from tagbrowser.core import fields, keywords, moments, precedence
from tagbrowser.core.fields import FIELDS, Values
from tagbrowser.errors import MediaError
from tagbrowser.media.formats.ifds import Edits, Exif
from tagbrowser.media.metadata import exif, iptc, keyword_fields, xmp, xmp_edit, xmp_fields
from tagbrowser.media.metadata.keyword_fields import KEYWORD_FIELDS
from tagbrowser.records import Source, Wanted

# The fields that a text chunk may repeat, by its key.
_TEXTS = {
    "title": ("title",),
    "description": ("caption",),
    "caption": ("caption",),
    "author": ("creator",),
    "artist": ("creator",),
    "copyright": ("copyright",),
    "comment": ("comment", "caption", "title"),
    "creation time": ("taken",),
}
_KEYWORD_TEXTS = ("keywords", "subject", "dc:subject")
# ImageMagick writes each EXIF tag that it read as a chunk, under such names.
_EXIF_TEXTS = {
    "position": "GPS.*",
    "title": "WinXP-Title",
    "caption": "ImageDescription",
    "creator": "Artist|WinXP-Author",
    "copyright": "Copyright",
    "comment": "UserComment|WinXP-Comments",
    "rating": "Rating.*",
    "taken": "(Date|Offset|SubSec)TimeOriginal",
    "digitised": "(Date|Offset|SubSec)TimeDigitized",
}


@dataclass(frozen=True)
class SaveReviser:
    """The `Reviser` for one save."""

    changed: Values
    old: Mapping[str, Set[str]]  # every value that the file held for each changed field
    removed: Set[str]  # keywords, as paths and as levels
    place: Literal["picture", "page", "preview"] = "picture"

    @classmethod
    def of(cls, before: Source, wanted: Wanted) -> "SaveReviser":
        changed = {name: wanted.values.get(name, "") for name in wanted.changed}
        old = {name: {each[name] for each in before.stated.values() if each.get(name)} for name in changed}
        had = _paths_and_levels(path for paths in before.lists.values() for path in paths)
        return cls(changed, old, had - _paths_and_levels([*wanted.keywords, *wanted.overruled]))

    @property
    def in_preview(self) -> "SaveReviser":
        return replace(self, place="preview")

    @property
    def on_page(self) -> "SaveReviser":
        return replace(self, place="page")

    def exif(self, tags: Exif) -> Edits:
        edits = exif.edits_for(tags, self._changes(exif.stated(tags)))
        words = exif.windows_keywords(tags) or []
        return edits | exif.with_windows_keywords(kept) if (kept := self._without_removed(words)) != words else edits

    def xmp(self, packet: bytes) -> bytes:
        try:
            properties = xmp.properties_of(packet)
            lists = keyword_fields.from_xmp(properties)
        except MediaError:
            return self._keep_damaged(packet)
        changes: dict[str, xmp.Value | None] = {}
        stated = {name: value for place in xmp_fields.stated(properties).values() for name, value in place.items()}
        for name, value in self._changes(stated).items():
            new = xmp_fields.changes(properties, FIELDS[name], value)
            changes |= {key: new[key] if value else None for key in new if key in properties.names}
        for name, words in lists.items():
            if (kept := self._without_removed(words)) != list(words):
                changes[KEYWORD_FIELDS[name].xmp_name] = KEYWORD_FIELDS[name].write(kept) if kept else None
        return xmp_edit.edited(packet, changes) if changes else packet

    def iptc(self, record: bytes) -> bytes:
        try:
            datasets = iptc.datasets(record)
        except MediaError:
            return self._keep_damaged(record)
        stated = iptc.stated(datasets, {name: max(values, key=len) for name, values in self.old.items() if values})
        changes = {name: value for name, value in self._changes(stated).items() if name in stated}
        words = map(keywords.clean, iptc.keywords(datasets, self.removed) or ())
        return iptc.edited(record, self._without_removed(words), self.removed, changes)

    def text(self, key: str, text: str) -> str:
        if key.startswith("exif:"):
            names = [_EXIF_TEXTS[name] for name in self.changed.keys() & _EXIF_TEXTS.keys()]
            names += ["WinXP-Keywords"] if self.removed else []
            return "" if any(re.fullmatch(name, key.rpartition(":")[2]) for name in names) else text
        if key.lower() in _KEYWORD_TEXTS:
            words = [word.strip() for word in re.split("[;,]", text)]
            kept = self._without_removed(words)
            return text if kept == words else ("; " if ";" in text else ", ").join(kept)
        # The owner has never been shown such a text, so it changes only if it repeats a field.
        for name in (*_TEXTS.get(key.lower(), ()), *(name for name in self.changed if key in FIELDS[name].xmp)):
            value = moments.parsed(text) if FIELDS[name].kind == "moment" else fields.plain(text)
            if name in self.changed and self._is_old_value(name, value):
                return "" if self.place == "preview" else self.changed[name]
        return text

    def _changes(self, stated: Values) -> Values:
        """Choose the changes for a block with these values. A page follows only where it repeats the picture."""
        if self.place == "page":
            return {name: value for name, value in self.changed.items() if self._is_old_value(name, stated.get(name))}
        if self.place == "preview":
            differing = (name for name, value in self.changed.items() if not value or value != stated.get(name))
            return {name: "" for name in differing if name != "orientation"}  # that is of the preview's own pixels
        return self.changed

    def _is_old_value(self, name: str, value: str | None) -> bool:
        return any(precedence.restates(name, value, each) for each in self.old[name]) if value else False

    def _without_removed(self, words: Iterable[str]) -> list[str]:
        return [word for word in words if keywords.clean(word) not in self.removed]

    def _keep_damaged(self, damaged: bytes) -> bytes:
        """Return a damaged block unchanged, or refuse if it still contains something that the save removes."""
        gone = {*self.removed, *(text for name, texts in self.old.items() for text in texts if FIELDS[name].search)}
        if any(text.encode() in damaged for text in gone) or ("position" in self.changed and b"GPS" in damaged):
            raise MediaError("A damaged part of its metadata holds what was removed.")
        return damaged


def _paths_and_levels(paths: Iterable[str]) -> set[str]:
    return {word for path in paths for word in (*keywords.lineage(path), *keywords.levels(path))}
