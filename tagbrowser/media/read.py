"""From files that share a stem to the photos that they are."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta

from tagbrowser import keywords
from tagbrowser.media import metadata, names
from tagbrowser.media.metadata import FileMetadata, first_known
from tagbrowser.media.scan import FileGroup
from tagbrowser.records import Facts, Reading

# Some cameras stamp each file of a pair as they write it.
_SAME_MOMENT = timedelta(seconds=2)


@dataclass
class _Photo:
    images: list[FileMetadata]
    sidecars: list[FileMetadata] = field(default_factory=list)

    @property
    def names(self) -> list[str]:
        return [image.source.name for image in self.images]


def read_group(group: FileGroup) -> list[Reading]:
    """One reading for each photo. A bad file gives problems, never an exception. No pixels are decoded."""
    photos: list[_Photo] = []
    for name in sorted(group.images, key=_preference):
        image = metadata.of_image(os.path.join(group.folder, name))
        if partner := next((photo for photo in photos if _belongs_with(image, photo)), None):
            partner.images.append(image)
        else:
            photos.append(_Photo([image]))
    for name in group.sidecars if photos else ():
        sidecar = metadata.of_sidecar(os.path.join(group.folder, name))
        max(photos, key=lambda photo: _claim(photo, sidecar)).sidecars.append(sidecar)
    return [_reading(group.folder, photo, shares_stem=len(photos) > 1) for photo in photos]


def _preference(name: str) -> tuple[bool, bool, bool, str]:
    kind = names.extension(name)
    return kind in names.RAW, kind not in names.JPEG, kind not in names.HEIF, name


def _belongs_with(image: FileMetadata, photo: _Photo) -> bool:
    """A RAW joins a JPEG or HEIC unless their metadata disagree, and another RAW only if their times agree."""
    if not names.is_raw(image.source.name) or any(_disagree(image.facts, other.facts) for other in photo.images):
        return False
    if raws := [other for other in photo.images if names.is_raw(other.source.name)]:
        return bool(image.facts.taken and raws[0].facts.taken)
    return names.extension(photo.names[0]) in names.JPEG | names.HEIF


def _disagree(a: Facts, b: Facts) -> bool:
    if a.taken and b.taken and abs(a.taken - b.taken) > _SAME_MOMENT:
        return True
    if not a.camera or not b.camera:
        return False
    # One file may name the brand and the other only the model.
    shorter, longer = sorted((f" {a.camera.lower()}", f" {b.camera.lower()}"), key=len)
    return not longer.endswith(shorter)


def _claim(photo: _Photo, sidecar: FileMetadata) -> tuple[bool, ...]:
    """How strong a photo's right to a sidecar is. With no other evidence IMG.xmp is the RAW's, as in Lightroom."""
    described = names.stem(sidecar.source.name)
    taken = sidecar.facts.taken
    return (
        described in photo.names,
        names.folded(described) in map(names.folded, photo.names),
        sidecar.for_extension in map(names.extension, photo.names),
        taken is not None and any(image.facts.taken == taken for image in photo.images),
        any(map(names.is_raw, photo.names)),
        described in map(names.stem, photo.names),
    )


def _reading(folder: str, photo: _Photo, shares_stem: bool) -> Reading:
    files = tuple(os.path.join(folder, name) for name in photo.names)
    everything = photo.images + photo.sidecars
    deciding = [sidecar for sidecar in photo.sidecars if sidecar.source.keywords is not None] or photo.images
    return Reading(
        path=files[0],
        files=files,
        fingerprint=photo.images[0].fingerprint,
        facts=_facts(photo.images, photo.sidecars),
        sources=tuple(file.source for file in everything),
        keywords=keywords.collapse(keyword for file in deciding for keyword in file.source.keywords or file.salvaged),
        shares_stem=shares_stem,
        problems=tuple(problem for file in everything for problem in file.problems),
    )


def _facts(images: Sequence[FileMetadata], sidecars: Sequence[FileMetadata]) -> Facts:
    """The camera knows the exposure best. A sidecar has the owner's later word on the rest."""
    if len(images) == 1 and not sidecars:
        return images[0].facts
    recorded = first_known(*(file.facts for file in (*images, *sidecars)))
    corrections = [
        replace(file.facts, taken=file.facts.taken if file.states_capture_time else None, camera=None, lens=None)
        for file in sidecars
    ]
    return replace(first_known(*corrections, recorded), exposure=recorded.exposure)
