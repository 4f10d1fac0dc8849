"""The six low-level image descriptors of Hirota et al. (2012), section 3.2. Their distances are in `clustering`."""

import numpy as np
from PIL import Image

from tagbrowser.vision.descriptors.cedd import cedd
from tagbrowser.vision.descriptors.colour import colour_histogram, colour_layout, scalable_colour
from tagbrowser.vision.descriptors.edge_histogram import edge_histogram
from tagbrowser.vision.descriptors.tamura import tamura

# Texture depends on scale, so every picture is described at one size.
SIDE = 160


def describe(picture: Image.Image) -> np.ndarray:
    """Join the six descriptors in the order of `descriptor_layout`: (382,) float32, small enough for float16."""
    square = picture.convert("RGB").resize((SIDE, SIDE), Image.Resampling.BILINEAR)
    parts = (colour_histogram, colour_layout, scalable_colour, cedd, edge_histogram, tamura)
    return np.concatenate([part(square) for part in parts], dtype=np.float32)
