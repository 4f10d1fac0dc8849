"""Turning words such as "vertical" or "black and white" into filters, where they describe the picture itself."""

import re

from tagbrowser.searching.query import Filter, Phrase

_PICTURE = r"(?:(?:photo(?:graph)?|picture|pic|image|shot|format|orientation|crop)s?)"
_GREY = r"(?:black[ -]and[ -]white|b[&/]w|monochrome|gr[ae]yscale)"
_SHAPE = r"(?:vertical|horizontal|square|panoram(?:a|as|ic))"
# "Town square" and "black and white cat" describe subjects, and must not match.
_MEANINGS = {
    Filter("tone", "bw"): rf"^{_GREY}$|in {_GREY}$|{_GREY}(?= (?:{_PICTURE}|{_SHAPE}|portraits?|landscapes?)\b)"
    r"|(?:in )?(?:b[&/]w|monochrome|gr[ae]yscale)",
    Filter("orientation", "vertical"): r"(?:in )?(?:verticals?|portrait(?= (?:format|orientation)))",
    Filter("orientation", "horizontal"): r"(?:in )?(?:horizontals?|landscape(?= (?:format|orientation)))",
    Filter("orientation", "panorama"): r"panoram(?:a|as|ic)",
    Filter("orientation", "square"): rf"^square|(?:in )?square(?= {_PICTURE}\b)",
}
_PATTERNS = {term: re.compile(rf"(?<!\S)(?:{words})(?!\S)", re.IGNORECASE) for term, words in _MEANINGS.items()}
_FRAMING = re.compile(rf"(?<!\S)(?:{_PICTURE}(?: of)?|^of)(?!\S)", re.IGNORECASE)


def split(phrase: Phrase) -> tuple[list[Filter], tuple[str, ...]]:
    """Split a phrase into the filters that it implies and the words that are left."""
    text, found = " ".join(phrase.pieces), list[Filter]()
    # Twice, since taking one out can leave another alone: "vertical black and white".
    for term, pattern in () if phrase.has_quotes else 2 * list(_PATTERNS.items()):
        if term not in found and pattern.search(text):
            text = " ".join(pattern.sub("", text).split())
            found.append(term)
    return found, tuple(_FRAMING.sub("", text).split()) if found else phrase.pieces
