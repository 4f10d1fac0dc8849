import numpy as np
import pytest
from PIL import Image

from tagbrowser.media.decode import decode
from tests import pictures


@pytest.mark.parametrize("mode", ["RGB", "L"])
@pytest.mark.parametrize("size", [1300, 613, 170])
def test_a_sharp_decoding_is_pillows_lanczos_from_the_full_size(tmp_path, mode, size):
    scene = np.array(pictures.scene(1).resize((1301, 1003)))
    scene[:200], scene[200:400] = 0, 255  # the full range must stay
    Image.fromarray(scene).convert(mode).save(path := tmp_path / "a.png", compress_level=0)
    found = decode(str(path), size, sharp=True)
    expected = Image.open(path).resize(found.size, Image.Resampling.LANCZOS).convert("RGB")
    assert found.width == size and np.abs(np.array(found, int) - expected).mean() < 0.5
    assert (found.getpixel((5, 5)), found.getpixel((5, found.height * 3 // 10))) == ((0,) * 3, (255,) * 3)
