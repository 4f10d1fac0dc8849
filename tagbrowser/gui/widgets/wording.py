"""Formatting values as text, and escaping users' text so that Qt does not take it for markup."""

import html
import math

from tagbrowser.core import keywords


def size(count: int) -> str:
    return f"{count / 1e9:.1f} GB" if count >= 1e9 else f"{count / 1e6:.0f} MB"


def duration(seconds: float) -> str:
    if seconds < 55:
        return f"{5 * math.ceil(seconds / 5)} s"
    minutes = round(seconds / 60)
    return f"{minutes} min" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


def percent(probability: float) -> str:
    """Format a probability. It is capped at 99%, since a suggestion is never certain."""
    return f"{min(probability, 0.99):.0%}"


def path_of(keyword: str) -> str:
    return " › ".join(keywords.levels(keyword))


def tooltip(*lines: str) -> str:
    """Make a tooltip of escaped lines. It is always HTML, because Qt would otherwise guess whether it is."""
    return "<p style='white-space:pre'>" + "<br>".join(html.escape(line) for line in lines if line) + "</p>"


def literal(text: str) -> str:
    """Escape text for a menu or button, where & marks a mnemonic."""
    return text.replace("&", "&&")
