"""Converts pixels of any depth and colour space to 8-bit sRGB."""

from functools import lru_cache
from io import BytesIO

import numpy as np
from PIL import Image, ImageCms, ImageFilter

_BACKGROUND = (255, 255, 255)
_BT709, _LINEAR, _SRGB, _PQ, _DCI, _HLG = 1, 8, 13, 16, 17, 18
SRGB_CORNERS = (0.3127, 0.329, 0.64, 0.33, 0.3, 0.6, 0.15, 0.06)  # chromaticities: x and y of white, red, green, blue
_BRADFORD = np.array(((0.8951, 0.2664, -0.1614), (-0.7502, 1.7135, 0.0367), (0.0389, -0.0685, 1.0296)))
_TO_SRGB = {  # in linear light, from BT.2020 and from Display P3
    9: ((1.6605, -0.5876, -0.0728), (-0.1246, 1.1329, -0.0083), (-0.0182, -0.1006, 1.1187)),
    12: ((1.2249, -0.2249, 0), (-0.0421, 1.0421, 0), (-0.0196, -0.0786, 1.0983)),
}
_WHITE_NITS, _HLG_PEAK_NITS = 203, 1000  # BT.2408
_KNEE = 0.6  # of white: brighter light is compressed into what is left
_LOOKUP_STEPS = 52  # every fifth of the 256 values


def resizable(image: Image.Image) -> Image.Image:
    """Convert to a mode with 8 bits a channel that Pillow can resample."""
    if image.mode.startswith("I") or image.mode == "F":
        return _grey_to_8_bits(image)
    if image.mode in ("P", "PA") or "transparency" in image.info:
        return image.convert("RGBA" if image.has_transparency_data else "RGB")
    return image.convert("L") if image.mode == "1" else image


def to_srgb(image: Image.Image, profile: bytes | None, codes: tuple[int, int] | None = None) -> Image.Image:
    """Convert to sRGB, with white behind transparency. A damaged or mismatched profile is ignored.

    `codes` are the H.273 primaries and transfer function, for a picture that gives them in place of a profile.
    """
    alpha = None
    if image.mode in ("RGBA", "LA"):
        alpha = image.getchannel("A")
        image = image.convert(image.mode[:-1])
    is_hdr = codes is not None and codes[1] in (_PQ, _HLG)
    if profile and isinstance(profile, bytes) and not is_hdr and (transform := _transform(profile, image.mode)):
        image = transform.apply(image)
    elif codes and image.mode == "RGB" and (is_hdr or (codes[0] in _TO_SRGB and not profile)):
        image = image.filter(_lookup(*codes))
    if image.mode != "RGB":
        image = image.convert("RGB")
    return Image.composite(image, Image.new("RGB", image.size, _BACKGROUND), alpha) if alpha else image


def encoded(linear: np.ndarray) -> np.ndarray:
    """Encode linear light, with 1 for white, as sRGB values from 0 to 1."""
    light = np.clip(linear, 0, 1)
    return np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


def converted(signal: np.ndarray, corners: tuple[float, ...], transfer: int, gamma: float | None) -> np.ndarray:
    """Convert rows of red, green and blue to sRGB, both from 0 to 1. Unlike `to_srgb`, this loses no deep shadows."""
    signal = signal.clip(0, 1 if transfer in (_PQ, _HLG) else None)
    light = signal**gamma if gamma else _linear(signal, transfer)
    matrix = np.linalg.solve(_to_cones(SRGB_CORNERS), _to_cones(corners))
    return encoded(_tone_mapped(light @ matrix.T.astype(np.float32), transfer))


def _to_cones(corners: tuple[float, ...]) -> np.ndarray:
    """Return the matrix from linear RGB to Bradford cone responses, adapted to the space's own white."""
    x, y = np.reshape(corners, (4, 2)).T
    cones = _BRADFORD @ np.array([x, y, 1 - x - y])
    white, primaries = cones[:, 0], cones[:, 1:]
    return primaries * np.linalg.solve(primaries, white) / white[:, None]


def _linear(signal: np.ndarray, transfer: int) -> np.ndarray:
    """Decode to linear light by the formulas of H.273. An unknown transfer function is taken for sRGB's."""
    if transfer in (_LINEAR, _DCI):
        return signal if transfer == _LINEAR else signal**2.6
    if transfer == _BT709:
        return np.where(signal < 0.081, signal / 4.5, ((signal + 0.099) / 1.099) ** (1 / 0.45))
    if transfer == _PQ:
        root = signal ** (1 / 78.84375)
        nits = (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** (16384 / 2610) * 10_000
        return nits / _WHITE_NITS
    if transfer == _HLG:
        scene = np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12)
        return scene * (scene @ (0.2627, 0.678, 0.0593))[:, None] ** 0.2 * _HLG_PEAK_NITS / _WHITE_NITS
    return np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)


@lru_cache(maxsize=4)
def _lookup(primaries: int, transfer: int) -> ImageFilter.Color3DLUT:
    signal = np.indices((_LOOKUP_STEPS,) * 3).reshape(3, -1)[::-1].T / (_LOOKUP_STEPS - 1)
    transfer = _SRGB if transfer == _BT709 else transfer  # as viewers show a HEIC that names it
    light = _linear(signal, transfer) @ np.transpose(_TO_SRGB.get(primaries, np.eye(3)))
    return ImageFilter.Color3DLUT(_LOOKUP_STEPS, encoded(_tone_mapped(light, transfer)).astype(np.float32).ravel())


def _tone_mapped(light: np.ndarray, transfer: int) -> np.ndarray:
    if transfer in (_PQ, _HLG):  # by the brightest channel, which keeps the hue
        peak = np.maximum(light.max(axis=1, keepdims=True), _KNEE)
        light *= (1 - (1 - _KNEE) ** 2 / (peak + 1 - 2 * _KNEE)) / peak
    return light


def _grey_to_8_bits(image: Image.Image) -> Image.Image:
    """Scale deep greys to 8 bits, where `convert` would clip them. Works in bands, to spare memory on a large scan."""
    if image.mode.startswith("I;16"):
        white = 65535.0
    else:
        brightest = float(np.nan_to_num(image.getextrema()[1]))
        scales = (1.0 if image.mode == "F" else 255.0, 255.0, 65535.0, brightest)
        white = next(top for top in scales if brightest <= top)
    grey = Image.new("L", image.size)
    for top in range(0, image.height, 256):
        band = np.asarray(image.crop((0, top, image.width, min(top + 256, image.height))), dtype=np.float32)
        grey.paste(Image.fromarray(np.nan_to_num(band * (255 / white) + 0.5).clip(0, 255).astype(np.uint8)), (0, top))
    return grey


@lru_cache(maxsize=16)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """Build a transform to sRGB, or None if none applies. Cached: building costs more than applying it."""
    try:
        source = ImageCms.ImageCmsProfile(BytesIO(profile))
        if mode == "RGB" and (source.profile.profile_description or "").startswith("sRGB IEC61966"):
            return None
        flags = ImageCms.Flags.NOCACHE  # without its cache of one pixel, a transform can be shared between threads
        return ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), mode, "RGB", flags=flags)
    except (OSError, ValueError, ImageCms.PyCMSError):
        return None
