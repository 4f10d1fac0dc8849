from dataclasses import replace

import pytest

from tagbrowser.errors import ModelError
from tagbrowser.progress import UNWATCHED
from tagbrowser.vision.siglip import arithmetic, flaws, layout
from tests.vision.siglip.conftest import install


@pytest.fixture
def flawed(folder, source, monkeypatch):
    """With keys over the whole of a byte, as version 0.1.0 had them."""
    floats = arithmetic.floats
    with monkeypatch.context() as patch:
        patch.setattr(arithmetic, "floats", lambda x: floats(1 / 127 if x == 2 / arithmetic.PAIR_LIMIT else x))
        patch.setattr("tagbrowser.vision.siglip.prepare.MIN_COSINE", 0)
        install(folder, source, UNWATCHED)
    return folder


def test_a_sound_installation_is_not_suspected(installed, tmp_path):
    assert not (flaws.is_flawed(installed) or flaws.was_mended(installed) or flaws.is_flawed(tmp_path))


def test_a_flawed_one_is_known_until_a_new_one_is_whole_and_remembered_afterwards(flawed, source, tmp_path):
    with pytest.raises(ModelError):
        install(flawed, tmp_path, UNWATCHED)
    assert (flaws.is_flawed(flawed), flaws.was_mended(flawed)) == (True, False)
    for _ in range(2):
        install(flawed, source, UNWATCHED)
        assert (flaws.is_flawed(flawed), flaws.was_mended(flawed)) == (False, True)


def test_unsigned_weights_never_overflowed(flawed):
    manifest = layout.read_manifest(flawed)
    layout.write_manifest(flawed, replace(manifest, precision=dict.fromkeys(manifest.precision, "uint8")))
    assert not flaws.is_flawed(flawed)
