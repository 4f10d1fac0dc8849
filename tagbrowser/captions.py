"""Exposure as photographers write it."""

from tagbrowser.records import EXPOSURE_FIELDS, Exposure, Range

_FORMS = {"iso": "ISO {}", "time": "{} s", "f_number": "f/{}", "focal_length": "{} mm"}


def _number(field: str, value: float) -> str:
    if field == "time" and 0 < value < 0.3:
        return f"1/{1 / value:.0f}"
    return f"{value:.0f}" if value >= 10 else f"{round(value, 1):g}"


def fact(field: str, value: float) -> str:
    return _FORMS[field].format(_number(field, value))


def exposure(recorded: Exposure) -> list[str]:
    return [fact(field, value) for field in EXPOSURE_FIELDS if (value := getattr(recorded, field))]


def guess(field: str, estimate: Range) -> str:
    """The range, such as "ISO 100–400". The caller marks it as an estimate."""
    return _FORMS[field].format("–".join(dict.fromkeys(_number(field, end) for end in (estimate.low, estimate.high))))
