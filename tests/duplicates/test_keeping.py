import os
import shutil

import piexif
import pytest
from PIL import ImageEnhance

from tests import pictures
from tests.duplicates.test_copies import NOON, groups
from tests.toys import photo_at

SCENE = pictures.scene(1)


def saved(path, image=SCENE, quality=60, camera="A", main=(), details=()):
    when = {0x9003: f"{NOON:%Y:%m:%d %H:%M:%S}", **dict(details)}
    block = piexif.dump({"0th": {0x110: camera, **dict(main)}, "Exif": when}) if camera else None
    path.write_bytes(pictures.encode(image, path.suffix, exif_block=block, quality=quality))
    return path


def kept(library, folder):
    (names,) = (names for kind, names in groups(library, folder) if kind != "burst")
    return names[0]


@pytest.mark.parametrize(
    ("name", "how"),
    [
        ("IMG_E0007.jpg", {}),
        ("IMG_0007-Edit.jpg", {"image": SCENE.resize((640, 480))}),
        ("IMG_0007 (2).jpg", {}),
        ("a.jpg", {"main": {0x131: "Adobe Photoshop 25.0"}, "image": SCENE.resize((400, 300))}),
        ("a.jpg", {"main": {0x132: "2021:01:01 09:00:00"}}),
        ("a.jpg", {"details": {0xA002: 320, 0xA003: 240}, "image": SCENE.resize((400, 300))}),
        ("a.jpg", {"camera": None}),
    ],
)
def test_the_original_is_kept_over_a_larger_edit(library, folder, name, how):
    saved(folder / "IMG_0007.jpg")
    saved(folder / name, **({"image": ImageEnhance.Contrast(SCENE).enhance(1.2), "quality": 98} | how))
    assert kept(library, folder) == "IMG_0007.jpg"


@pytest.mark.parametrize("name", ["IMG-20200601-WA0003.jpg", "old print-edited.jpg"])
def test_a_name_tells_a_copy_of_a_photo_without_a_cameras_record(library, folder, name):
    saved(folder / "old print.jpg", camera=None)
    saved(folder / name, quality=95, camera=None)
    assert kept(library, folder) == "old print.jpg"


def test_a_scan_from_an_editor_is_kept_over_its_small_copy(library, folder):
    block = piexif.dump({"0th": {0x131: "GIMP 2.10"}})
    (folder / "scan.jpg").write_bytes(pictures.encode(SCENE, exif_block=block))
    saved(folder / "a.jpg", SCENE.reduce(2), camera=None)
    assert kept(library, folder) == "scan.jpg"


@pytest.mark.parametrize("camera", ["A", None])
def test_the_original_is_kept_over_its_delivered_copy_under_any_name(library, folder, camera):
    saved(folder / "harbour.jpg", camera=camera)
    library.index(folder)
    os.rename(library.deliver(library.ids(), folder / "out").files[0], folder / "a.jpg")
    assert kept(library, folder) == "harbour.jpg"


def test_a_link_is_never_kept_even_if_picked(library, folder):
    target = saved(folder / "the real file.jpg")
    try:
        (folder / "a.jpg").symlink_to(target)
    except OSError:
        pytest.skip("Links cannot be made here.")
    os.link(target, folder / "the same file again.jpg")
    shutil.copy(target, folder / "a true copy of that file.jpg")
    library.index(folder)
    library.set_fields([p.id for p in library.photos(library.ids()) if os.path.islink(p.path)], {"flag": "pick"})
    assert kept(library, folder) == target.name
    (group,) = library.duplicates(bursts=False)
    assert [(file.is_link, file.size) for file in group.files] == [
        (is_link, target.stat().st_size) for is_link in (False, False, True, True)
    ]


def test_a_file_that_was_deleted_since_the_last_refresh_is_not_the_one_to_keep(library, folder):
    best, small = saved(folder / "a.jpg"), saved(folder / "b.jpg", SCENE.reduce(2))
    assert kept(library, folder) == "a.jpg"
    best.unlink()
    assert library.duplicates(bursts=False)[0].ids[0] == photo_at(library, small).id
