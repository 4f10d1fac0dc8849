import PIL
import pytest
import rawpy
from installers import contents, licences


def test_development_tools_stay_out_and_indirect_dependencies_do_not():
    excluded = set(contents.excluded_modules())
    assert {"pytest", "hypothesis", "piexif", "pandas"} <= excluded
    assert excluded.isdisjoint({"tagbrowser", "PIL", "PySide6", "shiboken6", "google", "idna"})


@pytest.mark.parametrize(
    ("path", "used"),
    [
        ("PySide6/Qt/plugins/platforms/libqxcb.so", True),
        ("PySide6/Qt/plugins/platforms/libqwayland.so", True),
        ("PySide6/Qt/plugins/platforms/libqcocoa.dylib", True),
        (r"PySide6\plugins\platforms\qwindows.dll", True),
        (r"PySide6\plugins\imageformats\qjpeg.dll", True),
        (r"PySide6\plugins\iconengines\qsvgicon.dll", True),
        (r"PySide6\plugins\imageformats\qtiff.dll", False),
        ("onnxruntime/capi/libonnxruntime_providers_shared.so", True),
        ("onnxruntime/capi/libonnxruntime.so.1.32.0", False),
        ("tagbrowser-0.1.0.dist-info/METADATA", True),
        ("tagbrowser-0.1.0.dist-info/direct_url.json", False),
    ],
)
def test_which_files_are_kept_on_each_system(path, used):
    assert contents.is_used(path) == used


def test_licences_are_those_of_the_bundled_files(tmp_path):
    target = tmp_path / "licences"
    licences.collect([PIL.__file__, rawpy.__file__], target)
    assert {path.name for path in target.iterdir() if path.is_dir()} == {"pillow", "rawpy"}
    assert "LESSER GENERAL PUBLIC" in (target / "rawpy" / "LICENSE.LibRaw").read_text()
    assert f"pillow {PIL.__version__}: " in (target / "README.txt").read_text()


def test_every_dependency_has_its_licence_texts(tmp_path):
    target, needed = tmp_path / "licences", contents.dependencies()
    licences.collect([str(each.files[0].locate()) for each in needed.values()], target)
    assert all(f"\n{name} " in (target / "README.txt").read_text() for name in needed.keys() - {"tagbrowser"})
    assert all((target / f"{text}.txt").is_file() for texts in licences._MISSING_FROM_WHEELS.values() for text in texts)


def test_a_package_without_a_licence_stops_the_build(tmp_path, monkeypatch):
    monkeypatch.setattr(licences, "_copy_own_texts", lambda distribution, target: False)
    with pytest.raises(SystemExit, match="pillow brings no licence"):
        licences.collect([PIL.__file__], tmp_path / "licences")
