import struct

import piexif
import pytest
from PIL import ImageOps

from tagbrowser.media.decode import decode
from tests import pictures
from tests.media.helpers import facts_of
from tests.media.test_decode import difference


def without_a_box(path, image, orientation, main=(), details=()):
    """The encoder would make a box of the orientation, so the tag gets its value afterwards."""
    block = piexif.dump({"0th": {0x112: 1, **dict(main)}, "Exif": dict(details)})
    data = pictures.encode(image, path.suffix, exif_block=block)
    upright, turned = (struct.pack(">HHIH", 0x112, 3, 1, value) for value in (1, orientation))
    assert upright in data and b"irot" not in data
    path.write_bytes(data.replace(upright, turned))
    return path


@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_turns_a_heic_that_has_no_box_for_it(tmp_path, orientation):
    stored = pictures.picture(1)
    photo = without_a_box(tmp_path / "a.heic", stored, orientation, {0x110: "Phone"})
    stored.getexif()[0x112] = orientation
    upright, facts = ImageOps.exif_transpose(stored), facts_of(photo)
    assert (facts.width, facts.height, facts.turn) == (*upright.size, orientation)
    assert difference(decode(str(photo), None), upright) < 8


@pytest.mark.parametrize("evidence", [{"details": {0xA002: 4000, 0xA003: 3000}}, {"main": {0x110: "Phone"}}])
def test_a_heic_that_was_converted_upright_is_not_turned_again(tmp_path, evidence):
    upright = pictures.picture(1, (48, 64))
    photo = without_a_box(tmp_path / "a.heic", upright, 6, **evidence)
    assert (facts_of(photo).width, facts_of(photo).turn) == (48, 1)
    assert difference(decode(str(photo), None), upright) < 8
