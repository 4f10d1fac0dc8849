"""Any pixels to 8-bit sRGB."""

from functools import lru_cache
from io import BytesIO

import numpy as np
from PIL import Image, ImageCms

_BACKGROUND = (255, 255, 255)


def resizable(image: Image.Image) -> Image.Image:
    """In a mode of 8 bits a channel that Pillow can resample."""
    if image.mode.startswith("I") or image.mode == "F":
        return _grey_to_8_bits(image)
    if image.mode in ("P", "PA") or "transparency" in image.info:
        return image.convert("RGBA" if image.has_transparency_data else "RGB")
    return image.convert("L") if image.mode == "1" else image


def to_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    """Transparent parts become white. A profile that is damaged, or not for these pixels, is ignored."""
    alpha = None
    if image.mode in ("RGBA", "LA"):
        alpha = image.getchannel("A")
        image = image.convert(image.mode[:-1])
    if profile and isinstance(profile, bytes) and (transform := _transform(profile, image.mode)):
        image = transform.apply(image)
    if image.mode != "RGB":
        image = image.convert("RGB")
    return Image.composite(image, Image.new("RGB", image.size, _BACKGROUND), alpha) if alpha else image


def _grey_to_8_bits(image: Image.Image) -> Image.Image:
    """`convert` would clip everything above 255 to white. In bands, to spare memory on a large scan."""
    if image.mode.startswith("I;16"):
        white = 65535.0
    else:
        brightest = float(np.nan_to_num(image.getextrema()[1]))
        white = next(
            top for top in (1.0 if image.mode == "F" else 255.0, 255.0, 65535.0, brightest) if brightest <= top
        )
    grey = Image.new("L", image.size)
    for top in range(0, image.height, 256):
        band = np.asarray(image.crop((0, top, image.width, min(top + 256, image.height))), dtype=np.float32)
        grey.paste(Image.fromarray(np.nan_to_num(band * (255 / white) + 0.5).clip(0, 255).astype(np.uint8)), (0, top))
    return grey


@lru_cache(maxsize=16)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """Building one costs more than applying it, and a library has few profiles. None if there is nothing to do."""
    try:
        source = ImageCms.ImageCmsProfile(BytesIO(profile))
        if mode == "RGB" and (source.profile.profile_description or "").startswith("sRGB IEC61966"):
            return None
        # Without its cache of one pixel, a transform can be shared between threads.
        return ImageCms.buildTransform(
            source, ImageCms.createProfile("sRGB"), mode, "RGB", flags=ImageCms.Flags.NOCACHE
        )
    except (OSError, ValueError, ImageCms.PyCMSError):
        return None
