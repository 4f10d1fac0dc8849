"""The helper process: runs one task at a time, and sends each thing that it yields when it is asked for the next."""

import os
import pickle
import signal
from collections.abc import Callable, Generator
from contextlib import suppress
from typing import Any

from tagbrowser.errors import MediaError
from tagbrowser.media.files import reason
from tagbrowser.media.video import clips, copying, playing, scenes

TASKS: dict[str, Callable[..., Generator[Any, None, None]]] = {
    "probe": clips.probe,
    "picture": scenes.picture,
    "scenes": scenes.scenes,
    "play": playing.play,
    "copy_streams": copying.copy_streams,
}


def serve() -> int:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent, whose end closes the pipe
    task: Generator[Any, None, None] | None = None
    with open(0, "rb") as requests, open(os.dup(1), "wb") as answers, suppress(EOFError, BrokenPipeError):
        os.dup2(2, 1)  # what a library prints must not get among the answers
        while request := pickle.load(requests):
            if request != "next":
                if task:
                    task.close()
                task = None if request == "stop" else TASKS[request[0]](*request[1])
            pickle.dump(task and _next(task), answers)
            answers.flush()
    return 0


def _next(task: Generator[Any, None, None]) -> object:
    try:
        return next(task, None)
    except MediaError as error:
        return MediaError(str(error))
    except OSError as error:
        return MediaError(reason(error))
    except Exception:  # FFmpeg has many ways to fail on a damaged file
        return MediaError("The video is damaged, or in a format that cannot be decoded.")
