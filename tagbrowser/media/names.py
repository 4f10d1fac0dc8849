"""What a file's name says about it. Extensions are in lower case, without the dot."""

import re
import unicodedata

JPEG = frozenset({"jpg", "jpeg", "jpe", "jfif"})
HEIF = frozenset({"heic", "heif", "hif"})
RAW = frozenset(
    {"3fr", "arw", "cr2", "cr3", "crw", "dcr", "dng", "erf", "fff", "iiq", "kdc", "mef", "mos", "mrw"}
    | {"nef", "nrw", "orf", "pef", "raf", "raw", "rw2", "rwl", "sr2", "srf", "srw", "x3f"}
)
IMAGES = (
    JPEG | HEIF | RAW | {"png", "tif", "tiff", "webp", "avif", "bmp", "gif", "jp2", "j2k", "jpf", "jxl", "psb", "psd"}
)
EMBEDDABLE = JPEG | {"dng", "tif", "tiff", "png", "webp"}
SIDECAR, TAKEOUT, TRACK = "xmp", "json", "gpx"
VIDEOS = frozenset({"3gp", "avi", "m2ts", "m4v", "mkv", "mov", "mp4", "mpeg", "mpg", "mts", "mxf", "webm", "wmv"})

# Pixel phones name the halves of a pair PXL_….RAW-01.COVER.jpg and PXL_….RAW-02.ORIGINAL.dng.
_PIXEL = re.compile(r"pxl_\d{8}_\d{9}(?=(?:\.[\w-]+)+$)", re.IGNORECASE)
_NUMBERED = re.compile(r"(.*?)(\(\d+\))?")
_SCREENSHOT = re.compile(
    r"screen[ _-]?(shot|cap)|bildschirm|capture d|captura de|schermafbeelding|schermata|skärmavbild|zrzut ekranu"
    r"|снимок экрана|スクリーン|스크린샷|截",
    re.IGNORECASE,
)
_TAKEOUT_LENGTH = 46  # before the number and ".json"


def extension(name: str) -> str:
    _, dot, ending = name.rpartition(".")
    return ending.lower() if dot else ""


def stem(name: str) -> str:
    return name.rpartition(".")[0]


def shared_stem(name: str) -> str:
    """Return the part of a name that a RAW and its JPEG have in common."""
    return match[0] if name[:1] in "Pp" and (match := _PIXEL.match(name)) else stem(name)


def takeout_names(name: str) -> list[str]:
    """List the names that Google Takeout may give a picture's JSON file, the most specific first."""
    base, number = _NUMBERED.fullmatch(stem(name)).groups("")  # type: ignore[union-attr]
    # An edited copy has the original's, and a word for "edited" in the account's language after a hyphen.
    original, _, word = base.rpartition("-")
    stems = [(stem(name), ""), (base, number), *([(original, number)] if word.isalpha() and word.islower() else [])]
    ending = name[len(stem(name)) :]
    tails = (f"{ending}.supplemental-metadata", ending, "")
    return [f"{(start + tail)[:_TAKEOUT_LENGTH]}{number}.json" for start, number in stems for tail in tails]


def is_raw(name: str) -> bool:
    return extension(name) in RAW


def is_video(name: str) -> bool:
    return extension(name) in VIDEOS


def is_screenshot(name: str) -> bool:
    """Guess from its name whether a file that records no camera is a screenshot."""
    return extension(name) == "png" or says_screenshot(name)


def says_screenshot(text: str) -> bool:
    return bool(_SCREENSHOT.search(text))


def folded(name: str) -> str:
    """Return a form of a name that is equal for all names that Windows or macOS would take for the same."""
    return unicodedata.normalize("NFC", name).lower()


def ending(name: str, main: str) -> str:
    """Return what follows the stem in the name of one of an item's files: ".dng" or ".jpg.xmp". `main` is its first.

    A Live Photo's movie may have a stem of its own.
    """
    shared, base = shared_stem(main), stem(name) if extension(name) == SIDECAR else name
    if is_video(base):
        return name[len(stem(base)) :]
    return name[len(shared) :] if folded(name).startswith(folded(f"{shared}.")) else f".movie{name[len(base) :]}"
