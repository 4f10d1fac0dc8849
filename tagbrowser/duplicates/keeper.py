"""Choosing which copy of a picture to keep."""

import os
import re
from collections.abc import Callable, Sequence, Set
from contextlib import suppress

from tagbrowser.core import culling
from tagbrowser.duplicates import owners_work
from tagbrowser.media import disk, names, provenance
from tagbrowser.records import CopyFile, Duplicates, Photo

# The file names that phones and editors give to edits, and that messengers give to what they have compressed.
_EDIT = re.compile(
    r"(?<=^img_)e(?=\d)|~\d+$|[-_ ]+\(?(edit(ed|ado|ada)?|bearbeitet|modifi[ée]|modificat[oa]|bewerkt|redigerad"
    r"|enhanced|upscaled|retouched|effects)(?![a-z]).*"
)
_MESSAGE = re.compile(r"img-\d{8}-wa\d|whatsapp image|(signal-|photo[-_])\d{4}-\d\d|(received|fb_img)_\d|mmexport\d")
_CAMERAS_NAME = re.compile(r"(img|dsc|dji|gopr|pxl|pict|imgp|cimg|sam|_[a-z]{2,3}|p)[a-z_]?\d[\d_]{3,}")
_ENLARGED = 4  # an edit has at most this many times its original's pixels


def ranked(
    members: Sequence[Photo], damaged: Set[int], drive: Callable[[str], str], listed: Callable[[str], dict[str, str]]
) -> Duplicates:
    """Order a group with the copy to keep first. A link comes last even if picked, since it needs its target."""
    is_identical = len({photo.fingerprint for photo in members}) == 1
    sizes = {photo.id: _size(photo) for photo in members}
    stems, most = {_stem(photo) for photo in members}, max(map(pixels, members))
    largest = [photo for photo in members if pixels(photo) == most]
    pictures: dict[str, tuple[int, ...]] = {}  # by fingerprint, so that the owner's work decides among identical files
    for photo in () if is_identical else members:
        own = (*_originality(photo, stems, largest), sizes[photo.id] or 0)
        pictures[photo.fingerprint] = max(own, pictures.get(photo.fingerprint, own))

    def merit(photo: Photo) -> tuple[object, ...]:
        is_there = sizes[photo.id] is not None and not photo.offline
        # An offline file may well be whole, so it ranks above a damaged one.
        state = (is_there and photo.id not in damaged, photo.offline, is_there)
        wanted = {"pick": 1, "reject": -1}.get(culling.flag(photo.facts.fields), 0)
        work = bool(photo.facts.camera), *owners_work.amount(photo, listed), not photo.problem
        place = not os.path.islink(photo.path), -owners_work.backup_depth(photo), -len(os.path.basename(photo.path))
        return state, wanted, len(photo.files), pictures.get(photo.fingerprint), work, place, -photo.id

    best = sorted(members, key=merit, reverse=True)
    links = _links(best)
    best.sort(key=lambda photo: photo.id in links)
    drives = {photo.id: drive(os.path.dirname(photo.path)) for photo in best if sizes[photo.id]}
    files = (CopyFile(sizes[p.id], drives[p.id], p.id in links) if sizes[p.id] else CopyFile() for p in best)
    return Duplicates("identical" if is_identical else "copy", tuple(photo.id for photo in best), tuple(files))


def is_derived(photo: Photo, stems: Set[str] = frozenset()) -> bool:
    """Return whether a photo's name or metadata shows that it was made from another file, such as one in `stems`.

    An editor's name counts only in a camera's file, because every scan has one, while a small copy of it may not.
    """
    made, stem = provenance.of(photo.path), _stem(photo)
    unedited = _EDIT.sub("", stem)
    is_edit = (made.is_edited or unedited != stem) if photo.facts.camera else (unedited != stem and unedited in stems)
    return is_edit or made.is_delivered or bool(_MESSAGE.match(stem))


def _may_be_enlarged(photo: Photo, larger: Photo) -> bool:
    """Return whether anything shows that `larger` was made from `photo`. If not, `photo` is taken for an export."""
    stem, other = _stem(photo), _stem(larger)
    is_named_by_camera = bool(photo.facts.camera and _CAMERAS_NAME.fullmatch(stem) and stem != other)
    is_named_as_edit = _EDIT.sub("", other) == stem != other or bool(_MESSAGE.match(other))
    return pixels(photo) * _ENLARGED >= pixels(larger) and (
        provenance.of(photo.path).has_maker_note or is_named_by_camera or is_named_as_edit
    )


def _originality(photo: Photo, stems: Set[str], largest: Sequence[Photo]) -> tuple[int, ...]:
    """Return a sort key that is highest for the original. Size alone says little, since an edit is often larger."""
    made, stem, has_record = provenance.of(photo.path), _stem(photo), bool(photo.facts.camera)
    is_largest = pixels(photo) == pixels(largest[0])
    is_original = not is_derived(photo, stems) and (is_largest or all(_may_be_enlarged(photo, p) for p in largest))
    return (
        has_record and is_original,
        has_record and is_largest,
        is_original,
        pixels(photo),
        has_record,
        not (made.is_delivered or _EDIT.search(stem)),
        made.has_maker_note,
        not made.is_resaved,
        not any(stem[:at] in stems for at in range(1, len(stem)) if not stem[at].isalnum()),
        names.extension(photo.path) in names.HEIF,  # phones convert it to a larger JPEG for sharing
    )


def _links(best_first: Sequence[Photo]) -> frozenset[int]:
    """Return the photos that are symbolic or hard links to another file in the group."""
    seen, found = set[str | None](), set[int]()
    for photo in sorted(best_first, key=lambda photo: os.path.islink(photo.path)):
        if (inode := disk.inode(photo.path)) and inode in seen:
            found.add(photo.id)
        seen.add(inode)
    return frozenset(found)


def _stem(photo: Photo) -> str:
    return names.folded(names.stem(os.path.basename(photo.path)))


def pixels(photo: Photo) -> int:
    return (photo.facts.width or 0) * (photo.facts.height or 0)


def _size(photo: Photo) -> int | None:
    with suppress(OSError):
        return os.path.getsize(photo.path)
    return None
