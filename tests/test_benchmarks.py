"""The benchmarks' made-up inputs are what they claim to be."""

from benchmarks import journeys, large_catalog, speed_index
from benchmarks.other_programs import judging, stories
from benchmarks.other_programs.digikam import DigiKam
from tagbrowser.library import Library
from tagbrowser.records import IndexReport, Scope
from tests import pictures, toys


def test_a_large_catalogue_is_in_step_with_its_files(library, folder, tmp_path, monkeypatch):
    monkeypatch.setattr(large_catalog.NoiseEncoder, "model", toys.ToyEncoder.model)
    monkeypatch.setattr(large_catalog, "KEYWORDS", 50)
    library.index(toys.shoots(folder, each=34))
    catalog = large_catalog.build(tmp_path / "large", 500, [library.locations.catalog])
    with Library(catalog, encoder=large_catalog.NoiseEncoder()) as large:
        assert large.index(tmp_path / "large" / "photos") == IndexReport(photos=500)
        assert (len(large.keywords()), large.count(Scope(view="unsaved"))) == (50, 0)
        assert large.thumbnail(large.photos([500])[0]).startswith(b"\xff\xd8")


def test_the_files_to_index_are_different_pictures(library, folder, tmp_path, monkeypatch):
    monkeypatch.setattr(speed_index, "FILES", 20)
    pictures.photo(folder / "a.jpg", iso=100)
    speed_index.distinct_files(folder, tmp_path / "distinct")
    assert library.index(tmp_path / "distinct").analysed == 20
    assert len({photo.fingerprint for photo in library.photos(library.ids())}) == 20


def test_four_of_five_estimates_hold_the_truth_on_made_up_journeys(tmp_path):
    figures = journeys.measure(tmp_path, 6)
    assert len(figures) == 3 and all(count > 20 and held >= 0.8 for count, held, _ in figures.values()), figures


def story_named(name, saving="sidecar"):
    return next(story for story in stories.stories(DigiKam.can_edit) if (story.name, story.saving) == (name, saving))


def test_other_programs_set_change_and_clear_every_field_on_both_sides():
    moves = set()
    for story in stories.stories(DigiKam.can_edit):
        for count, edit in enumerate(story.edits):
            old = story.after(list(story.edits[:count]))
            moves |= {(name, edit.is_here, bool(old[name]), bool(new)) for name, new in edit.values.items()}
    kinds = ((False, True), (True, True), (True, False))
    wanted = {(name, is_here, *kind) for name in stories.USUAL for is_here in (True, False) for kind in kinds}
    assert wanted - moves == {("taken", False, True, False)}  # digiKam cannot clear a time


def test_other_programs_name_a_shifted_clock_and_a_lost_zone():
    story, time = story_named("title changed here"), stories.USUAL["taken"]
    edits, shifted = list(story.edits), "2019-07-14T06:55:10"
    assert judging.wrongly_shown(story, edits, {"taken": time[:19]}) == []
    assert judging.wrongly_shown(story, edits, {"taken": shifted}) == [("taken", time, shifted)]
    assert judging.wrong_in_exif(story, edits, {"taken": time}) == []
    for judge in (judging.wrong_in_exif, judging.wrongly_held):
        for wrong in (shifted + "+10:00", time[:19], ""):
            assert judge(story, edits, {"taken": wrong}) == [("taken", time, wrong)]


def test_other_programs_let_exif_lag_behind_a_sidecar_only():
    camera = stories.USUAL["position"]
    for saving, wrong in (("sidecar", []), ("inside", [("position", "", camera)])):
        story = story_named("position cleared here", saving)
        assert judging.wrong_in_exif(story, list(story.edits), {"position": camera}) == wrong


def test_other_programs_excuse_only_the_very_difference_that_the_control_has():
    ours, control = (
        [("keyword", "", "Anna"), ("taken", "1987", "1986")],
        [("keyword", "", "Anna"), ("taken", "1987", "")],
    )
    assert [difference.is_own for difference in judging.against_control("digiKam", ours, control)] == [True, False]
