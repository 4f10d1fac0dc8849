"""Reads a group of files that share a stem, and sorts them into photos with their sidecars."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache

from xxhash import xxh3_128

from tagbrowser.core import moments, precedence
from tagbrowser.errors import MediaError
from tagbrowser.media import names
from tagbrowser.media.files import TRUNCATED, Span, opened
from tagbrowser.media.formats import jpeg
from tagbrowser.media.formats.container import Blocks, Container
from tagbrowser.media.formats.detect import read_container
from tagbrowser.media.limits import MEGABYTE, check_pixels
from tagbrowser.media.metadata import source, takeout, video
from tagbrowser.media.scan import FileGroup
from tagbrowser.media.video import client
from tagbrowser.media.video.messages import Probe
from tagbrowser.records import Photo, Problem, Reading, Source

MOVIE_JSON = ".movie.json"  # the `Source.ending` of the Takeout file of a Live Photo's movie


@dataclass(frozen=True)
class _File:
    source: Source
    problems: tuple[Problem, ...] = ()
    fingerprints: tuple[str, ...] = ()
    for_extension: str = ""  # of the image that a sidecar says it belongs to

    @property
    def shot(self) -> float | None:
        """The capture time by the camera's clock, in seconds, if the file records one."""
        places = [self.source.stated.get(place, {}) for place in ("exif", "other xmp", "xmp")]
        times = (place.get(name) for place in places for name in ("taken", "digitised"))
        return moments.span(moment)[0] if (moment := next(filter(None, times), None)) else None


@dataclass
class _Photo:
    images: list[_File]
    sidecars: list[_File] = field(default_factory=list)

    @property
    def names(self) -> list[str]:
        return [image.source.name for image in self.images]


def read_group(group: FileGroup) -> list[Reading]:
    """Return one reading for each photo. A bad file gives problems, never an exception. No pixels are decoded."""
    photos: list[_Photo] = []
    for name in sorted(group.images, key=_display_order):
        image = _read_image(os.path.join(group.folder, name))
        namesakes_first = sorted(photos, key=lambda photo: names.stem(photo.names[0]) != names.stem(name))
        if partner := next((photo for photo in namesakes_first if _belongs_with(image, photo)), None):
            partner.images.append(image)
        else:
            photos.append(_Photo([image]))
    for name in group.sidecars if photos else ():
        sidecar = _read_sidecar(os.path.join(group.folder, name))
        max(photos, key=lambda photo: _claim(photo, sidecar)).sidecars.append(sidecar)
    return [_reading(group, photo, shares_stem=len(photos) > 1) for photo in photos]


def check_unchanged(photo: Photo) -> None:
    """Raise MediaError if the photo's path now holds another picture. Files can be renamed after a scan."""
    if photo.fingerprint not in fingerprints(photo.path):
        raise MediaError("The picture has changed since it was last read. Refresh its folder.")


def fingerprints(path: str) -> tuple[str, ...]:
    """Return a file's `Reading.fingerprints`, without reading its metadata."""
    with opened(path) as file:
        return _fingerprints(Span.of(file), read_container(file, path))


def has_same_picture(one: str, other: str) -> bool:
    """Compare every byte of two files' pictures, whatever their metadata. A fingerprint has only samples of them."""
    digests = []
    for path in (one, other):
        with opened(path) as file:
            container = read_container(file, path)
            digest = xxh3_128(container.tables)
            if not _fingerprints(Span.of(file), container):
                return False
            for span in container.picture:
                for start in range(0, span.size, MEGABYTE):
                    digest.update(span.read(start, MEGABYTE))
        digests.append(digest.digest())
    return digests[0] == digests[1]


def _fingerprints(file: Span, container: Container) -> tuple[str, ...]:
    if file.read(0, 2) == jpeg.START:
        container.picture = [jpeg.without_trailer(container.picture[0])]
    return container.fingerprints()


def _read_sidecar(path: str) -> _File:
    name = os.path.basename(path)
    try:
        with opened(path) as file:
            found, for_extension = source.of_sidecar(name, Span.of(file).read())
            return _File(replace(found, modified=os.fstat(file.fileno()).st_mtime_ns), for_extension=for_extension)
    except MediaError as error:
        return _File(Source(name, "sidecar", readable=False), (Problem(path, str(error)),))


def _read_image(path: str) -> _File:
    name, reasons = os.path.basename(path), []
    try:
        with opened(path) as file:
            container = read_container(file, name)
            if names.is_video(name) and not container.width:
                container = _probed(container, path, os.fstat(file.fileno()))
            try:
                found = source.of_image(name, container, source.blocks_of(container))
            except MediaError as error:
                found = _salvaged(name, container)
                reasons.append(str(error))
            digests = _fingerprints(Span.of(file), container)
            found = replace(found, modified=os.fstat(file.fileno()).st_mtime_ns)
    except MediaError as error:
        return _File(Source(name, "image", readable=False), (Problem(path, str(error)),))
    try:
        check_pixels(max(container.width, 0), container.height)
    except MediaError as error:
        reasons.append(str(error))
    return _File(found, tuple(Problem(path, reason) for reason in reasons + [TRUNCATED] * (not digests)), digests)


def _probed(container: Container, path: str, status: os.stat_result) -> Container:
    """Fill in what FFmpeg finds in a video."""
    if isinstance(found := _probe(path, (status.st_size, status.st_mtime_ns)), str):
        raise MediaError(found)
    tags = {**found.tags, **container.tags, **video.avchd_tags(found.first_packet)}
    if names.extension(path) == "avi":  # it has the camera's own clock there
        tags["date"] = tags.pop("creation_time", "").rstrip("Z") or tags.get("date", "")
    return replace(
        container, width=found.size[0], height=found.size[1], turn=found.turn, duration=found.duration, tags=tags
    )


@lru_cache(maxsize=256)
def _probe(path: str, version: tuple[int, int]) -> Probe | str:
    try:
        return client.probe(path)
    except MediaError as error:
        return str(error)


def _salvaged(name: str, container: Container) -> Source:
    """Read an image whose XMP is unreadable from its IPTC and EXIF, or else from its EXIF alone."""
    with suppress(MediaError):
        blocks = source.blocks_of(replace(container, xmp=None, extended_xmp=[]))
        return replace(source.of_image(name, container, blocks), readable=False)
    return replace(source.of_image(name, container, Blocks()), readable=False)


def _display_order(name: str) -> tuple[bool, bool, bool, bool, str]:
    kind = names.extension(name)
    return kind in names.VIDEOS, kind in names.RAW, kind not in names.JPEG, kind not in names.HEIF, name


def _belongs_with(image: _File, photo: _Photo) -> bool:
    """Tell whether a RAW joins a photo: a JPEG or HEIC unless their metadata disagree, a RAW only if times agree.

    A movie joins the still that has its identifier.
    """
    if names.is_video(image.source.name):
        halves = (other.source.live_id for other in photo.images)
        is_free = not any(map(names.is_video, photo.names))
        return is_free and bool(image.source.live_id) and image.source.live_id in halves
    if names.folded(names.shared_stem(image.source.name)) != names.folded(names.shared_stem(photo.names[0])):
        return False
    if not names.is_raw(image.source.name) or any(_disagree(image, other) for other in photo.images):
        return False
    if raws := [other for other in photo.images if names.is_raw(other.source.name)]:
        return bool(image.shot and raws[0].shot)
    return names.extension(photo.names[0]) in names.JPEG | names.HEIF


def _disagree(a: _File, b: _File) -> bool:
    is_apart = a.shot and b.shot and abs(a.shot - b.shot) > precedence.SAME_SHOT_SECONDS
    if is_apart and not precedence.were_digitised_together([a.source, b.source]):
        return True
    if not a.source.facts.camera or not b.source.facts.camera:
        return False
    # One file may name the brand and the other only the model.
    shorter, longer = sorted((f" {file.source.facts.camera}".lower() for file in (a, b)), key=len)
    return not longer.endswith(shorter)


def _claim(photo: _Photo, sidecar: _File) -> tuple[bool, ...]:
    """Rank a photo's claim to a sidecar. With no other evidence IMG.xmp is the RAW's, as in Lightroom."""
    described = names.stem(sidecar.source.name)
    return (
        described in photo.names,
        names.folded(described) in map(names.folded, photo.names),
        names.folded(names.shared_stem(sidecar.source.name))
        in (names.folded(names.shared_stem(n)) for n in photo.names),
        sidecar.for_extension in map(names.extension, photo.names),
        sidecar.shot is not None and any(image.shot == sidecar.shot for image in photo.images),
        any(map(names.is_raw, photo.names)),
        described in map(names.stem, photo.names),
    )


def _described_images(sidecar: _File, images: Sequence[str]) -> tuple[str, ...]:
    """Choose which images of a pair a sidecar is for."""
    stem = names.folded(names.stem(sidecar.source.name))
    namesakes = [name for name in images if names.folded(names.stem(name)) == stem] or images
    choices = (
        [name for name in images if names.folded(name) == stem],
        [name for name in namesakes if names.extension(name) == sidecar.for_extension],
        [name for name in namesakes if names.is_raw(name)],
        [name for name in namesakes if not names.is_video(name)],
        namesakes,
    )
    return tuple(next(filter(None, choices)))


def _takeout(group: FileGroup, image: str) -> list[_File]:
    present = {names.folded(name): name for name in group.takeout}
    for name in (
        (present[each] for each in names.takeout_names(names.folded(image)) if each in present) if present else ()
    ):
        path, found = os.path.join(group.folder, name), Source(name, "takeout", ending=".json")
        try:
            if values := takeout.stated(path):
                return [_File(replace(found, stated={"json": values}, values=values))]
        except MediaError as error:
            return [_File(found, (Problem(path, str(error)),))]
    return []


def _reading(group: FileGroup, photo: _Photo, shares_stem: bool) -> Reading:
    first, files = photo.images[0], tuple(os.path.join(group.folder, name) for name in photo.names)
    sidecars = [replace(file.source, describes=_described_images(file, photo.names)) for file in photo.sidecars]
    sidecars = [precedence.without_invented(each, [image.source for image in photo.images]) for each in sidecars]
    sources = [
        replace(each, ending=names.ending(each.name, photo.names[0]).lower())
        for each in (*(i.source for i in photo.images), *sidecars)
    ]
    records = _takeout(group, photo.names[0])
    if len(files) > 1 and names.is_video(files[-1]):  # the movie's own JSON only goes along
        own = (file.source.name for file in _takeout(group, photo.names[-1]))
        new = (name for name in own if all(name != each.source.name for each in records))
        records += [_File(Source(name, "takeout", ending=MOVIE_JSON)) for name in new]
    problems = tuple(problem for file in (*photo.images, *photo.sidecars, *records) for problem in file.problems)
    shot = next((image.shot for image in photo.images if image.shot is not None), None)
    reading = Reading(files[0], files, first.fingerprints, shot=shot, shares_stem=shares_stem, problems=problems)
    movie = files[-1] if names.is_video(files[-1]) else None
    others = tuple(name for name in dict.fromkeys(group.images + group.neighbours) if name not in photo.names)
    reading = precedence.with_sources(
        replace(reading, neighbours=others, movie=movie), sources + [file.source for file in records]
    )
    disowned = {digest for each in sidecars for digest in each.disowns}
    return precedence.without_strays(reading, [each for each in sources if each.digest in disowned])
