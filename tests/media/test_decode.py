import struct
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image, ImageOps

from tagbrowser.errors import MediaError
from tagbrowser.media.decode import decode
from tests import pictures
from tests.media.helpers import facts_of, reading_of

# The red, green and blue primaries as XYZ under D50, and the gamma.
ADOBE_RGB = ([[0.60974, 0.31111, 0.01947], [0.20528, 0.62567, 0.06087], [0.14919, 0.06322, 0.74457]], 2.2)
PROPHOTO = ([[0.79767, 0.28804, 0], [0.13519, 0.71188, 0], [0.03134, 0.00009, 0.82491]], 1.8)
SRGB_PRIMARIES = [[0.43607, 0.22249, 0.01392], [0.38515, 0.71687, 0.09708], [0.14307, 0.06061, 0.71410]]


def profile(primaries, gamma):
    def xyz(values):
        return b"XYZ \0\0\0\0" + struct.pack(">3i", *(round(value * 65536) for value in values))

    white, curve = xyz([0.9642, 1, 0.8249]), b"curv" + struct.pack(">IIH2x", 0, 1, round(gamma * 256))
    tags = {b"wtpt": white, b"rTRC": curve, b"gTRC": curve, b"bTRC": curve}
    tags |= dict(zip((b"rXYZ", b"gXYZ", b"bXYZ"), map(xyz, primaries), strict=True))
    table, body, start = struct.pack(">I", len(tags)), b"", 132 + 12 * len(tags)
    for name, value in tags.items():
        table += struct.pack(">4sII", name, start + len(body), len(value))
        body += value
    header = struct.pack(">I4xI12s12x4s28x12s48x", start + len(body), 0x02100000, b"mntrRGB XYZ ", b"acsp", white[8:])
    return header + table + body


def decoded(tmp_path, image, kind, size=32, **options):
    path = tmp_path / f"a.{kind}"
    path.write_bytes(pictures.encode(image, path.suffix, **options))
    return decode(str(path), size)


def difference(a, b):
    return np.abs(np.asarray(a, float) - np.asarray(b, float)).mean()


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("kind", ["jpg", "png", "tif", "webp", "heic", "avif"])
def test_every_orientation_is_turned_upright_once(tmp_path, kind, orientation):
    photo = pictures.photo(tmp_path / f"a.{kind}", seed=1, orientation=orientation)
    stored = pictures.picture(1)
    stored.getexif()[0x112] = orientation
    upright, image, facts = ImageOps.exif_transpose(stored), decode(str(photo), None), facts_of(photo)
    assert image.size == upright.size == (facts.width, facts.height)
    assert difference(image, upright) < 8
    assert difference(decode(str(photo), 32), upright.reduce(2)) < 8


@pytest.mark.parametrize("kind", ["jpg", "png", "tif", "webp", "heic"])
@pytest.mark.parametrize("space", [ADOBE_RGB, PROPHOTO])
def test_one_colour_in_any_space_gives_the_same_thumbnail(tmp_path, kind, space):
    colour = np.array([200, 80, 40])
    xyz = ((colour / 255 + 0.055) / 1.055) ** 2.4 @ SRGB_PRIMARIES
    stored = tuple(round(value) for value in (xyz @ np.linalg.inv(space[0])) ** (1 / space[1]) * 255)
    image = decoded(tmp_path, Image.new("RGB", (64, 48), stored), kind, icc_profile=profile(*space))
    assert difference(stored, colour) > 8
    assert difference(image, colour) < 3


@pytest.mark.parametrize(
    ("mode", "value", "kind", "expected"),
    [
        ("I;16", 32896, "tif", (128, 128, 128)),
        ("I;16B", 32896, "tif", (128, 128, 128)),
        ("I;16", 32896, "png", (128, 128, 128)),
        ("F", 0.5, "tif", (128, 128, 128)),
        ("L", 90, "jpg", (90, 90, 90)),
        ("1", 0, "tif", (0, 0, 0)),
        ("P", (200, 0, 0), "png", (200, 0, 0)),
        ("CMYK", (0, 255, 255, 0), "jpg", (255, 0, 0)),
        ("CMYK", (0, 255, 255, 0), "tif", (255, 0, 0)),
        ("LAB", (137, 128, 128), "tif", (128, 128, 128)),
        ("RGBA", (0, 0, 0, 0), "png", (255, 255, 255)),
        ("RGBA", (0, 0, 255, 128), "webp", (127, 127, 255)),
        ("LA", (0, 0), "png", (255, 255, 255)),
    ],
)
def test_every_kind_of_pixel_becomes_rgb(tmp_path, mode, value, kind, expected):
    image = decoded(tmp_path, Image.new(mode, (200, 100), value), kind)
    assert (image.mode, image.size) == ("RGB", (32, 16))
    assert difference(image, expected) < 2


def test_a_damaged_profile_is_ignored(tmp_path):
    assert difference(decoded(tmp_path, Image.new("RGB", (8, 8), "red"), "png", icc_profile=b"no"), (255, 0, 0)) == 0


@pytest.mark.parametrize(("stored", "expected"), [((20, 10), (20, 10)), ((3000, 2), (32, 1)), ((90, 180), (16, 32))])
def test_fits_the_size_and_never_enlarges(tmp_path, stored, expected):
    assert decoded(tmp_path, pictures.picture(size=stored), "jpg").size == expected


def test_a_panorama_past_pillows_own_limit_is_decoded(tmp_path):
    assert decoded(tmp_path, Image.new("L", (40_000, 4_600), 90), "jpg", 400).size == (400, 46)


def test_too_many_pixels_are_refused_from_the_header(tmp_path):
    data = bytearray(pictures.encode(pictures.picture(), ".png"))
    data[16:24] = struct.pack(">II", 50_000, 50_000)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    (tmp_path / "a.png").write_bytes(data)
    assert "too many pixels" in reading_of(tmp_path / "a.png").problems[0].reason
    with pytest.raises(MediaError, match="too many pixels"):
        decode(str(tmp_path / "a.png"), 32)


@pytest.mark.parametrize("kind", ["jpg", "png", "tif", "webp", "heic", "avif"])
def test_a_truncated_file_is_refused(tmp_path, kind):
    photo = pictures.photo(tmp_path / f"a.{kind}", size=(300, 200))
    photo.write_bytes(photo.read_bytes()[: photo.stat().st_size * 3 // 4])
    with pytest.raises(MediaError):
        decode(str(photo), 32)


def test_a_jpeg_that_lacks_only_its_end_marker_is_decoded(tmp_path):
    photo = pictures.photo(tmp_path / "a.jpg", seed=1)
    photo.write_bytes(photo.read_bytes()[:-2] + b"a phone's panorama data")
    assert difference(decode(str(photo), None), pictures.picture(1)) < 8


def test_a_raw_shows_its_preview_upright(tmp_path):
    pytest.importorskip("rawpy")
    preview = pictures.picture(1, (900, 600))
    raw = pictures.raw(tmp_path / "föhr.dng", preview=preview, orientation=6)
    assert difference(decode(str(raw), None), preview.transpose(Image.Transpose.ROTATE_270)) < 3
    assert (facts_of(raw).width, facts_of(raw).height) == (64, 96)


def test_a_raw_without_a_preview_is_developed(tmp_path):
    pytest.importorskip("rawpy")
    image = decode(str(pictures.raw(tmp_path / "a.dng", orientation=8)), 48)
    red, green, _ = image.getpixel((16, 24))
    assert image.size == (32, 48)
    assert red > green + 50


def test_a_jpeg_under_a_raws_name_is_decoded(tmp_path):
    assert decode(str(pictures.photo(tmp_path / "a.jpg").rename(tmp_path / "a.DNG")), None).size == (64, 48)


def test_without_rawpy_a_raw_is_refused_plainly(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "rawpy", None)
    with pytest.raises(MediaError, match="RAW files cannot be decoded"):
        decode(str(pictures.raw(tmp_path / "a.dng")), 48)


def test_threads_decode_alike(tmp_path):
    alone = decoded(tmp_path, pictures.picture(1, (400, 300)), "jpg", 100, icc_profile=profile(*PROPHOTO))
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: decode(str(tmp_path / "a.jpg"), 100).tobytes(), range(40))) == {alone.tobytes()}
