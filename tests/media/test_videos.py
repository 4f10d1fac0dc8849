"""Reading and decoding videos."""

import os
import random
import socket
import subprocess
import threading
import time

import av
import numpy as np
import pytest
from PIL import Image

from tagbrowser.errors import MediaError
from tagbrowser.media.items import FolderItems, read_item
from tagbrowser.media.metadata import video
from tagbrowser.media.video import client, clips, playing, scenes
from tests import pictures, videos

COLOURS = ["red", "green", "blue"]


def read(path):
    return read_item(FolderItems(str(path.parent)).group(path.name), path.name)


@pytest.mark.parametrize("ending", ["mov", "MP4", "m4v", "3gp", "avi", "mts", "mkv", "webm"])
def test_each_container_is_read_and_its_scenes_are_found(folder, ending):
    reading = read(path := videos.clip(folder / f"a.{ending}", COLOURS, seconds=2))
    assert (reading.kind, reading.problems, reading.stored.width, reading.stored.height) == ("video", (), 64, 48)
    assert reading.stored.duration == pytest.approx(6, abs=0.3) and reading.fingerprint
    found = client.scenes(str(path), 64)
    assert [(int(at // 2), videos.colour_of(image)) for at, image in found] == list(enumerate(COLOURS))
    assert [videos.colour_of(client.picture(str(path), 32, at)) for at in (5.5, 0, 2.5, 99)] == ["blue", *COLOURS]


def test_scenes_are_found_between_keyframes_and_blank_ones_are_passed_over(folder):
    path = videos.clip(folder / "a.mp4", [Image.new("RGB", (64, 48)), *COLOURS], keyframes=1000)
    assert [videos.colour_of(image) for _, image in client.scenes(str(path), 64)] == COLOURS
    assert np.max(client.picture(str(path), 64)) > 100


def test_a_long_video_is_not_decoded_and_its_scenes_are_capped(folder, monkeypatch):
    path = videos.clip(folder / "a.mp4", list(map(pictures.picture, range(100))), seconds=3)
    decoded, original = [], clips.Clip.decoded
    monkeypatch.setattr(
        clips.Clip, "decoded", lambda clip, some: original(clip, (decoded.append(p) or p for p in some))
    )
    assert len(list(scenes.scenes(str(path), 64))) == scenes.MAX_SCENES and len(decoded) < 40


@pytest.mark.parametrize("ending", ["mov", "mkv"])
def test_it_is_shown_upright(folder, ending):
    image = Image.new("RGB", (64, 48), "blue")
    image.paste("red", (0, 0, 32, 48))
    reading = read(path := videos.clip(folder / f"a.{ending}", [image], turn=-90))
    shown = client.picture(str(path), None)
    assert (reading.stored.width, reading.stored.height) == shown.size == (48, 64)
    assert videos.colour_of(shown.crop((0, 0, 48, 32))) == "red"


@pytest.mark.parametrize(("transfer", "white"), [(16, 148), (18, 191)])
def test_hdr_is_tone_mapped(folder, transfer, white):
    """These signals are paper white in PQ and HLG, which would be grey if shown as they are."""
    coding = {"color_trc": transfer, "color_primaries": 9, "colorspace": 9, "pix_fmt": "yuv420p10le"}
    path = videos.clip(folder / "a.mp4", [Image.new("RGB", (64, 48), (white,) * 3)], **coding)
    assert 215 < np.mean(client.picture(str(path), None)) < 250


@pytest.mark.parametrize(
    ("name", "tags", "expected"),
    [
        ("a.mov", {"com.apple.quicktime.creationdate": "2019-02-12T15:27:12+0800"}, "2019-02-12T15:27:12+08:00"),
        ("a.mp4", {"location": "+48.1372+011.5755/"}, "2024-07-01T12:00:00+02:00"),
        ("a.mp4", {"com.samsung.android.utc_offset": "-0500"}, "2024-07-01T05:00:00-05:00"),
        ("VID_20240701_152958.mp4", {"com.android.version": "14"}, "2024-07-01T15:30:00+05:30"),
        ("PXL_20240701_100000123.mp4", {"com.android.version": "14"}, "2024-07-01T10:00:00+00:00"),
        ("MVI_0001.MOV", {}, "2024-07-01T10:00:00"),
        ("a.mkv", {}, "2024-07-01T10:00:00+00:00"),
    ],
)
def test_the_time_is_on_the_local_clock_where_that_can_be_told(folder, name, tags, expected):
    values = read(videos.clip(folder / name, tags={"creation_time": "2024-07-01T10:00:00Z"} | tags)).values
    assert (values.get("taken") or values["digitised"]) == expected


def test_zero_is_no_date(folder):
    assert read(videos.clip(folder / "a.mp4")).values == {}


def test_texts_and_keywords(folder):
    tags = {"title": "Geburtstag", "description": "Kuchen für alle", "keywords": "cake, Oma"}
    reading = read(videos.clip(folder / "a.mov", tags={f"com.apple.quicktime.{k}": v for k, v in tags.items()}))
    assert (reading.values, set(reading.keywords)) == (
        {"title": "Geburtstag", "caption": "Kuchen für alle"},
        {"cake", "Oma"},
    )


def test_avchds_position():
    entries = {0xB1: b"S\0\0\0", 0xB2: b"\0!\0\1", 0xB3: b"\0\x1e\0\1", 0xB4: b"\0\0\3\0\1"}
    entries |= {0xB5: b"E\0\0\0", 0xB6: b"\0\x97\0\1", 0xB7: b"\0\x0f\0\1", 0xB8: b"\0\0\3\0\1"}
    packet = b"MDPM\x08" + b"".join(bytes([key]) + value for key, value in entries.items())
    assert video.avchd_tags(packet) == {"location": "-33.500000+151.250000"}


REAL = {
    "nom-exif/meta.mov": ("2019-02-12T15:27:12+08:00", "Apple iPhone X", (720, 1280), 27.128),
    "nom-exif/meta.mp4": ("2024-02-03T15:05:38+08:00", None, (1080, 1920), 27.294),
    "drewnoakes/Sony ILCE-7M3 (A7M3).mts": ("2019-04-24T22:24:00+02:00", "Sony ILCE-7M3", (1920, 1080), None),
    "drewnoakes/with-gps.mov": ("2019-07-24T11:25:40+03:00", "Apple iPhone 6", (320, 568), 32.093),
    "drewnoakes/with-gps.mp4": ("2017-02-22T08:20:28+00:00", None, (1920, 1080), 51.417),
    "drewnoakes/100_0306.AVI": ("2020-08-28", None, (320, 240), None),
}


@pytest.mark.parametrize("name", REAL)
def test_real_files(shared_data, name):
    reading = read(path := shared_data / "videos" / name)
    values, size = reading.values, (reading.stored.width, reading.stored.height)
    latitude = round(float(values["position"].partition(",")[0]), 3) if "position" in values else None
    assert (values.get("taken") or values["digitised"], reading.stored.camera, size, latitude) == REAL[name]
    assert client.picture(str(path), None).size == size


def test_a_real_live_photo(shared_data):
    assert read(shared_data / "videos/lychee/train.mov").kind == "live"


def test_damaged_files_are_reported_and_the_run_goes_on(library, folder):
    whole, noise = videos.clip(folder / "whole.mp4", COLOURS).read_bytes(), random.Random(0)
    (folder / "empty.mov").touch(), (folder / "cut.mp4").write_bytes(whole[: len(whole) // 3])
    (folder / "noise.avi").write_bytes(noise.randbytes(50_000))
    for number in range(20):
        data = bytearray(whole)
        for _ in range(30):
            data[noise.randrange(len(data))] = noise.randrange(256)
        (folder / f"flipped{number}.mp4").write_bytes(data)
    report = library.index(folder)
    assert {os.path.basename(each.path) for each in report.problems} >= {"empty.mov", "cut.mp4", "noise.avi"}
    assert report.videos == 24 and library.thumbnail(
        library.photos(library.ids(library.scope(folder / "whole.mp4")))[0]
    )


def test_a_playlist_reaches_neither_another_file_nor_the_network(folder):
    videos.clip(folder / "secret.mts")
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/a.ts"
        for text in (
            "ffconcat version 1.0\nfile secret.mts\n",
            f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{address}\n#EXT-X-ENDLIST\n",
        ):
            (folder / "a.mp4").write_text(text)
            with pytest.raises(MediaError):
                client.picture(str(folder / "a.mp4"), 64)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize(
    ("program", "reason"), [("import os; os.abort()", "failed"), ("while True: pass", "took more")]
)
def test_a_decoder_that_crashes_or_hangs_costs_only_that_file(folder, monkeypatch, program, reason):
    path, start = str(videos.clip(folder / "a.mp4")), subprocess.Popen
    client.release()
    with monkeypatch.context() as patch, pytest.raises(MediaError, match=reason):
        patch.setattr(client, "TIMEOUT_SECONDS", 5 if reason == "failed" else 0.3)
        patch.setattr(subprocess, "Popen", lambda call, **options: start([call[0], "-c", program], **options))
        client.picture(path, 64)
    assert client.picture(path, 64).size == (64, 48)


def test_the_sound_starts_where_the_picture_does(folder):
    with av.open(str(videos.clip(folder / "a.mp4", COLOURS, sound=True))) as file:
        samples = np.frombuffer(b"".join(playing.sound(file, 2)), np.int16)[::2]
    assert len(samples) / playing.RATE == pytest.approx(1, abs=0.05)
    assert np.abs(np.fft.rfft(samples, playing.RATE)).argmax() == 440


def test_playing_keeps_pace_and_feeds_the_device(folder, monkeypatch):
    import miniaudio

    fed, feed, device = threading.Event(), playing._feed, miniaudio.PlaybackDevice
    monkeypatch.setattr(playing, "_feed", lambda chunks: feed(fed.set() or each for each in chunks))
    monkeypatch.setattr(miniaudio, "PlaybackDevice", lambda **k: device(backends=[miniaudio.Backend.NULL], **k))
    path, began = videos.clip(folder / "a.mp4", COLOURS, sound=True, keyframes=100), time.monotonic()
    times = [frame.at for frame in playing.play(str(path), 64, 2)]
    assert times[0] == 2 and times == sorted(times) and time.monotonic() - began >= times[-1] - 2 and fed.is_set()
