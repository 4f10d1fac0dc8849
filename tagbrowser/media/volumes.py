"""Lists the drives that are plugged in, where each system mounts them."""

import string
import sys
from glob import glob


def mounted() -> list[str]:
    if sys.platform == "win32":
        return [f"{letter}:\\" for letter in string.ascii_uppercase[2:]]
    places = ["/Volumes/*"] if sys.platform == "darwin" else ["/media/*", "/media/*/*", "/run/media/*/*"]
    return sorted(path for place in places for path in glob(place))
