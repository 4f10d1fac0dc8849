import os
import sys
from types import SimpleNamespace

import pytest

from tagbrowser.errors import Cancelled
from tagbrowser.media import files, scan
from tagbrowser.progress import UNWATCHED, Job
from tests import pictures
from tests.media.helpers import reading_of, save

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs links and pipes")


def touch(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(b"x")


def found(root):
    listings = list(scan.walk(str(root), UNWATCHED))
    images = [os.path.join(g.folder, name) for item in listings for g in scan.stem_groups(item) for name in g.images]
    problems = {os.path.basename(p.path): p.reason for item in listings for p in item.problems}
    return sorted(os.path.relpath(path, root).replace(os.sep, "/") for path in images), problems


def test_finds_photos_in_any_case_and_passes_over_litter(tmp_path):
    touch(tmp_path, "a.JPG", "sub/b.Cr2", "sub/deep/c.HeIc", "notes.txt", "jpg", "._a.JPG", "Thumbs.db")
    touch(tmp_path, "@eaDir/a.JPG/thumb.jpg", "Cat Previews.lrdata/p.dng", ".thumbnails/t.png", "$RECYCLE.BIN/d.jpg")
    assert found(tmp_path) == (["a.JPG", "sub/b.Cr2", "sub/deep/c.HeIc"], {})


def test_lists_videos_and_reports_bundles_and_icloud_stubs(tmp_path):
    touch(tmp_path, "clip.MOV", "Photos.photoslibrary/originals/a.jpg", ".away.jpg.icloud", ".letter.doc.icloud")
    images, problems = found(tmp_path)
    assert images == ["clip.MOV"] and sorted(problems) == ["Photos.photoslibrary", "away.jpg"]
    assert "cloud" in problems["away.jpg"]
    assert found(tmp_path / "Photos.photoslibrary")[0] == []


@pytest.mark.parametrize("status", [{"st_file_attributes": 0x400020}, {"st_flags": 0x40000000}])
def test_recognises_windows_and_macos_placeholders(status):
    assert files.is_placeholder(SimpleNamespace(**status))
    assert not files.is_placeholder(SimpleNamespace(st_file_attributes=0x20, st_flags=0x20))


def test_a_placeholder_is_reported_and_not_listed(tmp_path, monkeypatch):
    touch(tmp_path, "a.jpg")
    monkeypatch.setattr(scan, "is_placeholder", lambda status: True)
    assert found(tmp_path) == ([], {"a.jpg": files.IN_THE_CLOUD})


def test_a_sidecar_in_the_cloud_is_unreadable_rather_than_gone(tmp_path):
    photo = pictures.photo(tmp_path / "a.jpg")
    touch(tmp_path, ".a.jpg.xmp.icloud")
    assert [(source.name, source.readable) for source in reading_of(photo).sources][1] == ("a.jpg.xmp", False)


@posix
def test_links_are_followed_once_and_the_real_place_wins(tmp_path):
    root = tmp_path / "root"
    touch(tmp_path, "root/z/a.jpg", "outside/b.jpg", "beside/c.jpg")
    for link, target in {"alias": root / "z", "z/loop": root, "up": tmp_path, "out": tmp_path / "outside"}.items():
        (root / link).symlink_to(target)
    (root / "out2").symlink_to(tmp_path / "outside")
    assert found(root) == (["out/b.jpg", "z/a.jpg"], {})


@posix
def test_broken_links_and_pipes_are_reported(tmp_path):
    (tmp_path / "gone.jpg").symlink_to(tmp_path / "nowhere")
    (tmp_path / "self.jpg").symlink_to(tmp_path / "self.jpg")
    os.mkfifo(tmp_path / "pipe.jpg")
    images, problems = found(tmp_path)
    assert (images, sorted(problems)) == ([], ["gone.jpg", "pipe.jpg", "self.jpg"])


def test_a_folder_that_cannot_be_listed_is_not_an_empty_one(tmp_path):
    (listing,) = scan.walk(str(tmp_path / "unplugged"), UNWATCHED)
    assert not listing.readable
    assert "cannot be listed" in listing.problems[0].reason


def test_stamps_follow_only_the_files_that_matter(tmp_path):
    def stamps():
        listing = scan.list_folder(str(tmp_path))
        return [listing.stamp, *(group.stamp for group in scan.stem_groups(listing))]

    touch(tmp_path, "a.jpg", "a.xmp", "b.jpg")
    before = stamps()
    touch(tmp_path, "notes.txt", "sub/c.jpg")
    assert stamps() == before
    os.utime(tmp_path / "a.xmp", (1, 1))
    assert [old == new for old, new in zip(before, stamps(), strict=True)] == [False, False, True]


def test_groups_gather_both_kinds_of_sidecar_name(tmp_path):
    touch(tmp_path, "IMG.CR2", "img.jpg", "IMG.XMP", "IMG.cr2.xmp", "v1.2.jpg", "v1.2.xmp", "orphan.xmp")
    groups = scan.stem_groups(scan.list_folder(str(tmp_path)))
    assert [(group.images, group.sidecars) for group in groups] == [
        (("IMG.CR2", "img.jpg"), ("IMG.XMP", "IMG.cr2.xmp")),
        (("v1.2.jpg",), ("v1.2.xmp",)),
    ]


def test_regrouping_agrees_with_listing_the_folder_again(tmp_path):
    touch(tmp_path, "a.CR2", "a.jpg", "a.XMP", "a.jpg.xmp")
    (group,) = scan.stem_groups(scan.list_folder(str(tmp_path)))
    assert scan.regroup(group) == group
    touch(tmp_path, "a.CR2.xmp")
    (tmp_path / "a.jpg.xmp").rename(tmp_path / ".a.jpg.xmp.icloud")
    (tmp_path / "a.XMP").unlink()
    assert [scan.regroup(group)] == scan.stem_groups(scan.list_folder(str(tmp_path))) != [group]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_name_that_is_not_utf8_is_read_and_saved(tmp_path):
    photo = pictures.photo(tmp_path / os.fsdecode(b"f\xf6hr.jpg"))
    save(photo, ["sea"])
    assert reading_of(photo).keywords == ("sea",)


def test_a_walk_can_be_cancelled(tmp_path):
    with pytest.raises(Cancelled):
        list(scan.walk(str(tmp_path), Job(cancelled=lambda: True)))
