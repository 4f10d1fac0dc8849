"""The .deb and the portable tarball."""

import platform
import shutil
import subprocess
import tarfile
from pathlib import Path
from string import Template

from installers import icons
from installers.product import DIST, IDENTIFIER, PUBLISHER, RUNTIME, SOURCES, SUMMARY, VERSION, WORK, run

# No file links to these: any text needs a font, and the model's download needs the certificates.
_ALSO_NEEDED = ("ca-certificates", "fonts-dejavu-core | fonts-noto-core | fonts-liberation")
# Qt loads this where GTK is installed, for the desktop's own file dialogs, and does without it elsewhere.
_OPTIONAL_PLUGIN = "libqgtk3.so"


def package(bundles: Path) -> list[Path]:
    bundle = bundles / "tagbrowser"
    (bundle / "licences").symlink_to(f"{RUNTIME}/licences")
    return [deb(bundle, WORK / "deb", DIST), tarball(bundle, DIST)]


def tarball(bundle: Path, output: Path) -> Path:
    def anonymous(entry: tarfile.TarInfo) -> tarfile.TarInfo:
        entry.uid, entry.gid, entry.uname, entry.gname = 0, 0, "", ""
        return entry

    path = output / f"tagbrowser-{VERSION}-linux-{platform.machine()}.tar.xz"
    with tarfile.open(path, "w:xz") as archive:
        archive.add(bundle, f"tagbrowser-{VERSION}", filter=anonymous)
    return path


def deb(bundle: Path, work: Path, output: Path) -> Path:
    """It has no scripts, so installing and removing it can touch no file but its own."""
    root = work / "debian" / "tagbrowser"  # where dpkg-shlibdeps looks for a package's own libraries
    _lay_out(bundle, root)
    architecture = _ask("dpkg", "--print-architecture")
    size = sum(path.lstat().st_size for path in root.rglob("*"))
    (root / "DEBIAN").mkdir()
    depends = ", ".join([_linked_packages(root, work), *_ALSO_NEEDED])
    _fill("control", root / "DEBIAN" / "control", architecture=architecture, depends=depends, kib=size // 1024)
    run("chmod", "-R", "u=rwX,go=rX", root)  # whatever the builder's umask
    path = output / f"tagbrowser_{VERSION}_{architecture}.deb"
    run("dpkg-deb", "--root-owner-group", "-Zxz", "--build", root, path)
    return path


def _lay_out(bundle: Path, root: Path) -> None:
    shutil.copytree(bundle, root / "opt" / "tagbrowser", symlinks=True)
    share, icon_theme = root / "usr" / "share", root / "usr" / "share" / "icons" / "hicolor"
    (_made(root / "usr" / "bin") / "tagbrowser").symlink_to("/opt/tagbrowser/tagbrowser")
    shutil.copyfile(bundle / "licences" / "README.txt", _made(share / "doc" / "tagbrowser") / "copyright")
    (share / "doc" / "tagbrowser" / "licences").symlink_to("/opt/tagbrowser/licences")
    _fill("tagbrowser.desktop", _made(share / "applications") / "tagbrowser.desktop")
    _fill("metainfo.xml", _made(share / "metainfo") / f"{IDENTIFIER}.metainfo.xml")
    shutil.copyfile(icons.SVG, _made(icon_theme / "scalable" / "apps") / "tagbrowser.svg")
    for size in (48, 128, 256):
        icons.render(icon_theme / f"{size}x{size}" / "apps" / "tagbrowser.png", size)


def _linked_packages(root: Path, work: Path) -> str:
    """The system's packages, with their least versions, that the bundle's programs and libraries link to."""
    binaries = [path for path in sorted(root.rglob("*")) if _is_elf(path) and path.name != _OPTIONAL_PLUGIN]
    (work / "debian" / "control").write_text("Source: tagbrowser\n\nPackage: tagbrowser\nArchitecture: any\n")
    own_folders = sorted({f"-l{path.parent}" for path in binaries})
    answer = _ask("dpkg-shlibdeps", "-O", "--warnings=0", *own_folders, *binaries, folder=work)
    return answer.removeprefix("shlibs:Depends=")


def _is_elf(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


def _fill(template: str, target: Path, **values: object) -> None:
    text = Template((SOURCES / "linux" / template).read_text(encoding="utf-8"))
    shared = {"version": VERSION, "summary": SUMMARY, "publisher": PUBLISHER, "identifier": IDENTIFIER}
    target.write_text(text.substitute(shared | values), encoding="utf-8")


def _made(folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _ask(*command: str | Path, folder: Path | None = None) -> str:
    return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()
