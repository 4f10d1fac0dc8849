"""Videos and Live Photos as items of the library."""

import os
import shutil
from datetime import datetime

import av
import pytest
from PIL import Image

from tagbrowser.settings import DeliveryOptions, SaveOptions
from tests import pictures, toy_faces, toys, videos

PLACED = {"com.apple.quicktime.location.ISO6709": "+48.1372+011.5755/", "com.apple.quicktime.make": "Apple"}


def items(library):
    return {tuple(map(os.path.basename, each.files)): each.kind for each in library.photos(library.ids())}


def test_a_video_is_saved_to_a_sidecar_and_never_written(library, folder):
    path = videos.clip(folder / "a.mov", tags=PLACED | {"com.apple.quicktime.creationdate": "2019-02-12T15:27:12+0100"})
    before = path.read_bytes()
    assert library.index(folder).videos == 1
    library.add(library.ids(), ["cake"]), library.set_fields(library.ids(), {"rating": "4", "caption": "Oma"})
    assert not library.save(options=SaveOptions(embed_all=True)).problems
    assert path.read_bytes() == before and toys.as_a_stranger(folder) == {"a.mov": {"cake"}}
    (photo,) = library.photos(library.ids())
    assert not photo.unsaved and b"48,8.23" in (folder / "a.mov.xmp").read_bytes()


def test_a_live_photo_keeps_its_stills_time_and_position_through_a_save(library, folder):
    videos.live_still(folder / "a.jpg", "AAAAAA", taken=datetime(2021, 4, 10, 11, 44), gps=(48.1371, 11.5756))
    tags = PLACED | {"com.apple.quicktime.creationdate": "2021-04-10T11:43:59+0100"}
    videos.live_movie(folder / "a.mov", "AAAAAA", **tags), library.index(folder)
    (before,) = library.photos(library.ids())
    library.add(library.ids(), ["train"]), library.save()
    (after,) = library.photos(library.ids())
    assert (after.facts, after.unsaved, after.facts.taken.second) == (before.facts, False, 0)


def test_the_halves_of_a_live_photo_are_told_by_their_identifier(library, folder):
    videos.live_still(folder / "a.jpg", "AAAAAA"), videos.live_movie(folder / "a.mov", "AAAAAA")
    videos.live_still(folder / "b.jpg", "BBBBBB"), videos.live_movie(folder / "other.MOV", "BBBBBB")
    (
        pictures.photo(folder / "c.jpg"),
        videos.clip(folder / "c.mov"),
        shutil.copy(folder / "a.jpg", folder / "a copy.jpg"),
    )
    videos.live_still(folder / "d.jpg", "DDDDDD"), videos.live_still(folder / "d (1).heic", "EEEEEE")
    videos.live_movie(folder / "d.mov", "EEEEEE")
    library.index(folder)
    expected = {
        ("a.jpg", "a.mov"): "live", ("b.jpg", "other.MOV"): "live", ("d (1).heic", "d.mov"): "live",
        ("c.mov",): "video", ("c.jpg",): "still", ("a copy.jpg",): "still", ("d.jpg",): "still",
    }  # fmt: skip
    assert items(library) == expected
    assert [len(library.search(f"type:{kind}").ids) for kind in ("video", "live", "photo", "mov")] == [1, 3, 6, 1]
    for photo in library.photos(library.ids()):
        library.add([photo.id], [f"of {os.path.basename(photo.path)}"])
    for name in ("stem", "full"):
        assert not library.save(options=SaveOptions(sidecar_name=name), again=True).problems
        report = library.scan(folder)
        assert (report.added, report.gone, library.scan(folder).changed) == (0, 0, 0)
        assert toys.as_a_stranger(folder) == {files[0]: {f"of {files[0]}"} for files in expected}
    library.compare()
    assert library.photos(library.duplicates()[0].ids)[0].kind == "live"


@pytest.mark.parametrize("movie", ["a.mov", "other.mov"])
@pytest.mark.parametrize("first", ["still", "movie"])
def test_work_survives_when_the_halves_come_one_after_the_other(library, folder, first, movie):
    make = {
        "still": lambda: videos.live_still(folder / "a.jpg", "AAAAAA"),
        "movie": lambda: videos.live_movie(folder / movie, "AAAAAA"),
    }
    make.pop(first)(), library.index(folder), library.add(library.ids(), ["cake"])
    make.popitem()[1](), library.index(folder)
    assert items(library) == {("a.jpg", movie): "live"} and toys.keywords_by_name(library) == {"a.jpg": {"cake"}}
    (folder / movie).unlink(), library.index(folder)
    assert items(library) == {("a.jpg",): "still"} and toys.keywords_by_name(library) == {"a.jpg": {"cake"}}


@pytest.mark.parametrize("movie", ["a.mov", "other.mov"])
def test_the_movie_goes_wherever_the_photo_goes(library, folder, tmp_path, movie):
    videos.live_still(folder / "a.jpg", "AAAAAA"), videos.live_movie(folder / movie, "AAAAAA")
    (folder / f"{movie}.json").write_text('{"title": "a", "photoTakenTime": {"timestamp": "1600000000"}}')
    library.index(folder), library.add(library.ids(), ["cake"]), library.save()
    before = toys.contents(folder)
    library.files.move(library.ids(), folder / "new")
    assert toys.contents(folder) == {f"new/{name}": data for name, data in before.items()}
    library.deliver(library.ids(), tmp_path / "out", DeliveryOptions(originals=True))
    assert sorted(os.listdir(tmp_path / "out")) == ["a.jpg", "a.jpg.xmp", "a.mov", "a.mov.json", "a.mov.xmp"]


@pytest.mark.parametrize("ending", ["mov", "mp4", "mkv", "avi", "mts", "webm"])
@pytest.mark.parametrize("keep_location", [False, True])
def test_a_delivered_video_has_its_frames_and_only_what_may_go(library, folder, tmp_path, ending, keep_location):
    has_sound = ending not in ("avi", "webm")
    videos.clip(folder / f"a.{ending}", ["red", "blue"], tags=PLACED | {"title": "secret"}, turn=90, sound=has_sound)
    library.index(folder), library.add(library.ids(), ["cake"])
    library.set_fields(library.ids(), {"title": "", "position": "48.1372,11.5755"})
    report = library.deliver(library.ids(), tmp_path / "out", DeliveryOptions(keep_location=keep_location))
    assert (report.problems, report.videos) == ((), 1)
    data, sidecar = ((tmp_path / "out" / f"a.{ending}{more}").read_bytes() for more in ("", ".xmp"))
    assert b"48.13" not in data and b"secret" not in data + sidecar and b"cake" in sidecar
    assert (b"GPSLatitude" in sidecar) == keep_location
    with av.open(report.files[0]) as copy, av.open(str(folder / f"a.{ending}")) as original:
        assert len(copy.streams.audio) == has_sound
        ours, theirs = (
            [(f.rotation, f.to_image().tobytes()) for f in each.decode(video=0)] for each in (copy, original)
        )
    assert ours == theirs and len(ours) == 20


def test_a_video_is_not_delivered_without_the_watermark_that_was_asked_for(library, folder, tmp_path):
    videos.clip(folder / "a.mov"), library.index(folder)
    report = library.deliver(library.ids(), tmp_path / "out", DeliveryOptions(watermark="Proof"))
    assert "watermark" in report.problems[0].reason and not os.listdir(tmp_path / "out")


def test_only_identical_videos_are_duplicates_and_none_is_in_a_burst(library, folder):
    scene, tags = pictures.scene(1), {"com.apple.quicktime.creationdate": "2020-06-01T12:00:01"}
    shutil.copy(videos.clip(folder / "a.mov", [scene], tags=tags), folder / "b.mov")
    videos.clip(folder / "longer.mov", [scene], seconds=2, tags=tags)
    pictures.written(folder / "frame.jpg", scene, taken=datetime(2020, 6, 1, 12))
    library.index(folder), library.compare()
    (group,) = library.duplicates()
    assert (group.kind, {os.path.basename(each.path) for each in library.photos(group.ids)}) == (
        "identical",
        {"a.mov", "b.mov"},
    )


def test_search_and_suggestions_look_through_a_video(library, shoots):
    path = videos.clip(shoots / "a.mp4", ["red", "green", "green", "green", "blue"], seconds=2)
    library.index(shoots), shutil.copy(path, shoots / "twin.mp4"), library.index(shoots)
    for video in (toys.photo_at(library, shoots / name).id for name in ("a.mp4", "twin.mp4")):
        for query, start in (("red", 0), ("blue", 8)):
            found = library.search(f"type:video, {query}")
            assert video in found.ids and start <= found.moments[video] < start + 2
        assert not library.search("type:video").moments


def test_people_are_found_in_every_scene_once_and_named_without_a_region(people, folder, tmp_path):
    frames = [
        Image.open(toy_faces.photo(tmp_path / f"{n}.png", who)) for n, who in enumerate(("red", "blue", "lime red"))
    ]
    videos.clip(folder / "a.mp4", frames), people.index(folder)
    faces = people.faces(people.ids())
    assert len(faces) == 3
    people.name_faces(faces[:1], "Anna"), people.save()
    assert toys.as_a_stranger(folder) == {"a.mp4": {"Anna"}} and b"Region" not in (folder / "a.mp4.xmp").read_bytes()


def test_photos_are_analysed_first(library, folder, encoder, monkeypatch):
    videos.clip(folder / "a.mp4", ["red"]), pictures.photo(folder / "z.jpg", colour="blue")
    seen, embed = [], encoder.embed_pictures
    monkeypatch.setattr(encoder, "embed_pictures", lambda some: seen.append(videos.colour_of(some[0])) or embed(some))
    library.index(folder)
    assert seen == ["blue", "red"]
