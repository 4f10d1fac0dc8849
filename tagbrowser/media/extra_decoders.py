"""Decodes the pictures that Pillow cannot: JPEG XL, TIFF in floating point or Lab, and most Photoshop files."""

import numpy as np
from PIL import Image

from tagbrowser.media import colour, jxl_profile
from tagbrowser.media.files import Span
from tagbrowser.media.formats import jxl, psd
from tagbrowser.media.formats.ifds import Ifd, Tag, first_ifd

_MODES = {1: "L", 2: "LA", 3: "RGB", 4: "RGBA"}
_FLOAT, _CIELAB, _ICCLAB = 3, 8, 9  # a TIFF sample format, and two photometric interpretations
_BAND = 256  # rows at a time, to spare memory


def decoded(file: Span, format_name: str) -> Image.Image | None:
    """Decode the picture, or return None if Pillow can."""
    if format_name == "PSD" and (flat := psd.flattened(file)):
        return _image(flat.samples, flat.mode, flat.profile)
    if format_name == "JPEG XL":
        return _jpeg_xl(file)
    if format_name == "TIFF":
        main = first_ifd(file)
        channels, bits = main.integer(Tag.SamplesPerPixel), main.integer(Tag.BitsPerSample)
        if main.integer(Tag.SampleFormat) == _FLOAT and (channels > 1 or bits != 32):
            return _image(_tiff_samples(file, main))
        if main.integer(Tag.PhotometricInterpretation) in (_CIELAB, _ICCLAB) and channels >= 3 and bits in (8, 16):
            return _lab(_tiff_samples(file, main), is_signed=main.integer(Tag.PhotometricInterpretation) == _CIELAB)
    return None


def _jpeg_xl(file: Span) -> Image.Image:
    """Decode a JPEG XL. The decoder gives the pixels in the file's own colour space."""
    from imagecodecs import jpegxl_decode

    data, encoding = _read_all(file), jxl.header_of(jxl.read(file)).encoding
    samples = jpegxl_decode(data, index=0)
    samples = samples[0] if samples.ndim == 4 else samples
    image = _image(samples, is_linear=False, encoding=None if encoding == jxl.Encoding() else encoding)
    image.info["icc_profile"] = None if encoding else jxl_profile.of(data)
    return image


def _convert(band: np.ndarray, encoding: jxl.Encoding) -> None:
    """Convert the colour channels to sRGB in place. Transparency stays as it is."""
    colours = band[:, :, : 3 if band.shape[2] >= 3 else 1]
    rows = np.broadcast_to(colours, (*band.shape[:2], 3)).reshape(-1, 3)
    rows = colour.converted(rows, encoding.corners, encoding.transfer, encoding.gamma)
    colours[:] = np.nan_to_num(rows[:, : colours.shape[2]]).reshape(colours.shape)


def _tiff_samples(file: Span, main: Ifd) -> np.ndarray:
    from imagecodecs import tiff_decode

    samples = tiff_decode(_read_all(file), index=0)
    return np.moveaxis(samples, 0, -1) if main.integer(Tag.PlanarConfiguration) == 2 and samples.ndim == 3 else samples


def _lab(samples: np.ndarray, is_signed: bool) -> Image.Image:
    """Convert to Pillow's LAB mode, whose a and b have 8 bits, with 128 for grey."""
    bands = []
    for channel in range(3):
        band = samples[:, :, channel].view(f"u{samples.itemsize}")
        if channel and is_signed:
            band = band ^ (1 << 8 * samples.itemsize - 1)
        if samples.itemsize == 2:
            band = (np.minimum(band, 0xFF00) + 128) >> 8
        bands.append(Image.fromarray(band.astype(np.uint8)))
    return Image.merge("LAB", bands)


def _read_all(file: Span) -> bytes:
    file.file.seek(0)
    return file.file.read()


def _image(
    samples: np.ndarray,
    mode: str = "",
    profile: bytes | None = None,
    is_linear: bool = True,
    encoding: jxl.Encoding | None = None,
) -> Image.Image:
    """Convert samples to an 8-bit image. Floating point is linear light, as editors write it, with 1 for white."""
    samples = np.atleast_3d(samples)[:, :, :4]
    mode, is_float = mode or _MODES[samples.shape[2]], samples.dtype.kind == "f"
    result = np.empty(samples.shape, np.uint8)
    for top in range(0, len(samples), _BAND):
        band: np.ndarray = np.nan_to_num(samples[top : top + _BAND].astype(np.float32))
        band = (colour.encoded(band) if is_linear else band) if is_float else band / np.iinfo(samples.dtype).max
        if encoding:
            _convert(band, encoding)
        band = band.clip(0, 1)
        band = 1 - band if mode == "CMYK" else band  # Photoshop stores CMYK inverted
        result[top : top + _BAND] = band * 255 + 0.5
    image = Image.merge(mode, [Image.fromarray(result[:, :, channel]) for channel in range(len(mode))])
    image.info["icc_profile"] = None if is_float else profile
    return image
