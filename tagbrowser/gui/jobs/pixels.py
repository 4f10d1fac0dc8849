"""Decoding pictures to plain bytes, so that tasks need not call Qt.

Qt's image readers wait for Qt's locks while they hold the GIL, and the GUI thread takes the two in the opposite order.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO

from PIL import Image

from tagbrowser.errors import MediaError
from tagbrowser.library import Library
from tagbrowser.media.decode import decode
from tagbrowser.records import Photo

Box = tuple[int, int]
_EXAMPLE = 128


@dataclass(frozen=True)
class Pixels:
    bgra: bytes = b""  # the order in which Qt draws them, so that it need not convert
    width: int = 0
    height: int = 0


def of_picture(picture: Image.Image, box: Box | None) -> Pixels:
    """Scale a picture to fit `box`, and return its bytes. `picture` may be modified."""
    if box is not None:
        (width, height), (wide, high) = picture.size, box
        size = max(min(high * width // height, wide), 1), max(min(wide * height // width, high), 1)
        picture = picture.resize(size, Image.Resampling.BICUBIC)
    picture.putalpha(255)
    return Pixels(picture.tobytes("raw", "BGRA"), *picture.size)


def _thumbnail(library: Library, photo: Photo) -> Image.Image:
    jpeg = library.thumbnail(photo)
    try:
        return Image.open(BytesIO(jpeg), formats=["JPEG"]).convert("RGB")
    except OSError:
        raise MediaError("The thumbnail is damaged. Preferences can clear the thumbnails.") from None


def of_example(library: Library, ids: Sequence[int], path: str) -> Pixels:
    """Load a thumbnail of the first of these photos, or else of the file at `path`."""
    found = library.photos(ids[:1])
    return of_picture(_thumbnail(library, found[0]) if found else decode(path, _EXAMPLE), None)


def of_frame(library: Library, photo: Photo, at: float, box: Box) -> Pixels:
    return of_picture(library.picture(photo, max(box), at), box)


def of_photo(library: Library, photo: Photo, box: Box | None, original: bool) -> tuple[Pixels, str]:
    """Load a photo's original or thumbnail, with the reason if that failed. An original falls back on the thumbnail."""
    failure = ""
    if original:
        try:
            return of_picture(library.picture(photo, max(box) if box else None), box), ""
        except MediaError as error:
            failure = "This photo is offline." if photo.offline else str(error)
    try:
        return of_picture(_thumbnail(library, photo), box), failure
    except MediaError as error:
        return Pixels(), failure or str(error)
