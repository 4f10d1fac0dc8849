"""Small generated GPX files."""

from datetime import timedelta


def point(when, latitude, longitude):
    return f'<trkpt lat="{latitude}" lon="{longitude}"><ele>12.5</ele><time>{when.isoformat()}Z</time></trkpt>'


def text(*segments):
    """Each segment is a list of (UTC time, latitude, longitude)."""
    body = "\n".join("<trkseg>\n" + "\n".join(point(*each) for each in points) + "\n</trkseg>" for points in segments)
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<gpx version="1.1" xmlns="http://www.topografix.com/GPX/1/1">\n'
        f"<trk><name>Höhenweg</name>\n{body}\n</trk></gpx>\n"
    )


def northward(start, position, minutes):
    """A point a minute, each a thousandth of a degree further north."""
    return [(start + timedelta(minutes=n), round(position[0] + n / 1000, 6), position[1]) for n in range(minutes + 1)]


def written(path, *segments):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text(*segments), encoding="utf-8")
    return path
