"""The names and folders that every installer shares."""

import shutil
import subprocess
import tomllib
from pathlib import Path

SOURCES = Path(__file__).resolve().parents[1]
ROOT = SOURCES.parent
WORK = ROOT / "build"
DIST = ROOT / "dist"
LICENCES = WORK / "licences"

_PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
VERSION: str = _PROJECT["version"]
SUMMARY: str = _PROJECT["description"]
PUBLISHER = "The tagbrowser contributors"
# macOS and AppStream want a reversed domain name. The project has none, and `local` claims none.
IDENTIFIER = "local.tagbrowser.tagbrowser"
# Beside the executables. The Windows uninstaller removes it whole, so its name must be ours alone.
RUNTIME = "tagbrowser-runtime"


def run(*command: str | Path) -> None:
    """A failure names only the program, since signing commands hold passwords."""
    if not shutil.which(str(command[0])):
        raise SystemExit(f"{command[0]} is not on the PATH. docs/installing.md lists what the build needs.")
    if status := subprocess.run(command, check=False).returncode:
        raise SystemExit(f"{Path(command[0]).name} failed with status {status}.")
