"""Cleans up the exposure values and equipment names that cameras record."""

import math


def positive(value: float | None) -> float | None:
    return value if value and value > 0 and math.isfinite(value) else None


def sensitivity(*candidates: float | None) -> float | None:
    """Return the first usable ISO. 65535 is skipped: in the old 16-bit tag it means only "at least that"."""
    return next((iso for iso in map(positive, candidates) if iso and iso != 65535), None)


def camera_name(make: str | None, model: str | None) -> str | None:
    """Put the brand before the model, unless it is there already: "NIKON CORPORATION" makes the "NIKON D70"."""
    brand = next(iter((make or "").replace(",", " ").split()), "")
    if not model or any(word.lower() in model.lower().split() for word in (make or "").split()):
        return model or make
    return model if model.lower().startswith(brand.lower()) else f"{brand} {model}"


def lens_name(text: str | None) -> str | None:
    """Return the name, or None for the dashes or zeros that cameras record for a lens without contacts."""
    return text if text and text.strip("-0. mf/") else None
