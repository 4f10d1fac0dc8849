"""Copies a video's picture and sound into a new file without coding them again, and leaves all else behind."""

import time
from collections.abc import Generator

import av
from av.bitstream import BitStreamFilterContext

from tagbrowser.errors import MediaError
from tagbrowser.media.video.clips import Clip, container_of

_FORMATS = {
    "mov": "mov", "mp4": "mp4", "m4v": "mp4", "3gp": "3gp", "avi": "avi", "mkv": "matroska", "webm": "webm",
    "mts": "mpegts", "m2ts": "mpegts", "mpg": "vob", "mpeg": "vob", "wmv": "asf", "mxf": "mxf",
}  # fmt: skip


def copy_streams(path: str, target: str, kind: str, taken: str | None) -> Generator[bool, None, None]:
    """Yield about once a second, to show that it goes on. `kind` is the extension that names the container."""
    with container_of(path) as source, open(target, "r+b") as file, av.open(file, "w", _FORMATS[kind]) as copy:
        clip = Clip(source)
        # Tracks of data are left out, since phones and action cameras record their route there.
        streams = [clip.stream, *(each for each in source.streams.audio if each.codec_context)]
        try:
            targets = {each.index: copy.add_stream_from_template(each, opaque=True) for each in streams}
        except ValueError:
            raise MediaError(
                "Its picture or sound cannot be copied without its metadata. Deliver the original."
            ) from None
        copy.metadata.update({"creation_time": taken} if taken else {})
        # AVCHD has the position in its SEI messages, which no decoder needs.
        is_avchd = clip.codec.name == "h264" and any(b"MDPM" in bytes(each) for each in [next(clip.packets())])
        clean = BitStreamFilterContext("filter_units=remove_types=6", clip.stream) if is_avchd else None
        clip.seek(0)
        reported = time.monotonic()
        for read in (each for each in source.demux(*streams) if each.size):
            for packet in clean.filter(read) if clean and read.stream is clip.stream else [read]:
                packet.stream = targets[packet.stream_index]
                copy.mux(packet)
            if time.monotonic() - reported > 1:
                reported = time.monotonic()
                yield True
