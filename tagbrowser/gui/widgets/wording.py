"""Wording, and keeping users' text from being taken for markup."""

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
    """Never 100%: a suggestion is no fact."""
    return f"{min(probability, 0.99):.0%}"


def path_of(keyword: str) -> str:
    return " › ".join(keywords.levels(keyword))


def as_typed(keyword: str) -> str:
    """What `keywords.parse_typed` reads back as this keyword."""
    return " > ".join(f'"{part}"' if set(part) & set(",，、;>") else part for part in keywords.levels(keyword))


def tooltip(*lines: str) -> str:
    """Qt takes any tooltip that looks like HTML for HTML, so it always is."""
    return "<p style='white-space:pre'>" + "<br>".join(html.escape(line) for line in lines if line) + "</p>"


def literal(text: str) -> str:
    """For menus and buttons, where & marks a mnemonic."""
    return text.replace("&", "&&")
