"""Where each of the six image descriptors lies in a photo's vector: `vision` writes it, `clustering` reads it."""

from itertools import accumulate

SIZES = {
    "colour_histogram": 64,
    "colour_layout": 12,
    "scalable_colour": 64,
    "cedd": 144,
    "edge_histogram": 80,
    "tamura": 18,
}
DIMENSIONS = sum(SIZES.values())
PARTS = {name: slice(stop - SIZES[name], stop) for name, stop in zip(SIZES, accumulate(SIZES.values()), strict=True)}
