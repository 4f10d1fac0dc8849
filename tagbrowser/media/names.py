"""What a file's name says about it. Extensions are in lower case, without the dot."""

import unicodedata

JPEG = frozenset({"jpg", "jpeg", "jpe", "jfif"})
HEIF = frozenset({"heic", "heif", "hif"})
RAW = frozenset(
    {"3fr", "arw", "cr2", "cr3", "crw", "dcr", "dng", "erf", "fff", "iiq", "kdc", "mef", "mos", "mrw"}
    | {"nef", "nrw", "orf", "pef", "raf", "raw", "rw2", "rwl", "sr2", "srf", "srw", "x3f"}
)
IMAGES = JPEG | HEIF | RAW | {"png", "tif", "tiff", "webp", "avif"}
SIDECAR = "xmp"
VIDEOS = frozenset({"3gp", "avi", "m2ts", "m4v", "mkv", "mov", "mp4", "mpeg", "mpg", "mts", "mxf", "webm", "wmv"})
OTHER_PICTURES = frozenset({"bmp", "gif", "jp2", "jxl", "psb", "psd"})


def extension(name: str) -> str:
    _, dot, ending = name.rpartition(".")
    return ending.lower() if dot else ""


def stem(name: str) -> str:
    return name.rpartition(".")[0]


def is_raw(name: str) -> bool:
    return extension(name) in RAW


def folded(name: str) -> str:
    """The same for names that Windows or macOS would take for one."""
    return unicodedata.normalize("NFC", name).lower()
