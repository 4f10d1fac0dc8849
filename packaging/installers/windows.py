"""The per-user installer, signed when the environment names a certificate."""

import os
import re
from pathlib import Path
from typing import Any

from installers.product import DIST, LICENCES, PUBLISHER, RUNTIME, SOURCES, VERSION, WORK, run

ICON = WORK / "tagbrowser.ico"
_NUMBERS = (*map(int, re.findall(r"\d+", VERSION)[:3]), 0)


def version_resource() -> Any:
    """What Explorer and the Task Manager show of an executable."""
    # It needs libraries that only Windows installs.
    from PyInstaller.utils.win32 import versioninfo as resource  # type: ignore[import-untyped]

    names = {"ProductName": "tagbrowser", "FileDescription": "tagbrowser", "CompanyName": PUBLISHER}
    texts = [resource.StringStruct(*pair) for pair in (names | {"ProductVersion": VERSION}).items()]
    return resource.VSVersionInfo(
        resource.FixedFileInfo(filevers=_NUMBERS, prodvers=_NUMBERS),
        [
            resource.StringFileInfo([resource.StringTable("040904B0", texts)]),  # English, in Unicode
            resource.VarFileInfo([resource.VarStruct("Translation", [0x0409, 0x04B0])]),
        ],
    )


def package(bundles: Path) -> list[Path]:
    bundle, installer = bundles / "tagbrowser", DIST / f"tagbrowser-{VERSION}-windows-setup.exe"
    _sign(*bundle.glob("*.exe"))
    compile_installer(bundle, ICON, LICENCES / "README.txt", installer)
    _sign(installer)
    return [installer]


def compile_installer(bundle: Path, icon: Path, notice: Path, installer: Path) -> None:
    values = {
        "BUNDLE": bundle,
        "ICON": icon,
        "NOTICE": notice,
        "INSTALLER": installer,
        "RUNTIME": RUNTIME,
        "PUBLISHER": PUBLISHER,
        "VERSION": VERSION,
        "NUMBERS": ".".join(map(str, _NUMBERS)),
    }
    defines = [f"-D{name}={value}" for name, value in values.items()]
    run("makensis", "-V2", "-WX", *defines, SOURCES / "windows" / "installer.nsi")


def _sign(*files: Path) -> None:
    if certificate := os.environ.get("WINDOWS_CERTIFICATE_FILE"):
        key = ("/f", certificate, "/p", os.environ["WINDOWS_CERTIFICATE_PASSWORD"])
        stamp = ("/tr", server, "/td", "SHA256") if (server := os.environ.get("WINDOWS_TIMESTAMP_URL")) else ()
        run("signtool", "sign", "/fd", "SHA256", *key, *stamp, *files)
