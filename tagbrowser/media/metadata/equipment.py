"""The exposure and the equipment, as cameras record them."""

import math


def positive(value: float | None) -> float | None:
    return value if value and value > 0 and math.isfinite(value) else None


def sensitivity(*candidates: float | None) -> float | None:
    """The oldest tag has 16 bits. At their limit it says only that the ISO was at least that."""
    return next((iso for iso in map(positive, candidates) if iso and iso != 65535), None)


def camera_name(make: str | None, model: str | None) -> str | None:
    """The model, with the brand in front unless it is there already: "NIKON CORPORATION" makes the "NIKON D70"."""
    brand = next(iter((make or "").replace(",", " ").split()), "")
    if not model or any(word.lower() in model.lower().split() for word in (make or "").split()):
        return model or make
    return model if model.lower().startswith(brand.lower()) else f"{brand} {model}"


def lens_name(text: str | None) -> str | None:
    """Cameras record dashes or zeros for a lens without contacts."""
    return text if text and text.strip("-0. mf/") else None
