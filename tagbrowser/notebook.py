"""For a notebook: photos as an inline grid or a DataFrame, and the window as a way to choose among them."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, is_dataclass
from pathlib import Path
from typing import Any

from tagbrowser.core import precedence
from tagbrowser.datasets import frames
from tagbrowser.errors import InputError
from tagbrowser.library import Library
from tagbrowser.library.inline import SHOWN, photo_grid
from tagbrowser.records import Finding, Photo, Results, Suggestion

_COLUMNS = ("id", "path", "kind", "taken", "rating", "keywords")


@dataclass(frozen=True, repr=False)
class Grid:
    html: str

    def _repr_html_(self) -> str:
        return self.html


def _ids(photos: Any) -> list[int]:
    """Return the ids in search results, findings, photos, a frame with a column `id`, or any list of numbers."""
    if frames.is_frame(photos):
        if "id" not in photos.columns and photos.index.name != "id":
            raise InputError("A DataFrame of photos needs a column “id”, as `frame` gives it.")
        photos = photos["id"] if "id" in photos.columns else photos.index
    found = photos.ids if isinstance(photos, Results) else photos
    return [
        each.photo if isinstance(each, Finding) else each.id if isinstance(each, Photo) else int(each) for each in found
    ]


def grid(library: Library, photos: Any, captions: Iterable[object] | None = None, most: int = SHOWN) -> Grid:
    """Show the first `most` photos, each with its keywords or its item of `captions`."""
    ids = _ids(photos)
    texts = None if captions is None else list(map(str, captions))
    if texts is not None and len(texts) != len(ids):
        raise InputError(f"There are {len(ids):,} photos, but {len(texts):,} captions.")
    guessed = photos.by_estimate.tolist() if isinstance(photos, Results) else None
    return Grid(photo_grid(library.photos, library.thumbnail, ids, guessed, texts, most))


def frame(library: Library, answer: Any) -> Any:
    """Return a DataFrame of photos, search results, findings or suggestions. Each row has the photo's `id`."""
    rows: Sequence[Mapping[str, Any]]
    if isinstance(answer, Mapping):
        pairs = ((id_, each) for id_, some in answer.items() for each in (some if isinstance(some, list) else [some]))
        rows = [{"id": int(id_), **_fields(each)} for id_, each in pairs]
    elif isinstance(answer, Results):
        columns = zip(answer.ids.tolist(), answer.ranks.tolist(), answer.by_estimate.tolist(), strict=True)
        rows = [{"id": id_, "rank": rank, "by_estimate": is_guess} for id_, rank, is_guess in columns]
    else:
        items = answer if frames.is_frame(answer) else list(answer)
        details = (_fields(each) if isinstance(each, Finding) else {} for each in items)
        rows = [{"id": id_, **next(details, {})} for id_ in _ids(items)]
    facts = {
        photo.id: (photo.path, photo.kind, precedence.iso_time(photo.facts), photo.facts.rating, list(photo.keywords))
        for photo in library.photos({row["id"] for row in rows})
    }
    known = [
        dict(zip(_COLUMNS, (row["id"], *facts[row["id"]]), strict=True)) | dict(row)
        for row in rows
        if row["id"] in facts
    ]
    return frames.frame(known, None if known else _COLUMNS)


def _fields(record: Finding | Suggestion | object) -> dict[str, Any]:
    """Return a record's fields. An estimate's are named so that they cannot be taken for facts."""
    if not is_dataclass(record):
        return {"value": record}
    prefix = "" if isinstance(record, Finding | Suggestion) else "estimated_"
    return {prefix + name: value for name, value in vars(record).items() if name != "photo"}


def select(library: Library, photos: Any, title: str = "From the notebook") -> list[int]:
    """Open the window on these photos, wait until it is closed, and return the ids of those that were selected.

    The window is a process of its own, so the notebook needs no event loop. Edits made in it are in `library` too.
    """
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "choice.json")
        path.write_text(json.dumps({"ids": list(dict.fromkeys(_ids(photos))), "title": title}))
        arguments = ["--catalog", str(library.locations.catalog), "window", "--choose", str(path)]
        ended = subprocess.run([sys.executable, "-m", "tagbrowser", *arguments], stderr=subprocess.PIPE, check=False)
        if ended.returncode:
            reason = ended.stderr.decode(errors="replace").strip().rpartition("tagbrowser: ")[2]
            raise InputError(reason or "The window ended unexpectedly.")
        return list(json.loads(path.read_text())["ids"])
