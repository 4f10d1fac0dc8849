"""Seeded mutation fuzzing: whatever the bytes, the outcome is a reading, a plain refusal or a reversible write."""

import random
from contextlib import suppress

import pytest

from tagbrowser.errors import MediaError
from tagbrowser.media.decode import decode
from tagbrowser.media.files import Span
from tagbrowser.media.formats import jpeg, splices
from tests import pictures
from tests.media.helpers import embedded, plan, reading_of

WANTED = ("Places|Mull", "sea")

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:PIL")


def mutations(data, count):
    pick = random.Random(1)
    for _ in range(count):
        damaged = bytearray(data)
        for _ in range(pick.randint(1, 3)):
            at = pick.randrange(len(damaged))
            new = pick.choice([b"", b"\0", b"\xff", b"\xff" * 4, b"\x80\x04", pick.randbytes(1), pick.randbytes(2)])
            damaged[at : at + pick.choice([len(new), len(new), 1])] = new
        yield bytes(damaged[: pick.choice([None, None, None, at])])


def untouchable(data):
    found = jpeg.segments(Span.of(data))
    others = [s for s in found if not any(map(s.is_a, (jpeg.XMP, jpeg.PHOTOSHOP, jpeg.MPF)))]
    return [data[s.start : s.stop] for s in others], data[found[-1].stop :]


@pytest.mark.parametrize(
    "kind", ["jpg", "png", "tif", "webp", "heic", "avif", "dng", "gif", "bmp", "jp2", "jxl", "psd"]
)
def test_a_damaged_file_is_listed_and_either_decoded_or_refused(tmp_path, kind):
    path = tmp_path / f"a.{kind}"
    if kind == "dng":
        pictures.raw(path, size=(8, 8), preview=pictures.picture(size=(8, 8)))
    elif kind in ("gif", "bmp", "jp2", "jxl", "psd"):
        pictures.other_format(path, pictures.picture(size=(8, 8)))
    else:
        pictures.photo(path, ["a|b"], size=(8, 8), iso=100, gps=(1, 2), orientation=6)
    for data in mutations(path.read_bytes(), 150):
        path.write_bytes(data)
        reading = reading_of(path)
        assert reading.fingerprint or reading.problems
        if (reading.stored.width or 0) * (reading.stored.height or 0) < 10**6:
            with suppress(MediaError):
                assert decode(str(path), 4).mode == "RGB"


def test_a_damaged_jpeg_is_either_refused_or_changed_reversibly():
    legacy = pictures.iptc(["föhr"], encoding="cp1252", marked=False, caption="Größe", digest=True)
    original = pictures.with_segments(pictures.encode(pictures.picture(size=(8, 8))), legacy)
    written = 0
    for data in mutations(original, 1500):
        try:
            after, changes = embedded(data, WANTED)
        except MediaError:
            continue
        assert untouchable(after) == untouchable(data)
        assert (
            splices.restored(
                after, [splices.restore_record(data, (splices.digest(data), splices.digest(after)), changes)]
            )
            == data
        )
        written += 1
    assert 100 < written < 1400


@pytest.mark.parametrize("kind", ["png", "tif", "webp"])
def test_other_damaged_files_get_a_sidecar_or_are_changed_reversibly(tmp_path, kind):
    path, written = pictures.photo(tmp_path / f"a.{kind}", ["a|b"], size=(8, 8), iso=100), 0
    for data in mutations(path.read_bytes(), 300):
        path.write_bytes(data)
        for planned in (each for each in plan(reading_of(path), WANTED, embed_all=True) if each.restore):
            assert splices.restored(planned.content, [planned.restore]) == data
            written += 1
    assert 5 < written < 290
