"""Fields that other programs change, clear or only copy about, property by property."""

import os
from datetime import datetime

import pytest

from tagbrowser.core import culling
from tagbrowser.library import Library
from tagbrowser.settings import SaveOptions
from tests import pictures
from tests.life import programs
from tests.toys import photo_at

CAMERA = (
    "-DateTimeOriginal=2019:07:14 20:55:00",
    "-OffsetTimeOriginal=+10:00",
    "-GPSLatitude=48.85",
    "-GPSLongitude=2.35",
)


@pytest.fixture(scope="module")
def tool(exiftool):
    with programs.ExifTool() as running:
        yield running


class Case:
    def __init__(self, library, folder, tool):
        self.library, self.folder, self.tool = library, folder, tool
        self.jpeg, self.sidecar = pictures.photo(folder / "a.jpg", ["sea"]), folder / "a.jpg.xmp"
        tool.write(self.jpeg, *CAMERA)

    def saved(self, embed=False, **values):
        self.library.scan(self.folder)
        self.library.set_fields(self.library.ids(), values)
        assert not self.library.save(options=SaveOptions(embed=embed)).problems and not self.photo().unsaved

    def photo(self):
        return photo_at(self.library, self.jpeg)

    def after(self, path, *settings):
        self.tool.write(path, *settings)
        self.library.scan(self.folder)
        return self.photo().facts.fields

    def to_a_stranger(self):
        with Library(self.folder.parent / "other.sqlite") as other:
            other.scan(self.folder)
            return photo_at(other, self.jpeg).facts.fields


@pytest.fixture
def case(library, folder, tool):
    return Case(library, folder, tool)


@pytest.mark.parametrize("embed", [False, True])
@pytest.mark.parametrize(("name", "tag"), [("caption", "Description"), ("label", "Label"), ("city", "City")])
def test_a_property_that_is_deleted_was_cleared(case, name, tag, embed):
    case.saved(embed, **{name: "Red", "rating": "3"})
    fields = case.after(case.jpeg if embed else case.sidecar, f"-XMP:{tag}=")
    assert name not in fields and fields["rating"] == "3"
    case.library.undo()
    assert case.photo().facts.fields[name] == "Red" and case.photo().unsaved


def test_the_last_keyword_goes_with_its_properties(case):
    case.saved(rating="3")
    case.after(case.sidecar, "-XMP:Subject=", "-XMP:HierarchicalSubject=")
    assert not case.photo().keywords


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        ("-XMP:Rating=5", ("", 5)),
        ("-XMP-digiKam:PickLabel=0", ("", 3)),
        ("-XMP-digiKam:PickLabel=3", ("pick", 3)),
        ("-XMP-xmpDM:Good=True", ("pick", 3)),
        ("-XMP-xmpDM:Good=", ("", 3)),
    ],
)
def test_any_one_property_takes_back_a_rejection_and_a_save_aligns_the_rest(case, setting, expected):
    case.saved(rating="3"), case.saved(flag="reject")
    fields = case.after(case.sidecar, setting)
    assert (culling.flag(fields), culling.stars(fields)) == expected and case.photo().unsaved
    case.saved()
    tags = case.tool.read(case.sidecar, "-Rating", "-PickLabel", "-Good")
    assert list(tags.values()) == ([expected[1], 3, True] if expected[0] else [expected[1], 0])


def test_stars_beside_another_programs_rejection_leave_it_alone(case):
    case.saved(rating="3")
    case.after(case.sidecar, "-XMP-xmpDM:Good=False")
    fields = case.after(case.sidecar, "-XMP:Rating=4")
    assert (culling.flag(fields), culling.stars(fields)) == ("reject", 4)


@pytest.mark.parametrize("position", ["", "56.41,-5.47"])
def test_the_cameras_position_copied_into_the_sidecar_is_no_edit(case, position):
    case.saved(position=position)
    steps = case.library.history()
    assert case.after(case.sidecar, "-XMP:GPSLatitude=48.85", "-XMP:GPSLongitude=2.35").get("position", "") == position
    assert case.photo().unsaved and case.library.history() == steps
    assert case.after(case.sidecar, "-XMP:GPSLatitude=10")["position"] == "10.0,2.35"


@pytest.mark.parametrize("embed", [False, True])
@pytest.mark.parametrize("time", ["2019", "2019-07-14", "2019-07-14T12:55:00+02:00", "2019-07-14T20:55:00+09:30", ""])
def test_the_time_that_the_owner_types_counts_everywhere(case, exiv2, time, embed):
    case.saved(embed, taken=time)
    if not embed and time:
        assert programs.clock_in_exiv2(case.sidecar).startswith(time[:19].replace("-", ":").replace("T", " "))
        programs.darktable_writes(case.tool, case.jpeg)
        programs.digikam_writes(case.tool, case.jpeg)
    case.library.scan(case.folder)
    assert case.photo().facts.fields.get("taken", "") == case.to_a_stranger().get("taken", "") == time


def test_a_real_correction_of_the_time_is_taken(case):
    case.saved(taken="1987")
    assert case.after(case.sidecar, "-XMP:DateCreated=1988:02:03 04:05:06")["taken"] == "1988-02-03T04:05:06"


def test_clearing_the_time_does_not_show_its_twin(case):
    case.tool.write(case.jpeg, "-EXIF:CreateDate=2019:07:14 20:55:00")
    case.saved(taken="")
    assert case.photo().facts.taken is None


def test_what_digikam_erases_because_a_sidecar_lacked_it_is_kept(case):
    case.tool.write(case.jpeg, "-IPTC:City=Oban", "-IPTC:Keywords=sea")
    pictures.sidecar(case.sidecar, ["sea"])
    case.library.scan(case.folder)
    case.tool.write(case.sidecar, "-XMP:Rating=4")
    assert case.after(case.jpeg, "-IPTC:City=")["city"] == "Oban" and case.photo().unsaved


@pytest.mark.parametrize(
    ("body", "label"),
    [
        ("<xmp:Label>Vert</xmp:Label>", "Green"),
        ("<xmp:Label>To print</xmp:Label><photoshop:LabelColor>blue</photoshop:LabelColor>", "Blue"),
        ("<xmp:Label>To print</xmp:Label>", "To print"),
        ("<xmp:Label>NoColor</xmp:Label>", None),
    ],
)
def test_a_label_is_its_colour_and_keeps_its_name_in_the_file(library, folder, body, label):
    pictures.photo(folder / "a.jpg", packet=pictures.xmp(body=body))
    library.scan(folder)
    assert photo_at(library, folder / "a.jpg").facts.fields.get("label") == label
    library.add(library.ids(), "gull"), library.save()
    assert label is None or body.split(">")[1].encode() in (folder / "a.jpg.xmp").read_bytes()


def test_an_edit_that_keeps_the_size_and_the_time_is_seen(library, folder):
    before = (path := pictures.photo(folder / "a.jpg", rating=3)).stat()
    library.scan(folder)
    pictures.photo(path, rating=5)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    library.scan(folder)
    assert photo_at(library, path).facts.rating == (3 if os.name == "nt" else 5)


def test_a_whole_refresh_is_one_step(library, shoots):
    for path in sorted(shoots.glob("red/*.jpg")):
        pictures.sidecar(f"{path}.xmp", rating=4)
    library.scan(shoots)
    assert [(step.label, step.photos) for step in library.history()] == [("Another program changed rating", 6)]


def test_what_was_removed_leaves_its_copies_in_other_properties(case):
    copies = ("-XMP-drone-dji:GpsLatitude=48.85", "-XMP:GPSAltitude=31", "-XMP-acdsee:Notes=Clinic visit")
    place = "-XMP:LocationCreated={City=Paris,GPSLatitude=48.85}"
    case.tool.write(
        case.jpeg,
        *copies,
        place,
        "-XMP:Description=Clinic visit",
        "-XMP-lr:WeightedFlatSubject=sea",
        "-XMP-pdf:Keywords=sea",
    )
    case.library.scan(case.folder)
    case.library.remove(case.library.ids(), "sea")
    case.saved(position="", caption="")
    case.saved(True, rating="1")
    for path in (case.sidecar, case.jpeg):
        assert not case.tool.read(path, "-*GPSL*", "-GPSAltitude", "-WeightedFlatSubject", "-Keywords")
        assert b"Clinic" not in path.read_bytes() and b"Paris" in path.read_bytes()


def test_a_program_that_cannot_unlearn_a_position_does_not_bring_it_back(case):
    case.saved(position="56.41,-5.47"), case.saved(position="")
    assert "position" not in case.after(case.sidecar, "-XMP:GPSLatitude=56.41", "-XMP:GPSLongitude=-5.47")
    assert case.photo().unsaved


def test_darktables_import_makes_no_keywords_of_levels_and_pieces(library, folder):
    path = pictures.photo(folder / "a.jpg", ["People|Anna", "Lee, Ann"])
    path.write_bytes(pictures.with_segments(path.read_bytes(), pictures.iptc(["Anna", "People", "Lee, Ann"])))
    library.scan(folder)
    imported = "<darktable:import_timestamp>1</darktable:import_timestamp>"
    pictures.sidecar(folder / "a.jpg.xmp", ["Anna", "People", "People|Anna", "Lee"], body=imported)
    library.scan(folder)
    assert set(photo_at(library, path).keywords) == {"People|Anna", "Lee, Ann"} and not library.history()
    library.save()
    assert not photo_at(library, path).unsaved


@pytest.mark.parametrize(("pick", "expected"), [(1, "reject"), (0, ""), (3, "pick")])
def test_digikam_writes_no_stars_for_a_rejected_photo_and_means_nothing_by_it(case, pick, expected):
    case.saved(rating="3"), case.saved(flag="reject")
    fields = case.after(case.sidecar, "-XMP-xmp:Rating=0", "-XMP-acdsee:Rating=0", f"-XMP-digiKam:PickLabel={pick}")
    assert (culling.flag(fields), culling.stars(fields)) == (expected, 3)


def test_a_zone_that_is_corrected_in_exif_is_no_echo(case):
    case.saved(rating="1")
    fields = case.after(case.jpeg, "-EXIF:DateTimeOriginal=2019:07:14 12:55:00", "-OffsetTimeOriginal=+02:00")
    assert fields["taken"] == "2019-07-14T12:55:00+02:00"


def test_only_the_owners_edit_replaces_the_cameras_time(case):
    case.tool.write(case.jpeg, "-XMP:DateCreated=2020:01:02")
    case.library.scan(case.folder)
    pictures.sidecar(case.sidecar, body="<exif:DateTimeOriginal>2019-07-14T20:55:00</exif:DateTimeOriginal>")
    case.saved(True, rating="1")
    case.after(case.sidecar, "-XMP:DateCreated=2021:01:01 10:00:00")
    case.saved(True, rating="2")
    assert case.tool.read(case.jpeg, "-EXIF:DateTimeOriginal") == {"ExifIFD:DateTimeOriginal": "2019:07:14 20:55:00"}


def test_other_programs_defaults_do_not_replace_the_owners_stars(case):
    case.library.scan(case.folder)
    case.library.set_fields(case.library.ids(), {"rating": "5"})
    pictures.sidecar(case.sidecar, rating=1, body="<darktable:xmp_version>5</darktable:xmp_version>")
    case.saved()
    assert case.after(case.jpeg, "-XMP:Rating=0")["rating"] == "5"


def test_the_time_of_a_file_does_not_become_a_fact_through_darktable(library, folder):
    path = pictures.photo(folder / "scan.jpg")
    time = f"{datetime.fromtimestamp(int(path.stat().st_mtime)):%Y:%m:%d %H:%M:%S}.000"
    body = f"<darktable:xmp_version>5</darktable:xmp_version><exif:DateTimeOriginal>{time}</exif:DateTimeOriginal>"
    pictures.sidecar(folder / "scan.jpg.xmp", body=body)
    library.scan(folder)
    assert photo_at(library, path).facts.taken is None
    os.utime(path, (10**9, 10**9))
    library.add(library.ids(), "sea"), library.save(options=SaveOptions(embed=True))
    assert photo_at(library, path).facts.taken is None and not photo_at(library, path).unsaved


def test_a_sidecar_with_only_the_start_of_a_packet_is_filled(case):
    case.sidecar.write_text('<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>\n', encoding="utf-8")
    case.saved(rating="4")
    assert case.to_a_stranger()["rating"] == "4"


def test_an_edit_of_the_sidecar_reaches_the_photo_when_that_is_written(case):
    case.saved(rating="1")
    case.after(case.sidecar, "-XMP:GPSLatitude=10")
    case.saved(True, rating="2")
    assert set(case.tool.read(case.jpeg, "-GPSLatitude").values()) == {10}


def test_windows_stars_are_not_copied_beside_their_other_spelling(case):
    case.tool.write(case.jpeg, "-XMP-microsoft:RatingPercent=50")
    pictures.sidecar(case.sidecar, body="<MicrosoftPhoto:Rating>50</MicrosoftPhoto:Rating>")
    case.saved(title="Harbour")
    assert case.sidecar.read_text(encoding="utf-8").count(">50<") == 1


def test_a_private_keyword_outlasts_digikams_copy_of_the_sidecar(case, exiv2):
    case.library.scan(case.folder), case.library.set_private("sea"), case.saved()
    programs.digikam_writes(case.tool, case.jpeg)
    case.library.scan(case.folder)
    assert list(case.photo().keywords) == ["sea"]
