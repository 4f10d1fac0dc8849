"""Small generated videos and Live Photos."""

import struct
from fractions import Fraction

import av
import numpy as np
import piexif
from PIL import Image

from tests import pictures

_CODECS = {".avi": "mjpeg", ".webm": "libvpx", ".3gp": "mpeg4", ".mpg": "mpeg2video"}
_FORMATS = {".mts": "mpegts", ".m4v": "mp4"}


def clip(path, scenes=None, seconds=1, rate=10, keyframes=10, tags=None, turn=0, sound=False, **coding):
    """Show each of `scenes`, a picture or a colour, for so many seconds. `turn` is in degrees to the left."""
    path.parent.mkdir(parents=True, exist_ok=True)
    kind, scenes = path.suffix.lower(), scenes or [pictures.picture(path.name)]
    images = [pictures.picture(each, colour=each) if isinstance(each, str) else each for each in scenes]
    options = {"movflags": "use_metadata_tags"} if kind in (".mov", ".mp4") and tags else {}
    with av.open(str(path), "w", _FORMATS.get(kind), options=options) as file:
        file.metadata.update(tags or {})
        stream = file.add_stream(_CODECS.get(kind, "libx264"), rate, {} if kind in _CODECS else {"preset": "ultrafast"})
        codec = stream.codec_context
        codec.width, codec.height = images[0].size
        codec.pix_fmt, codec.gop_size = "yuvj420p" if kind == ".avi" else "yuv420p", keyframes
        for name, value in coding.items():
            setattr(codec, name, value)
        if turn:
            stream.set_display_rotation(turn)
        audio = file.add_stream("aac", 44_100, layout="mono") if sound else None
        for at, image in enumerate(images):
            frame = av.VideoFrame.from_image(image).reformat(format=codec.pix_fmt)
            for number in range(round(at * seconds * rate), round((at + 1) * seconds * rate)):
                frame.pts, frame.time_base = number, Fraction(1, rate)
                file.mux(stream.encode(frame))
        file.mux(stream.encode())
        if audio:
            wave = np.sin(np.arange(round(44_100 * seconds * len(images))) / 44_100 * 2 * np.pi * 440) / 2
            tone = av.AudioFrame.from_ndarray(wave[None].astype(np.float32), "fltp", "mono")
            tone.sample_rate, tone.pts = 44_100, 0
            file.mux(audio.encode(tone) + audio.encode())
    return path


def live_still(path, identifier, **details):
    text = identifier.encode() + b"\0"
    note = b"Apple iOS\0\0\1MM" + struct.pack(">HHHIII", 1, 0x11, 2, len(text), 32, 0) + text
    exif = piexif.load(pictures.exif(**details))
    exif["Exif"][piexif.ExifIFD.MakerNote] = note
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(pictures.encode(pictures.picture(identifier), path.suffix, None, piexif.dump(exif)))
    return path


def live_movie(path, identifier, **tags):
    return clip(
        path, [pictures.picture(identifier)], tags={"com.apple.quicktime.content.identifier": identifier} | tags
    )


def colour_of(image):
    """The name of the strongest channel."""
    return ("red", "green", "blue")[int(np.argmax(image.resize((1, 1), Image.Resampling.BOX).getpixel((0, 0))))]
