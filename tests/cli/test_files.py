"""The commands that work on files."""

from datetime import datetime

from tests import pictures
from tests.toys import contents


def test_from_the_card_to_the_trash(run, folder, tmp_path):
    card = tmp_path / "card"
    for hour, name in enumerate("ba"):
        pictures.photo(card / f"{name}.jpg", taken=datetime(2024, 5, 1, hour))
    (card / "memo.wav").write_text("sound")
    assert f"{card / 'a.jpg'} → {folder / '2024/2024-05-01/a.jpg'}" in run("import", card, folder, "--dry-run")
    assert not contents(folder)
    said = run("import", card, folder, "--folders", "{year}", "--keyword", "job")
    assert "memo.wav" in said and "can be formatted" in said
    assert [row["status"] for row in run("import", card, folder, "--json")] == ["known", "known"]
    for command in (("rename", folder, "{n}"), ("move", folder, tmp_path / "far")):
        before = contents(tmp_path)
        planned = run(*command, "--dry-run", "--json")
        assert contents(tmp_path) == before and run(*command, "--json") == planned and len(planned) == 2
    assert sorted(contents(tmp_path / "far")) == ["2024/001.jpg", "2024/002.jpg"]
    run("move", tmp_path / "far" / "2024", last := tmp_path / "far" / "Mull", "--whole-folder")
    assert "No photo there is rejected" in run("trash", last)
    run("set", last / "001.jpg", "--flag", "reject"), run("set", last / "002.jpg", "--turn", "90")
    assert "frees" in run("trash", last, "--query", "job")
    (row,) = run("list", last, "--json")
    assert (row["width"], row["height"], row["keywords"]) == (48, 64, ["job"]) and list(contents(last)) == ["002.jpg"]
    run("trash", last, "--bring-back")
    assert len(contents(last)) == 2
    pictures.photo(tmp_path / "far" / "001.jpg")
    assert "name is taken" in run("move", last, tmp_path / "far", status=3)
