"""Damaged, newer and foreign catalogues, backups, and migrations."""

import os
import random
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import date, timedelta
from operator import attrgetter

import pytest

from tagbrowser.catalog import backups, migrations, opening
from tagbrowser.catalog.migrations import MIGRATIONS
from tagbrowser.catalog.opening import open_catalog
from tagbrowser.errors import Busy, CatalogError, DamagedCatalog
from tagbrowser.library import Library
from tagbrowser.library.catalog import Catalog
from tagbrowser.records import Scope
from tests.toys import keywords_by_name

PAGE = 16384


@pytest.fixture
def catalog(library, shoots):
    """Closed, with "mine" unsaved on every photo, and a backup."""
    library.add(library.ids(), ["mine"])
    library.close()
    return library.locations.catalog


def sql(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        return connection.execute(statement).fetchall()


def unsaved(catalog):
    with Library(catalog) as library:
        return library.count(Scope(view="unsaved"))


DAMAGE = {
    "emptied": lambda data: b"",
    "truncated": lambda data: data[: len(data) // 2],
    "header": lambda data: bytes(100) + data[100:],
    "format number": lambda data: data[:47] + b"\x09" + data[48:],
    "schema": lambda data: data.replace(b"CREATE TABLE marks", b"CREATE T\xff\xfeLE marks"),
    "value": lambda data: data.replace(b'["red0.jpg"]', b"garbled text"),
    "pages": lambda data: data[: 3 * PAGE] + random.Random(0).randbytes(20 * PAGE) + data[23 * PAGE :],
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_catalogue_is_set_aside_and_its_backup_offered(catalog, damage):
    damaged = DAMAGE[damage](catalog.read_bytes())
    catalog.write_bytes(damaged)
    for _ in range(2):  # no empty catalogue is started meanwhile
        with pytest.raises(DamagedCatalog, match="set aside") as raised:
            Library()
    Catalog.restore(catalog, raised.value.backup)
    assert unsaved(catalog) == 18
    assert [path.read_bytes() for path in catalog.parent.glob("*.damaged-*")] == [damaged]


def test_damage_in_a_large_catalogue_is_met_in_use_and_never_reaches_the_backup(catalog, monkeypatch):
    monkeypatch.setattr(opening, "_ALWAYS_CHECK_BYTES", 0)
    ((page,),) = sql(catalog, "SELECT rootpage FROM sqlite_master WHERE name = 'features'")
    with catalog.open("r+b") as file:
        file.seek((page - 1) * PAGE)
        file.write(b"\xff" * PAGE)
    with Library() as library:
        library.undo()
    with pytest.raises(DamagedCatalog, match="set aside") as raised:
        Library()
    Catalog.restore(catalog, raised.value.backup)
    assert unsaved(catalog) == 18


def test_a_damaged_backup_is_passed_over(catalog):
    (sound,) = backups.folder(catalog).iterdir()
    sound.with_name("2999-01-01.sqlite").write_bytes(sound.read_bytes()[:PAGE])
    assert backups.newest(catalog) == sound
    with pytest.raises(CatalogError, match="not a sound backup"):
        Catalog.restore(catalog, sound.with_name("2999-01-01.sqlite"))
    assert unsaved(catalog) == 18


def test_five_days_of_backups_are_kept(catalog):
    days = [date(2999, 1, 1) + timedelta(days=n) for n in range(7)]
    with closing(open_catalog(catalog)) as database:
        for day in days:
            backups.back_up(database, day)
    assert sorted(path.stem for path in backups.folder(catalog).iterdir()) == [str(day) for day in days[2:]]


def test_a_new_catalogue_does_not_write_over_the_backups_of_a_deleted_one(catalog, shoots):
    catalog.unlink()
    with Library() as library:
        library.scan(shoots)
    (kept,) = catalog.parent.glob("*.backups-*/*.sqlite")
    Catalog.restore(catalog, kept)
    assert unsaved(catalog) == 18


def test_a_restored_catalogue_reads_in_what_was_saved_since(catalog, shoots, tmp_path):
    older = tmp_path / "older.sqlite"
    older.write_bytes(backups.newest(catalog).read_bytes())
    with Library() as library:
        library.add(library.ids(), ["later"])
        library.remove(library.ids(), ["sea"])
        library.save()
        expected = keywords_by_name(library)
    Catalog.restore(catalog, older)
    with Library() as library:
        library.scan(shoots)
        assert keywords_by_name(library) == expected


@pytest.mark.parametrize("activity", ["catalog.window_lock", "indexing.lock"])
def test_a_catalogue_in_use_is_not_restored(catalog, activity):
    with Library() as library, attrgetter(activity)(library)(), pytest.raises(Busy):
        Catalog.restore(catalog, backups.newest(catalog))


def test_a_newer_catalogue_is_refused_untouched(catalog):
    sql(catalog, "PRAGMA user_version = 99")
    before = catalog.read_bytes()
    with pytest.raises(CatalogError, match="newer tagbrowser"):
        Library()
    assert catalog.read_bytes() == before


def test_a_file_named_by_mistake_is_left_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("Not a database. " * 100)
    sql(tmp_path / "lightroom.lrcat", "CREATE TABLE photos (id)")
    for name, cause in [("notes.txt", "is not a catalogue"), ("lightroom.lrcat", "other program")]:
        before = (tmp_path / name).read_bytes()
        with pytest.raises(CatalogError, match=cause):
            Library(tmp_path / name)
        assert (tmp_path / name).read_bytes() == before
    with pytest.raises(CatalogError, match="is a folder"):
        Library(tmp_path)
    with pytest.raises(CatalogError, match="Cannot open"):
        Library(tmp_path / "notes.txt" / "catalog.sqlite")


def test_migrations_run_once_and_after_a_backup(catalog, monkeypatch):
    new = "CREATE TABLE extra (n); INSERT INTO extra VALUES (length(';'))", "UPDATE extra SET n = n + 1"
    monkeypatch.setattr(migrations, "MIGRATIONS", (*MIGRATIONS, *new))
    for _ in range(2):
        open_catalog(catalog).close()
    assert sql(catalog, "SELECT n FROM extra") == [(2,)]
    assert sql(backups.folder(catalog) / f"format-{len(MIGRATIONS)}.sqlite", "SELECT count(*) FROM photos") == [(18,)]


def test_a_failed_migration_changes_nothing(catalog, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(CatalogError, match="nowhere"):
        patch.setattr(migrations, "MIGRATIONS", (*MIGRATIONS, "DELETE FROM marks", "DROP TABLE nowhere"))
        open_catalog(catalog)
    assert unsaved(catalog) == 18


def test_damaged_thumbnails_are_made_again(catalog):
    catalog.with_name(f"{catalog.name}.thumbnails").write_bytes(b"junk" * 999)
    with Library() as library:
        assert {library.thumbnail(photo)[:2] for photo in library.photos(library.ids())} == {b"\xff\xd8"}


def test_a_full_disk_loses_only_the_edit_that_was_refused(library, shoots):
    with library._database.connection() as connection:
        connection.execute("PRAGMA max_page_count = 1")  # as small as it can be: its present size
    with pytest.raises(CatalogError, match="full"):
        library.add(library.ids(), [f"keyword {n}" for n in range(500)])
    assert (library.history(), library.count(Scope(view="unsaved"))) == ([], 0)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_a_write_that_the_system_refuses_for_lack_of_room_says_so(library, shoots):
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(CatalogError, match=r"disk that holds .* is full"):
            library.add(library.ids(), ["sea"])
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.skipif(sys.platform != "linux", reason="only there does a file dialog run inside the process")
def test_the_log_outlasts_a_file_dialog_that_peeks_at_the_catalogue(library, shoots):
    for path in library.locations.catalog.parent.glob("catalog.sqlite*"):
        if path.is_file():
            path.read_bytes()
    command = "import sqlite3, sys; (c := sqlite3.connect(sys.argv[1])).execute('PRAGMA user_version'); c.close()"
    subprocess.run([sys.executable, "-c", command, library.locations.catalog], check=True)
    assert os.path.exists(f"{library.locations.catalog}-wal")
