"""Reads JPEG XL (ISO/IEC 18181): its boxes, and its image header as far as the colour encoding."""

from dataclasses import dataclass

from tagbrowser.errors import MediaError
from tagbrowser.media.files import Span
from tagbrowser.media.formats import boxes
from tagbrowser.media.formats.container import Container
from tagbrowser.media.formats.ifds import Exif
from tagbrowser.media.limits import MAX_METADATA_BYTES

SIGNATURES = (b"\xff\x0a", b"\0\0\0\x0cJXL ")  # of a bare codestream, and of one in boxes
_HEADER_BYTES = 4096
_RATIOS = ((1, 1), (12, 10), (4, 3), (3, 2), (16, 9), (5, 4), (2, 1))
_GREY, _XYB, _CUSTOM = 1, 2, 2
_ALPHA, _SPOT_COLOUR, _FILTER_ARRAY = 0, 2, 5
_D65, _SRGB = (0.3127, 0.329), (0.64, 0.33, 0.3, 0.6, 0.15, 0.06)
_WHITES = {10: (1 / 3, 1 / 3), 11: (0.314, 0.351)}
_PRIMARIES = {9: (0.708, 0.292, 0.17, 0.797, 0.131, 0.046), 11: (0.68, 0.32, 0.265, 0.69, 0.15, 0.06)}


@dataclass(frozen=True)
class Encoding:
    """A colour encoding. The default is sRGB."""

    corners: tuple[float, ...] = _D65 + _SRGB  # the x and y of white, red, green and blue
    transfer: int = 13  # as H.273 numbers them
    gamma: float | None = None  # in place of `transfer`


@dataclass(frozen=True)
class Header:
    width: int
    height: int
    turn: int = 1
    is_animated: bool = False
    encoding: Encoding | None = Encoding()  # None if it has an ICC profile


class _Bits:
    """A reader of bits, least significant first. Past the end it reads zeros."""

    def __init__(self, data: bytes) -> None:
        self._rest = int.from_bytes(data, "little")

    def take(self, count: int = 1) -> int:
        taken, self._rest = self._rest & (1 << count) - 1, self._rest >> count
        return taken

    def number(self, *forms: tuple[int, int]) -> int:
        """Read a U32 field: two bits choose one of four forms, each a base value and a number of bits to add to it."""
        base, count = forms[self.take(2)]
        return base + self.take(count)

    def enum(self) -> int:
        return self.number((0, 0), (1, 0), (2, 4), (18, 6))

    def coordinates(self, count: int) -> tuple[float, ...]:
        packed = (self.number((0, 19), (1 << 19, 19), (1 << 20, 20), (1 << 21, 21)) for _ in range(count))
        return tuple((each >> 1 ^ -(each & 1)) / 1e6 for each in packed)


def read(file: Span) -> Container:
    container = Container()
    for name, box in [(b"jxlc", file)] if file.read(0, 2) == SIGNATURES[0] else boxes.children(file):
        if name == b"brob" and box.read(0, 4) in (b"Exif", b"xml "):
            name, box = box.read(0, 4), Span.of(_inflated(box.read(4)))
        if name in (b"jxlc", b"jxlp"):
            container.picture.append(box.part(4 if name == b"jxlp" else 0))
        elif name == b"Exif":
            container.exif = Exif.parse(box.read(4 + box.unpack(">I")[0]))
        elif name == b"xml ":
            container.xmp = box
    header = header_of(container)
    container.width, container.height, container.turn = header.width, header.height, header.turn
    return container


def _inflated(data: bytes) -> bytes:
    from imagecodecs import BrotliError, brotli_decode

    try:
        return bytes(brotli_decode(data, out=MAX_METADATA_BYTES))
    except BrotliError:
        raise MediaError("The metadata is damaged.") from None


def header_of(container: Container) -> Header:
    bits = _Bits(b"".join(part.read(0, _HEADER_BYTES) for part in container.picture[:4])[2:])
    width, height = _size(bits)
    if bits.take():  # the all_default flag
        return Header(width, height)
    turn, is_animated = _extra_fields(bits) if bits.take() else (1, False)
    _skip_depth(bits)
    bits.take()
    for _ in range(bits.number((0, 0), (1, 0), (2, 4), (1, 12))):
        _skip_channel(bits)
    bits.take()  # whether it is stored as XYB, which the decoder undoes
    return Header(width, height, turn, is_animated, _encoding(bits))


def _size(bits: _Bits) -> tuple[int, int]:
    def side() -> int:
        return (bits.take(5) + 1) * 8 if is_small else bits.number((1, 9), (1, 13), (1, 18), (1, 30))

    is_small = bits.take()
    height, ratio = side(), bits.take(3)
    return height * _RATIOS[ratio - 1][0] // _RATIOS[ratio - 1][1] if ratio else side(), height


def _extra_fields(bits: _Bits) -> tuple[int, bool]:
    turn = bits.take(3) + 1
    if bits.take():  # the size to show it at
        _size(bits)
    if bits.take():  # the size of a preview
        forms = ((16, 0), (32, 0), (1, 5), (33, 9)) if bits.take() else ((1, 6), (65, 8), (321, 10), (1345, 12))
        bits.number(*forms)
        if not bits.take(3):
            bits.number(*forms)
    if is_animated := bool(bits.take()):
        bits.number((100, 0), (1000, 0), (1, 10), (1, 30))
        bits.number((1, 0), (1001, 0), (1, 8), (1, 10))
        bits.number((0, 0), (0, 3), (0, 16), (0, 32))
        bits.take()
    return turn, is_animated


def _skip_depth(bits: _Bits) -> None:
    is_float = bits.take()
    bits.number((0, 0), (0, 0), (0, 0), (1, 6))
    bits.take(4 * is_float)


def _skip_channel(bits: _Bits) -> None:
    if bits.take():
        return
    kind = bits.enum()
    _skip_depth(bits)
    bits.number((0, 0), (3, 0), (4, 0), (1, 3))
    bits.take(8 * bits.number((0, 0), (0, 4), (16, 5), (48, 10)))  # its name
    bits.take({_ALPHA: 1, _SPOT_COLOUR: 64}.get(kind, 0))
    if kind == _FILTER_ARRAY:
        bits.number((1, 0), (0, 2), (3, 4), (19, 8))


def _encoding(bits: _Bits) -> Encoding | None:
    if bits.take():
        return Encoding()
    if bits.take():
        return None
    if (space := bits.enum()) == _XYB:
        return Encoding()
    white = bits.coordinates(2) if (code := bits.enum()) == _CUSTOM else _WHITES.get(code, _D65)
    code = 1 if space == _GREY else bits.enum()
    corners = white + (bits.coordinates(6) if code == _CUSTOM else _PRIMARIES.get(code, _SRGB))
    if bits.take():
        return Encoding(corners, gamma=1e7 / max(bits.take(24), 1))
    return Encoding(corners, bits.enum())
