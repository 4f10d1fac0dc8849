"""A dataset's labels in, mended, and out again."""

import json

import pandas as pd
import pytest

from tagbrowser.cli.arguments import parse
from tagbrowser.cli.main import run_command
from tagbrowser.errors import InputError
from tests import pictures, toys

NAMES = ("0001_11.jpg", "0002_22.jpg", "0003_33.jpg")
COCO = {
    "info": {"year": 2017, "by": "Zoë"},
    "images": [{"id": n, "file_name": name, "width": 9} for n, name in enumerate([*NAMES, "absent.jpg"])],
    "categories": [{"id": n, "name": name, "supercategory": "x"} for n, name in ((1, "sea"), (5, "boat"), (7, "kite"))],
    "annotations": [
        {"id": 10 + n, "image_id": image, "category_id": category, "bbox": [n, 0.5, 2, 3]}
        for n, (image, category) in enumerate(((0, 1), (0, 5), (0, 5), (1, 5), (3, 5)))
    ],
}
A, B, C = NAMES
FILES = {
    "wide.csv": f'\ufeffMine\r\nFile;Score;Tags\r\n"{A}";1,50;"sea; boat"\r\n{B} ;2;boat\r\n{C};3;',
    "long.csv": f"image,split,label,x\n{A},val,sea,1\n{B},val,boat,2\n{C},val,,\n{A},val,boat,3",
    "coco.json": json.dumps(COCO, indent=1, ensure_ascii=False),
    "All_Tags.txt": "11      sea boat \r\n44      boat \r\n22      boat \r\n33      \r\n",
}


@pytest.fixture
def ids(library, folder):
    """The first photo has a keyword of the owner's."""
    for name, keywords in zip(NAMES, (["Holiday"], [], []), strict=True):
        pictures.photo(folder / name, keywords)
    library.scan(folder)
    return [toys.photo_at(library, folder / name).id for name in NAMES]


def imported(library, folder, name, text=None):
    (path := folder.parent / name).write_bytes((FILES[name] if text is None else text).encode())
    library.labels.import_from(folder, path)
    return path


def exported(library, folder, path, **options):
    library.labels.export_to(folder, out := path.with_stem("out"), **options)
    return out.read_bytes().decode()


def held(library):
    return [toys.keywords_by_name(library)[name] for name in NAMES]


def mend(library, ids):
    library.remove([ids[0]], ["sea"])
    library.remove([ids[1]], ["boat"])
    library.add(ids[1:], ["kite"])


@pytest.mark.parametrize("name", FILES)
def test_untouched_labels_come_back_byte_for_byte(library, folder, ids, name):
    before, path = toys.contents(folder), imported(library, folder, name)
    assert held(library) == [{"Holiday", "sea", "boat"}, {"boat"}, set()] and toys.contents(folder) == before
    library.rename_keyword("boat", "Things|boat")
    library.save()
    library.scan(folder)
    assert exported(library, folder, path) == FILES[name]
    library.undo(), library.undo()
    assert held(library) == [{"Holiday"}, set(), set()] and not library.labels.sources()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "wide.csv",
            f"\ufeffMine\r\nFile;Score;Tags\r\n{A};1,50;boat\r\n{B};2;kite\r\n{C};3;kite\r\n",
        ),
        ("long.csv", f"image,split,label,x\n{B},val,kite,2\n{C},val,kite,\n{A},val,boat,3"),
        ("All_Tags.txt", "11      boat \r\n44      boat \r\n22      kite \r\n33      kite\r\n"),
    ],
)
def test_mended_lines(library, folder, ids, name, text):
    path = imported(library, folder, name)
    mend(library, ids)
    assert exported(library, folder, path) == text


def test_a_table_of_nus_wide(library, folder, ids):
    (folder.parent / "Concepts81.txt").write_text("sea\nboat\nkite")
    (folder.parent / "Imagelist.txt").write_text("\n".join(NAMES))
    path = imported(library, folder, "AllTags81.txt", "1 1 0 \n0 1 0 \n0 0 0 \n")
    mend(library, ids)
    library.add(ids, ["new word"])
    assert "new word" in library.labels.export_to(folder, path).remarks[0]
    assert path.read_text() == "0 1 0 \n0 0 1 \n0 0 1 \n"


def test_coco_keeps_its_outlines_and_invents_none(library, folder, ids):
    path = imported(library, folder, "coco.json")
    mend(library, ids)
    library.add([ids[0]], ["Animals|gull", "Secret"])
    library.set_private("Secret")
    library.rename_keyword("boat", "ship")
    whole, old = json.loads(exported(library, folder, path)), COCO["annotations"]
    assert whole["annotations"] == [
        *old[1:3],
        old[3] | {"category_id": 7},
        old[4],
        {"id": 15, "image_id": 0, "category_id": 8},
        {"id": 16, "image_id": 2, "category_id": 7},
    ]
    assert [(each["id"], each["name"]) for each in whole["categories"]] == [
        (1, "sea"),
        (5, "ship"),
        (7, "kite"),
        (8, "gull"),
    ]
    assert (whole["info"], whole["images"]) == (COCO["info"], COCO["images"])
    assert exported(library, folder, path.with_suffix(".csv")).split("\n")[1] == f"{A},ship;gull"


@pytest.mark.parametrize(
    ("moves", "names"),
    [({"boat": "sea"}, "sea sea sea sea sea"), ({"boat": "sea", "sea": "boat"}, "boat sea sea sea sea")],
)
def test_merged_and_swapped_categories(library, folder, ids, moves, names):
    path = imported(library, folder, "coco.json")
    library.move_keywords(moves)
    whole = json.loads(exported(library, folder, path))
    categories = {each["id"]: each["name"] for each in whole["categories"]}
    assert [categories[each["category_id"]] for each in whole["annotations"]] == names.split()
    assert [each["bbox"] for each in whole["annotations"]] == [each["bbox"] for each in COCO["annotations"]]


def test_an_export_in_place_keeps_the_original_and_follows_an_undo(library, folder, ids):
    path = imported(library, folder, "coco.json")
    library.remove([ids[0]], ["boat"])
    library.labels.export_to(folder, path)
    assert len(json.loads(path.read_text())["annotations"]) == 3
    assert [each.read_text("utf-8") for each in path.parent.glob("coco.before-*.json")] == [FILES["coco.json"]]
    library.undo()
    library.labels.export_to(folder, path)
    assert path.read_text("utf-8") == FILES["coco.json"]


def test_a_changed_file_is_imported_again_without_undoing_work(library, folder, ids):
    path = imported(library, folder, "a.csv", f"file,label\n{A},sea\n{B},boat\n")
    library.remove([ids[0]], ["sea"])
    library.add([ids[0]], ["lake"])
    path.write_text(f"file,label\n{A},sea\n{B},kite\n", newline="")
    with pytest.raises(InputError, match="has changed since it was imported"):
        exported(library, folder, path)
    library.labels.import_from(folder, path)
    assert held(library)[:2] == [{"Holiday", "lake"}, {"kite"}]
    assert exported(library, folder, path) == f"file,label\n{A},lake\n{B},kite\n"


def test_a_photo_that_has_gone_keeps_its_labels(library, folder, ids):
    path = imported(library, folder, "wide.csv")
    (folder / B).unlink()
    library.scan(folder)
    assert "1 photo that the catalogue no longer shows" in library.labels.export_to(folder, path).remarks[0]
    assert path.read_bytes().decode() == FILES["wide.csv"]


def test_an_import_that_changes_nothing_outlives_the_undo_of_another_step(library, folder, ids):
    library.add([ids[1]], ["boat"])
    path = imported(library, folder, "a.csv", f"file,label,more\n{A},Holiday,1\n")
    library.undo()
    assert exported(library, folder, path) == path.read_text()


def test_two_parts_are_exported_by_name(library, folder, ids):
    train = imported(library, folder, "train.csv", f"file,label\n{A},sea\n")
    imported(library, folder, "val.csv", f"file,label\n{B},sea\n")
    with pytest.raises(InputError, match=r"from train\.csv and val\.csv"):
        exported(library, folder, train)
    assert exported(library, folder, train, like=train) == train.read_text()
    library.labels.export_to(folder, mended := train.with_name("val-mended.csv"))
    assert B in mended.read_text()


def test_awkward_labels_read_back_or_are_refused(library, folder, ids):
    path = imported(library, folder, "a.csv", f"file,label\n{A},-1\n{B},\n{C},\n")
    library.decide({"Paris, Texas": ids[1:2], "=1+1": ids[2:], "x": ids[:1]})
    assert exported(library, folder, path).split("\n")[1:4] == [
        f"{A},-1;x",
        f'{B},"Paris, Texas;"',
        f"{C},'=1+1",
    ]
    library.decide({"a;b": ids})
    with pytest.raises(InputError, match="cannot hold “a;b”"):
        exported(library, folder, path)
    with pytest.raises(InputError, match="must not replace"):
        library.undo(), library.labels.export_to(folder, folder / A)


def test_a_frame_goes_in_and_a_new_file_comes_out(library, folder, ids):
    library.labels.import_from(folder, pd.DataFrame({"labels": [["sea", "a, b"], []]}, NAMES[:2]))
    whole = json.loads(exported(library, folder, folder.parent / "new.json"))
    assert [each["name"] for each in whole["categories"]] == ["a, b", "sea"] and len(whole["images"]) == 2


def test_the_commands(folder, tmp_path, capsys):
    for name in NAMES:
        pictures.photo(folder / name)
    (source := tmp_path / "a.json").write_text(FILES["coco.json"], "utf-8")
    for command in (
        ["labels", "import", folder, source],
        ["remove", folder / A, "sea"],
        ["labels", "export", folder, tmp_path / "b.json"],
    ):
        assert run_command(parse(["--catalog", str(tmp_path / "c.sqlite"), *map(str, command)])) == 0
    assert json.loads((tmp_path / "b.json").read_bytes()) == COCO | {"annotations": COCO["annotations"][1:]}
    assert "Removed with their outlines: 1 annotation." in capsys.readouterr().err
