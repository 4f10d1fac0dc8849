"""What only a process of its own shows."""

import json
import os
import subprocess
import sys

from tests import pictures, toys

# Runs commands, and prints the modules that were loaded and every use of a socket.
WATCHER = """
import json, sys
events = []
sys.addaudithook(lambda event, args: events.append(event) if event.startswith("socket.") else None)
from tagbrowser.__main__ import main
for words in json.loads(sys.argv[1]):
    sys.argv[1:] = words
    assert main() == 0, words
print(json.dumps([sorted(sys.modules), [event for event in events if event != "socket.gethostname"]]))
"""


def watched(*commands):
    words = json.dumps(commands, default=str)
    done = subprocess.run([sys.executable, "-c", WATCHER, words], capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    modules, socket_events = json.loads(done.stdout.splitlines()[-1])
    return set(modules), socket_events


def test_no_command_loads_qt_or_opens_a_socket(folder):
    toys.shoots(folder)
    pictures.photo(folder / "placed.jpg", gps=(56.6, -6.1))
    modules, socket_events = watched(
        *([verb, folder] for verb in ("index", "list", "suggest", "search", "audit")),
        ["add", folder, "new"],
        ["save", folder, "--embed"],
        ["undo"],
        ["model", "status"],
    )
    assert not {"PySide6", "httpx2"} & modules
    assert socket_events == []


def test_listing_and_editing_load_nothing_heavy(library, shoots):
    modules, _ = watched(["list", shoots], ["add", shoots, "new"], ["undo"])
    assert not {"onnx", "onnxruntime", "scipy.cluster", "scipy.optimize", "scipy.linalg", "rawpy"} & modules


def test_json_is_utf8_in_any_locale_and_a_closed_pipe_is_no_error(library, shoots):
    library.add(library.ids(), ["Föhr 桜", *(f"{n} " * 200 for n in range(20))])
    command = [sys.executable, "-m", "tagbrowser", "list", shoots, "--json"]
    environment = {**os.environ, "PYTHONIOENCODING": "cp1252"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=environment) as process:
        assert "Föhr 桜".encode() in process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
