"""The licences of what the bundle holds, gathered from the packages that its files came from."""

import os
import platform
import re
import shutil
import sys
import sysconfig
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from packaging.utils import canonicalize_name

from installers.product import ROOT, SOURCES

_TEXTS = SOURCES / "licences"
_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
# Texts that a wheel needs and does not bring, for itself or for libraries inside it.
_MISSING_FROM_WHEELS = {
    "av": ("GPL-2.0", "GPL-3.0", "LGPL-2.1", "LGPL-3.0", "FFmpeg-third-party"),
    "pillow-heif": ("GPL-2.0", "GPL-3.0", "LGPL-3.0"),
    "pyside6-essentials": ("LGPL-3.0", "GPL-3.0", "ICU", "Qt-third-party"),
    "rawpy": ("JasPer",),
    "reverse-geocode": ("LGPL-2.1", "LGPL-3.0"),
    "sentencepiece": ("Apache-2.0",),
    "shiboken6": ("LGPL-3.0", "GPL-3.0"),
    "tqdm": ("MPL-2.0",),
}


def collect(sources: Iterable[str], target: Path) -> None:
    """Fill `target` for a bundle made of the files `sources`. A package without a licence stops the build."""
    shutil.copytree(_TEXTS, target)
    shutil.copy(ROOT / "LICENSE", target / "tagbrowser.txt")
    shutil.copy(_python_licence(), target / "Python.txt")
    rows = [f"Python {platform.python_version()}: PSF-2.0\n    Python.txt\n"]
    for name, distribution in sorted(_owners(sources).items()):
        texts = [f"{text}.txt" for text in _MISSING_FROM_WHEELS.get(name, ())]
        if _copy_own_texts(distribution, target / name):
            texts.insert(0, f"{name}/")
        if not texts:
            raise SystemExit(f"{name} brings no licence. Put it in {_TEXTS}, and name it in {__file__}.")
        lines = (", ".join(texts), *_addresses(distribution))
        rows.append(f"{name} {distribution.version}: {_terms(distribution)}\n" + "".join(f"    {x}\n" for x in lines))
    with (target / "README.txt").open("a", encoding="utf-8") as readme:
        readme.write("\n" + "".join(rows))


def _owners(sources: Iterable[str]) -> dict[str, metadata.Distribution]:
    bundled = {os.path.normcase(os.path.abspath(source)) for source in sources}
    owners: dict[str, metadata.Distribution] = {}
    for distribution in metadata.distributions():
        files = (os.path.normcase(os.path.abspath(file.locate())) for file in distribution.files or ())
        if distribution.name != "tagbrowser" and not bundled.isdisjoint(files):
            owners[canonicalize_name(distribution.name)] = distribution
    return owners


def _copy_own_texts(distribution: metadata.Distribution, target: Path) -> bool:
    texts = [
        file
        for file in distribution.files or ()
        if _LICENCE_FILE.search(str(file)) and file.suffix not in (".py", ".pyc", ".pyi") and ".." not in file.parts
    ]
    for file in texts:
        # Flat, because Windows limits the length of a path.
        target.mkdir(exist_ok=True)
        shutil.copyfile(file.locate(), target / "-".join(part for part in file.parts[1:] if part != "licenses"))
    return bool(texts)


def _python_licence() -> Path:
    return Path(sys.base_prefix if sys.platform == "win32" else sysconfig.get_path("stdlib")) / "LICENSE.txt"


def _terms(distribution: metadata.Distribution) -> str:
    fields = distribution.metadata
    classes = [line.split(" :: ")[-1] for line in fields.get_all("Classifier", []) if line.startswith("License ::")]
    stated = [*fields.get_all("License-Expression", []), *classes, *fields.get_all("License", []), "see its text"]
    return stated[0].splitlines()[0]


def _addresses(distribution: metadata.Distribution) -> list[str]:
    """Where its own metadata says that its source is, if it does."""
    links = [link.split(", ", 1) for link in distribution.metadata.get_all("Project-URL", [])]
    ranked = [url for word in ("source", "repo", "home") for label, url in links if word in label.lower()]
    return [*ranked, *distribution.metadata.get_all("Home-page", [])][:1]
