"""Asks helper processes for the frames of videos. One that takes too long is killed."""

import atexit
import pickle
import subprocess
import sys
import threading
from collections.abc import Generator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from PIL import Image

from tagbrowser.errors import MediaError
from tagbrowser.media.video.messages import HELPER, Frame, Probe

TIMEOUT_SECONDS = 20  # for one answer; enough for a disk to wake up
Shown = tuple[float, Image.Image]  # a frame, with its time in seconds
_idle: list["_Helper"] = []


class _Helper:
    def __init__(self) -> None:
        home = str(Path(__file__).parents[3])
        start = f"import sys; sys.path.append({home!r}); from tagbrowser.__main__ import main; main()"
        program = [] if getattr(sys, "frozen", False) else ["-P", "-c", start]
        self._process = subprocess.Popen(
            [sys.executable, *program, HELPER],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def ask(self, request: object) -> Any:
        process, is_late = self._process, threading.Event()
        assert process.stdin and process.stdout

        def give_up() -> None:
            is_late.set()
            process.kill()

        (timer := threading.Timer(TIMEOUT_SECONDS, give_up)).start()
        try:
            pickle.dump(request, process.stdin)
            process.stdin.flush()
            answer = pickle.load(process.stdout)
        except BaseException as error:
            self.close()  # its answer may be half read
            if not isinstance(error, OSError | EOFError | pickle.UnpicklingError):
                raise
            reason = f"took more than {TIMEOUT_SECONDS} seconds" if is_late.is_set() else "failed"
            raise MediaError(f"Decoding the video {reason}. The file may be damaged.") from None
        finally:
            timer.cancel()
            timer.join()
        if isinstance(answer, MediaError):
            raise answer
        return answer

    def close(self) -> None:
        self._process.kill()
        with suppress(OSError), self._process:  # which closes the pipes
            pass


def _take() -> _Helper:
    with suppress(IndexError):
        while not (helper := _idle.pop()).is_alive:
            helper.close()
        return helper
    return _Helper()


@atexit.register
def release() -> None:
    """End the helpers that are idle."""
    with suppress(IndexError):
        while True:
            _idle.pop().close()


def _answers(name: str, *arguments: object) -> Generator[Any, None, None]:
    """Yield what a function in `server.TASKS` yields."""
    helper = _take()
    try:
        answer = helper.ask((name, arguments))
        while answer is not None:
            yield answer
            answer = helper.ask("next")
    finally:
        with suppress(MediaError):
            if helper.is_alive:
                helper.ask("stop")  # so that it closes the file, and falls silent
                _idle.append(helper)


def _shown(frame: Frame) -> Shown:
    return frame.at, Image.frombytes("RGB", frame.size, frame.rgb)


def probe(path: str) -> Probe:
    (found,) = _answers("probe", path)
    return found


def picture(path: str, size: int | None, at: float | None = None) -> Image.Image:
    """Decode the frame at a time, or by default the one that stands for the video."""
    (frame,) = _answers("picture", path, size, at)
    return _shown(frame)[1]


def scenes(path: str, size: int) -> list[Shown]:
    """Decode one frame of each of the video's main scenes, in their order."""
    return list(map(_shown, _answers("scenes", path, size)))


def play(path: str, size: int, start: float) -> Generator[Shown, None, None]:
    """Play the sound, and yield each frame when it is due. Closing the generator stops both."""
    with closing(_answers("play", path, size, start)) as frames:
        yield from map(_shown, frames)


def copy_streams(path: str, target: str, kind: str, taken: str | None) -> None:
    """Write the picture and the sound into the existing file `target`, as they are coded, with no other metadata."""
    for _ in _answers("copy_streams", path, target, kind, taken):
        pass
