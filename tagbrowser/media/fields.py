"""The keyword fields of one file, and what they amount to."""

from collections.abc import Iterable, Sequence
from itertools import islice

from tagbrowser import keywords
from tagbrowser.errors import InputError, MediaError
from tagbrowser.media import iptc
from tagbrowser.media.limits import MAX_KEYWORDS
from tagbrowser.media.xmp import DC, LIGHTROOM, Properties

FLAT = DC + "subject"
PATHS = LIGHTROOM + "hierarchicalSubject"
# Windows has written its namespace both ways.
WINDOWS = ("{http://ns.microsoft.com/photo/1.0/}", "{http://ns.microsoft.com/photo/1.0}")
SLASHED = ("{http://www.digikam.org/ns/1.0/}TagsList", *(space + "LastKeywordXMP" for space in WINDOWS))


def cleaned(texts: Sequence[str]) -> list[str]:
    if len(texts) > MAX_KEYWORDS:
        raise MediaError(f"There are more than {MAX_KEYWORDS:,} keywords.")
    try:
        # Cut first, so that a megabyte of text is refused without working through it.
        starts = (text.strip()[: 8 * keywords.MAX_LENGTH] for text in texts)
        return [keywords.checked(text) for text in starts if keywords.clean(text)]
    except InputError as error:
        raise MediaError(str(error)) from None


def levels(paths: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(level for path in paths for level in keywords.levels(path)))


def slashed(path: str) -> str:
    return path.replace(keywords.SEPARATOR, "/")


def from_xmp(properties: Properties) -> list[str] | None:
    """The fields together, housekeeping included. None if there is no keyword field, even an empty one."""
    found = [properties.items(name) for name in (PATHS, FLAT, *SLASHED)]
    if all(items is None for items in found):
        return None
    paths, flat, *others = (cleaned(items or ()) for items in found)
    # A slash may be part of a name, as in AC/DC. The other fields tell.
    known = {slashed(path) for path in paths + flat}
    unknown = [path for items in others for path in items if slashed(path) not in known]
    paths += cleaned([path.replace("/", keywords.SEPARATOR) for path in unknown])
    # The flat parts of darktable's tags go, but "exported" listed as a path of its own is the owner's word.
    noise = set(levels(filter(keywords.is_housekeeping, paths + flat)))
    return paths + [word for word in flat if word not in noise]


def after_iptc_edit(before: Sequence[str], words: Sequence[str]) -> list[str]:
    """IPTC decides which keywords there are. XMP still knows their hierarchy, and their text past 64 bytes."""
    present = {iptc.cut(word) for word in words}
    kept = [path for path in before if keywords.is_housekeeping(path) or iptc.cut(keywords.leaf(path)) in present]
    known = {iptc.cut(level) for level in levels(kept)}
    return kept + [word for word in words if iptc.cut(word) not in known]


def shown(found: Iterable[str] | None) -> tuple[str, ...] | None:
    return None if found is None else keywords.collapse(k for k in found if not keywords.is_housekeeping(k))


def without_noise(words: Iterable[str], found: Iterable[str]) -> tuple[str, ...]:
    """The words of a flat field, less what is no keyword and the flat parts of darktable's tags in `found`."""
    noise = set(levels(filter(keywords.is_housekeeping, found)))
    fit = (keywords.clean(word) for word in islice(words, MAX_KEYWORDS) if len(word) <= keywords.MAX_LENGTH)
    return tuple(word for word in fit if word and word not in noise and keywords.SEPARATOR not in word)


def subject(properties: Properties) -> tuple[str, ...]:
    return without_noise(properties.items(FLAT) or (), from_xmp(properties) or ())
