"""Plays a video: its sound on the default device, and its frames at their pace."""

import time
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing, suppress

import av
from av.container import InputContainer

from tagbrowser.media.video.clips import Clip, container_of
from tagbrowser.media.video.messages import Frame

RATE, _SAMPLE_BYTES = 48_000, 4  # two channels of 16 bits
_LATE, _FAR_BEHIND = 0.05, 0.5  # seconds: a frame is not shown; decoding skips to the next keyframe
_LONGEST_WAIT = 0.2  # seconds, after which a frame is repeated, so that the caller can stop


def sound(container: InputContainer, start: float) -> Iterator[bytes]:
    """Yield the first audio stream from a time on the file's own clock, as 16-bit stereo."""
    stream, resampler = container.streams.audio[0], av.AudioResampler("s16", "stereo", RATE)
    with suppress(av.FFmpegError):
        container.seek(max(round((start - 1) * av.time_base), 0))
    position = None
    for packet in container.demux(stream):
        with suppress(av.FFmpegError):
            for frame in packet.decode():
                if position is None:
                    position = round(((frame.time or 0) - start) * RATE)
                    yield bytes(min(max(position, 0), 10 * RATE) * _SAMPLE_BYTES)
                for part in resampler.resample(frame):
                    yield bytes(part.planes[0])[max(-position, 0) * _SAMPLE_BYTES : part.samples * _SAMPLE_BYTES]
                    position += part.samples


def _feed(chunks: Iterator[bytes]) -> Generator[bytes, int, None]:
    """Give the device as many samples as it asks for, and silence after the last."""
    waiting, wanted = b"", (yield b"")
    while True:
        size = wanted * _SAMPLE_BYTES
        with suppress(av.FFmpegError, StopIteration):
            while len(waiting) < size:
                waiting += next(chunks)
        given, waiting = waiting[:size], waiting[size:]
        wanted = yield given.ljust(size, b"\0")


def _start_sound(stack: ExitStack, path: str, start: float) -> None:
    """Start the sound if there is a device for it. It reads the file by itself, so it never waits for the picture."""
    import miniaudio

    with suppress(miniaudio.MiniaudioError):
        feed = _feed(sound(stack.enter_context(container_of(path)), start))
        next(feed)
        device = miniaudio.PlaybackDevice(sample_rate=RATE, buffersize_msec=40, app_name="tagbrowser")
        stack.enter_context(closing(device)).start(feed)


def play(path: str, size: int, start: float) -> Generator[Frame, None, None]:
    with container_of(path) as container, ExitStack() as stack:
        clip, zero = Clip(container), None  # when the video's first frame would have been due
        clip.codec.thread_type = "AUTO"

        def in_time() -> Iterator[av.Packet]:
            is_skipping = False
            for packet in clip.packets():
                is_behind = zero is not None and time.monotonic() - zero - clip.time_of(packet) > _FAR_BEHIND
                if not (is_skipping := (is_skipping or is_behind) and not packet.is_keyframe):
                    yield packet

        clip.seek(start)
        shown, shown_at = None, 0.0
        for frame in clip.decoded(in_time()):
            if (at := clip.time_of(frame)) < start - 1e-3:
                continue
            if zero is None:
                if container.streams.audio:
                    _start_sound(stack, path, clip.origin + at)
                zero = time.monotonic() - at
            if (now := time.monotonic()) - zero - at < _LATE or now - shown_at > _LONGEST_WAIT:
                ready = clip.frame(frame, size)
                while (wait := zero + at - time.monotonic()) > _LONGEST_WAIT:
                    time.sleep(_LONGEST_WAIT)
                    yield shown or ready
                time.sleep(max(wait, 0))
                shown, shown_at = ready, time.monotonic()
                yield shown
