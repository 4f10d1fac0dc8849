"""Builds this system's installer into dist/: `uv run --group installer python packaging/build.py`."""

import shutil
import sys

from installers import linux, macos, windows
from installers.product import DIST, SOURCES, WORK, run


def main() -> None:
    package = {"linux": linux.package, "win32": windows.package, "darwin": macos.package}[sys.platform]
    if WORK.exists():
        shutil.rmtree(WORK)
    DIST.mkdir(exist_ok=True)
    bundles = WORK / "bundles"
    folders = ("--workpath", WORK / "pyinstaller", "--distpath", bundles)
    run(sys.executable, "-m", "PyInstaller", "--log-level=WARN", *folders, SOURCES / "tagbrowser.spec")
    for installer in package(bundles):
        print(f"{installer}  {installer.stat().st_size / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
