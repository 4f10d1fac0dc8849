"""The commands, run in this process with no model."""

import json
import os
import shutil
import sys

import pytest

from tagbrowser.cli.arguments import parse
from tagbrowser.cli.main import run_command
from tagbrowser.errors import InputError
from tagbrowser.library import Library
from tagbrowser.settings import locations
from tests import catalogues, pictures, toys, videos


class Terminal:
    def __init__(self, capsys):
        self._capsys, self.out, self.err = capsys, "", ""

    def __call__(self, *words):
        try:
            status = run_command(parse([str(word) for word in words]))
        except SystemExit as exit:
            status = exit.code
        self.out, self.err = self._capsys.readouterr()
        return status

    def rows(self, *words):
        assert self(*words, "--json") == 0, self.err
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def run(capsys):
    return Terminal(capsys)


@pytest.fixture
def photos(run, folder):
    assert run("index", toys.shoots(folder)) == 0
    assert run.out == "" and "18 added" in run.err
    return folder


def test_list(run, photos, monkeypatch):
    monkeypatch.chdir(photos)
    (row,) = run.rows("list", "red/red0.jpg")
    path = str(photos / "red" / "red0.jpg")
    expected = {
        **{"path": path, "files": [path], "width": 64, "height": 48, "keywords": ["Places|Mull", "sunset"]},
        **{"taken": "2020-05-01T12:00:00", "unsaved": False},
        "exposure": {"iso": 100, "time": 0.004, "f_number": 8, "focal_length": 35},
    }
    assert {name: row[name] for name in expected} == expected
    assert run.rows("list", "red")[-1]["exposure"] == dict.fromkeys(expected["exposure"])
    assert run("list", ".") == 0
    assert "2020-05-01 12:00 · 64×48 · ISO 100 · 1/250 s · f/8 · 35 mm" in run.out


@pytest.mark.parametrize("options", [[], ["--method", "mmra"], ["--features", "descriptors"]])
def test_suggest(run, photos, options):
    path = photos / "blue" / "blue5.jpg"
    (row,) = run.rows("suggest", path, "--top", 2, *options)
    assert row["path"] == str(path)
    assert {each["keyword"] for each in row["suggestions"]} == {"sea", "boat"}
    assert 1 >= row["suggestions"][0]["score"] >= row["suggestions"][1]["score"] > 0
    assert run("suggest", path, "--top", 2, *options) == 0 and "%  sea" in run.out


def test_an_empty_answer_says_what_to_do(run, folder):
    run("index", pictures.photo(folder / "a.jpg").parent)
    assert run.rows("suggest", folder)[0]["suggestions"] == []
    assert "model install" in run.err
    assert run.rows("search", folder, "zebra") == [] and run.err


@pytest.mark.parametrize("clustering", ["auto", "cagg", "agg", "maxmin"])
def test_search(run, photos, clustering):
    rows = run.rows("search", photos, "", "--clustering", clustering)
    assert sorted(row["rank"] for row in rows) == list(range(1, 19))
    assert all({"path", "cluster", "cluster_label", "keywords", "estimated"} <= row.keys() for row in rows)
    for row in rows:
        assert not set(row["keywords"]) & set(row["estimated"]["keywords"])
        assert all(each["low"] <= each["value"] <= each["high"] for each in row["estimated"]["exposure"].values())


def test_search_marks_estimates_and_takes_filters(run, photos):
    assert len(run.rows("search", photos, "keyword:sea")) == 4
    assert len(run.rows("search", photos, "-keyword:sea")) == 14
    assert len(run.rows("search", photos / "red", "", "--limit", 2)) == 2
    assert run("search", photos / "blue") == 0
    (line,) = (line for line in run.out.splitlines() if "blue5.jpg" in line)
    assert "≈" in line and "marks an estimate" in run.err


def test_search_prints_the_first_results_before_it_has_estimated_the_last(run, photos, monkeypatch, capsys):
    whole, printed, estimates = run.rows("search", photos, ""), [], Library.estimates

    def noting(library, *asked, **options):
        printed.extend(map(json.loads, capsys.readouterr().out.splitlines()))
        return estimates(library, *asked, **options)

    monkeypatch.setattr("tagbrowser.cli.questions._MOST_AT_ONCE", 4)
    monkeypatch.setattr(Library, "estimates", noting)
    last = run.rows("search", photos, "")
    for row in (*printed, *last, *whole):
        row["estimated"]["keywords"].sort()  # rounding orders words that tie
    assert len(last) == 2 and printed + last == whole and any(row["estimated"]["keywords"] for row in whole)


def test_audit_proposes_and_fixes(run, photos):
    path = photos / "blue" / "blue5.jpg"
    run("add", path, "Boat")
    variant = {"path": str(path), "keyword": "Boat", "problem": "variant", "replacement": "boat"}
    assert any(variant.items() <= row.items() for row in run.rows("audit", photos))
    assert run("audit", photos, "--fix", "variant") == 0
    assert run.rows("list", path)[0]["keywords"] == ["boat"]


def test_edit_save_undo_and_revert(run, photos):
    path = photos / "red" / "red0.jpg"
    original = path.read_bytes()

    def shown():
        (row,) = run.rows("list", path)
        return sorted(row["keywords"]), row["rejected"], row["unsaved"]

    assert run("add", path, "People|Surname, Firstname") == run("remove", path, "Mull") == run("reject", path, "x") == 0
    assert shown() == (["People|Surname, Firstname", "sunset"], ["Places|Mull", "x"], True)
    assert run("save", photos) == 0 and path.read_bytes() == original
    assert run("save", photos, "--embed") == 0 and "--again" in run.err
    assert run("save", photos, "--embed", "--again") == 0 and path.read_bytes() != original
    assert run("undo") == run("undo") == 0 and "Remove" in run.err
    assert shown() == (["People|Surname, Firstname", "Places|Mull", "sunset"], [], True)
    assert run("redo") == 0 and shown()[2] is False
    assert run("revert", photos) == 0 and path.read_bytes() == original


def test_status_3_names_each_file(run, photos):
    (photos / "broken.jpg").write_text("no")
    (photos / "red" / "red0.jpg.xmp").write_text("<broken")
    assert run("index", photos) == 3
    assert "broken.jpg: " in run.err and "red0.jpg.xmp: " in run.err
    assert len(run.rows("list", photos)) == 19
    run("add", photos / "red", "new")
    assert run("save", photos) == 3
    assert "red0.jpg: " in run.err and "Saved 5 photos" in run.err


def test_status_1_gives_one_plain_sentence(run, photos, tmp_path):
    for words, cause in [
        (["index", photos / "nowhere"], "no folder"),
        (["list", photos / "nowhere.jpg"], "no photo or folder"),
        (["list", pictures.photo(photos / "later.jpg")], "Index its folder"),
        (["add", "", "everything"], "path is empty"),
        (["add", photos, " "], "cannot be empty"),
        (["suggest", photos, "--features", "model"], "model install"),
        (["suggest", photos, "--method", "mmra", "--set", "nonsense=1"], "nonsense"),
        (["export", photos, tmp_path / "out.doc"], ".csv"),
        (["keywords", "--import", tmp_path / "absent.txt"], "Cannot read"),
        (["model", "install", "--from", tmp_path], "model.safetensors"),
        (["restore"], "not damaged"),
    ]:
        assert run(*words) == 1, words
        assert run.out == "" and cause in run.err and len(run.err.splitlines()) == 1


@pytest.mark.parametrize(
    "words", [["list"], ["add", "."], ["suggest", ".", "--top", "0"], ["list", ".", "--what"], ["serach", "."]]
)
def test_status_2_for_wrong_usage(run, words):
    assert run(*words) == 2
    assert not locations().catalog.exists()


def test_a_folder_or_nothing_opens_the_window(folder):
    for words, expected in [([], None), ([str(folder)], str(folder)), (["--catalog", "c", str(folder)], str(folder))]:
        args = parse(words)
        assert (args.command, args.folder) == ("window", expected)


def test_the_catalogue_option_goes_before_or_after_the_command(run, photos, tmp_path):
    other = tmp_path / "other.sqlite"
    assert run("--catalog", other, "index", photos / "red") == 0
    assert len(run.rows("list", photos, "--catalog", other)) == 6


def test_a_second_indexer_is_refused_and_questions_still_work(run, photos):
    with Library() as first, first.indexing.lock():
        assert run("index", photos) == 1 and "already indexing" in run.err
        assert len(run.rows("suggest", photos)) == 18


def test_folders_relocate_and_forget(run, photos, tmp_path):
    run("add", photos, "mine")
    moved = shutil.move(photos, tmp_path / "moved")
    assert run("folders") == 0 and "18 photos (offline)" in run.out
    assert run("relocate", photos, moved) == 0
    assert run("forget", moved) == 1
    assert run("forget", moved, "--discard-unsaved") == run("folders") == 0 and run.out == ""


def test_a_damaged_catalogue_is_restored(run, photos):
    run("add", photos, "mine")
    locations().catalog.write_bytes(b"junk" * 9999)
    assert run("list", photos) == 1 and "tagbrowser restore" in run.err
    assert run("restore") == 0
    assert all("mine" in row["keywords"] for row in run.rows("list", photos))
    assert run("restore", "--empty") == 0 and run("list", photos) == 1


def test_keywords_and_export(run, photos, tmp_path):
    (tmp_path / "in.txt").write_text("sea\n\t{ocean}\n")
    assert run("keywords", "--import", tmp_path / "in.txt") == 0
    assert {row["path"]: (row["photos"], row["synonyms"]) for row in run.rows("keywords")}["sea"] == (4, ["ocean"])
    assert run("export", photos, tmp_path / "out.CSV") == run("export", photos, tmp_path / "out.npz") == 0
    assert len((tmp_path / "out.CSV").read_bytes().splitlines()) == 19


@pytest.mark.skipif(sys.platform != "linux", reason="other systems do not allow such names")
def test_odd_names_survive_json_and_cannot_steer_the_terminal(run, folder):
    path = pictures.photo(folder / os.fsdecode(b"f\xf6hr\x1b[2J\n\xe2\x80\xa8.jpg"))
    run("index", folder)
    assert run.rows("list", folder)[0]["path"] == str(path)
    assert run("list", folder) == 0 and "\x1b" not in run.out


@pytest.mark.parametrize("victim", ["a.jpg", "a.jpg.xmp"])
def test_an_export_never_replaces_a_photo_or_a_sidecar(library, folder, victim):
    pictures.photo(folder / "a.jpg")
    pictures.sidecar(folder / "a.jpg.xmp", ["sea"])
    for path in (folder / victim, library.locations.catalog):
        before = path.read_bytes()
        with pytest.raises(InputError, match="must not replace"):
            library.export_keywords(path)
        assert path.read_bytes() == before


def test_keywords_that_wait_for_a_missing_photo_are_listed_and_moved(run, photos):
    gone, heir = photos / "red" / "red0.jpg", photos / "blue" / "blue0.jpg"
    run("add", gone, "waiting")
    gone.unlink()
    run("index", photos)
    assert run("missing") == 0 and "waiting" in run.out
    assert run("missing", gone, "--move-to", heir) == 0
    assert "waiting" in run.rows("list", heir)[0]["keywords"]
    assert run("missing") == 0 and "waiting" not in run.out


def test_a_private_keyword_stays_out_of_an_export(run, photos, tmp_path):
    for switch, is_exported in (("--private", False), ("--not-private", True)):
        assert run("keywords", switch, "sunset") == run("export", photos, tmp_path / "out.csv") == 0
        assert ("sunset" in (tmp_path / "out.csv").read_text(encoding="utf-8")) == is_exported


def test_set_and_accept(run, photos):
    one, scan = photos / "red" / "red0.jpg", pictures.photo(photos / "1987" / "scan.jpg")
    assert run("set", one, "--rating", "rejected", "--label", "red", "--shift=-01:30:00", "--gps=-33.5,70") == 0
    (row,) = run.rows("list", one)
    assert [row[name] for name in ("rating", "label", "taken", "latitude")] == [-1, "Red", "2020-05-01T10:30:00", -33.5]
    assert run("set", one) == 1 and run("set", one, "--taken", "June") == 1 and "1987-06" in run.err
    assert run("index", photos) == 0
    assert run.rows("search", scan)[0]["estimated"]["taken"]["low"].startswith("1987-01-01")
    assert run("accept", photos, "taken") == 0 and run.rows("list", scan)[0]["taken"] == "1987"


def test_duplicates(run, photos):
    shutil.copy(photos / "red" / "red0.jpg", photos / "the same.jpg")
    assert run("index", photos) == 0
    rows = [(os.path.basename(row["path"]), row["kind"], row["keep"]) for row in run.rows("duplicates", photos)]
    assert rows == [("red0.jpg", "identical", True), ("the same.jpg", "identical", False)]


def test_gathering_and_delivering(run, folder, tmp_path):
    assert run("index", toys.shoots(folder)) == 0
    assert run("collection", "add", "For Anna", folder, "--query", "keyword:sea") == 0
    assert run("collection", "remove", "For Anna", folder / "blue" / "blue0.jpg") == 0
    assert run("collection", "save", "Woods", "keyword:forest") == 0
    assert run.rows("collection", "list") == [
        {"name": "For Anna", "photos": 3, "query": None},
        {"name": "Woods", "photos": None, "query": "keyword:forest"},
    ]
    assert len(run.rows("deliver", folder, tmp_path / "out", "--query", "collection:For Anna", "--size", "32")) == 3
    assert toys.as_a_stranger(tmp_path / "out") == {f"blue{number}.jpg": {"sea", "boat"} for number in (1, 2, 3)}
    (folder / "blue" / "blue1.jpg").unlink()
    assert run("deliver", folder / "blue", tmp_path / "out") == 3 and "blue1.jpg" in run.err
    assert run("collection", "rename", "Woods", "Trees") == run("collection", "delete", "Trees") == 0
    assert run("collection", "delete", "Trees") == 1


def test_the_papers_lists(run, folder, tmp_path):
    assert run("index", toys.shoots(folder)) == 0
    (tmp_path / "index.noun").write_text("sea\nforest")
    (tmp_path / "noun.exc").write_text("")
    paper = ("--method", "mmra", "--paper", "--set", "min_uses=2", "--wordnet", tmp_path, "--top", "12")
    (row,) = run.rows("suggest", folder / "red" / "red5.jpg", *paper)
    assert {each["keyword"] for each in row["suggestions"]} == {"sea", "forest"}
    (row,) = run.rows("suggest", folder / "blue" / "blue0.jpg", "--method", "isaa", "--all", "--top", "3")
    assert [each["own"] for each in row["suggestions"]] == [True, True, False]


def test_import_catalog(run, folder, tmp_path):
    pictures.photo(folder / "a.jpg")
    with catalogues.lightroom(tmp_path / "My.lrcat", "D:/Archiv") as there:
        there.photo("a.jpg", ["boat"])
    assert run("import-catalog", there.path) == 3 and "--root D:/Archiv=FOLDER" in run.err
    root = ("--root", f"D:/Archiv={folder}")
    summary, place = run.rows("import-catalog", there.path, *root, "--dry-run")
    assert (summary["changed"], place["found"]) == (1, str(folder)) and run("list", folder) != 0
    assert run("import-catalog", there.path, *root) == 0
    assert run.rows("list", folder)[0]["keywords"] == ["boat"]
    assert run("import-catalog", folder / "a.jpg") == 1 and "a.jpg is not a catalogue" in run.err


def test_a_backup_on_the_drive_is_offered_to_another_catalogue(run, photos, tmp_path):
    assert run("backup", photos) == 0 and len(list(photos.glob("tagbrowser backups/*/*.sqlite"))) == 1
    assert run("index", photos) == 0 and "import-catalog" not in run.err
    assert run("--catalog", tmp_path / "other.sqlite", "index", photos) == 0 and "import-catalog" in run.err
    assert run("backup", "--off") == 0 and "beside the catalogue only" in run.out


def test_a_video_in_the_list_and_in_a_search(run, folder):
    videos.clip(folder / "film.mp4", seconds=2), pictures.photo(folder / "photo.jpg")
    assert run("index", folder) == 0 and "1 photo and 1 video" in run.err
    assert [(row["kind"], row["duration"]) for row in run.rows("list", folder)] == [("video", 2), ("photo", None)]
    assert [row["at"] for row in run.rows("search", folder, "type:video")] == [None]
