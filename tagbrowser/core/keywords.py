"""What a keyword is: a path of levels joined by `|`, such as `Places|Scotland`."""

import re
import unicodedata
from collections.abc import Collection, Container, Iterable
from functools import lru_cache

from tagbrowser.errors import InputError

SEPARATOR = "|"
MAX_LENGTH = 1000
MAX_LEVELS = 32

# White space, and what XML cannot hold.
_BLANK = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]+")
_TYPED_TOKEN = re.compile(r'\s*["“„](?P<quoted>[^"“”]*)["”“]\s*(?=[,，、;\n|>]|$)|[^,，、;\n|>]+|[,，、;\n|>]')


def clean(text: str) -> str:
    """Normalise a keyword: composed Unicode, single spaces, no empty levels. The result may be empty."""
    parts = (_BLANK.sub(" ", part).strip() for part in unicodedata.normalize("NFC", text).split(SEPARATOR))
    return SEPARATOR.join(part for part in parts if part)


def checked(text: str) -> str:
    """Clean a keyword, and raise `InputError` if it is empty or past the limits."""
    keyword = clean(text)
    if not keyword:
        raise InputError("A keyword cannot be empty.")
    if len(keyword) > MAX_LENGTH:
        raise InputError(f"The keyword “{keyword[:30]}…” is longer than {MAX_LENGTH:,} characters.")
    if keyword.count(SEPARATOR) >= MAX_LEVELS:
        raise InputError(f"The keyword “{keyword[:30]}…” has more than {MAX_LEVELS} levels.")
    return keyword


def levels(keyword: str) -> list[str]:
    return keyword.split(SEPARATOR)


def all_levels(keywords: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(level for keyword in keywords for level in levels(keyword)))


def leaf(keyword: str) -> str:
    return keyword.rpartition(SEPARATOR)[2]


def ancestors(keyword: str) -> list[str]:
    """Return the paths above a keyword: `a|b|c` gives `a` and `a|b`."""
    parts = levels(keyword)
    return [SEPARATOR.join(parts[:depth]) for depth in range(1, len(parts))]


@lru_cache(maxsize=20_000)
def lineage(keyword: str) -> tuple[str, ...]:
    return keyword, *ancestors(keyword)


def is_within(keyword: str, branch: str) -> bool:
    return keyword == branch or keyword.startswith(branch + SEPARATOR)


def resolve(typed: str, paths: Collection[str]) -> str:
    """Return the one of `paths` that ends with `typed`, as `Places|Mull` does with `Mull`, or else `typed` itself."""
    endings = [] if typed in paths else [path for path in paths if path.endswith(SEPARATOR + typed)]
    return endings[0] if len(endings) == 1 else typed


def is_housekeeping(keyword: str) -> bool:
    """Tell whether this is one of darktable's own tags, which stay in files but are never shown or learned from."""
    return keyword.startswith("darktable" + SEPARATOR)


def implied_by(keyword: str) -> set[str]:
    """Return the keywords that a path implies: its ancestors, and each of its levels as a flat keyword."""
    return {*ancestors(keyword), *levels(keyword)} if SEPARATOR in keyword else set()


def implied(keywords: Iterable[str]) -> set[str]:
    return {other for keyword in keywords for other in implied_by(keyword)}


def collapse(keywords: Iterable[str], listed: Container[str] = ()) -> tuple[str, ...]:
    """Drop repeats and whatever another keyword implies, unless it is `listed` on its own. The order is kept."""
    unique = dict.fromkeys(keywords)
    parts = implied(unique)
    return tuple(keyword for keyword in unique if keyword not in parts or keyword in listed)


def parse_typed(text: str) -> list[str]:
    """Parse typed keywords: commas separate them, quotes keep a level whole, and `>` or `|` separates levels."""
    typed = [""]
    for match in _TYPED_TOKEN.finditer(text):
        token = match[0]
        if match["quoted"] is not None:
            typed[-1] += match["quoted"]
        elif token.lstrip().startswith(('"', "“", "„")) and not re.search('["”“]', token.lstrip()[1:]):
            raise InputError(f"The quote before {token.strip()[1:]} is not closed.")
        elif token in ",，、;\n":
            typed.append("")
        else:
            typed[-1] += SEPARATOR if token == ">" else token
    return list(dict.fromkeys(checked(keyword) for keyword in typed if clean(keyword)))


def as_typed(keyword: str, between: str = " > ") -> str:
    """Write a keyword so that `parse_typed` reads it back."""
    return between.join(f'"{part}"' if set(part) & set(",，、;>") else part for part in levels(keyword))


def in_tree_order(paths: Iterable[str]) -> list[str]:
    """Sort paths with each parent just before its children, and siblings by name."""
    return sorted(paths, key=lambda path: [(level.casefold(), level) for level in levels(path)])
