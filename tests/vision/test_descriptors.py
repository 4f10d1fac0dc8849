"""Each descriptor on pictures whose answer is known."""

import numpy as np
import pytest
from PIL import Image
from scipy.fft import dctn

from tagbrowser.descriptor_layout import DIMENSIONS, PARTS
from tagbrowser.vision.descriptors import SIDE, describe
from tagbrowser.vision.descriptors.cedd import TEXTURES
from tagbrowser.vision.descriptors.edge_histogram import edge_histogram
from tagbrowser.vision.descriptors.tamura import coarseness, contrast

Y, X = np.mgrid[:SIDE, :SIDE]


def part(name, picture):
    return describe(picture)[PARTS[name]]


def flat(colour):
    return Image.new("RGB", (SIDE, SIDE), colour)


def grey(levels):
    return Image.fromarray(np.asarray(levels, dtype=np.uint8)).convert("RGB")


def halves(left, right):
    picture = flat(right)
    picture.paste(left, (0, 0, SIDE // 2, SIDE))
    return picture


def blocks(quarters, count, pixels=1):
    """`count` x `count` blocks, each made of the four grey levels in `quarters`."""
    return grey(np.kron(np.tile(np.reshape(quarters, (2, 2)), (count, count)), np.ones((pixels, pixels))))


EDGES = {
    "vertical": [200, 0, 200, 0],
    "horizontal": [200, 200, 0, 0],
    "45°": [200, 100, 100, 0],
    "135°": [100, 200, 0, 100],
    "no direction": [200, 0, 0, 200],
}


@pytest.mark.parametrize(("mode", "size"), [("RGB", (1, 1)), ("L", (3, 500)), ("RGBA", (640, 480)), ("CMYK", (9, 9))])
def test_any_picture_gives_a_vector_that_float16_holds(mode, size):
    noise = np.random.default_rng(0).integers(0, 256, (*size, 3), dtype=np.uint8)
    vector = describe(Image.fromarray(noise).convert(mode))
    assert vector.shape == (DIMENSIONS,)
    assert vector.astype(np.float16) == pytest.approx(vector, abs=1e-3)


def test_colour_histogram():
    histogram = part("colour_histogram", halves("red", "blue"))
    assert {at: histogram[at] for at in np.flatnonzero(histogram)} == {48: 0.5, 3: 0.5}


def test_colour_layout_of_one_colour_is_that_colour():
    assert part("colour_layout", flat("red")) == pytest.approx([0.299, *[0] * 5, -0.1687, 0, 0, 0.5, 0, 0], abs=1e-4)


def test_colour_layout_is_the_start_of_the_cosine_transform():
    miniature = np.random.default_rng(0).integers(0, 256, (8, 8))
    full = dctn(miniature / 255, norm="ortho") / 8
    zigzag = [full[0, 0], full[0, 1], full[1, 0], full[2, 0], full[1, 1], full[0, 2]]
    assert part("colour_layout", grey(np.kron(miniature, np.ones((20, 20)))))[:6] == pytest.approx(zigzag, abs=1e-6)


def test_scalable_colour_of_black():
    # One full bin, the first: it is in the first coefficient of each level of hue, and both of saturation and value.
    expected = np.zeros((16, 4))
    expected[[0, 1, 2, 4, 8]] = np.array([[16], [16], [8], [4], [2]]) ** -0.5 / 4
    assert part("scalable_colour", flat("black")) == pytest.approx(expected.ravel())


def test_only_the_layout_knows_where_colours_are():
    one, other = describe(halves("red", "blue")), describe(halves("blue", "red"))
    assert one[PARTS["scalable_colour"]] == pytest.approx(other[PARTS["scalable_colour"]])
    assert one[PARTS["colour_layout"]][1] == pytest.approx(-other[PARTS["colour_layout"]][1])
    assert one[PARTS["colour_layout"]][1] > 0


@pytest.mark.parametrize(
    ("colour", "bin"),
    [("white", 0), ("#808080", 1), ("black", 2), ("red", 4), ("#c0ffc0", 12), ("cyan", 16), ("#00004b", 20)],
)
def test_cedd_of_one_colour(colour, bin):
    histogram = part("cedd", flat(colour))
    assert histogram[bin] > 0.8
    assert histogram[:24].sum() == pytest.approx(1)


@pytest.mark.parametrize("kind", EDGES)
def test_cedd_of_one_texture(kind):
    by_texture = part("cedd", blocks(EDGES[kind], 40, pixels=2)).reshape(6, 24).sum(axis=1)
    assert by_texture[TEXTURES.index(kind)] == pytest.approx(1)


@pytest.mark.parametrize("kind", EDGES)
def test_edge_histogram_finds_the_kind_and_the_place(kind):
    picture = Image.new("RGB", (64, 64))
    picture.paste(blocks(EDGES[kind], 8), (32, 16))
    expected = np.zeros((4, 4, 5))
    expected[1, 2, list(EDGES).index(kind)] = 1
    assert edge_histogram(picture) == pytest.approx(expected.ravel())


def test_edge_histogram_ignores_faint_edges():
    assert not edge_histogram(blocks([105, 100, 105, 100], 32)).any()


def test_coarseness_grows_with_the_grain():
    boards = [coarseness((X // size + Y // size) % 2 * 255.0) for size in (1, 4, 16)]
    assert boards[0] == 1
    assert boards[0] < boards[1] < boards[2]


def test_coarseness_equals_a_loop_over_the_pixels():
    levels = np.random.default_rng(0).integers(0, 256, (40, 38)).astype(float)

    def difference(y, x, size):
        rows, columns = slice(y - size // 2, y - size // 2 + size), slice(x - size // 2, x - size // 2 + size)
        across = levels[rows, x : x + size].mean() - levels[rows, x - size : x].mean()
        down = levels[y : y + size, columns].mean() - levels[y - size : y, columns].mean()
        return max(abs(across), abs(down)), size

    sizes = [max(difference(y, x, size) for size in (1, 2, 4, 8, 16))[1] for y in range(16, 24) for x in range(16, 22)]
    assert coarseness(levels) == pytest.approx(np.mean(sizes))


def test_contrast():
    assert contrast(np.array([0.0, 255.0])) == 127.5  # its kurtosis is 1
    assert list(part("tamura", flat("grey"))[1:]) == [0] * 17


@pytest.mark.parametrize(("along", "bin"), [(Y, 0), (X + Y, 4), (X, 8), (X - Y, 12)])
def test_directionality_of_stripes(along, bin):
    assert part("tamura", grey(along // 8 % 2 * 255))[2 + bin] == 1
