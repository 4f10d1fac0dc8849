import struct

import imagecodecs
import numpy as np
import piexif
import pytest
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from tagbrowser.media import colour_spaces
from tagbrowser.media.decode import decode
from tagbrowser.media.formats.ifds import Exif
from tests import pictures
from tests.media.test_decode import ADOBE_RGB, PROPHOTO, decoded, difference, profile

GREEN = Image.new("RGB", (64, 48), (90, 170, 60))


def marked(space, index):
    details = {piexif.ExifIFD.ColorSpace: space}
    return piexif.dump({"Exif": details, "Interop": {piexif.InteropIFD.InteroperabilityIndex: index}})


@pytest.fixture
def adobe_green(tmp_path):
    found = decoded(tmp_path, GREEN, "png", icc_profile=profile(*ADOBE_RGB)).getpixel((0, 0))
    assert difference(found, GREEN) > 8
    return found


@pytest.mark.parametrize(
    ("space", "index", "is_adobe"), [(65535, "R03", True), (2, "R98", True), (1, "R03", False), (65535, "R98", False)]
)
def test_exif_can_name_adobe_rgb(tmp_path, adobe_green, space, index, is_adobe):
    image = decoded(tmp_path, GREEN, "jpg", exif_block=marked(space, index))
    assert difference(image, adobe_green if is_adobe else GREEN.getpixel((0, 0))) < 3


def test_an_embedded_profile_comes_before_exif(tmp_path):
    alone = decoded(tmp_path, GREEN, "jpg", icc_profile=profile(*PROPHOTO))
    both = decoded(tmp_path, GREEN, "jpg", icc_profile=profile(*PROPHOTO), exif_block=marked(65535, "R03"))
    assert difference(alone, both) == 0


def test_a_raws_preview_is_in_the_space_that_the_raw_names(tmp_path, adobe_green):
    pytest.importorskip("rawpy")
    raw = pictures.raw(tmp_path / "a.dng", preview=GREEN.resize((900, 600)))
    as_shot_neutral, preview_space = struct.pack("<HHI", 50728, 3, 3), struct.pack("<HHII", 50970, 4, 1, 3)
    data = raw.read_bytes()
    at = data.rindex(as_shot_neutral)
    raw.write_bytes(data[:at] + preview_space + data[at + 12 :])
    assert difference(decode(str(raw), 700), adobe_green) < 3


@pytest.mark.parametrize("space", [1, 2])
def test_nikon_names_the_space_in_its_maker_note(space):
    note = b"Nikon\0\2\x10\0\0II*\0" + struct.pack("<IHHHIII", 8, 1, 0x1E, 3, 1, space, 0)
    exif = Exif.parse(piexif.dump({"Exif": {piexif.ExifIFD.MakerNote: note}}))
    assert (colour_spaces.of_preview(exif) is not None) == (space == 2)


def chunks(**values):
    info = PngInfo()
    for name, numbers in values.items():
        info.add(name.encode(), b"\0" if name == "sRGB" else struct.pack(f">{len(numbers)}I", *numbers))
    return info


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "L", "P"])
@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ({"gAMA": [100_000]}, 137),
        ({"gAMA": [55_556]}, 81),
        ({"gAMA": [45_455]}, 64),
        ({"gAMA": [0], "cHRM": [0] * 8}, 64),
        ({"gAMA": [100_000], "sRGB": []}, 64),
    ],
)
def test_a_pngs_gamma_is_heeded(tmp_path, mode, said, expected):
    image = decoded(tmp_path, Image.new("L", (8, 8), 64).convert(mode), "png", pnginfo=chunks(**said))
    assert difference(image, expected) < 2


def test_a_pngs_primaries_are_heeded(tmp_path, adobe_green):
    said = chunks(gAMA=[45_471], cHRM=[31_270, 32_900, 64_000, 33_000, 21_000, 71_000, 15_000, 6_000])
    assert difference(decoded(tmp_path, GREEN, "png", pnginfo=said), adobe_green) < 2


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("extra", [0, 1])
@pytest.mark.parametrize("bits", [8, 16])
def test_a_lab_tiff_has_its_colour(tmp_path, order, extra, bits):
    lab = np.multiply([153, -30, 40, 255][: 3 + extra], 2 ** (bits - 8)).astype(f"u{bits // 8}")
    data = imagecodecs.tiff_encode(np.tile(lab, (6, 8, 1)), photometric="rgb", planarconfig="contig", byteorder=order)
    rgb, cielab = (struct.pack(order + "HHIH", 262, 3, 1, kind) for kind in (2, 8))
    (tmp_path / "a.tif").write_bytes(data.replace(rgb, cielab))
    assert difference(decode(str(tmp_path / "a.tif"), None), (106, 158, 69)) < 2
