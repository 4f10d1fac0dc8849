"""The disk image, signed and notarised when the environment holds the means."""

import os
import platform
import shutil
from pathlib import Path

from installers.product import DIST, LICENCES, PUBLISHER, VERSION, WORK, run

_WHY = "tagbrowser reads the photos in the folders that you open, and writes their keywords when you save."
_GUARDED = ("DesktopFolder", "DocumentsFolder", "DownloadsFolder", "NetworkVolumes", "RemovableVolumes")
INFO = {
    "CFBundleVersion": VERSION,
    "CFBundleDocumentTypes": [
        {
            "CFBundleTypeName": "Folder",
            "CFBundleTypeRole": "Viewer",
            "LSHandlerRank": "Alternate",  # never in place of the Finder
            "LSItemContentTypes": ["public.folder"],
        }
    ],
    "LSApplicationCategoryType": "public.app-category.photography",
    "LSMinimumSystemVersion": "14.0",  # that of the Qt and ONNX Runtime wheels
    "NSAppSleepDisabled": True,  # or analysis would crawl whenever the window is covered
    "NSHumanReadableCopyright": PUBLISHER,
    **{f"NS{place}UsageDescription": _WHY for place in _GUARDED},
}


def identity() -> str | None:
    """Without one, PyInstaller signs ad hoc."""
    return os.environ.get("MACOS_SIGNING_IDENTITY") or None


def package(bundles: Path) -> list[Path]:
    volume, image = WORK / "volume", DIST / f"tagbrowser-{VERSION}-macos-{platform.machine()}.dmg"
    volume.mkdir()
    run("ditto", bundles / "tagbrowser.app", volume / "tagbrowser.app")  # keeps links and signatures
    shutil.copytree(LICENCES, volume / "Licences")
    (volume / "Applications").symlink_to("/Applications")
    run("hdiutil", "create", "-volname", "tagbrowser", "-srcfolder", volume, "-format", "ULMO", "-ov", image)
    if signer := identity():
        run("codesign", "--sign", signer, "--timestamp", image)
        if profile := os.environ.get("MACOS_NOTARY_PROFILE"):
            run("xcrun", "notarytool", "submit", image, "--keychain-profile", profile, "--wait")
            run("xcrun", "stapler", "staple", image)  # fails if Apple did not accept it
    return [image]
