import os
import shutil

import numpy as np
import piexif
import pytest
from PIL import Image, ImageEnhance

from tagbrowser.duplicates import integrity
from tagbrowser.errors import InputError
from tagbrowser.media import damage
from tests import pictures
from tests.duplicates.test_copies import NOON, groups
from tests.toys import photo_at

SCENE = pictures.scene(1)
NOISE = Image.fromarray(np.random.default_rng(0).integers(0, 256, (480, 640, 3), np.uint8))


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


def test_a_link_is_never_kept_even_if_picked(library, folder, link):
    target = saved(folder / "the real file.jpg")
    link(folder / "a.jpg", target)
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


def test_a_file_on_an_unplugged_drive_is_not_the_one_to_keep(library, folder):
    for name in ("card", "laptop"):
        (folder / name).mkdir()
        saved(folder / name / "a.jpg")
        library.index(folder / name)
    library.set_fields([photo_at(library, folder / "card/a.jpg").id], {"flag": "pick"})
    (folder / "card").rename(folder / "elsewhere")
    (folder / "card").mkdir()
    with pytest.raises(InputError, match="offline"):
        library.index(folder / "card")
    assert library.duplicates(bursts=False)[0].ids[0] == photo_at(library, folder / "laptop/a.jpg").id


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp"])
def test_damage_that_the_fingerprint_misses_loses_to_the_whole_twin(library, folder, suffix):
    data = bytearray(saved(folder / f"the whole one{suffix}", NOISE, quality=95).read_bytes())
    at = len(data) // 14
    data[at : at + 2048] = bytes(2048)
    (folder / f"a{suffix}").write_bytes(data)
    assert kept(library, folder) == f"the whole one{suffix}"


@pytest.mark.parametrize("is_progressive", [False, True])
@pytest.mark.parametrize("ending", [bytes(1500) + b"\xff\xd9", b"\xff" * 1500 + b"\xd9", b"\xff\x21\x00\xff\xd9", b""])
def test_a_jpeg_shows_its_damage_without_a_twin(folder, is_progressive, ending):
    NOISE.save(path := folder / "a.jpg", progressive=is_progressive)
    assert not damage.condition(str(path), is_thorough=True).is_broken
    path.write_bytes(path.read_bytes()[:-1500] + ending)
    assert damage.condition(str(path), is_thorough=True).is_broken


@pytest.mark.parametrize("how", [{"optimize": True}, {"progressive": True}])
def test_a_plain_background_is_no_damage(folder, how):
    Image.new("RGB", (1600, 1200), "grey").save(path := folder / "a.jpg", **how)
    found = damage.condition(str(path), is_thorough=True)
    assert found.zeroed and not found.is_broken


@pytest.mark.parametrize("allowance", [0, 10**9])
def test_a_whole_copy_is_kept_over_an_original_with_a_blank_end(library, folder, monkeypatch, allowance):
    monkeypatch.setattr(integrity, "_BYTES_PER_CALL", allowance)
    grainy = Image.blend(SCENE.resize((1280, 960)), NOISE.resize((1280, 960)), 0.2)
    data = saved(folder / "a.jpg", grainy, quality=100).read_bytes()
    (folder / "a.jpg").write_bytes(data[:-600] + bytes(598) + data[-2:])
    saved(folder / "b.jpg", grainy.reduce(2))
    assert kept(library, folder) == "b.jpg"


@pytest.mark.parametrize("camera", ["A", None])
@pytest.mark.parametrize("size", [(160, 120), (280, 210)])
def test_the_larger_of_two_exports_is_kept(library, folder, size, camera):
    saved(folder / "for print.jpg", camera=camera, main={0x131: "darktable 4.2"})
    saved(folder / "web.jpg", SCENE.resize(size))
    assert kept(library, folder) == "for print.jpg"


@pytest.mark.parametrize("with_small_copy", [False, True])
@pytest.mark.parametrize("work", ["position", "caption", "xmp", "pp3", "place"])
def test_of_identical_pictures_the_one_that_was_worked_on_is_kept(library, folder, work, with_small_copy):
    other = folder / ("Backup 2020" if work == "place" else "a")
    other.mkdir()
    saved(other / "a.jpg")
    if with_small_copy:
        saved(other / "b.jpg", SCENE.reduce(2))
    best = saved(folder / "worked on.jpg")
    if work in ("xmp", "pp3"):
        step = '<crs:Exposure2012 xmlns:crs="http://ns.adobe.com/camera-raw-settings/1.0/">1</crs:Exposure2012>'
        (folder / f"{best.name}.{work}").write_bytes(pictures.xmp(body=step))
    library.index(folder)
    if work in ("position", "caption"):
        library.set_fields([photo_at(library, best).id], {work: "12.5,8.25"})
    assert kept(library, folder) == best.name


@pytest.mark.parametrize("suffix", [".tif", ".gif", ".png", ".webp", ".avif"])
def test_files_that_share_only_their_first_picture_are_not_copies(library, folder, suffix):
    for name, second in {"a": 2, "b": 3}.items():
        SCENE.save(folder / f"{name}{suffix}", save_all=True, append_images=[pictures.scene(second)])
    SCENE.save(folder / f"cover{suffix}")
    shutil.copy(folder / f"b{suffix}", folder / f"b2{suffix}")
    assert groups(library, folder) == [("identical", [f"b{suffix}", f"b2{suffix}"])]
