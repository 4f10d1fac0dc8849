"""Decodes a file to upright sRGB pixels, as cheaply as the wanted size allows."""

import threading
import warnings
from collections.abc import Callable
from contextlib import nullcontext, suppress
from functools import cache, partial
from io import BytesIO
from typing import Any, BinaryIO

import numpy as np
from PIL import Image, PngImagePlugin, UnidentifiedImageError

from tagbrowser.errors import MediaError
from tagbrowser.media import colour, colour_spaces, extra_decoders, names
from tagbrowser.media.files import TRUNCATED, Span, opened
from tagbrowser.media.formats import jpeg
from tagbrowser.media.formats.detect import Format, format_of
from tagbrowser.media.formats.ifds import Exif
from tagbrowser.media.limits import MAX_METADATA_BYTES, MAX_PIXELS, check_pixels
from tagbrowser.media.video import client

_TRANSPOSES = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_LIBRAW_ORIENTATIONS = (1, 2, 4, 3, 5, 8, 6, 7)
# A HEIC's own thumbnail, often 320 pixels, decodes some 50 times faster. It may be this much smaller than asked for.
_HEIF_THUMBNAIL_SHARE = 0.7
# A RAW whose preview is smaller than this, and than what was asked for, is developed instead.
_USEFUL_PREVIEW = 640
_FULL_SIZE_SHARE = 0.9  # a full-size preview lacks the margins of the sensor
# Pictures larger than this are decoded one at a time, so that a folder of panoramas does not fill the memory.
_LARGE_PIXELS = 100_000_000
_one_large_picture = threading.Lock()
_READ_WHOLE = names.JPEG | {"png", "webp"}
_READ_AHEAD_MEGABYTES = 64
_WORTH_FFMPEG = 1000  # pixels on the short side
_Shrink = Callable[[Image.Image], Image.Image] | None

Image.MAX_IMAGE_PIXELS = MAX_PIXELS
PngImagePlugin.MAX_TEXT_CHUNK = MAX_METADATA_BYTES
# Pillow warns of oddities in metadata that is not read through it.
warnings.filterwarnings("ignore", module=r"PIL\.")


def decode(
    path: str,
    size: int | None,
    slack: int = 1,
    orientation: int | None = None,
    preview: int = _USEFUL_PREVIEW,
    sharp: bool = False,
) -> Image.Image:
    """Decode to mode RGB, with the long side at most `size` (None for full size) and never enlarged.

    With `slack`, the result may be up to that many times larger, if that is how it comes out of the decoder.
    `orientation` takes the place of the file's own. A RAW is developed if its preview is shorter than `preview`.
    `sharp` decodes at twice the size or more and shrinks by Lanczos, since a decoder's own shrinking is soft.
    """
    if names.is_video(path):
        return client.picture(path, size)
    shrink = partial(sharply_shrunk if sharp else shrunk, size=size * slack) if size else None
    size = size and size * (2 if sharp else 1)
    with opened(path) as file:
        try:
            span = Span.of(file)
            kind = format_of(span, path)
            if kind.name == "RAW":
                container = kind.read(span)
                turn = None if orientation == container.orientation else orientation
                profile = colour_spaces.of_preview(container.exif)
                return _decode_raw(path, file, size, shrink, turn, preview, profile)
            return _decode_picture(span, kind, size, shrink, orientation)
        except MediaError:
            raise
        except MemoryError:
            raise MediaError("There is not enough memory to decode the picture.") from None
        except UnidentifiedImageError:
            raise MediaError("The file is damaged, or a variant of its format that cannot be decoded.") from None
        except Exception as error:  # each decoder has its own ways to fail on a damaged file
            if isinstance(error, OSError) and error.errno:
                raise
            detail = " ".join(str(error).split()).rstrip(".")
            reason = TRUNCATED if "truncated" in detail else f"The picture cannot be decoded: {detail}."
            raise MediaError(reason) from error


def _decode_picture(
    file: Span, kind: Format, size: int | None, shrink: _Shrink, orientation: int | None
) -> Image.Image:
    container = kind.read(file)
    check_pixels(container.width, container.height)
    turn, codes = container.turn or orientation or container.orientation, container.colour_codes
    if image := extra_decoders.decoded(file, kind.name):
        return _finish(image, size, shrink, 1 if container.turn else turn)
    if kind.name == "HEIF":
        _register_heif()
    file.file.seek(0)
    image = _open_image(file.file, container.exif)
    if kind.name == "TIFF":  # Pillow turns it
        if turn == container.orientation:
            return _finish(image, size, shrink, 1)
        inverse = {6: 8, 8: 6}.get(container.orientation, container.orientation)
        return _oriented(_finish(image, size, shrink, inverse), turn)
    is_upright = image.format == "HEIF" and not container.is_turn_from_exif  # libheif turns it
    try:
        return _finish(image, size, shrink, 1 if is_upright else turn, codes)
    except OSError:
        file.file.seek(0)
        is_sequential_jpeg = kind.name == "JPEG" and not image.info.get("progressive")
        if not (repaired := is_sequential_jpeg and jpeg.with_end_marker(file.file.read())):
            raise
        return _finish(_open_image(BytesIO(repaired), container.exif), size, shrink, turn)


def _open_image(file: BinaryIO, exif: Exif) -> Image.Image:
    """Open an image, and give it a profile if it names a colour space without embedding one."""
    image = Image.open(file)
    if image.format == "PNG" and image.info.keys() & {"gamma", "chromaticity", "srgb"}:
        named = colour_spaces.of_png(image.info, is_grey=image.mode.startswith(("L", "I", "1")))
    else:
        named = colour_spaces.of_exif(exif)
    if named and not image.info.get("icc_profile"):
        image.info["icc_profile"] = named
    return image


@cache
def _register_heif() -> None:
    import pillow_heif

    pillow_heif.register_heif_opener(depth_images=False, aux_images=False)


def _decode_raw(
    path: str,
    file: BinaryIO,
    size: int | None,
    shrink: _Shrink,
    orientation: int | None,
    min_preview: int,
    profile: bytes | None,
) -> Image.Image:
    """Decode a RAW's preview, or develop it as sRGB if that is too small. `profile` is for a preview that has none."""
    try:
        import rawpy
    except ImportError:
        raise MediaError("RAW files cannot be decoded on this computer: rawpy is not available for it.") from None
    file.seek(0)
    try:
        # Given a name, LibRaw reads only the preview. It cannot take one that is not Unicode.
        with rawpy.imread(path if path.isprintable() else file) as raw:
            orientation = orientation or _LIBRAW_ORIENTATIONS[raw.sizes.flip & 7]
            preview = None
            with suppress(rawpy.LibRawError, UnidentifiedImageError):
                data = raw.extract_thumb().data
                preview = Image.open(BytesIO(data)) if isinstance(data, bytes) else Image.fromarray(data)
                own = colour_spaces.of_exif(Exif.parse(preview.info.get("exif", b"")))
                preview.info.setdefault("icc_profile", own or profile)
            nearly_whole = max(_FULL_SIZE_SHARE * max(raw.sizes.width, raw.sizes.height), _USEFUL_PREVIEW)
            if preview is None or max(preview.size) < min(size or min_preview, min_preview, nearly_whole):
                with suppress(rawpy.LibRawError) if preview else nullcontext():
                    preview = _develop(raw, size)
            assert preview is not None
            return _finish(preview, size, shrink, orientation)
    except rawpy.LibRawError:
        raise MediaError("The RAW file is damaged, or from a camera that is not supported.") from None


def _develop(raw: Any, size: int | None) -> Image.Image:
    width, height = raw.sizes.width, raw.sizes.height
    check_pixels(width, height)
    half = size is not None and size * 2 <= max(width, height)
    return Image.fromarray(raw.postprocess(half_size=half, use_camera_wb=True, user_flip=0).squeeze())


def _finish(
    image: Image.Image, size: int | None, shrink: _Shrink, orientation: int, codes: tuple[int, int] | None = None
) -> Image.Image:
    """Load, shrink, convert and rotate. Shrinking comes first, so that the other steps cost little."""
    check_pixels(*image.size)
    profile = image.info.get("icc_profile")
    is_large = image.width * image.height > _LARGE_PIXELS
    if size:
        image.draft(None, _fitted(image.size, size * _HEIF_THUMBNAIL_SHARE if image.format == "HEIF" else size))
    with _one_large_picture if is_large else nullcontext():
        image.load()
        image = colour.resizable(image)
        if shrink:
            image = shrink(image)
    image = _oriented(colour.to_srgb(image, profile, codes), orientation)
    image = image.copy() if image.format else image  # a plain image, with no tie to the file
    image.info = {}
    return image


def _oriented(image: Image.Image, orientation: int) -> Image.Image:
    return image.transpose(_TRANSPOSES[orientation]) if orientation in _TRANSPOSES else image


def shrunk(image: Image.Image, size: int, method: Image.Resampling = Image.Resampling.HAMMING) -> Image.Image:
    if max(image.size) <= size:
        return image
    return image.resize(_fitted(image.size, size), method, reducing_gap=2.0)


def sharply_shrunk(image: Image.Image, size: int) -> Image.Image:
    """Shrink by Lanczos. For a large picture FFmpeg's scaler does it, in under half of Pillow's time."""
    if not size < max(image.size) <= 8 * size or image.mode not in ("RGB", "L") or min(image.size) < _WORTH_FFMPEG:
        return shrunk(image, size, Image.Resampling.LANCZOS)
    from av import VideoFrame  # slow to import
    from av.video.reformatter import Interpolation

    method = Interpolation.LANCZOS | Interpolation.ACCURATE_RND  # its quick rounding turns black to grey

    def band(name: str) -> Image.Image:  # one at a time, or the picture would go through YUV
        pixels = np.frombuffer(image.tobytes("raw", name), np.uint8).reshape(image.height, image.width)
        frame = VideoFrame.from_numpy_buffer(pixels, "gray")
        return Image.fromarray(frame.reformat(*_fitted(image.size, size), interpolation=method, threads=1).to_ndarray())

    return Image.merge(image.mode, list(map(band, image.getbands())))


def _fitted(shape: tuple[int, int], size: float) -> tuple[int, int]:
    scale = min(size / max(shape), 1)
    return max(round(shape[0] * scale), 1), max(round(shape[1] * scale), 1)


def read_ahead(path: str) -> None:
    """Bring a file into the system's cache, so that `decode` need not wait for a slow disk.

    Only formats that are decoded from end to end are read: of a RAW or a HEIC, little more than the preview is read.
    """
    if names.extension(path) in _READ_WHOLE:
        with suppress(MediaError), opened(path) as file:
            buffer = bytearray(2**20)
            for _ in range(_READ_AHEAD_MEGABYTES):
                if not file.readinto(buffer):  # type: ignore[attr-defined]
                    break
