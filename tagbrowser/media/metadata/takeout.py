"""The JSON files that Google Takeout puts beside photos."""

import json
from datetime import UTC, datetime

from tagbrowser.core import fields
from tagbrowser.core.fields import FIELDS
from tagbrowser.errors import MediaError
from tagbrowser.media.files import read_sidecar


def stated(path: str) -> dict[str, str]:
    """Nothing, if it is some other program's JSON."""
    try:
        record = json.loads(read_sidecar(path))
        moment = int(record["photoTakenTime"]["timestamp"])
        places = (record.get(name) or {} for name in ("geoData", "geoDataExif"))
        positions = (fields.position(place.get("latitude"), place.get("longitude")) for place in places)
        found = {
            "taken": f"{datetime.fromtimestamp(moment, UTC):%Y-%m-%dT%H:%M:%S}Z" if moment > 0 else None,
            "caption": fields.spelled(FIELDS["caption"], [record.get("description") or ""]),
            "people": fields.spelled(FIELDS["people"], [person["name"] for person in record.get("people") or ()]),
            "position": next(filter(None, positions), None),
        }
    except (MediaError, ValueError, LookupError, TypeError, AttributeError, OverflowError, OSError, RecursionError):
        return {}
    return {name: value for name, value in found.items() if value}
