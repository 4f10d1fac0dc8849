"""Stores the folders that the owner opened (roots), and every folder below them."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import product

from tagbrowser.catalog.database import IN_LIST, Connection, as_list, next_generation, next_revision, within
from tagbrowser.records import Folder, Problem


@dataclass(frozen=True)
class KnownFolder:
    id: int
    stamp: str | None  # of its listing when it was last read to the end
    offline: bool


def roots(connection: Connection) -> dict[str, str | None]:
    """Return each root with the inode that it had when it was last scanned."""
    return {os.fsdecode(path): inode for path, inode in connection.execute("SELECT * FROM roots ORDER BY path")}


def add_root(connection: Connection, path: str, inode: str | None) -> None:
    sql = "INSERT INTO roots VALUES (?1, ?2) ON CONFLICT DO UPDATE SET inode = ?2 WHERE inode IS NOT ?2"
    connection.execute(sql, (os.fsencode(path), inode))


def drop_root(connection: Connection, path: str) -> None:
    connection.execute("DELETE FROM roots WHERE path = ?", (os.fsencode(path),))


def excluded(connection: Connection) -> set[str]:
    """Return the subfolders of roots that the owner has removed from the catalogue."""
    return {os.fsdecode(path) for (path,) in connection.execute("SELECT path FROM excluded")}


def set_excluded(connection: Connection, path: str, is_excluded: bool) -> None:
    sql = "INSERT OR IGNORE INTO excluded VALUES (?)" if is_excluded else "DELETE FROM excluded WHERE path = ?"
    connection.execute(sql, (os.fsencode(path),))


def known(connection: Connection, folder: str | None) -> dict[str, KnownFolder]:
    """Return the catalogue's folders in and below `folder`, by path. None returns all."""
    condition, values = within(folder)
    rows = connection.execute(f"SELECT path, id, stamp, offline FROM folders WHERE {condition}", values)
    return {os.fsdecode(path): KnownFolder(id_, stamp, bool(offline)) for path, id_, stamp, offline in rows}


def listed(connection: Connection) -> list[Folder]:
    """List the roots, and the folders that hold photos."""
    rows = connection.execute(
        "SELECT path, (SELECT count(*) FROM photos WHERE folder = folders.id AND missing = 0), offline,"
        " path IN (SELECT path FROM roots) FROM folders ORDER BY path"
    )
    return [Folder(os.fsdecode(path), count, bool(off), bool(root)) for path, count, off, root in rows if count or root]


def ensure(connection: Connection, path: str) -> int:
    """Return a folder's id, adding the folder if it is new."""
    connection.execute("INSERT OR IGNORE INTO folders (path) VALUES (?)", (os.fsencode(path),))
    return connection.execute("SELECT id FROM folders WHERE path = ?", (os.fsencode(path),)).fetchone()[0]


def finish(connection: Connection, folder: int, stamp: str | None, skipped: Sequence[Problem]) -> None:
    """Record that a folder has been read to the end."""
    connection.execute("UPDATE folders SET stamp = ?, offline = 0 WHERE id = ?", (stamp, folder))
    connection.execute("DELETE FROM skipped WHERE folder = ?", (folder,))
    rows = [(folder, os.fsencode(problem.path), storable(problem.reason)) for problem in skipped]
    connection.executemany("INSERT INTO skipped VALUES (?, ?, ?)", rows)


def invalidate(connection: Connection, path: str) -> None:
    """Make the next scan read a folder again, even if its listing looks unchanged."""
    connection.execute("UPDATE folders SET stamp = NULL WHERE path = ?", (os.fsencode(path),))


def storable(text: str) -> str:
    """Replace what SQLite cannot store as text. A message may quote a file name that is not valid Unicode."""
    return text.encode(errors="replace").decode()


def set_offline(connection: Connection, folder: str, offline: bool) -> None:
    condition, values = within(folder)
    sql = f"UPDATE folders SET offline = ? WHERE offline != ? AND {condition}"
    connection.execute(sql, (offline, offline, *values))


def drop_empty(connection: Connection, ids: Iterable[int]) -> None:
    """Forget these vanished folders, except those with photos that may turn up again."""
    listing = (as_list(ids),)
    for table in ("skipped", "tracks"):
        connection.execute(f"DELETE FROM {table} WHERE folder {IN_LIST}", listing)
    sql = f"UPDATE folders SET stamp = NULL WHERE stamp NOT NULL AND id {IN_LIST}"
    connection.execute(sql, listing)
    sql = f"DELETE FROM folders WHERE id {IN_LIST} AND NOT EXISTS (SELECT 1 FROM photos WHERE folder = folders.id)"
    connection.execute(sql, listing)


def move_tree(connection: Connection, old: str, new: str, inode: Callable[[str], str | None]) -> None:
    """Record that a folder has been moved with all below it. It is a root afterwards unless it is inside one."""

    def moved(path: str) -> str:
        return new + path[len(old) :]

    for path, folder in known(connection, old).items():
        move_photos(connection, folder.id, ensure(connection, moved(path)))
    condition, values = within(old)
    for table in ("strays", "excluded", "roots"):
        sql = f"UPDATE OR REPLACE {table} AS folders SET path = CAST(? || substr(path, ?) AS BLOB) WHERE {condition}"
        connection.execute(sql, (os.fsencode(new), len(os.fsencode(old)) + 1, *values))
    drop_root(connection, new)
    if not any(new.startswith(os.path.join(root, "")) for root in roots(connection)):
        add_root(connection, new, inode(new))


def is_in_history(connection: Connection, folder: str) -> bool:
    """Return whether an undo or a redo could move files into this folder, or below it."""
    sql = "SELECT 1 FROM step_files WHERE ?1 IN (substr(before, 1, length(?1)), substr(after, 1, length(?1)))"
    return connection.execute(sql, (os.fsencode(os.path.join(folder, "")),)).fetchone() is not None


def relocate_operations(connection: Connection, old: str, new: str) -> None:
    """Rewrite the paths of journalled and announced file operations, for a folder that is now at `new`."""
    for table, column in product(("step_files", "transfers"), ("before", "after")):
        connection.execute(
            f"UPDATE {table} SET {column} = CAST(?2 || substr({column}, length(?1) + 1) AS BLOB)"
            f" WHERE substr({column}, 1, length(?1)) = ?1",
            [os.fsencode(os.path.join(each, "")) for each in (old, new)],
        )


def move_photos(connection: Connection, source: int, target: int) -> None:
    """Move all photos to the folder `target`, which is then read again, and delete the folder `source`."""
    sql = "DELETE FROM troubles WHERE stage = 'save' AND photo IN (SELECT id FROM photos WHERE folder = ?)"
    connection.execute(sql, (source,))
    sql = "UPDATE photos SET folder = ?, revision = ? WHERE folder = ?"
    connection.execute(sql, (target, next_revision(connection), source))
    connection.execute("UPDATE tracks SET folder = ? WHERE folder = ?", (target, source))
    connection.execute("UPDATE folders SET stamp = NULL, offline = 0 WHERE id = ?", (target,))
    connection.execute("DELETE FROM folders WHERE id = ?", (source,))


def remove(connection: Connection, folder: str) -> None:
    """Forget a folder, those below it and all their photos."""
    condition, values = within(folder)
    for end in ("before", "after"):  # those of photos go with the photos
        connection.execute(
            f"DELETE FROM step_files WHERE photo IS NULL AND {condition.replace('folders.path', end)}", values
        )
    for table in ("strays", "excluded", "roots", "folders"):
        connection.execute(f"DELETE FROM {table} AS folders WHERE {condition}", values)
    next_generation(connection)
