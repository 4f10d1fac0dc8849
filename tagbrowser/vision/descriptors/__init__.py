"""The six low-level image descriptors of Hirota et al. (2012), section 3.2. Their distances are in `clustering`."""

import numpy as np
from PIL import Image

from tagbrowser.descriptor_layout import DIMENSIONS, SIZES
from tagbrowser.vision.descriptors.cedd import cedd
from tagbrowser.vision.descriptors.colour_histogram import colour_histogram
from tagbrowser.vision.descriptors.colour_layout import colour_layout
from tagbrowser.vision.descriptors.edge_histogram import edge_histogram
from tagbrowser.vision.descriptors.scalable_colour import scalable_colour
from tagbrowser.vision.descriptors.tamura import tamura

__all__ = ["DIMENSIONS", "SIZES", "describe"]

# Texture depends on scale, so every picture is described at one size.
SIDE = 160


def describe(picture: Image.Image) -> np.ndarray:
    """The six descriptors end to end, in the order of SIZES: (382,) float32, small enough to keep as float16."""
    square = picture.convert("RGB").resize((SIDE, SIDE), Image.Resampling.BILINEAR)
    parts = (colour_histogram, colour_layout, scalable_colour, cedd, edge_histogram, tamura)
    return np.concatenate([part(square) for part in parts], dtype=np.float32)
