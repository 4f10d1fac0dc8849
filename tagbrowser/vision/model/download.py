"""Fetches one of the publisher's files from the Hugging Face hub: the only use of the network."""

import os
import queue
import threading
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from http import HTTPStatus
from pathlib import Path

from tagbrowser.errors import ModelError
from tagbrowser.vision.model import publisher

ATTEMPTS = 4  # in a row that get no further
RETRY_SECONDS = 1.0
POLL_SECONDS = 0.1
MIN_TIMEOUT_SECONDS = 30

Piece = tuple[int, bytes]  # where in the file, and what


class Refused(Exception):
    """The server answered, and asking again will not help."""


def download(file: publisher.File, target: Path, on_progress: Callable[[int], None]) -> None:
    """Complete `target`, going on from where it ends. `on_progress` stops the download by raising.

    The hub's own hf_hub_download neither resumes a failed download nor can be stopped while the network stalls.
    """
    with target.open("ab") as output, closing(_in_background(file, output.tell())) as pieces:
        size = output.tell()
        for piece in pieces:
            if piece:
                offset, data = piece
                if offset != size:  # the server ignored the range
                    output.truncate(offset)
                output.write(data)
                size = offset + len(data)
            on_progress(min(size, file.size))


def _in_background(file: publisher.File, start: int) -> Generator[Piece | None, None, None]:
    """The pieces, with None while waiting. The thread touches no file, so it can be left to time out by itself."""
    arrivals: queue.Queue[Piece | Exception] = queue.Queue(maxsize=64)
    stopped = threading.Event()

    def receive() -> None:
        try:
            for piece in _with_retries(file, start, stopped):
                arrivals.put(piece)
                if stopped.is_set():
                    return
        except Exception as error:  # the hub's versions use different HTTP libraries
            arrivals.put(error)

    thread = threading.Thread(target=receive, name="model download", daemon=True)
    thread.start()
    try:
        while thread.is_alive() or not arrivals.empty():
            try:
                arrival = arrivals.get(timeout=POLL_SECONDS)
            except queue.Empty:
                yield None
                continue
            if isinstance(arrival, Exception):
                cause = str(arrival).rstrip(".") or type(arrival).__name__
                raise ModelError(
                    f"The model could not be downloaded ({cause}). "
                    "Check the connection and try again: the download goes on from where it stopped."
                ) from arrival
            yield arrival
    finally:
        stopped.set()
        with suppress(queue.Empty):
            while True:
                arrivals.get_nowait()
        thread.join(POLL_SECONDS)


def _with_retries(file: publisher.File, position: int, stopped: threading.Event) -> Iterator[Piece]:
    furthest, failures = position, 0
    while position < file.size:
        try:
            for offset, data in _request(file, position):
                yield offset, data
                position = offset + len(data)
                if position > furthest:
                    furthest, failures = position, 0
                if position > file.size:
                    break
            return  # the checksum judges an answer of the wrong length
        except Refused:
            raise
        except Exception:
            failures += 1
            if failures == ATTEMPTS:
                raise
        if stopped.wait(RETRY_SECONDS * failures):
            return


def _request(file: publisher.File, start: int) -> Iterator[Piece]:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import constants, get_session, hf_hub_url

    endpoint = os.environ.get("HF_ENDPOINT", "").rstrip("/") or None
    url = hf_hub_url(publisher.REPOSITORY, file.name, revision=publisher.REVISION, endpoint=endpoint)
    # No token and no description of this computer is sent.
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={start}-"} if start else {})
    timeout = max(constants.HF_HUB_DOWNLOAD_TIMEOUT, MIN_TIMEOUT_SECONDS)
    with get_session().stream("GET", url, headers=headers, timeout=timeout) as response:
        if not response.is_success:
            passing = response.is_server_error or response.status_code == HTTPStatus.TOO_MANY_REQUESTS
            answer = f"{response.url.host} answered {response.status_code} {response.reason_phrase}"
            raise ConnectionError(answer) if passing else Refused(answer)
        offset = start if response.status_code == HTTPStatus.PARTIAL_CONTENT else 0
        for data in response.iter_bytes():
            yield offset, data
            offset += len(data)
