"""Programs that edit one keyword field, and leave the others as they were."""

import subprocess

import pytest

from tests import pictures
from tests.toys import as_a_stranger, photo_at


@pytest.fixture
def edit(library, folder, exiftool):
    path = pictures.photo(folder / "a.jpg", ["Places|Mull", "sea", "darktable|format|orf"])
    library.index(folder)

    def edit(*changes, name="a.jpg"):
        subprocess.run([exiftool, "-q", "-overwrite_original", *changes, folder / name], check=True)
        library.index(folder)
        return set(photo_at(library, path).keywords)

    return edit


def test_a_word_taken_out_of_dc_subject_alone_stays_removed(edit, library, folder):
    assert edit("-XMP-dc:Subject-=Mull") == {"sea"}
    library.save()
    assert as_a_stranger(folder)["a.jpg"] == {"sea"}
    assert edit("-XMP-dc:Subject-=sea", name="a.jpg.xmp") == set()


def test_a_parent_taken_out_of_dc_subject_is_no_removal(edit):
    assert edit("-XMP-dc:Subject-=Places") == {"Places|Mull", "sea"}


def test_iptc_edits_count_even_where_xmp_overrules_them(edit):
    assert edit("-IPTC:Keywords=sea", "-IPTC:Keywords=gull", "-IPTC:Keywords=orf") == {"Places|Mull", "sea", "gull"}
    assert edit("-IPTC:Keywords-=sea") == {"Places|Mull", "gull"}
    assert edit("-IPTC:all=") == {"Places|Mull", "gull"}
