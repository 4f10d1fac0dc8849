"""A private display, session bus and home folder, for one program in one time zone."""

import os
import pwd
import signal
import sqlite3
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil


class Desktop:
    """Programs run as `user` if we are root, and all of `folder` is then handed to that user."""

    def __init__(self, folder: Path, zone: str, user: str) -> None:
        self.folder, self.home = folder, folder / "home"
        self.home.mkdir(mode=0o700)
        self._user = pwd.getpwnam(user) if os.geteuid() == 0 else None
        self._environment = {"PATH": os.environ["PATH"], "HOME": str(self.home), "LANG": "C.UTF-8", "TZ": zone}
        self._environment["XDG_RUNTIME_DIR"] = str(self.home)
        self._running = ExitStack()

    def __enter__(self) -> "Desktop":
        self._serve("DISPLAY", ":", "Xvfb", "-displayfd", "1", "-screen", "0", "1400x900x24", "-nolisten", "tcp")
        self._serve("DBUS_SESSION_BUS_ADDRESS", "", "dbus-daemon", "--session", "--print-address")
        self._running.enter_context(self.running("openbox"))
        return self

    def __exit__(self, *_: object) -> None:
        self._running.close()

    def _serve(self, variable: str, prefix: str, *call: str) -> None:
        server = self._running.enter_context(self.running(*call, stdout=subprocess.PIPE))
        assert server.stdout
        self._environment[variable] = prefix + server.stdout.readline().strip()

    def _options(self) -> dict[str, Any]:
        who = {"user": self._user.pw_uid, "group": self._user.pw_gid, "extra_groups": []} if self._user else {}
        return {"env": self._environment, "cwd": self.home, "text": True, **who}

    @contextmanager
    def running(self, *call: str, stdout: int | None = None) -> Iterator["subprocess.Popen[str]"]:
        if self._user:
            for path in (self.folder, *self.folder.rglob("*")):
                with suppress(FileNotFoundError):
                    os.lchown(path, self._user.pw_uid, self._user.pw_gid)
        with (
            (self.folder / f"{call[0]}.log").open("a") as log,
            subprocess.Popen(
                call, stdout=stdout or log, stderr=log, start_new_session=True, **self._options()
            ) as process,
        ):
            try:
                yield process
            finally:
                with suppress(ProcessLookupError):
                    # darktable ignores the gentler signal, and Xvfb needs it to remove its socket.
                    os.killpg(process.pid, signal.SIGTERM if call[0] == "Xvfb" else signal.SIGKILL)

    def run(self, *call: str) -> str:
        return str(subprocess.run(call, capture_output=True, check=False, **self._options()).stdout).strip()

    def title(self) -> str:
        """Of the window that has the keyboard."""
        return self.run("xdotool", "getactivewindow", "getwindowname")

    def wait_for(self, condition: Callable[[], object], what: str, seconds: int = 300) -> None:
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            with suppress(sqlite3.DatabaseError):  # the program is in the middle of writing it
                if condition():
                    return
            time.sleep(0.5)
        raise TimeoutError(f"Waited {seconds} seconds for {what}.")


def wait_until_idle(process: "subprocess.Popen[str] | psutil.Process") -> None:
    """Until it has used next to no processor time for a second."""

    def ticks() -> int:
        return sum(map(int, Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()[11:13]))

    before, now = -100, ticks()
    while now - before > 3:
        time.sleep(1)
        before, now = now, ticks()


def ask(database: Path, sql: str, *parameters: object) -> list[tuple[Any, ...]]:
    with closing(sqlite3.connect(database, isolation_level=None)) as connection:
        return connection.execute(sql, parameters).fetchall()


def peek(database: Path, sql: str, *parameters: object) -> list[tuple[Any, ...]]:
    """Takes no lock, since darktable drops a change if it meets one."""
    with closing(sqlite3.connect(f"{database.as_uri()}?immutable=1", uri=True)) as connection:
        return connection.execute(sql, parameters).fetchall()
