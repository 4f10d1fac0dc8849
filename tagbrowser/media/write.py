"""Saves in two steps: plan the new bytes of each file, then commit them."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from tagbrowser.core import precedence
from tagbrowser.errors import FileChanged, MediaError
from tagbrowser.media import atomic, items, names
from tagbrowser.media.files import Span, opened, read_sidecar
from tagbrowser.media.formats import splices
from tagbrowser.media.formats.detect import format_of, read_container
from tagbrowser.media.limits import MAX_EMBED_BYTES, MEGABYTE
from tagbrowser.media.metadata import reviser, source, update, xmp
from tagbrowser.records import Problem, Reading, Source, Wanted
from tagbrowser.settings import SaveOptions


@dataclass(frozen=True)
class FileWrite:
    path: str
    content: bytes = field(repr=False)
    source: Source  # the metadata that the file will hold
    expected: bytes | None = field(repr=False)  # a digest of the file when this was planned; None if there was none
    digest: bytes = field(repr=False)  # of `content`
    restore: bytes | None = field(default=None, repr=False)  # for `plan_revert`, when an image is written into
    images: tuple[str, ...] = ()  # for a sidecar: its images, whose read permissions it must not exceed

    @property
    def changes_file(self) -> bool:
        return self.digest != self.expected


@dataclass(frozen=True)
class Plan:
    writes: Sequence[FileWrite]  # sidecars first: they decide what a fresh reader sees
    strays: Sequence[str] = ()  # other photos' sidecars, to be set aside first
    fallbacks: Sequence[Problem] = ()


def plan(reading: Reading, wanted: Wanted, options: SaveOptions) -> Plan:
    """Plan the writes after which the photo's files hold `wanted`. Files that need no change are left out."""
    if missing := [path for path in reading.files if not os.path.exists(path)]:
        raise MediaError(f"{os.path.basename(missing[0])} is no longer there.")
    sidecars = [file.source for file in items.files_of(reading, *items.SIDECARS)]
    writes = [_update_sidecar(reading, each, wanted) for each in sidecars]
    kinds = names.EMBEDDABLE if options.embed_all else names.JPEG if options.embed else frozenset()
    embeds, fallbacks, lacking = [], [], []
    for path, image in ((file.path, file.source) for file in items.files_of(reading, *items.IMAGES)):
        try:
            if names.extension(path) in kinds:
                embeds.append(_plan_embed(path, image, reading, wanted, options))
                continue
        except _CannotEmbed as error:
            fallbacks.append(Problem(path, str(error)))
        lacking.append(image)
    new = _new_sidecars(lacking, sidecars, wanted, options, reading.shares_stem, len(reading.files) > 1)
    taken = {names.folded(name) for name in new}
    strays = [each for each in reading.disowned if names.folded(each.name) in taken or not (new or sidecars)]
    writes += [_create_sidecar(reading, name, image, wanted, strays) for name, image in new.items()]
    return Plan(
        [write for write in (*writes, *embeds) if write.changes_file],
        [_beside(reading, each.name) for each in strays],
        fallbacks,
    )


def commit(write: FileWrite, writer: str) -> None:
    """Write a file atomically, after reading it back. On any failure it is as it was, and nothing is left beside it."""
    if write.changes_file:
        atomic.replace_file(write.path, write.content, write.expected, writer, write.images)


def plan_revert(path: str, restores: Sequence[bytes]) -> FileWrite:
    """Plan a return to the bytes from before the first of `restores`, which are oldest first."""
    with opened(path) as file:
        data = file.read(2 * MAX_EMBED_BYTES)
    content = splices.restored(data, restores)
    return FileWrite(path, content, _parse_image(path, content), splices.digest(data), splices.digest(content))


class _CannotEmbed(MediaError):
    """The image cannot be written into safely, so it gets a sidecar."""


def _beside(reading: Reading, name: str) -> str:
    return os.path.join(os.path.dirname(reading.path), name)


def _new_sidecars(
    images: Sequence[Source],
    sidecars: Sequence[Source],
    wanted: Wanted,
    options: SaveOptions,
    shares_stem: bool,
    is_paired: bool,
) -> dict[str, str]:
    """Name the sidecars to create, each with its image. darktable and digiKam want one for each file of a pair."""
    existing = {names.folded(names.stem(each.name)) for each in sidecars}
    new = {}
    for image in sorted(images, key=lambda each: not names.is_raw(each.name)):  # a shared name goes to the RAW
        stem, name = names.stem(image.name), image.name
        # The short name for a.jpg.png would be the long one for a.jpg.
        short = (
            options.sidecar_name == "stem"
            and not shares_stem
            and names.extension(stem) not in names.IMAGES | names.VIDEOS
        )
        short &= not (names.is_video(name) and is_paired)  # IMG.xmp is the still's
        has_own = any(name in each.describes for each in sidecars)
        if names.folded(stem) not in existing and (short or names.folded(name) not in existing):
            new[f"{stem if short else name}.xmp"] = name
            existing.add(names.folded(stem if short else name))
        elif not has_own and not set(image.keywords or ()) <= set(wanted.keywords):
            new[f"{name}.xmp"] = name  # the other image's sidecar cannot remove a keyword from this one
    return dict(sorted(new.items()))


def _update_sidecar(reading: Reading, known: Source, wanted: Wanted) -> FileWrite:
    path = _beside(reading, known.name)
    try:
        data = read_sidecar(path)
        now, _ = source.of_sidecar(known.name, data)
    except MediaError as error:
        raise MediaError(f"The sidecar {known.name} cannot be read, so it was left as it is. {error}") from error
    if now.digest != known.digest:
        raise FileChanged
    return replace(_plan_sidecar(reading, path, data, known.describes[0], wanted, {}), expected=splices.digest(data))


def _create_sidecar(reading: Reading, name: str, image: str, wanted: Wanted, strays: Sequence[Source]) -> FileWrite:
    path = _beside(reading, name)
    if os.path.lexists(path) and not any(names.folded(each.name) == names.folded(name) for each in strays):
        if os.path.isfile(path):
            raise FileChanged
        raise MediaError(f"{name} is in the way of the new sidecar, and was left as it is.")
    extra: update.Changes = {}
    if names.stem(name) != image:
        extra[source.FOR_EXTENSION] = names.extension(image).upper()  # for when a file with the same stem arrives
    if staying := [each.digest for each in reading.disowned if each not in strays]:
        extra[xmp.DISOWNS] = {"rdf:Bag": staying}
    return _plan_sidecar(reading, path, b"", image, wanted, extra)


def _sources_of(reading: Reading, image: str) -> list[Source]:
    return [each for each in reading.sources if image in (each.name, *each.describes)]


def _turned_alike(reading: Reading, image: str, wanted: Wanted) -> Wanted:
    """Turn one image of a pair as far as the photo is turned. It may be stored another way up, or be a movie."""
    if image == reading.sources[0].name or "orientation" not in wanted.changed | wanted.revised:
        return wanted
    own, shown = precedence.values_of(_sources_of(reading, image)), precedence.orientation(reading.values)
    goal = precedence.orientation(wanted.values)
    quarters = next((count for count in range(4) if precedence.turned(shown, count) == goal), None)
    if quarters is None or "orientation" not in own:
        return replace(wanted, changed=wanted.changed - {"orientation"}, revised=wanted.revised - {"orientation"})
    turned = str(precedence.turned(precedence.orientation(own), quarters))
    return replace(wanted, values={**wanted.values, "orientation": turned})


def _plan_sidecar(
    reading: Reading, path: str, data: bytes, image: str, wanted: Wanted, extra: update.Changes
) -> FileWrite:
    mine, wanted = _sources_of(reading, image), _turned_alike(reading, image, wanted)
    own = {**mine[0].values, **precedence.values_of(mine)}
    metadata = _image_metadata(_beside(reading, image), mine[0])
    content = update.sidecar(data, metadata, {name: v for name, v in own.items() if v}, wanted, reading.sources, extra)
    after, _ = source.of_sidecar(os.path.basename(path), content)
    if not _holds_wanted(after, wanted, frozenset()):
        raise MediaError("The sidecar would not be read back as it was written.")
    return FileWrite(path, content, after, None, splices.digest(content), images=reading.files)


def _image_metadata(path: str, image: Source) -> update.ImageMetadata:
    if not image.readable:
        return update.ImageMetadata()
    with opened(path) as file:
        return update.ImageMetadata.of(read_container(file, path), image.stated.get("exif", {}))


def _holds_wanted(after: Source, wanted: Wanted, overruled: frozenset[str]) -> bool:
    values = ((name, wanted.values.get(name, ""), after.values.get(name, "")) for name in wanted.changed)
    is_listed = set(wanted.keywords) <= set(after.keywords or ()) <= set(wanted.keywords) | overruled
    return is_listed and all(precedence.restates(*each) for each in values)


def _parse_image(path: str, data: bytes) -> Source:
    name = os.path.basename(path)
    with suppress(MediaError):
        container = read_container(data, name)
        return source.of_image(name, container, source.blocks_of(container))
    return Source(name, "image", readable=False)


def _lacks(image: Source, name: str, value: str) -> bool:
    """Tell whether an image does not have this value, or also has a different one."""
    others = filter(None, (place.get(name) for place in image.stated.values()))
    is_held = precedence.is_equal(name, image.values.get(name, ""), value)
    return not is_held or not all(precedence.restates(name, other, value) for other in others)


def _would_take_partners_turn(reading: Reading, image: Source, wanted: Wanted) -> bool:
    """Tell whether the main image would come to be stored as a partner is, whose sidecar would then apply to it."""
    goal, partners = wanted.values.get("orientation"), (each.source for each in items.files_of(reading, "partner"))
    alike = (each for each in partners if image is reading.sources[0] and each.values.get("orientation") == goal)
    return any(_turned_alike(reading, each.name, wanted).values.get("orientation") != goal for each in alike)


def _plan_embed(path: str, known: Source, reading: Reading, wanted: Wanted, options: SaveOptions) -> FileWrite:
    """Plan a write into the image itself, and check that the result reads back as `wanted`."""
    wanted = _turned_alike(reading, known.name, wanted)
    # An earlier edit may have reached only the sidecar, and left in the photo what it replaced.
    stale = {name for name in wanted.revised if _lacks(known, name, wanted.values.get(name, ""))}
    wanted = replace(wanted, changed=wanted.changed | stale)
    if "orientation" in wanted.changed and _would_take_partners_turn(reading, known, wanted):
        raise _CannotEmbed("Its RAW is stored another way up, and the turn of one would be taken for the other's.")
    with opened(path) as file:
        status = os.fstat(file.fileno())
        if status.st_nlink > 1:
            raise _CannotEmbed("It has hard links, which replacing it would part it from.")
        if status.st_size > MAX_EMBED_BYTES:
            raise _CannotEmbed(f"It is larger than {MAX_EMBED_BYTES // MEGABYTE} MB.")
        data = file.read()
    try:
        kind = format_of(Span.of(data), path)
        if not kind.splices or not (options.embed_all or kind.name == "JPEG"):
            raise MediaError(f"Its content is {kind.name}, whatever its name says.")
        container = kind.read(Span.of(data))
        old = source.blocks_of(container)
        before = source.of_image(known.name, container, old)
        new = update.embedded(before, old, wanted, reading.sources, container.exif)
        found = kind.splices(data, old, new, reviser.SaveReviser.of(before, wanted))
        changes = sorted(each for each in found if data[each.start : each.stop] != each.new)
    except MediaError as error:
        raise _CannotEmbed(str(error)) from error
    if (before.lists, before.stated) != (known.lists, known.stated):
        raise FileChanged
    content = splices.apply(data, changes)
    after = _parse_image(path, content)
    if not after.readable or not _holds_wanted(after, wanted, wanted.overruled):
        raise _CannotEmbed("Its metadata would not be read back as it was written.")
    digests = splices.digest(data), splices.digest(content)
    return FileWrite(path, content, after, *digests, splices.restore_record(data, digests, changes))
