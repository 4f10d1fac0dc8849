import re
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from tagbrowser.errors import MediaError
from tagbrowser.media import gpx
from tests import tracks

START = datetime(2024, 5, 1, 9)
WALK = tracks.northward(START, (56.41, -5.47), 10)
CLEAN = tracks.text(WALK)


def read(folder, data):
    (path := folder / "a.gpx").write_bytes(data if isinstance(data, bytes) else data.encode())
    return gpx.read(str(path))


@pytest.mark.parametrize(
    "data",
    [
        pytest.param(CLEAN, id="clean"),
        pytest.param("\ufeff" + CLEAN.replace("\n", "\r\n"), id="Windows"),
        pytest.param(CLEAN.replace("UTF-8", "UTF-16").encode("utf-16"), id="UTF-16"),
        pytest.param(CLEAN.encode("latin-1"), id="wrong encoding"),
        pytest.param("\n\n" + CLEAN, id="blank lines first"),
        pytest.param(CLEAN.replace("GPX/1/1", "GPX/1/0"), id="1.0"),
        pytest.param(re.sub(' xmlns="[^"]*"', "", CLEAN), id="no namespace"),
        pytest.param(CLEAN.replace("Z<", ".000Z<"), id="milliseconds"),
        pytest.param(CLEAN.replace("Z<", "<"), id="no zone"),
        pytest.param(CLEAN.replace("T09", "T11").replace("Z<", "+02:00<"), id="local time"),
        pytest.param(re.sub(r'(l..="-?\d+)\.', r"\1,", CLEAN), id="decimal commas"),
        pytest.param(CLEAN.replace("<ele>", "<extensions><x:hr>90</x:hr></extensions><ele>"), id="unknown prefix"),
        pytest.param(CLEAN.replace("Höhenweg", "Fish & chips"), id="bare ampersand"),
        pytest.param(CLEAN.partition("</trkseg>")[0] + '<trkpt lat="56.4', id="cut off"),
        pytest.param(tracks.text(WALK[::-1] + WALK), id="out of order and twice"),
        pytest.param(tracks.text(WALK[:5], WALK[5:]), id="laps"),
        pytest.param(tracks.text([(START - timedelta(minutes=1), 0, 0), *WALK]), id="no fix yet"),
        pytest.param(tracks.text([*WALK, (START + timedelta(seconds=90), 10, 10)]), id="a stray fix"),
    ],
)
def test_a_track_as_apps_write_it(folder, data):
    points = read(folder, data)
    assert points["time"].tolist() == [when.replace(tzinfo=UTC).timestamp() for when, _, _ in WALK]
    assert np.allclose(points["position"], [each[1:] for each in WALK])
    assert points["is_joined"].tolist() == [True] * 10 + [False]


@pytest.mark.parametrize(
    ("data", "cause"),
    [("", "no GPX"), ("<html/>", "no GPX"), (re.sub("<time>.*</time>", "", CLEAN), "no recorded times")],
)
def test_what_is_no_track_is_refused_by_its_cause(folder, data, cause):
    with pytest.raises(MediaError, match=cause):
        read(folder, data)


def test_a_track_reads_no_other_file(folder):
    (folder / "time.txt").write_text("2024-05-01T09:00:00Z")
    entity = f'<!DOCTYPE gpx [<!ENTITY t SYSTEM "{(folder / "time.txt").as_uri()}">]>'
    with pytest.raises(MediaError):
        read(folder, entity + '<gpx><trk><trkseg><trkpt lat="1" lon="1"><time>&t;</time></trkpt></trkseg></trk></gpx>')
