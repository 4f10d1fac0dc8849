"""The pictures that Pillow cannot decode: JPEG XL, TIFF in floating point, and most of Photoshop's."""

import numpy as np
from PIL import Image

from tagbrowser.media import colour
from tagbrowser.media.files import Span
from tagbrowser.media.formats import psd
from tagbrowser.media.formats.directories import first_directory

_MODES = {1: "L", 2: "LA", 3: "RGB", 4: "RGBA"}
_SAMPLE_FORMAT, _FLOAT, _PLANAR = 339, 3, 284
_BAND = 256  # rows at a time, to spare memory


def decoded(file: Span, format_name: str) -> Image.Image | None:
    """None where Pillow will do."""
    if format_name == "PSD" and (flat := psd.flattened(file)):
        return _image(flat.samples, flat.mode, flat.profile)
    if format_name == "JPEG XL":
        from imagecodecs import jpegxl_decode

        samples = jpegxl_decode(_whole(file), index=0)
        return _image(samples[0] if samples.ndim == 4 else samples, is_linear=False)
    if (
        format_name == "TIFF"
        and (main := first_directory(file)).integer(_SAMPLE_FORMAT) == _FLOAT
        and (main.integer(277) > 1 or main.integer(258) != 32)
    ):
        from imagecodecs import tiff_decode

        samples = tiff_decode(_whole(file), index=0)
        return _image(np.moveaxis(samples, 0, -1) if main.integer(_PLANAR) == 2 and samples.ndim == 3 else samples)
    return None


def _whole(file: Span) -> bytes:
    file.file.seek(0)
    return file.file.read()


def _image(samples: np.ndarray, mode: str = "", profile: bytes | None = None, is_linear: bool = True) -> Image.Image:
    """Floating point is linear light, as editors write it, with 1 for white."""
    samples = np.atleast_3d(samples)[:, :, :4]
    mode, is_float = mode or _MODES[samples.shape[2]], samples.dtype.kind == "f"
    result = np.empty(samples.shape, np.uint8)
    for top in range(0, len(samples), _BAND):
        band: np.ndarray = np.nan_to_num(samples[top : top + _BAND].astype(np.float32))
        band = (
            (colour.encoded(band) if is_linear else band.clip(0, 1)) if is_float else band / np.iinfo(samples.dtype).max
        )
        result[top : top + _BAND] = (
            1 - band if mode == "CMYK" else band
        ) * 255 + 0.5  # Photoshop stores the paper left
    image = Image.merge(mode, [Image.fromarray(result[:, :, channel]) for channel in range(len(mode))])
    image.info["icc_profile"] = None if is_float else profile
    return image
