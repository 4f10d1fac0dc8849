"""Saving keywords, in two steps: plan the new bytes of each file, then commit them."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field

from tagbrowser.errors import MediaError
from tagbrowser.media import atomic, embed, fields, metadata, names, splices, xmp, xmp_edit
from tagbrowser.media.atomic import discard_leftover
from tagbrowser.media.files import opened, read_sidecar
from tagbrowser.media.limits import MAX_EMBED_BYTES
from tagbrowser.records import Reading, Source
from tagbrowser.settings import SaveOptions

__all__ = ["FileWrite", "commit", "discard_leftover", "plan", "plan_revert"]


@dataclass(frozen=True)
class FileWrite:
    path: str
    content: bytes = field(repr=False)
    is_sidecar: bool
    restore: bytes | None = field(repr=False)  # for `plan_revert`, when keywords go into a JPEG
    expected: bytes | None = field(repr=False)  # a digest of the file when this was planned; None if there was none


def plan(reading: Reading, keywords: Sequence[str], options: SaveOptions) -> list[FileWrite]:
    """The writes after which the photo's files hold exactly `keywords`. Files that need no change are left out.

    Sidecars come first: they decide what a fresh reader sees, so it is right as early as possible.
    """
    wanted = fields.shown(fields.cleaned(keywords)) or ()
    folder = os.path.dirname(reading.path)
    if missing := [path for path in reading.files if not os.path.exists(path)]:
        raise MediaError(f"{os.path.basename(missing[0])} is no longer there.")
    sidecars = [source for source in reading.sources if source.is_sidecar]
    writes = [_update_sidecar(os.path.join(folder, source.name), source, wanted) for source in sidecars]
    into_jpeg = _embed(reading, wanted) if options.embed else None
    lacking = [os.path.basename(path) for path in reading.files if not (into_jpeg and path == into_jpeg.path)]
    for name, image in _new_sidecars(lacking, sidecars, options, reading.shares_stem).items():
        writes.append(_create_sidecar(os.path.join(folder, name), image, wanted, reading.facts.rating))
    writes += [into_jpeg] if into_jpeg else []
    return [write for write in writes if splices.digest(write.content) != write.expected]


def commit(write: FileWrite) -> None:
    """Atomic, and read back first. On any failure the file is as it was, and nothing is left beside it."""
    if splices.digest(write.content) != write.expected:
        atomic.replace_file(write.path, write.content, write.expected)


def plan_revert(path: str, restores: Sequence[bytes]) -> FileWrite:
    """Back to the bytes from before the first of `restores`, which are oldest first."""
    with opened(path) as file:
        data = file.read(2 * MAX_EMBED_BYTES)
    return FileWrite(path, splices.restored(data, restores), False, None, splices.digest(data))


def _new_sidecars(
    images: Sequence[str], sidecars: Sequence[Source], options: SaveOptions, shares_stem: bool
) -> dict[str, str]:
    """The names of the sidecars to create, each with its image. darktable and digiKam want one for each of a pair."""
    existing = {names.folded(names.stem(source.name)) for source in sidecars}
    new = {}
    for image in sorted(images, key=names.is_raw):  # the RAW last, to be the one that a shared sidecar names
        stem = names.stem(image)
        # The short name for a.jpg.png would be the long one for a.jpg.
        short = options.sidecar_name == "stem" and not shares_stem and names.extension(stem) not in names.IMAGES
        if names.folded(stem) not in existing and (short or names.folded(image) not in existing):
            name = f"{stem if short else image}.xmp"
            new[names.folded(name)] = (name, image)
    return dict(new.values())


def _update_sidecar(path: str, source: Source, wanted: tuple[str, ...]) -> FileWrite:
    try:
        data = read_sidecar(path)
        held = _keywords_of(data)
    except MediaError as error:
        raise MediaError(f"The sidecar {source.name} cannot be read, so it was left as it is. {error}") from error
    if held != source.keywords:
        raise MediaError(atomic.CHANGED)
    return FileWrite(path, _sidecar_content(data, wanted, {}), True, None, splices.digest(data))


def _create_sidecar(path: str, image: str, wanted: tuple[str, ...], rating: int | None) -> FileWrite:
    if os.path.lexists(path):
        raise MediaError(f"{os.path.basename(path)} is in the way of the new sidecar, and was left as it is.")
    seed = {} if rating is None else {xmp.BASIC + "Rating": str(rating)}
    if names.stem(os.path.basename(path)) != image:
        # It stays this photo's when another file with the same stem arrives.
        seed[metadata.FOR_EXTENSION] = names.extension(image).upper()
    return FileWrite(path, _sidecar_content(b"", wanted, seed), True, None, None)


def _sidecar_content(data: bytes, wanted: tuple[str, ...], seed: dict[str, str]) -> bytes:
    content = xmp_edit.with_keywords(data, wanted, seed) + b"\n"
    if _keywords_of(content) != wanted:
        raise MediaError("The keywords would not be read back from the sidecar as they were written.")
    return content


def _keywords_of(sidecar: bytes) -> tuple[str, ...] | None:
    return fields.shown(fields.from_xmp(metadata.properties_of(sidecar)))


def _embed(reading: Reading, wanted: tuple[str, ...]) -> FileWrite | None:
    """None where a sidecar is the safe way."""
    path = reading.path
    if names.extension(path) not in names.JPEG:
        return None
    with opened(path) as file:
        status = os.fstat(file.fileno())
        # Replacing a file with hard links would part it from its other names.
        if status.st_nlink > 1 or status.st_size > MAX_EMBED_BYTES:
            return None
        data = file.read()
    try:
        changes = embed.splices_for(data, wanted)
        held = embed.keywords_of(data)
    except MediaError:
        return None
    if any(source.keywords != held for source in reading.sources if source.name == os.path.basename(path)):
        raise MediaError(atomic.CHANGED)
    content = splices.apply(data, changes)
    return FileWrite(path, content, False, splices.restore_record(data, content, changes), splices.digest(data))
