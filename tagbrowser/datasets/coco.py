"""COCO's JSON. A photo's labels are the categories of its annotations."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from tagbrowser.core import keywords
from tagbrowser.core.files import read_text
from tagbrowser.core.formatting import counted
from tagbrowser.datasets.changes import UNCHANGED, Changes, Rewritten
from tagbrowser.datasets.items import MAX_BYTES, Files, Item, labels_of, malformed

_MAX_BYTES = 5 * MAX_BYTES
_Entry = dict[str, Any]


def _parsed(path: Path, text: str, hook: Callable[[_Entry], _Entry] | None = None) -> Any:
    try:
        return json.loads(text, object_hook=hook)
    except (ValueError, RecursionError) as error:
        where = f"{path}, line {getattr(error, 'lineno', 1)}"
        raise malformed(where, f"This is not JSON ({getattr(error, 'msg', 'too large')}).") from error


def _without_shapes(entry: _Entry) -> _Entry:
    """Drop the outlines, which would take nine tenths of the memory."""
    return {key: value for key, value in entry.items() if key not in ("segmentation", "keypoints", "bbox")}


def _key(value: object) -> str:
    """Spell an id or a name one way, whether a tool wrote 7, 7.0 or "7"."""
    return str(value) if type(value) is int else re.sub(r"^(\d+)\.0$", r"\1", str(value).strip())


def read(path: Path, files: Files) -> Iterator[Item | None]:
    """Yield an item for each image, or None for one that is not among `files`."""
    whole = _parsed(path, read_text(path, _MAX_BYTES), _without_shapes)

    def entries(name: str, *keys: str) -> Iterator[tuple[str, list[str]]]:
        if not isinstance(whole, dict) or not isinstance(whole.get(name), list):
            raise malformed(
                str(path), f"COCO JSON needs the lists images, annotations and categories. “{name}” is missing."
            )
        for number, entry in enumerate(whole[name], 1):
            where = f"{path}, entry {number} of “{name}”"
            if not isinstance(entry, dict) or not all(type(entry.get(key)) in (str, int, float) for key in keys):
                raise malformed(where, f"It needs {' and '.join(keys)}.")
            yield where, [_key(entry[key]) for key in keys]

    def by_id(name: str, key: str) -> dict[str, tuple[str, str]]:
        found: dict[str, tuple[str, str]] = {}
        for where, (id_, value) in entries(name, "id", key):
            if found.setdefault(id_, (value, where))[0] != value:
                raise malformed(where, f"The id {id_} is used twice.")
        return found

    images, categories = by_id("images", "file_name"), by_id("categories", "name")
    held: dict[str, list[str]] = {id_: [] for id_ in images}
    for where, (image, category) in entries("annotations", "image_id", "category_id"):
        if image not in images or category not in categories:
            unknown = f"image {image}" if image not in images else f"category {category}"
            raise malformed(where, f"There is no {unknown}.")
        held[image].append(categories[category][0])
    for id_, (name, where) in images.items():
        file = files.find(name, where)
        yield Item(file, labels_of(dict.fromkeys(held[id_]), where), where) if file else None


class _Ids:
    """Makes ids that a list of entries does not have yet, of the type that it uses."""

    def __init__(self, entries: Sequence[_Entry]) -> None:
        ids = [entry["id"] for entry in entries if "id" in entry]
        self._last = max((int(key) for key in map(_key, ids) if key.isdecimal()), default=0)
        self._are_texts = bool(ids) and isinstance(ids[0], str)

    def new(self) -> int | str:
        self._last += 1
        return str(self._last) if self._are_texts else self._last


class _Categories:
    """The file's categories by label. A renamed one keeps its id, and a new one is appended."""

    def __init__(self, entries: list[_Entry], renamed: Mapping[str, str]) -> None:
        self.label_of = {_key(each["id"]): keywords.clean(_key(each["name"])) for each in entries}  # as it was
        self._entries, self._ids, self._by_label = entries, _Ids(entries), dict[str, Any]()
        names = [self.label_of[_key(each["id"])] for each in entries]
        for entry, name in sorted(zip(entries, names, strict=True), key=lambda pair: pair[1] in renamed):
            if (new := renamed.get(name, name)) not in self._by_label:
                self._by_label[new] = entry["id"]
                entry["name"] = entry["name"] if new == name else new

    def id_of(self, label: str) -> Any:
        if label not in self._by_label:
            self._by_label[label] = self._ids.new()
            above = {"supercategory": ""} if self._entries and "supercategory" in self._entries[0] else {}
            self._entries.append({"id": self._by_label[label], "name": label, **above})
        return self._by_label[label]


def rewritten(path: Path, changes: Changes) -> Rewritten:
    """Return the file's text with the changes. Outlines, ids and all other keys stay as they are."""
    text = read_text(path, _MAX_BYTES, verbatim=True)
    if all(change == UNCHANGED for change in changes.by_file.values()):
        return Rewritten(text)
    whole, files, counts = _parsed(path, text.removeprefix("\ufeff")), Files(changes.by_file), Counter[str]()
    found = ((image["id"], files.find(_key(image["file_name"]), str(path))) for image in whole["images"])
    images = {_key(id_): (id_, changes.by_file[file]) for id_, file in found if file}
    categories, ids, kept = _Categories(whole["categories"], changes.renamed), _Ids(whole["annotations"]), []
    has_shapes = any("bbox" in each or "segmentation" in each for each in whole["annotations"])
    for each in whole["annotations"]:
        old, image = categories.label_of[_key(each["category_id"])], images.get(_key(each["image_id"]))
        new = (image[1].replaced if image else changes.renamed).get(old, old)
        counts["removed" if not new else "relabelled" if new not in (old, changes.renamed.get(old)) else ""] += 1
        if new or not old:
            kept.append(each if new == old else each | {"category_id": categories.id_of(new)})
    for id_, change in images.values():
        kept += [{"id": ids.new(), "image_id": id_, "category_id": categories.id_of(new)} for new in change.added]
        counts["added"] += len(change.added)
    remarks = {
        "removed": "Removed with their outlines: {}.",
        "relabelled": "Given another category, with the outlines that they had: {}.",
        "added": "Added with no box or outline: {}.",
    }
    said = (remark.format(counted(counts[kind], "annotation")) for kind, remark in remarks.items() if counts[kind])
    return Rewritten(_laid_out_like(text, whole | {"annotations": kept}), tuple(said) if has_shapes else ())


def _laid_out_like(text: str, whole: _Entry) -> str:
    indent = match[1] if (match := re.match(r"\ufeff?\s*\{\r?\n([ \t]*)", text)) else None
    separators = (",", ":") if re.match(r"[^:]*:\S", text) else None
    new = json.dumps(whole, indent=indent, separators=separators, ensure_ascii=text.isascii())
    return new + "\n" * text.endswith("\n")


def written(labels: Mapping[str, Sequence[str]]) -> str:
    """Return a new file, whose annotations have no boxes."""
    categories = {name: at for at, name in enumerate(sorted({each for held in labels.values() for each in held}), 1)}
    pairs = ((image, categories[label]) for image, held in enumerate(labels.values(), 1) for label in held)
    whole = {
        "images": [{"id": at, "file_name": file} for at, file in enumerate(labels, 1)],
        "categories": [{"id": at, "name": name} for name, at in categories.items()],
        "annotations": [{"id": at, "image_id": one, "category_id": other} for at, (one, other) in enumerate(pairs, 1)],
    }
    return json.dumps(whole) + "\n"
