"""Reading a photo's text: finding its lines, and recognising each by connectionist temporal classification."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from PIL import Image

from tagbrowser.records import TextLine
from tagbrowser.vision.small_models import Sessions
from tagbrowser.vision.text.detection import Strip, as_input, detect
from tagbrowser.vision.text.publisher import TEXT_MODELS

_USUAL, _SMALL_PRINT, _CLOSE_UP = 1280, 2048, 320  # the long sides at which lines are looked for
_MOST_ENLARGED = 1.5
_SMALL = 14  # pixels of a line's height at the usual size, below which others are likely to have been missed
_MOST_CLOSE_UPS = 4
_LONG = 8  # times its height
_HEIGHT, _NARROWEST, _WIDEST = 48, 160, 3200  # of the recogniser's input
_LEGIBLE = 0.5  # the mean probability of a line's characters


@dataclass(frozen=True)
class _Line:
    strip: Strip
    text: str
    chances: np.ndarray  # of its characters

    @property
    def is_legible(self) -> bool:
        """Windows, leaves and people are often read as one character, so that alone counts only if it is a digit."""
        letters = [each for each in self.text if each.isalnum()]
        return (len(letters) > 1 or "".join(letters).isdigit()) and float(self.chances.mean()) >= _LEGIBLE

    @property
    def is_likely(self) -> bool:
        """Whether it is text, if perhaps too small to read."""
        return self.is_legible or abs(self.strip.along) > _LONG * abs(self.strip.down)


class Reader:
    """Reads text, for any number of threads."""

    size = _USUAL

    def __init__(self, folder: Path) -> None:
        self._sessions = Sessions(TEXT_MODELS, folder)

    def read(self, picture: Image.Image, larger: Callable[[int], Image.Image]) -> list[TextLine]:
        """Read a picture that is at least `size` long, if the photo is. For small print, `larger` decodes it again."""
        side = min(round(_MOST_ENLARGED * max(picture.size)), _USUAL)
        lines = self._lines(picture, detect(self._sessions.detector, picture, side))
        heights = [abs(line.strip.down) * side / max(picture.size) for line in lines if line.is_likely]
        if max(picture.size) > _USUAL and min(heights, default=_SMALL) < _SMALL:
            (width, height), picture = picture.size, larger(_SMALL_PRINT)
            first = [line.strip.scaled(picture.width / width, picture.height / height) for line in lines]
            lines = self._lines(picture, _distinct(detect(self._sessions.detector, picture, _SMALL_PRINT), first))
        legible = [line for line in lines if line.is_legible]
        # The detector may take a whole runner for one character, and so miss the number.
        unread = sorted((line.strip for line in lines if not line.is_legible), key=lambda strip: -strip.area)
        for strip in unread[:_MOST_CLOSE_UPS]:
            known = [line.strip for line in legible]
            closer = _distinct(known, self._close_up(picture, strip))[len(known) :]
            legible += [line for line in self._lines(picture, closer) if line.is_legible]
        return [_record(line, picture) for line in _in_reading_order(legible)]

    def _close_up(self, picture: Image.Image, strip: Strip) -> list[Strip]:
        corners, margin = np.array(strip.corners), abs(strip.down) / 2
        left, top = (max(int(each.min() - margin), 0) for each in (corners.real, corners.imag))
        right = min(int(corners.real.max() + margin), picture.width)
        bottom = min(int(corners.imag.max() + margin), picture.height)
        if min(right - left, bottom - top) < _HEIGHT:
            return []
        found = detect(self._sessions.detector, picture.crop((left, top, right, bottom)), _CLOSE_UP)
        return [Strip(each.corner + complex(left, top), each.along, each.down) for each in found]

    def _lines(self, picture: Image.Image, strips: list[Strip]) -> list[_Line]:
        return [self._recognised(picture, strip) for strip in strips]

    @cached_property
    def _characters(self) -> list[str]:
        return ["", *self._sessions.recogniser.metadata("character").splitlines(), " "]

    def _recognised(self, picture: Image.Image, strip: Strip) -> _Line:
        is_upright = abs(strip.down) > 1.5 * abs(strip.along)  # then it runs downwards
        turned = Strip(strip.corner + strip.along, strip.down, -strip.along) if is_upright else strip
        line = as_input(_straightened(picture, turned))
        padded = np.pad(line, ((0, 0), (0, 0), (0, 0), (0, max(_NARROWEST - line.shape[3], 0))))
        steps = self._sessions.recogniser.run(padded)[0][0]
        best = steps.argmax(axis=1)
        is_new = (best > 0) & (best != np.append(0, best[:-1]))  # 0 is the blank between two characters
        text = "".join(self._characters[each] for each in best[is_new].tolist())
        return _Line(strip, " ".join(text.split()), steps[is_new, best[is_new]])


def _straightened(picture: Image.Image, strip: Strip) -> Image.Image:
    width = min(max(round(_HEIGHT * abs(strip.along) / abs(strip.down)), 8), _WIDEST)
    # Sampled finely and then averaged, since a transform alone would skip pixels of large letters.
    fine = min(max(round(abs(strip.down) / _HEIGHT), 1), 4)
    x, y = strip.along / (width * fine), strip.down / (_HEIGHT * fine)
    matrix = (x.real, y.real, strip.corner.real, x.imag, y.imag, strip.corner.imag)
    size = width * fine, _HEIGHT * fine
    return picture.transform(size, Image.Transform.AFFINE, matrix, Image.Resampling.BICUBIC).reduce(fine)


def _distinct(first: list[Strip], others: list[Strip]) -> list[Strip]:
    """Return the first strips, and those of the others that share no middle with one of them."""
    return first + [new for new in others if not any(new.holds(old.middle) or old.holds(new.middle) for old in first)]


def _in_reading_order(lines: list[_Line]) -> list[_Line]:
    """Sort from the top down, and from left to right those that are level."""
    rows: list[list[_Line]] = []
    for line in sorted(lines, key=lambda line: line.strip.middle.imag):
        first = rows[-1][0].strip if rows else None
        if first is None or line.strip.middle.imag - first.middle.imag > min(abs(first.down), abs(line.strip.down)) / 2:
            rows.append([])
        rows[-1].append(line)
    return [line for row in rows for line in sorted(row, key=lambda line: line.strip.middle.real)]


def _record(line: _Line, picture: Image.Image) -> TextLine:
    corners = tuple(
        (round(at.real / picture.width, 4), round(at.imag / picture.height, 4)) for at in line.strip.corners
    )
    return TextLine(line.text, round(float(line.chances.min()), 3), corners)
