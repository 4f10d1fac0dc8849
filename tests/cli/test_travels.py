"""The commands for clocks and tracks."""

from datetime import datetime
from pathlib import Path

from tests import pictures, toys, tracks


def test_a_clock_is_found_wrong_and_put_right(run, folder, towers):
    towers.image_tower, towers.has_text_tower = "sound", True
    run("index", toys.two_cameras(folder, hours=6))
    (row,) = run("clock", folder, "--json")
    assert (row["camera"], row["seconds"], len(row["paths"])) == ("Camera", -6 * 3600, 3)
    run("clock", folder, "--fix")
    assert "No two cameras" in run("clock", folder)
    run("clock", folder, "--query", "camera:Camera", "--by", folder / "camera1.jpg", "10:25:20")
    times = {Path(row["path"]).name: row["taken"] for row in run("list", folder, "--json")}
    assert (times["camera0.jpg"], times["phone0.jpg"]) == ("2024-05-01T10:00:20", "2024-05-01T09:00:00")


def test_a_track_is_added_used_and_removed(run, library, folder, tmp_path):
    library.index(pictures.photo(folder / "a.jpg", taken=datetime(2024, 5, 1, 10, 5), camera="A").parent)
    path = tracks.written(tmp_path / "walk.gpx", tracks.northward(datetime(2024, 5, 1, 9), (56.41, -5.47), 10))
    assert "1 photo" in run("tracks", "--add", path)
    assert [row["start"] for row in run("tracks", "--json")] == ["2024-05-01T09:00:00Z"]
    run("accept", folder, "position"), run("tracks", "--remove", "walk.gpx")
    assert run("tracks", "--json") == [] and "Oban" in run("list", folder, "--json")[0]["place"]
