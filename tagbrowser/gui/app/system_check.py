"""Checks for the libraries and display that Qt needs on Linux. Qt would abort the process without them."""

import ctypes
import os
import shutil
import sys
from collections.abc import Callable, Mapping

# The library, then its package for apt, dnf and pacman.
_ALWAYS = {
    "libEGL.so.1": ("libegl1", "libglvnd-egl", "libglvnd"),
    "libGL.so.1": ("libgl1", "libglvnd-glx", "libglvnd"),
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2", "glib2"),
    "libdbus-1.so.3": ("libdbus-1-3", "dbus-libs", "dbus"),
    "libfontconfig.so.1": ("libfontconfig1", "fontconfig", "fontconfig"),
    "libxkbcommon.so.0": ("libxkbcommon0", "libxkbcommon", "libxkbcommon"),
}
_FOR_X11 = {
    "libX11-xcb.so.1": ("libx11-xcb1", "libX11-xcb", "libx11"),
    "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor", "xcb-util-cursor"),
    "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm", "xcb-util-wm"),
    "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms", "xcb-util-keysyms"),
    "libxcb-randr.so.0": ("libxcb-randr0", "libxcb", "libxcb"),
    "libxcb-shape.so.0": ("libxcb-shape0", "libxcb", "libxcb"),
    "libxcb-sync.so.1": ("libxcb-sync1", "libxcb", "libxcb"),
    "libxcb-xfixes.so.0": ("libxcb-xfixes0", "libxcb", "libxcb"),
    "libxkbcommon-x11.so.0": ("libxkbcommon-x11-0", "libxkbcommon-x11", "libxkbcommon-x11"),
}
_INSTALLERS = ("apt install", "dnf install", "pacman -S")


def _can_load(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def obstacle(environment: Mapping[str, str] = os.environ, can_load: Callable[[str], bool] = _can_load) -> str | None:
    """Explain why the window cannot open and what to do, or return None if it can."""
    if sys.platform != "linux":
        return None
    guess = "wayland" if environment.get("WAYLAND_DISPLAY") and not environment.get("DISPLAY") else "xcb"
    uses_x11 = (environment.get("QT_QPA_PLATFORM") or guess).startswith("xcb")
    needed = _ALWAYS | _FOR_X11 if uses_x11 else _ALWAYS
    if missing := [packages for library, packages in needed.items() if not can_load(library)]:
        at = next((at for at, command in enumerate(_INSTALLERS) if shutil.which(command.split()[0])), 0)
        names = " ".join(dict.fromkeys(packages[at] for packages in missing))
        return f"The window needs missing system libraries. Install them:\n  sudo {_INSTALLERS[at]} {names}"
    if uses_x11 and not environment.get("DISPLAY"):
        return "There is no display to open the window on. `tagbrowser --help` lists the commands that need none."
    return None
