"""Each installer, made of a stand-in for the bundle. packaging/check_deb.sh checks the real one."""

import shutil
import subprocess
import tarfile

import pytest
from installers.product import IDENTIFIER, RUNTIME, VERSION
from lxml import etree
from PIL import Image

icons, linux, windows = (
    pytest.importorskip(f"installers.{name}", reason="Qt, which draws the icons, cannot load", exc_type=ImportError)
    for name in ("icons", "linux", "windows")
)


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


@pytest.fixture
def bundle(tmp_path):
    folder = tmp_path / "bundle"
    (folder / RUNTIME).mkdir(parents=True)
    (folder / "licences").mkdir()
    (folder / "licences" / "README.txt").write_text("Licences")
    shutil.copy(shutil.which("tar"), folder / "tagbrowser")
    (folder / "tagbrowser").chmod(0o700)
    return folder


@pytest.mark.parametrize(("name", "size"), [("icon.png", 48), ("icon.ico", 256), ("icon.icns", 1024)])
def test_the_icon_is_blue_with_clear_corners(tmp_path, name, size):
    with Image.open(icons.render(tmp_path / name, size)) as icon:
        assert icon.size == (size, size)
        assert icon.getpixel((size // 2, size // 8)) == (0x1F, 0x6F, 0xD0, 255)
        assert icon.getpixel((0, 0))[3] == 0


@needs("dpkg-shlibdeps")
def test_the_deb_depends_on_what_is_linked_and_has_no_scripts(bundle, tmp_path):
    root = tmp_path / "unpacked"
    subprocess.run(["dpkg-deb", "--raw-extract", linux.deb(bundle, tmp_path / "work", tmp_path), root], check=True)
    assert [path.name for path in (root / "DEBIAN").iterdir()] == ["control"]
    control = (root / "DEBIAN" / "control").read_text()
    assert all(part in control for part in (f"Version: {VERSION}\n", "libc6 (>= ", "libacl1", "fonts-dejavu-core"))
    assert (root / "usr/bin/tagbrowser").readlink().as_posix() == "/opt/tagbrowser/tagbrowser"
    assert (root / "opt/tagbrowser/tagbrowser").stat().st_mode & 0o777 == 0o755
    entry = etree.parse(root / f"usr/share/metainfo/{IDENTIFIER}.metainfo.xml").findtext("launchable")
    assert "MimeType=inode/directory;" in (root / "usr/share/applications" / entry).read_text()


@needs("tar")
def test_the_tarball_is_one_folder_and_names_no_builder(bundle, tmp_path):
    with tarfile.open(linux.tarball(bundle, tmp_path)) as archive:
        assert {(entry.name.split("/")[0], entry.uname) for entry in archive} == {(f"tagbrowser-{VERSION}", "")}


@needs("makensis")
def test_the_windows_installer_compiles_without_warnings_and_needs_no_administrator(bundle, tmp_path):
    icon, installer = icons.render(tmp_path / "icon.ico", 256), tmp_path / "installer.exe"
    windows.compile_installer(bundle, icon, bundle / "licences" / "README.txt", installer)
    assert b'level="asInvoker"' in installer.read_bytes()
