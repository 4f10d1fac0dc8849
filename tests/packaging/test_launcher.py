import os
import subprocess
import sys
from pathlib import Path

import pytest

LAUNCHER = Path(__file__).parents[2] / "packaging" / "launcher.py"


def launch(before, *arguments, **environment):
    script = f"import atexit, os, runpy, sys; {before}; runpy.run_path({str(LAUNCHER)!r})"
    command = [sys.executable, "-c", script, *map(str, arguments)]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, encoding="utf-8")


def test_commands_work_with_no_console(folder):
    assert launch("sys.stdout = sys.stderr = None", "index", folder).returncode == 0


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux finds libraries this way")
def test_programs_that_we_start_get_the_users_own_libraries():
    show = "atexit.register(os.system, 'echo $LD_LIBRARY_PATH,$QT_PLUGIN_PATH')"
    bundled = {"LD_LIBRARY_PATH": "/bundle:/mine", "LD_LIBRARY_PATH_ORIG": "/mine", "QT_PLUGIN_PATH": "/bundle"}
    assert "/mine," in launch(show, "--version", **bundled).stdout.splitlines()


def test_messages_are_utf_8_whatever_the_code_page():
    assert "写真" in launch("pass", "index", "写真", PYTHONIOENCODING="cp1252").stderr
