"""A line of text in the lower right corner of a delivered copy."""

import sys

from PIL import Image, ImageDraw, ImageFont

from tagbrowser.errors import InputError

_FONT = {"win32": "arial.ttf", "darwin": "Helvetica.ttc"}.get(sys.platform, "DejaVuSans.ttf")
_LONGEST = 200
_HEIGHT = 1 / 28  # of the picture's short side
_WHITE, _SHADOW = (255, 255, 255, 190), (0, 0, 0, 90)


def _font(size: float) -> ImageFont.FreeTypeFont:
    try:
        return ImageFont.truetype(_FONT, max(size, 1))
    except OSError:
        raise InputError(f"A watermark needs the font {_FONT}, which this computer lacks.") from None


def check(text: str) -> None:
    """Raise `InputError` unless the text can be drawn as it was typed."""
    if len(text) > _LONGEST or len(text.splitlines()) > 1:
        raise InputError(f"A watermark is one line of at most {_LONGEST} characters.")
    font = _font(20)
    missing = bytes(font.getmask("\uffff"))  # no font has that, so this is its sign for a letter that it lacks
    if lacking := [letter for letter in text if not letter.isspace() and bytes(font.getmask(letter)) == missing]:
        raise InputError(f"The watermark's font has no “{lacking[0]}”.")


def marked(picture: Image.Image, text: str) -> Image.Image:
    size = min(picture.size) * _HEIGHT
    size *= min((picture.width - 2 * size) / max(_font(size).getlength(text), 1), 1)
    copy, corner = picture.convert("RGB"), (picture.width - size, picture.height - size)
    outline = max(round(size / 16), 1)
    ImageDraw.Draw(copy, "RGBA").text(
        corner, text, _WHITE, _font(size), "rs", stroke_width=outline, stroke_fill=_SHADOW
    )
    return copy
