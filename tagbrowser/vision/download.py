"""Fetches one of the publisher's files from its hub: the only use of the network."""

import os
import queue
import re
import threading
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from tagbrowser.core.models import File
from tagbrowser.errors import ModelError

if TYPE_CHECKING:
    import httpx2

ATTEMPTS = 4  # failures in a row, without progress, before giving up
RETRY_SECONDS = 1.0
POLL_SECONDS = 0.1
TIMEOUT_SECONDS = 30
LONGEST_WAIT_SECONDS = 600

Piece = tuple[int, bytes]  # an offset in the file, and the data there


class Refused(Exception):
    """The server answered, and asking again will not help."""


class TryLater(ConnectionError):
    def __init__(self, answer: str, seconds: float) -> None:
        super().__init__(answer)
        self.seconds = seconds


def download(file: File, target: Path, on_progress: Callable[[int], None]) -> None:
    """Complete `target`, going on from where it ends. `on_progress` stops the download by raising."""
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


def _in_background(file: File, start: int) -> Generator[Piece | None, None, None]:
    """Yield the pieces, and None while waiting. The receiving thread touches no file, so it can be abandoned."""
    arrivals: queue.Queue[Piece | Exception] = queue.Queue(maxsize=64)
    stopped = threading.Event()

    def receive() -> None:
        try:
            for piece in _with_retries(file, start, stopped):
                arrivals.put(piece)
                if stopped.is_set():
                    return
        except Exception as error:  # handed to the thread that waits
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


def _with_retries(file: File, position: int, stopped: threading.Event) -> Iterator[Piece]:
    furthest, failures = position, 0
    while position < file.size:
        try:
            for offset, data in _request(file, position):
                yield offset, data
                position = offset + len(data)
                if position > furthest:
                    furthest, failures = position, 0
            return  # the checksum will catch an answer of the wrong length
        except Refused:
            raise
        except Exception as error:
            failures += 1
            pause = max(RETRY_SECONDS * failures, error.seconds if isinstance(error, TryLater) else 0)
            if failures == ATTEMPTS:
                raise
        if stopped.wait(pause):
            return


def client(url: str) -> "httpx2.Client":
    """Make a client for the proxy that applies, if any. It sends no token and no description of this computer."""
    from urllib.request import getproxies, proxy_bypass

    import httpx2

    address, proxies = urlsplit(url), getproxies()
    proxy = None if proxy_bypass(address.netloc) else proxies.get(address.scheme) or proxies.get("all")
    if proxy:  # desktops set socks:// for SOCKS 5, and people leave the scheme out
        proxy = re.sub("^socks://", "socks5://", proxy) if "://" in proxy else f"http://{proxy}"
    trust = httpx2.create_ssl_context()
    return httpx2.Client(proxy=proxy, verify=trust, trust_env=False, follow_redirects=True, timeout=TIMEOUT_SECONDS)


def _request(file: File, start: int) -> Iterator[Piece]:
    hub = os.environ.get(file.hub.variable, "").rstrip("/") or file.hub.address
    url = f"{hub}{file.hub.models}/{file.repository}/resolve/{file.revision}/{file.folder}{file.name}"
    first = file.start or 0
    last = "" if file.start is None else first + file.size - 1
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={first + start}-{last}"} if start or last else {})
    with client(url) as session, session.stream("GET", url, headers=headers) as response:
        if not response.is_success:
            answer = f"{response.url.host} answered {response.status_code} {response.reason_phrase}"
            seconds = _seconds_until(response.headers.get("Retry-After", ""))
            if seconds > LONGEST_WAIT_SECONDS:
                raise Refused(f"{answer}, and asks for a wait of {seconds / 60:.0f} minutes")
            is_temporary = response.is_server_error or response.status_code == HTTPStatus.TOO_MANY_REQUESTS
            raise TryLater(answer, seconds) if is_temporary else Refused(answer)
        # A server that ignores the range sends the whole file.
        offset = start if response.status_code == HTTPStatus.PARTIAL_CONTENT else -first
        for data in response.iter_bytes():
            if wanted := data[max(-offset, 0) : file.size - offset]:
                yield max(offset, 0), wanted
            if (offset := offset + len(data)) >= file.size:
                return


def _seconds_until(retry_after: str) -> float:
    """Parse a Retry-After header, which is a number of seconds or a date."""
    with suppress(ValueError):
        if retry_after.isdecimal():
            return int(retry_after)
        return parsedate_to_datetime(retry_after).timestamp() - time.time()
    return 0
