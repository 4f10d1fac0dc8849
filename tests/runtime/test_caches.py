"""What is kept from one process to the next makes a start quick, and never changes an answer."""

import os
import shutil
import sys

import numpy as np
import pytest

from tagbrowser.catalog import cache, face_store, features, photo_table, snapshots
from tagbrowser.core.packed import Packed
from tagbrowser.library import Library
from tagbrowser.settings import SuggestOptions
from tagbrowser.suggesting import fits
from tagbrowser.suggesting.blend import corrections
from tests import pictures, toy_faces, videos
from tests.toys import ToyEncoder


@pytest.fixture(params=["small", "large"])
def size(request, monkeypatch):
    if request.param == "large":
        monkeypatch.setattr(snapshots, "LARGE", 1)
        monkeypatch.setattr(fits, "LARGE", 1)
    return request.param


def start():
    return Library(encoder=ToyEncoder())


def answers():
    """Of a new process."""
    with start() as library:
        ids = library.ids()
        offers = {id_: {s.keyword: s.score for s in some} for id_, some in library.suggest(ids).items()}
        photos, table = library.catalog.tables()
        keywords = [[table.entries[column].path for column in table.on(row)] for row in range(len(photos))]
        return offers, list(photos.names), keywords, library.search("red").ids.tolist()


def entries(library):
    return list(cache.folder(library.locations.catalog).iterdir())


def afresh(library):
    shutil.rmtree(cache.folder(library.locations.catalog))
    return answers()


def test_a_second_start_fits_nothing_and_answers_the_same(size, library, shoots, monkeypatch):
    videos.clip(shoots / "clip.mp4")  # so that every column of the tables has something in it
    library.index(shoots)
    library.set_fields(library.ids()[:1], {"label": "Red", "flag": "pick", "title": "A", "city": "B", "taken": "1987"})
    first = answers()
    monkeypatch.setattr(fits, "fit_basis", None)
    monkeypatch.setattr(fits, "fit_blend", None)
    if size == "large":
        monkeypatch.setattr(photo_table, "updated", None)
        monkeypatch.setattr(features, "since", None)
    stamps = [path.stat().st_mtime_ns for path in entries(library)]
    assert answers() == first
    assert stamps == [path.stat().st_mtime_ns for path in entries(library)]


@pytest.mark.parametrize("edits_last", [False, True])
def test_the_last_photos_corrections_are_cached_and_leave_no_past(library, shoots, monkeypatch, edits_last):
    monkeypatch.setattr(fits, "LARGE", 1)
    ids = library.ids()
    library.reject(ids[-3:-1], ["sea"])

    def scores(each):
        return {s.keyword: s.score for s in each.suggest(ids[-1:], SuggestOptions(top=50))[ids[-1]]}

    with start() as each:
        each.model.defer_learning()
        scores(each)
        if edits_last:
            each.add(ids[:2], ["holiday"])
            scores(each)
            each.learn_keywords()
    with monkeypatch.context() as patch, start() as each:
        patch.setattr(corrections, "fit_correction", None)
        found = scores(each)
    shutil.rmtree(cache.folder(library.locations.catalog))
    assert "sea" in found and found == pytest.approx(scores(library), abs=1e-4)


def test_new_photos_cost_no_copy_of_the_recalled_vectors(library, shoots, monkeypatch):
    monkeypatch.setattr(snapshots, "LARGE", 1)
    answers()
    with start() as each:
        before = each._engines.get().snapshot().features.vectors
        bring(each, shoots)
        after = each._engines.get().snapshot().features.vectors
    assert len(after) == len(before) + 1 and np.shares_memory(before.levels, after.levels)


def add(library, shoots):
    library.add(library.ids()[:9], ["holiday"])


def reject(library, shoots):
    library.reject(library.ids()[-2:], ["sea"])


def delete(library, shoots):
    (shoots / "red" / "red1.jpg").unlink()
    library.index(shoots)


def bring(library, shoots):
    pictures.photo(shoots / "blue" / "new.jpg", ["gull"], colour="navy")
    library.index(shoots)


def repaint(library, shoots):
    pictures.photo(shoots / "red" / "red1.jpg", colour="green")
    library.index(shoots)


@pytest.mark.parametrize("change", [add, reject, delete, bring, repaint])
def test_a_stale_cache_follows_what_another_process_did(size, library, shoots, change):
    before = answers()
    change(library, shoots)
    found, again, expected = answers(), answers(), afresh(library)
    assert before != found == again == expected


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data[:-2000] + bytes(byte ^ 1 for byte in data[-2000:]),
        lambda data: data[::-1],
    ],
)
def test_a_damaged_cache_is_made_anew(size, library, shoots, damage):
    first = answers()
    for path in entries(library):
        path.write_bytes(damage(path.read_bytes()))
    assert answers() == first == answers()


def test_a_cache_of_another_past_is_not_used(size, library, shoots):
    """After a restore, other edits reach the same revision."""
    catalog, ids = library.locations.catalog, library.ids()
    answers()
    library.close()
    earlier = shutil.copyfile(catalog, catalog.with_name("earlier.sqlite"))
    for word in ("one", "other"):
        shutil.copyfile(earlier, catalog)
        with start() as each:
            each.add(sorted(ids)[:3], [word])
        assert word in answers()[2][0]
    assert not any("one" in offers for offers in answers()[0].values())


def test_a_cache_that_cannot_be_written_harms_nothing(size, library, shoots):
    cache.folder(library.locations.catalog).write_text("in the way")
    assert answers() == answers()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_file_name_that_is_not_unicode_is_cached_too(library, shoots, monkeypatch):
    monkeypatch.setattr(snapshots, "LARGE", 1)
    pictures.photo(shoots / os.fsdecode(b"caf\xe9") / os.fsdecode(b"\xff.jpg"))
    library.index(shoots)
    first = answers()
    monkeypatch.setattr(photo_table, "updated", None)
    assert answers() == first


def test_an_entry_is_read_only_as_the_record_that_is_expected(library):
    store = cache.Cache(library._database)
    store.save("pair", (3, np.arange(4)))
    assert store.load("pair", tuple[int, np.ndarray])[1].tolist() == [0, 1, 2, 3]
    assert store.load("pair", tuple[str, np.ndarray]) is None


def test_no_fit_is_stored_that_holds_a_forgotten_folder(library, shoots):
    library.suggest(library.ids())
    library.forget(shoots / "red")
    library.close()
    assert not cache.folder(library.locations.catalog).exists()


def test_no_face_is_kept(size, people, folder):
    toy_faces.photo(folder / "a.jpg", "red", ["Anna"])
    people.index(folder)
    people.model.warm_up()
    vector = people._engines.get().snapshot().faces.vectors[0].tobytes()
    people.close()
    assert entries(people) and not any(vector in path.read_bytes() for path in entries(people))


def seen(library):
    ids = library.ids()
    offered = [id_ for id_, some in library.suggest(ids).items() for s in some if s.keyword == "Anna" and s.score > 0.5]
    return library.faces(ids), offered, library._engines.get().snapshot().faces.vectors.tolist()


def seen_at_a_start():
    with start() as each:
        return seen(each)


@pytest.fixture
def family(people, folder, monkeypatch):
    """Large enough for its faces to be kept."""
    monkeypatch.setattr(snapshots, "LARGE", 1)
    for name, colours in {"a": "red lime", "b": "red", "c": "", "d": "lime blue red", "e": "blue"}.items():
        toy_faces.photo(folder / f"{name}.jpg", colours)
    people.index(folder)
    people.name_faces(people.face_groups()[0].faces[:2], "Anna")
    seen(people)
    return people


def name_another(library, folder):
    library.name_faces(library.face_groups()[0].faces, "A name that is longer than Anna")


def ignore_one(library, folder):
    library.ignore_faces(library.face_groups()[0].faces[:1])


def unname(library, folder):
    library.undo()


def other_faces(library, folder):
    toy_faces.photo(folder / "a.jpg", "blue")
    toy_faces.photo(folder / "c.jpg", "lime red")
    toy_faces.photo(folder / "f.jpg", "red")
    (folder / "d.jpg").unlink()
    library.index(folder)


def repaint_unanalysed(library, folder):
    toy_faces.photo(folder / "d.jpg", "")
    library.scan(folder)


@pytest.mark.parametrize("change", [name_another, ignore_one, unname, other_faces, repaint_unanalysed])
def test_kept_faces_follow_what_another_process_did(family, folder, change):
    before = seen_at_a_start()
    change(family, folder)
    found = seen_at_a_start()
    shutil.rmtree(cache.folder(family.locations.catalog))
    assert before != found == seen_at_a_start() == seen(family)


def test_a_second_start_reads_no_region(family, monkeypatch):
    first = seen_at_a_start()
    monkeypatch.setattr(face_store, "_regions", None)
    assert seen_at_a_start() == first


def test_a_star_learns_no_person_anew(family):
    before = family._people()
    family.set_fields(family.ids(), {"rating": "3"})
    assert family._people() is before


def test_faces_that_another_process_erased_are_not_kept(family):
    with start() as other:
        other.uninstall_faces()
    family.close()
    assert not [path for path in entries(family) if path.name.startswith("faces")]


def test_a_cache_from_before_the_faces_were_erased_brings_none_back(family, tmp_path):
    seen_at_a_start()
    earlier = shutil.copytree(cache.folder(family.locations.catalog), tmp_path / "earlier")
    family.uninstall_faces()
    family.install_faces()
    shutil.copytree(earlier, cache.folder(family.locations.catalog))
    assert {face.id for face in seen_at_a_start()[0]} == {None}  # only the named regions


def test_a_snapshot_for_outside_has_the_vectors_as_stored(size, library, shoots):
    inside, outside = library._engines.get().snapshot().features.vectors, library.snapshot().features.vectors
    assert isinstance(inside, Packed) == (size == "large") and (outside == features.as_stored(outside)).all()
    assert (inside[:] * outside).sum(axis=1) == pytest.approx(1, abs=2e-3)
    assert inside @ outside.T == pytest.approx(outside @ outside.T, abs=2e-3)
    assert np.shape(inside @ outside[0]) == (len(outside),)
