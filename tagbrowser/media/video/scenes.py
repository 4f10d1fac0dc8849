"""Chooses the frames that stand for a video. It seeks, so that a long video costs little more than a short one."""

from collections.abc import Generator, Iterable, Iterator
from itertools import islice, takewhile

import av
import numpy as np
from av.video.frame import VideoFrame
from PIL import Image

from tagbrowser.media.video.clips import Clip, container_of
from tagbrowser.media.video.messages import Frame

MAX_SCENES = 6
_SAMPLES, _LEAST_STEP = 16, 0.25  # how many frames are looked at, and the fewest seconds between them
_SKETCH = 12  # pixels a side
_NEW_SCENE = 0.06  # the mean difference between two sketches, of 1
_BLANK = 0.015  # the deviation within the sketch of a black or white frame
_USUAL_GAP = 1.1  # seconds between a camera's keyframes, at most
# Decoding costs about a nanosecond for two pixels, and a hundred for a byte. This allows half a second.
_BUDGET, _PIXEL_COST, _BYTE_COST = 5e8, 0.5, 100


def _keyframes(clip: Clip, times: Iterable[float]) -> Iterator[VideoFrame]:
    """Yield the keyframe at each time, and none twice."""
    seen = set[float]()
    for at in times:
        clip.seek(at)
        packets = clip.packets()
        if (first := next(packets, None)) and clip.time_of(first) not in seen:
            seen.add(clip.time_of(first))
            # The second field of an interlaced frame may be in the next packet.
            yield from islice(clip.decoded(iter([first, *islice(packets, 1)])), 1)


def _affordable(clip: Clip) -> Iterator[av.Packet]:
    spent, each = 0.0, clip.codec.width * clip.codec.height * _PIXEL_COST
    for packet in clip.packets():
        if (spent := spent + each + packet.size * _BYTE_COST) > _BUDGET:
            return
        yield packet


def _sketch(image: Image.Image) -> np.ndarray:
    return np.asarray(image.resize((_SKETCH, _SKETCH), Image.Resampling.BOX), np.float32) / 255


def _is_blank(sketch: np.ndarray) -> bool:
    return bool(sketch.std(axis=(0, 1)).max() < _BLANK and not 0.12 < sketch.mean() < 0.88)


def _samples(clip: Clip, size: int) -> list[Frame]:
    """Return frames from all over the video: its keyframes, and others where an editor has left few of those."""
    count = min(max(int(clip.duration / _LEAST_STEP), 1), _SAMPLES) if clip.duration else _SAMPLES
    step = clip.duration / count or 2.0
    found = [clip.frame(each, size) for each in _keyframes(clip, (np.arange(count) + 0.5) * step)]
    times = sorted([0.0, *(each.at for each in found), count * step])
    if len(found) < count and max(np.diff(times)) > max(_USUAL_GAP, 2.5 * step):
        clip.seek(0)
        taken = {int(each.at / step) for each in found}
        for frame in clip.decoded(_affordable(clip)):
            if (slot := int((at := clip.time_of(frame)) / step)) not in taken and at % step >= step / 2:
                taken.add(slot)
                found += [clip.frame(frame, size)] * (slot < count)
    return sorted(found, key=lambda each: each.at) or [clip.frame(clip.first_frame(), size)]


def _distinct(sketches: np.ndarray) -> list[int]:
    """Group frames by scene, splitting off the most different first, and return the most typical one of each."""
    flat = sketches.reshape(len(sketches), -1)
    apart = np.abs(flat[:, None] - flat).mean(axis=2)
    centres = [int(apart.sum(axis=1).argmin())]
    while len(centres) < MAX_SCENES and (nearest := apart[centres].min(axis=0)).max() > _NEW_SCENE:
        centres.append(int(nearest.argmax()))
    groups = (np.flatnonzero(apart[centres].argmin(axis=0) == number) for number in range(len(centres)))
    # Of equal frames the middle one is taken, which is furthest from a cut.
    ranked = (group[np.argsort(np.abs(group - np.median(group)), kind="stable")] for group in groups)
    return sorted(int(group[apart[group][:, group].sum(axis=1).round(2).argmin()]) for group in ranked)


def scenes(path: str, size: int) -> Generator[Frame, None, None]:
    with container_of(path) as container:
        frames = _samples(Clip(container), size)
    sketches = np.array([_sketch(Image.frombytes("RGB", each.size, each.rgb)) for each in frames])
    usable = [at for at, sketch in enumerate(sketches) if not _is_blank(sketch)] or [0]
    yield from (frames[usable[at]] for at in _distinct(sketches[usable]))


def _frame_at(clip: Clip, at: float) -> VideoFrame:
    """Return the frame at a time, or the last before it that can be reached quickly."""
    found, at = None, min(at, clip.duration or at)
    for start in (at, at - 2 * _USUAL_GAP):  # the second is for a seek that lands too late
        clip.seek(start)
        for frame in takewhile(lambda each: clip.time_of(each) <= at + 1e-3, clip.decoded(_affordable(clip))):
            found = frame
        if found:
            return found
    return next(_keyframes(clip, [at]), None) or clip.first_frame()


def _poster(clip: Clip) -> VideoFrame:
    """Return a frame from well inside the video that is not blank, if there is one."""

    def candidates() -> Iterator[VideoFrame]:
        yield from _keyframes(clip, (share * clip.duration for share in (0.4, 0.7, 0.15)))
        yield _frame_at(clip, clip.duration / 2)

    shown = (frame for frame in candidates() if not _is_blank(_sketch(clip.picture(frame, 4 * _SKETCH))))
    return next(shown, None) or clip.first_frame()


def picture(path: str, size: int | None, at: float | None) -> Generator[Frame, None, None]:
    with container_of(path) as container:
        clip = Clip(container)
        yield clip.frame(_poster(clip) if at is None else _frame_at(clip, at), size)
