"""Opens a video with FFmpeg, finds its frames, and turns them into upright sRGB pictures."""

from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress

import av
from av.container import InputContainer
from av.video.frame import VideoFrame
from PIL import Image

from tagbrowser.errors import MediaError
from tagbrowser.media import colour
from tagbrowser.media.files import opened
from tagbrowser.media.limits import MAX_VIDEO_PIXELS
from tagbrowser.media.video.messages import Frame, Probe

# FFmpeg gets an open file and no protocol, and knows no playlist, so it can reach no other file and no network.
_CONFINED = {
    "protocol_whitelist": "none",
    "format_whitelist": "mov,avi,mpegts,matroska,mpeg,asf,mxf",
    "max_pixels": str(MAX_VIDEO_PIXELS),
}
_QUARTER_TURNS = {1: Image.Transpose.ROTATE_90, 2: Image.Transpose.ROTATE_180, 3: Image.Transpose.ROTATE_270}
_ORIENTATIONS = (1, 8, 3, 6)  # by quarter turns to the left
_MOST_BAD_PACKETS = 300


@contextmanager
def container_of(path: str) -> Iterator[InputContainer]:
    with opened(path) as file, av.open(file, "r", options=_CONFINED) as container:
        yield container


class Clip:
    """The main video stream of an open file. Times are in seconds from its start."""

    def __init__(self, container: InputContainer) -> None:
        moving = [each for each in container.streams.video if not each.disposition & each.disposition.attached_pic]
        if not moving or moving[0].codec_context is None:
            raise MediaError("The file has no picture that can be decoded.")
        self.container, self.stream = container, moving[0]
        self.codec, self._unit = self.stream.codec_context, float(self.stream.time_base or 0)
        self.codec.options = {"max_pixels": str(MAX_VIDEO_PIXELS)}
        self.origin = (self.stream.start_time or 0) * self._unit
        self.duration = (self.stream.duration or 0) * self._unit or (container.duration or 0) / av.time_base

    def time_of(self, each: VideoFrame | av.Packet) -> float:
        stamp = each.dts if each.pts is None else each.pts
        return max((stamp or 0) * self._unit - self.origin, 0)

    def seek(self, at: float) -> None:
        """Go to the keyframe before a time. A transport stream has no index, so there it is the one after."""
        with suppress(av.FFmpegError):
            self.container.seek(round((at + self.origin) / self._unit) if at > 0 else 0, stream=self.stream)

    def packets(self) -> Iterator[av.Packet]:
        """Yield the packets from the next keyframe on, until the file ends or breaks off."""
        has_begun = False
        with suppress(av.FFmpegError):
            for packet in self.container.demux(self.stream):
                if packet.size and (has_begun := has_begun or packet.is_keyframe):
                    yield packet

    def decoded(self, packets: Iterator[av.Packet]) -> Iterator[VideoFrame]:
        """Yield the frames of some packets, passing over damaged ones."""
        failures = 0
        for packet in packets:
            try:
                yield from self.codec.decode(packet)
            except av.FFmpegError:
                if (failures := failures + 1) > _MOST_BAD_PACKETS:
                    break
        with suppress(av.FFmpegError):
            yield from self.codec.decode(None)

    def first_frame(self) -> VideoFrame:
        self.seek(0)
        for frame in self.decoded(self.packets()):
            return frame
        raise MediaError("The video is damaged: none of its frames can be decoded.")

    def square_size(self, frame: VideoFrame) -> tuple[int, int]:
        """Return a frame's size in square pixels, which tape and AVCHD do not have."""
        stretch = float(self.stream.sample_aspect_ratio or 1)
        return max(round(frame.width * min(max(stretch, 0.25), 4)), 1), frame.height

    def picture(self, frame: VideoFrame, size: int | None) -> Image.Image:
        wide, high = self.square_size(frame)
        scale = min((size or max(wide, high)) / max(wide, high), 1)
        wide, high = max(round(wide * scale), 1), max(round(high * scale), 1)
        image = frame.to_image(width=wide, height=high, interpolation="AREA")
        image = colour.to_srgb(image, None, (int(frame.color_primaries), int(frame.color_trc)))
        return image.transpose(_QUARTER_TURNS[turns]) if (turns := _quarter_turns(frame)) else image

    def frame(self, frame: VideoFrame, size: int | None) -> Frame:
        image = self.picture(frame, size)
        return Frame(self.time_of(frame), image.size, image.tobytes())


def _quarter_turns(frame: VideoFrame) -> int:
    return round(frame.rotation / 90) % 4


def probe(path: str) -> Generator[Probe, None, None]:
    with container_of(path) as container:
        clip = Clip(container)
        head = next((bytes(packet)[:8192] for packet in clip.packets()), b"")
        frame, tags = clip.first_frame(), {**clip.stream.metadata, **container.metadata}
        if not (duration := clip.duration):  # a browser's recording does not state it
            duration = max(map(clip.time_of, clip.packets()), default=0)
        yield Probe(clip.square_size(frame), _ORIENTATIONS[_quarter_turns(frame)], duration or None, tags, head)
