"""What goes into the bundle, and what stays out."""

import re
from importlib import metadata

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

# Reached only by code that tagbrowser never runs.
# Distributions disagree on the name of the library behind _bz2.
_UNUSED_MODULES = ("_bz2", "_curses", "readline", "tkinter", "PySide6.QtNetwork")
# imagecodecs loads each codec by name. These are the ones in use, of some sixty.
CODECS = tuple(
    f"imagecodecs._{name}" for name in ("brotli", "cms", "imcd", "jpegxl", "shared", "shared_cython", "tiff")
)
_UNUSED_FILES = re.compile(
    r"""
      PySide6/(Qt/)?translations/
    | plugins/(egldeviceintegrations|generic|xcbglintegrations|wayland-graphics-integration-client)/
    | plugins/platforms/(lib)?q(direct2d|eglfs|linuxfb|minimal|vkkhrdisplay|vnc)
    | plugins/imageformats/(?!(lib)?q(jpeg|svg)\.)      # Pillow decodes the photos
    | plugins/platforminputcontexts/libqtvirtualkeyboard
    | libQt6(EglFS|EglFs|Network|OpenGL|Qml|Quick) | opengl32sw\.dll
    | libonnxruntime\.so                                # for C programs; the Python module has its own copy
    | \.dist-info/(direct_url|uv_\w+)\.json             # these name the folder of the build
    """,
    re.VERBOSE,
)


def dependencies(name: str = "tagbrowser") -> dict[str, metadata.Distribution]:
    """A distribution and all that it needs on this system, by canonical name."""
    found: dict[str, metadata.Distribution] = {}
    waiting, seen = [(name, "")], set()
    while waiting:
        if (wanted := waiting.pop()) in seen:
            continue
        seen.add(wanted)
        found[canonicalize_name(wanted[0])] = distribution = metadata.distribution(wanted[0])
        for needed in map(Requirement, distribution.requires or ()):
            if needed.marker is None or needed.marker.evaluate({"extra": wanted[1]}):
                waiting += [(needed.name, extra) for extra in ("", *needed.extras)]
    return found


def excluded_modules() -> list[str]:
    """Libraries import pytest, rich and the like if they are there, so whatever is no dependency is named."""
    needed = dependencies().keys()
    owners = metadata.packages_distributions()
    strangers = [module for module, names in owners.items() if needed.isdisjoint(map(canonicalize_name, names))]
    return [*filter(str.isidentifier, strangers), *_UNUSED_MODULES]


def is_used(path: str) -> bool:
    """`path` is a file's place in the bundle."""
    return not _UNUSED_FILES.search(path.replace("\\", "/"))
