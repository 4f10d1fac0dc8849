"""Writes the memory card, track and labels that check_deb.sh works on: `python packaging/sample_card.py FOLDER`.

The photos are of a walk north from Oban, on a winter's day when its clocks show UTC.
"""

import sys
from pathlib import Path

import av
from PIL import ExifTags, Image, ImageDraw


def write_photo(path: Path, time: str, text: str, has_position: bool = False) -> None:
    picture, exif = Image.new("RGB", (640, 480), "white"), Image.Exif()
    ImageDraw.Draw(picture).text((320, 240), text, "black", anchor="mm", font_size=96)
    exif[ExifTags.Base.Model] = "Phone" if has_position else "Camera"
    exif[ExifTags.IFD.Exif] = {ExifTags.Base.DateTimeOriginal: f"2024:01:20 {time}"}
    if has_position:
        exif[ExifTags.IFD.GPSInfo] = {1: "N", 2: (56.0, 24.0, 54.0), 3: "W", 4: (5.0, 28.0, 12.0)}
    picture.save(path, exif=exif)


def write_video(path: Path) -> None:
    with av.open(str(path), "w") as clip:
        clip.metadata["creation_time"] = "2024-01-20T12:30:00Z"
        stream = clip.add_stream("libx264", 10)
        stream.codec_context.width, stream.codec_context.height = 320, 240
        for colour in ["green"] * 10 + ["yellow"] * 10:
            clip.mux(stream.encode(av.VideoFrame.from_image(Image.new("RGB", (320, 240), colour))))
        clip.mux(stream.encode())


def write_track(path: Path) -> None:
    points = "".join(
        f'<trkpt lat="{56.415 + minute / 1000:.3f}" lon="-5.47"><time>2024-01-20T12:{minute:02}:00Z</time></trkpt>'
        for minute in range(60)
    )
    path.write_text(f'<gpx xmlns="http://www.topografix.com/GPX/1/1"><trk><trkseg>{points}</trkseg></trk></gpx>')


folder = Path(sys.argv[1])
card = folder / "card" / "DCIM" / "100TESTS"
card.mkdir(parents=True)
write_photo(card / "IMG_0001.JPG", "12:00:00", "Harbour", has_position=True)
write_photo(card / "IMG_0002.JPG", "12:20:00", "4021")
write_photo(card / "IMG_0003.JPG", "12:25:00", "Spoilt")
write_video(card / "MVI_0004.MP4")
write_track(folder / "walk.gpx")
(folder / "labels.csv").write_text("file,keywords\nIMG_0001.JPG,sign\nIMG_0002.JPG,sign\n")
