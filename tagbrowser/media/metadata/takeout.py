"""Reads the JSON files that Google Takeout puts beside photos."""

import json
from datetime import UTC, datetime

from tagbrowser.core import fields
from tagbrowser.core.fields import FIELDS
from tagbrowser.errors import MediaError
from tagbrowser.media.files import read_sidecar


def stated(path: str) -> dict[str, str]:
    """Return the fields in a Takeout file, or none if it is some other program's JSON."""
    if b"photoTakenTime" not in (data := read_sidecar(path)):
        return {}
    try:
        record = json.loads(data)
        moment = int(record["photoTakenTime"]["timestamp"])
        places = (record.get(name) or {} for name in ("geoData", "geoDataExif"))
        positions = (
            fields.position(*(fields.number(str(place.get(name))) for name in ("latitude", "longitude")))
            for place in places
        )
        found = {
            "taken": f"{datetime.fromtimestamp(moment, UTC):%Y-%m-%dT%H:%M:%S}Z" if moment > 0 else None,
            "caption": fields.normalised(FIELDS["caption"], [record.get("description") or ""]),
            "people": fields.normalised(FIELDS["people"], [person["name"] for person in record.get("people") or ()]),
            "position": next(filter(None, positions), None),
        }
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, OSError, RecursionError) as error:
        raise MediaError(f"Google Takeout's JSON is damaged: {error}.") from None
    return {name: value for name, value in found.items() if value}
