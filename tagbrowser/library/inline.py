"""Photos as the HTML that a notebook shows."""

import os
from collections.abc import Callable, Iterable, Sequence

from tagbrowser.core import keywords
from tagbrowser.core.formatting import counted
from tagbrowser.errors import MediaError
from tagbrowser.exporting.contact_sheet import Tile, contact_sheet
from tagbrowser.records import Photo

SHOWN = 24


def photo_grid(
    fetch: Callable[[Iterable[int]], list[Photo]],
    thumbnail: Callable[[Photo], bytes],
    ids: Sequence[int],
    by_estimate: Sequence[bool] | None = None,
    captions: Sequence[str] | None = None,
    most: int = SHOWN,
) -> str:
    photos, tiles = {photo.id: photo for photo in fetch(ids[:most])}, []
    for at, id_ in enumerate(ids[:most]):
        if photo := photos.get(id_):
            try:
                jpeg = thumbnail(photo)
            except MediaError:
                jpeg = b""
            caption = ", ".join(map(keywords.leaf, photo.keywords)) if captions is None else captions[at]
            name = f"{id_}: {os.path.basename(photo.path)}"
            tiles.append(Tile(name, jpeg, caption, bool(by_estimate and by_estimate[at])))
    return contact_sheet(tiles, f"The first {most:,} of " * (len(ids) > most) + counted(len(ids)))
