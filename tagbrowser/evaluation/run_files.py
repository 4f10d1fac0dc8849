"""The JSON files that a run leaves."""

import json
from pathlib import Path
from typing import Any

from tagbrowser.core.files import read_text
from tagbrowser.errors import InputError

RESULTS, PHOTOS = "results.json", "photos.json"
_MAX_BYTES = 1_000_000_000


def read_json(path: Path, *needed: str) -> dict[str, Any]:
    try:
        found = json.loads(read_text(path, _MAX_BYTES))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}, line {getattr(error, 'lineno', 1)}: This is not JSON.") from error
    if not isinstance(found, dict) or not all(isinstance(found.get(name), dict | list | str) for name in needed):
        raise InputError(f"{path} was not written by a run of this version. Run the evaluation again.")
    return found
