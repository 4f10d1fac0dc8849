"""Reads Photoshop's PSD and PSB. The picture that is shown is the flattened copy at the end of the file."""

import struct
from dataclasses import dataclass

import numpy as np

from tagbrowser.errors import MediaError
from tagbrowser.media.files import Span
from tagbrowser.media.formats import resources
from tagbrowser.media.formats.container import Container
from tagbrowser.media.formats.ifds import Exif

_EXIF, _XMP, _PROFILE, _VERSION = 0x422, 0x424, 0x40F, 0x421  # IDs of image resources
_MODES = {1: "L", 3: "RGB", 4: "CMYK", 8: "L", 9: "LAB"}  # 8 is duotone, which is stored as grey
_SAMPLES = {8: ">u1", 16: ">u2", 32: ">f4"}


@dataclass(frozen=True)
class Flattened:
    mode: str  # Pillow's name for its channels
    samples: np.ndarray  # (height, width, channels)
    profile: bytes | None


def read(file: Span) -> Container:
    version, height, width = file.unpack(">H8xII", 4)
    at = 30 + file.unpack(">I", 26)[0]
    block = file.part(at + 4, file.unpack(">I", at)[0])
    at, length = at + 4 + block.size, ">Q" if version == 2 else ">I"
    picture = file.part(at + struct.calcsize(length) + file.unpack(length, at)[0])
    found = resources.parse(block.read())
    packet, exif = resources.find(found, _XMP), Exif.parse(resources.find(found, _EXIF) or b"")
    container = Container(width, height, 1, exif=exif, photoshop=[block], picture=[picture], is_uncompressed=True)
    container.xmp = Span.of(packet) if packet else None
    return container


def flattened(file: Span) -> Flattened | None:
    """Decode the flattened picture, since Pillow reads neither 16 bits nor PSB. Bitmap and indexed modes give None."""
    from imagecodecs import packbits_decode

    version, channels, height, width, depth, mode = file.unpack(">H6xHIIHH", 4)
    if mode not in _MODES or depth not in _SAMPLES:
        return None
    container = read(file)
    found, picture = resources.parse(container.photoshop[0].read()), container.picture[0]
    if (resources.find(found, _VERSION) or b"")[4:5] == b"\0":
        raise MediaError("It holds no flattened picture. Save it in Photoshop with Maximize Compatibility.")
    planes, (is_packed,) = len(_MODES[mode]), picture.unpack(">H")
    size, start = planes * height * width * depth // 8, 2
    if is_packed:
        lengths = np.frombuffer(picture.read(2, channels * height * 2 * version), f">u{2 * version}")
        size, start = int(lengths[: planes * height].sum()), 2 + lengths.nbytes
    file.file.seek(picture.start + start)
    data = file.file.read(min(size, picture.size))
    samples = np.frombuffer(packbits_decode(data) if is_packed else data, _SAMPLES[depth])
    samples = samples.reshape(planes, height, width).transpose(1, 2, 0)
    return Flattened(_MODES[mode], samples, resources.find(found, _PROFILE))
