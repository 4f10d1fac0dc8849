"""`library.cards`."""

import errno
import os
import shutil
from datetime import datetime, timedelta
from itertools import count

import pytest

from tagbrowser.core import file_wording
from tagbrowser.errors import Cancelled, InputError, MediaError
from tagbrowser.importing.cards import running
from tagbrowser.library import Library
from tagbrowser.media import copies
from tagbrowser.progress import Job
from tagbrowser.settings import CardOptions, SaveOptions
from tests import pictures, videos
from tests.mortal import is_killed
from tests.saving.test_moving import assert_in_step
from tests.toys import contents

NOON = datetime(2024, 5, 1, 12)
PLACES = {
    "2024/2024-05-01/_DSC1.JPG": "DCIM/100/_DSC1.JPG",
    "2024/2024-05-01/_DSC1.NEF": "DCIM/100/_DSC1.NEF",
    "2024/2024-05-01/_DSC1.xmp": "DCIM/100/_DSC1.xmp",
    "2024/2024-05-01/_DSC1-2.JPG": "DCIM/101/_DSC1.JPG",
    "2024/2024-05-02/C1.MP4": "PRIVATE/CLIP/C1.MP4",
    "Undated/broken.jpg": "DCIM/100/broken.jpg",
}


@pytest.fixture
def card(tmp_path):
    card = tmp_path / "card"
    pictures.photo(card / "DCIM/100/_DSC1.JPG", taken=NOON), pictures.raw(card / "DCIM/100/_DSC1.NEF", taken=NOON)
    pictures.sidecar(card / "DCIM/100/_DSC1.xmp", ["sea"]), (card / "DCIM/100/broken.jpg").write_text("half")
    pictures.photo(card / "DCIM/101/_DSC1.JPG", seed=2, taken=NOON + timedelta(hours=1))
    videos.clip(card / "PRIVATE/CLIP/C1.MP4", tags={"creation_time": "2024-05-02T12:00:00Z"})
    pictures.photo(card / "PRIVATE/THMBNL/C1T01.JPG"), (card / "DCIM/100/_DSC1.WAV").write_text("a voice memo")
    return card


def assert_whole(folder, card):
    on_card = contents(card)
    assert contents(folder) == {place: on_card[source] for place, source in PLACES.items()}


def test_a_card_is_copied_twice_over_keyworded_and_undone(library, folder, card, tmp_path):
    before = contents(card)
    options = CardOptions(keywords=("Jobs|Mull",), fields={"copyright": "© {year} Me"}, second_copy=tmp_path / "safe")
    plan = library.cards.plan(library.cards.read(card), folder, options)
    assert len(plan.with_status("new")) == 4 and not plan.is_verified and not contents(folder)
    report = library.cards.copy(card, folder, options)
    assert report.items == plan.items and report.is_verified and contents(card) == before
    assert [os.path.basename(path) for path in report.others] == ["_DSC1.WAV", "C1T01.JPG"]
    assert_whole(folder, card), assert_whole(tmp_path / "safe", card)
    assert sorted(os.listdir(folder)) == ["2024", "Undated"]
    first = library.photos(report.copied)[0]
    assert set(first.keywords) == {"sea", "Jobs|Mull"} and first.facts.fields["copyright"] == "© 2024 Me"
    assert [(step.label, step.photos) for step in library.history()] == [("Import from “card”", 4)]
    assert_in_step(library, folder)
    assert library.undo().photos == 4 and not contents(folder) and not library.ids()
    assert library.redo().photos == 4 and library.photos(report.copied)[0] == first
    library.undo(), library.cards.copy(card, folder, CardOptions(keywords=("Skye",)))
    library.files.rename(library.ids(), "x{name}"), library.scan(folder)
    assert {word for photo in library.photos(library.ids()) for word in photo.keywords} == {"sea", "Skye"}


def test_what_the_library_has_is_not_copied_again_however_it_has_changed(library, folder, card):
    ids = library.cards.copy(card, folder).copied
    library.add(ids, ["mine"]), library.turn(ids[:1], 90), library.save(options=SaveOptions(embed=True))
    library.files.rename(ids, "{n}"), library.set_fields(ids[1:2], {"flag": "reject"}), library.files.trash(ids)
    before, report = contents(folder), library.cards.copy(card, folder)
    assert [each.status for each in report.items] == ["known", "thrown_away", "known", "known"]
    assert report.is_verified and contents(folder) == before
    assert "you rejected and removed them: _DSC1.JPG." in " ".join(file_wording.card_outcome(report, None))


def test_a_damaged_or_partial_copy_does_not_count(library, folder, card):
    big = pictures.written(card / "big.jpg", pictures.picture(5, (2000, 1500)), taken=NOON)
    data = bytearray(big.read_bytes())
    data[len(data) // 2 + 9000] ^= 1
    (folder / "big.jpg").write_bytes(data), shutil.copy(card / "DCIM/100/_DSC1.JPG", folder)
    library.scan(card)  # nor does the card itself
    report = library.cards.copy(card, folder)
    assert len(report.copied) == 5 and (folder / "2024/2024-05-01/big.jpg").read_bytes() == big.read_bytes()


def test_a_copy_on_an_unplugged_drive_is_not_vouched_for(library, folder, card, tmp_path):
    library.cards.copy(card, folder), folder.rename(tmp_path / "shelf")
    report = library.cards.copy(card, tmp_path / "other")
    assert not report.is_verified and all("offline" in each.reason for each in report.left)
    with pytest.raises(InputError, match="offline"):
        library.cards.copy(card, folder)


def test_a_lost_photo_gets_its_work_back(library, folder, card):
    library.add(ids := library.cards.copy(card, folder).copied[1:2], ["unsaved"])
    (folder / "2024/2024-05-01/_DSC1-2.JPG").unlink()
    assert library.cards.copy(card, folder).copied == ids and "unsaved" in library.photos(ids)[0].keywords


def test_numbers_go_on_from_the_last_card(library, folder, card):
    options = CardOptions("{date}/../{title}", "Mull-{n}")
    library.cards.copy(card / "DCIM/100", folder, options), library.cards.copy(card / "DCIM/101", folder, options)
    assert sorted(os.listdir(folder / "2024-05-01")) == ["Mull-001.JPG", "Mull-001.NEF", "Mull-001.xmp", "Mull-002.JPG"]


@pytest.mark.parametrize("mishap", ["full", "pulled", "flaky", "cancelled"])
def test_an_import_that_stops_is_not_called_safe_and_can_be_resumed(
    library, folder, card, tmp_path, monkeypatch, mishap
):
    calls, write = count(), copies.write

    def failing(source, targets, on_block):
        checksum = write(source, targets, on_block)
        if (call := next(calls)) == 3 and mishap == "pulled":
            card.rename(tmp_path / "pocket")
        if call >= 4 and mishap in ("full", "cancelled"):
            raise copies.Unwritable(os.strerror(errno.ENOSPC)) if mishap == "full" else Cancelled
        return checksum[::-1] if call == 1 and mishap == "flaky" else checksum

    options = CardOptions(second_copy=tmp_path / "safe")
    with monkeypatch.context() as patched:
        patched.setattr(copies, "write", failing)
        if mishap == "cancelled":
            with pytest.raises(Cancelled):
                library.cards.copy(card, folder, options)
        else:
            report = library.cards.copy(card, folder, options)
            assert len(report.left) + len(report.copied) == 4 and not report.is_verified
            assert file_wording.card_outcome(report, None)[-1].startswith("Do not format")
    assert len(library.ids()) == (3 if mishap == "flaky" else 2)
    assert_in_step(library, folder)
    if mishap == "pulled":
        (tmp_path / "pocket").rename(card)
    assert library.cards.copy(card, folder, options).is_verified
    assert sorted(contents(folder).values()) == sorted(contents(tmp_path / "safe").values())
    assert len(contents(folder)) == len(PLACES)


def test_a_kill_at_any_moment_leaves_each_photo_whole_or_absent(library, folder, card, tmp_path):
    options = CardOptions(keywords=("job",), second_copy=tmp_path / "safe")
    for after in count(step=2):
        was_killed = is_killed(lambda: library.cards.copy(card, folder, options), after)
        Library().close()
        shown = {name for name in contents(folder) if not name.startswith(".")}
        assert len(shown & set(list(PLACES)[:3])) in (0, 3)
        assert_in_step(library, folder)
        if not was_killed:
            break
    assert after > 10 and all("job" in photo.keywords for photo in library.photos(library.ids()))
    assert_whole(folder, card), assert_whole(tmp_path / "safe", card)


def test_culling_and_saving_go_on_while_it_copies(library, folder, card, monkeypatch):
    monkeypatch.setattr(running, "_SHOW_SECONDS", 0)
    monkeypatch.setattr(running, "_is_checked", lambda staged: True)

    def meanwhile(progress):
        if len(library.history()) == 1:
            library.set_fields(library.ids(), {"rating": "5"}), library.scan(folder)
            assert library.save().photos == 1

    assert library.cards.copy(card, folder, job=Job(meanwhile)).is_verified
    assert [(step.action.kind, step.photos) for step in library.history()] == [("set_fields", 1), ("import_card", 4)]


def test_refusals(library, folder, card, tmp_path):
    for source, target, options, reason in (
        (card, card / "DCIM" / "copy", {}, "on the card"),
        (card, folder, {"second_copy": card / "x"}, "on the card"),
        (card, folder, {"second_copy": folder / "x"}, "apart from the first"),
        (card, folder, {"folders": "{n}"}, "no {n}"),
        (card, folder, {"keywords": ("|",)}, "keyword"),
        (tmp_path / "nothing", folder, {}, "plugged in"),
    ):
        with pytest.raises(InputError, match=reason):
            library.cards.copy(source, target, CardOptions(**options))
    assert not contents(folder)
    with pytest.raises(MediaError):
        library.cards.thumbnail(str(card / "DCIM/100/broken.jpg"), 99)
