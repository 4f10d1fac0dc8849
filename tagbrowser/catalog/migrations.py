"""The catalogue's format. A released migration never changes: a new format is a new entry."""

import sqlite3
from collections.abc import Iterator

APPLICATION_ID = 0x54414742  # "TAGB"

# Paths and file names are BLOBs, because a name on disk need not be valid UTF-8.
_FORMAT_1 = """
CREATE TABLE counters (revision INTEGER NOT NULL, generation INTEGER NOT NULL);
INSERT INTO counters VALUES (0, 0);
CREATE TABLE preferences (name TEXT PRIMARY KEY, value TEXT NOT NULL);

CREATE TABLE roots (path BLOB PRIMARY KEY, inode TEXT);
CREATE TABLE folders (
    id INTEGER PRIMARY KEY, path BLOB NOT NULL UNIQUE, stamp TEXT, offline INTEGER NOT NULL DEFAULT 0);
CREATE TABLE skipped (
    folder INTEGER NOT NULL REFERENCES folders ON DELETE CASCADE, path BLOB NOT NULL, reason TEXT NOT NULL);
CREATE INDEX skipped_by_folder ON skipped (folder);

CREATE TABLE photos (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    folder INTEGER NOT NULL REFERENCES folders ON DELETE CASCADE,
    name BLOB NOT NULL,
    missing INTEGER NOT NULL DEFAULT 0,
    revision INTEGER NOT NULL,
    fingerprint TEXT NOT NULL,
    width INTEGER, height INTEGER, taken REAL,
    iso REAL, time REAL, f_number REAL, focal_length REAL, latitude REAL, longitude REAL,
    camera TEXT, lens TEXT, rating INTEGER, title TEXT, caption TEXT);
CREATE INDEX photos_by_folder ON photos (folder, missing, taken, name);
CREATE INDEX photos_by_name ON photos (folder, name);
CREATE INDEX photos_by_fingerprint ON photos (fingerprint);
CREATE INDEX photos_by_revision ON photos (revision);
CREATE TABLE readings (
    photo INTEGER PRIMARY KEY REFERENCES photos ON DELETE CASCADE,
    stamp TEXT, inode TEXT, files TEXT NOT NULL, sources TEXT NOT NULL);
CREATE TABLE strays (path BLOB PRIMARY KEY, keywords TEXT NOT NULL);
CREATE TABLE troubles (
    photo INTEGER NOT NULL REFERENCES photos ON DELETE CASCADE,
    stage TEXT NOT NULL, name BLOB NOT NULL, reason TEXT NOT NULL);
CREATE INDEX troubles_by_photo ON troubles (photo);

CREATE TABLE keywords (
    id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE, revision INTEGER NOT NULL, details TEXT NOT NULL DEFAULT '{}');
CREATE INDEX keywords_by_revision ON keywords (revision);
CREATE TABLE marks (
    photo INTEGER NOT NULL REFERENCES photos ON DELETE CASCADE,
    keyword INTEGER NOT NULL REFERENCES keywords,
    state INTEGER NOT NULL DEFAULT 0,
    on_disk INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (photo, keyword)) WITHOUT ROWID;
CREATE INDEX marks_by_keyword ON marks (keyword, state);
CREATE INDEX marks_unsaved ON marks (photo) WHERE (state > 0) != on_disk;
CREATE TABLE marked (photo INTEGER PRIMARY KEY REFERENCES photos ON DELETE CASCADE, revision INTEGER NOT NULL);
CREATE INDEX marked_by_revision ON marked (revision);

CREATE TABLE steps (
    id INTEGER PRIMARY KEY AUTOINCREMENT, label TEXT NOT NULL, photos INTEGER NOT NULL, made REAL NOT NULL,
    undone INTEGER NOT NULL DEFAULT 0);
CREATE TABLE step_marks (
    step INTEGER NOT NULL REFERENCES steps ON DELETE CASCADE,
    photo INTEGER NOT NULL, keyword INTEGER NOT NULL, before INTEGER NOT NULL, after INTEGER NOT NULL,
    PRIMARY KEY (step, photo, keyword)) WITHOUT ROWID;
CREATE TABLE step_keywords (
    step INTEGER NOT NULL REFERENCES steps ON DELETE CASCADE,
    keyword INTEGER NOT NULL, before TEXT NOT NULL, after TEXT NOT NULL,
    PRIMARY KEY (step, keyword)) WITHOUT ROWID;

CREATE TABLE writes (
    photo INTEGER PRIMARY KEY REFERENCES photos ON DELETE CASCADE, keywords TEXT NOT NULL, paths TEXT NOT NULL);
CREATE TABLE restores (
    id INTEGER PRIMARY KEY, photo INTEGER NOT NULL REFERENCES photos ON DELETE CASCADE, record BLOB NOT NULL);
CREATE INDEX restores_by_photo ON restores (photo);

CREATE TABLE features (
    photo INTEGER NOT NULL REFERENCES photos ON DELETE CASCADE,
    model TEXT NOT NULL, revision INTEGER NOT NULL, vector BLOB NOT NULL, UNIQUE (photo, model));
CREATE INDEX features_by_revision ON features (model, revision);
CREATE TABLE text_features (model TEXT NOT NULL, text TEXT NOT NULL, vector BLOB NOT NULL, UNIQUE (model, text))
"""

# The table of fields. Every file is read again at the next refresh, for what format 1 did not read; none is analysed.
_FORMAT_2 = """
ALTER TABLE photos ADD COLUMN taken_until REAL;
ALTER TABLE photos ADD COLUMN captions TEXT;
ALTER TABLE photos ADD COLUMN mentions TEXT;
ALTER TABLE photos ADD COLUMN place TEXT;
ALTER TABLE photos ADD COLUMN fields TEXT NOT NULL DEFAULT '{}';
UPDATE photos SET
    captions = coalesce(title || char(10) || caption, title, caption),
    fields = json_patch('{}', json_object(
        'title', title, 'caption', caption, 'rating', CAST(rating AS TEXT),
        'taken', strftime('%Y-%m-%dT%H:%M:%S', taken, 'unixepoch'), 'position',
        iif(latitude IS NULL, NULL, printf('%!.17g,%!.17g', latitude, longitude))));
ALTER TABLE photos DROP COLUMN title;
ALTER TABLE photos DROP COLUMN caption;
CREATE TABLE field_marks (
    photo INTEGER NOT NULL REFERENCES photos ON DELETE CASCADE,
    field TEXT NOT NULL, on_disk TEXT, is_edited INTEGER NOT NULL,
    PRIMARY KEY (photo, field)) WITHOUT ROWID;
CREATE INDEX field_marks_unsaved ON field_marks (photo) WHERE on_disk NOT NULL;
CREATE TABLE step_values (
    step INTEGER NOT NULL REFERENCES steps ON DELETE CASCADE,
    photo INTEGER NOT NULL, field TEXT NOT NULL, before TEXT NOT NULL, after TEXT NOT NULL,
    PRIMARY KEY (step, photo, field)) WITHOUT ROWID;

ALTER TABLE readings ADD COLUMN shot REAL;
ALTER TABLE readings ADD COLUMN dropped TEXT NOT NULL DEFAULT '[]';
UPDATE readings SET
    stamp = NULL,
    shot = (SELECT taken FROM photos WHERE id = photo),
    sources = (
        SELECT json_group_object(file.key, json_object('keywords', json(file.value), 'lists', json((
            SELECT json_group_object(substr(list.key, length(file.key) + 2), json(list.value))
            FROM json_each(sources) AS list WHERE list.key IN (file.key || ' subject', file.key || ' iptc')))))
        FROM json_each(sources) AS file WHERE file.key NOT LIKE '% subject' AND file.key NOT LIKE '% iptc');
CREATE INDEX readings_by_shot ON readings (shot);
UPDATE folders SET stamp = NULL;

DROP INDEX marks_unsaved;
CREATE INDEX marks_unsaved ON marks (photo) WHERE (state > 0) != on_disk AND state != -2;
CREATE INDEX marks_overruled ON marks (photo) WHERE state = -2;
ALTER TABLE strays RENAME COLUMN keywords TO remembered;
ALTER TABLE strays ADD COLUMN photo INTEGER;
UPDATE strays SET remembered = json_object('.xmp', json_object('keywords', json(remembered)));
ALTER TABLE writes RENAME COLUMN keywords TO contents;
UPDATE writes SET contents = '{}';
ALTER TABLE restores ADD COLUMN is_raw INTEGER NOT NULL DEFAULT 0
"""

# People.
_FORMAT_3 = """
CREATE TABLE face_scans (
    photo INTEGER PRIMARY KEY REFERENCES photos ON DELETE CASCADE, model TEXT NOT NULL, revision INTEGER NOT NULL);
CREATE INDEX face_scans_by_revision ON face_scans (revision);
CREATE TABLE faces (
    id INTEGER PRIMARY KEY AUTOINCREMENT, face_group INTEGER NOT NULL,
    photo INTEGER NOT NULL REFERENCES photos ON DELETE CASCADE,
    box_left REAL NOT NULL, box_top REAL NOT NULL, width REAL NOT NULL, height REAL NOT NULL, vector BLOB NOT NULL);
CREATE INDEX faces_by_photo ON faces (photo);
CREATE INDEX faces_by_group ON faces (face_group);
CREATE TABLE portraits (face INTEGER PRIMARY KEY REFERENCES faces ON DELETE CASCADE, jpeg BLOB NOT NULL);
CREATE TABLE step_faces (
    step INTEGER NOT NULL REFERENCES steps ON DELETE CASCADE,
    face INTEGER NOT NULL, before INTEGER NOT NULL, after INTEGER NOT NULL,
    PRIMARY KEY (step, face)) WITHOUT ROWID
"""

# Copies and bursts.
_FORMAT_4 = """
CREATE TABLE compared (photo INTEGER PRIMARY KEY REFERENCES photos ON DELETE CASCADE, model TEXT NOT NULL);
CREATE TABLE copies (
    one INTEGER NOT NULL REFERENCES photos ON DELETE CASCADE,
    other INTEGER NOT NULL REFERENCES photos ON DELETE CASCADE,
    likeness REAL NOT NULL, PRIMARY KEY (one, other)) WITHOUT ROWID;
CREATE INDEX copies_by_other ON copies (other);
CREATE TABLE sharpness (
    photo INTEGER PRIMARY KEY REFERENCES photos ON DELETE CASCADE, value REAL NOT NULL, is_of_faces INTEGER NOT NULL)
"""

# Collections. One that was deleted has no name, and keeps its members for an undo.
_FORMAT_5 = """
CREATE TABLE collections (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT, query TEXT);
CREATE TABLE members (
    collection INTEGER NOT NULL REFERENCES collections, photo INTEGER NOT NULL REFERENCES photos ON DELETE CASCADE,
    PRIMARY KEY (collection, photo)) WITHOUT ROWID;
CREATE INDEX members_by_photo ON members (photo);
CREATE TABLE step_names (
    step INTEGER NOT NULL REFERENCES steps ON DELETE CASCADE,
    collection INTEGER NOT NULL, before TEXT, after TEXT, PRIMARY KEY (step, collection)) WITHOUT ROWID;
CREATE TABLE step_members (
    step INTEGER NOT NULL REFERENCES steps ON DELETE CASCADE,
    photo INTEGER NOT NULL, collection INTEGER NOT NULL, before INTEGER NOT NULL, after INTEGER NOT NULL,
    PRIMARY KEY (step, photo, collection)) WITHOUT ROWID;
CREATE TABLE chromas (fingerprint TEXT PRIMARY KEY, value REAL NOT NULL) WITHOUT ROWID
"""

# More of what the files record, and what it takes to tell a move from the deletion of a duplicate.
# Every file is read again at the next refresh, since its stamp has a new form; none is analysed.
_FORMAT_6 = """
ALTER TABLE photos ADD COLUMN subsecond REAL;
ALTER TABLE photos ADD COLUMN turn INTEGER;
ALTER TABLE photos ADD COLUMN translations TEXT;
ALTER TABLE faces ADD COLUMN former_name TEXT;
DROP INDEX photos_by_folder;
CREATE INDEX photos_by_folder ON photos (folder, missing, taken, subsecond, name);
ALTER TABLE readings ADD COLUMN modified INTEGER;
ALTER TABLE readings ADD COLUMN gone REAL;
ALTER TABLE readings ADD COLUMN withheld TEXT NOT NULL DEFAULT '[]';
ALTER TABLE step_values ADD COLUMN was_edited INTEGER NOT NULL DEFAULT 1;
ALTER TABLE field_marks ADD COLUMN cleared TEXT;
CREATE TABLE excluded (path BLOB PRIMARY KEY);
CREATE INDEX step_values_by_photo ON step_values (photo);
CREATE INDEX field_marks_of_positions ON field_marks (photo) WHERE field = 'position' AND is_edited;
CREATE INDEX keywords_withheld ON keywords (path)
    WHERE instr(details, '"is_private"') OR instr(details, '"is_category"');

-- The revisions at which a photo arrived, was last changed (0 is never), and handed its work to a copy.
CREATE TABLE lives (
    photo INTEGER PRIMARY KEY REFERENCES photos ON DELETE CASCADE, arrived INTEGER NOT NULL, changed INTEGER NOT NULL,
    heir INTEGER, handed INTEGER);
INSERT INTO lives (photo, arrived, changed) SELECT id, 0, (SELECT revision FROM counters) FROM photos;

-- A merge made a synonym of the old name.
UPDATE keywords SET details = json_set(details, '$.merged', json(former.names)) FROM (
    SELECT keyword, json_group_array(DISTINCT value) AS names
    FROM steps JOIN step_keywords ON step = steps.id, json_each(after, '$.synonyms')
    WHERE NOT undone AND (label LIKE 'Merge %' OR label LIKE 'Move %')
        AND value NOT IN (SELECT value FROM json_each(before, '$.synonyms'))
        AND value IN (SELECT replace(path, rtrim(path, replace(path, '|', '')), '') FROM keywords)
    GROUP BY keyword) AS former
WHERE id = former.keyword;

-- Deleting a rejected duplicate used to reject the photo that was kept.
CREATE TEMP TABLE suspects AS SELECT id FROM photos
WHERE missing != 2 AND (rating = -1 OR json_extract(fields, '$.flag') = 'reject')
    AND id IN (SELECT photo FROM field_marks WHERE field IN ('flag', 'rating') AND is_edited)
    AND fingerprint IN (
        SELECT fingerprint FROM photos
        WHERE missing = 2 AND (rating = -1 OR json_extract(fields, '$.flag') = 'reject'));
INSERT INTO collections (name) SELECT 'Perhaps rejected by mistake' FROM suspects LIMIT 1;
INSERT OR REPLACE INTO preferences SELECT 'suspects', (SELECT max(id) FROM collections) FROM suspects LIMIT 1;
INSERT INTO members SELECT (SELECT max(id) FROM collections), id FROM suspects;
DROP TABLE suspects
"""

# Typed actions in the history, kinds of item, and operations on files. No file is read again.
_FORMAT_7 = """
ALTER TABLE steps RENAME COLUMN label TO action;
UPDATE steps SET action = json_object('kind', 'text', 'names', json_array(action));

ALTER TABLE folders ADD COLUMN videos INTEGER NOT NULL DEFAULT 0;
UPDATE folders SET videos = (SELECT count(*) FROM skipped WHERE folder = id AND reason = 'Videos are not read.');
DELETE FROM skipped WHERE reason = 'Videos are not read.';

ALTER TABLE photos ADD COLUMN kind TEXT NOT NULL DEFAULT 'still';
UPDATE photos SET kind = 'still_with_companions' WHERE id IN (
    SELECT photo FROM readings WHERE json_array_length(files) > 1
        OR (SELECT count(*) FROM json_each(sources) WHERE json_extract(value, '$.is_stray') IS NULL) > 1);

CREATE TABLE step_files (
    step INTEGER NOT NULL REFERENCES steps ON DELETE CASCADE,
    photo INTEGER NOT NULL REFERENCES photos ON DELETE CASCADE,
    operation TEXT NOT NULL, before BLOB NOT NULL, after BLOB NOT NULL, PRIMARY KEY (step, photo)) WITHOUT ROWID;
CREATE INDEX step_files_by_photo ON step_files (photo);
CREATE TABLE transfers (
    photo INTEGER NOT NULL REFERENCES photos ON DELETE CASCADE, position INTEGER NOT NULL,
    operation TEXT NOT NULL, before BLOB NOT NULL, after BLOB NOT NULL, PRIMARY KEY (photo, position)) WITHOUT ROWID
"""

# The text that is read in photos.
_FORMAT_8 = """
CREATE TABLE texts (fingerprint TEXT PRIMARY KEY, sure TEXT NOT NULL, unsure TEXT NOT NULL, lines BLOB NOT NULL)
"""

# Keywords that were typed on many photos at once, as far as the history still shows it.
_FORMAT_9 = """
UPDATE step_marks SET after = 4 WHERE after = 2 AND step IN (
    SELECT step FROM step_marks JOIN steps ON id = step WHERE photos > 5 GROUP BY step HAVING max(before) <= 0);
UPDATE marks SET state = 4 WHERE state = 2 AND (photo, keyword) IN (
    SELECT photo, keyword FROM step_marks WHERE after = 4)
"""

# Imports of other catalogues.
_FORMAT_10 = """
INSERT INTO preferences VALUES ('identity', json_quote(lower(hex(randomblob(16)))));
CREATE TABLE notes (
    id INTEGER PRIMARY KEY, step INTEGER NOT NULL, undone INTEGER NOT NULL DEFAULT 0, topic TEXT NOT NULL,
    data BLOB NOT NULL);
CREATE INDEX notes_by_step ON notes (step);
CREATE TABLE ignored_boxes (
    note INTEGER NOT NULL REFERENCES notes ON DELETE CASCADE,
    photo INTEGER NOT NULL REFERENCES photos ON DELETE CASCADE,
    box_left REAL NOT NULL, box_top REAL NOT NULL, width REAL NOT NULL, height REAL NOT NULL);
CREATE INDEX ignored_boxes_by_photo ON ignored_boxes (photo);
CREATE INDEX ignored_boxes_by_note ON ignored_boxes (note)
"""

# Videos. A folder that had some is read again, since they now count in its stamp.
_FORMAT_11 = """
ALTER TABLE folders DROP COLUMN videos;
ALTER TABLE photos ADD COLUMN duration REAL;
CREATE INDEX videos ON photos (folder) WHERE kind = 'video';
CREATE TABLE scenes (
    photo INTEGER NOT NULL, model TEXT NOT NULL, at REAL NOT NULL, vector BLOB NOT NULL,
    FOREIGN KEY (photo, model) REFERENCES features (photo, model) ON DELETE CASCADE);
CREATE INDEX scenes_by_photo ON scenes (photo, model)
"""

# Renames, moves of folders and across drives, the trash, and what tells junk.
_FORMAT_12 = """
CREATE TABLE files_of_steps (
    step INTEGER NOT NULL REFERENCES steps ON DELETE CASCADE, photo INTEGER REFERENCES photos ON DELETE CASCADE,
    operation TEXT NOT NULL, before BLOB NOT NULL, after BLOB NOT NULL, renamed TEXT NOT NULL);
INSERT INTO files_of_steps SELECT *, '[]' FROM step_files;
DROP TABLE step_files;
ALTER TABLE files_of_steps RENAME TO step_files;
CREATE INDEX step_files_by_step ON step_files (step);
CREATE INDEX step_files_by_photo ON step_files (photo);

CREATE TABLE announced (
    batch INTEGER NOT NULL, position INTEGER NOT NULL, stage INTEGER NOT NULL, operation TEXT NOT NULL,
    before BLOB NOT NULL, after BLOB NOT NULL, PRIMARY KEY (batch, position)) WITHOUT ROWID;
INSERT INTO announced SELECT photo, position, 1, 'rename', before, after FROM transfers;
DROP TABLE transfers;
ALTER TABLE announced RENAME TO transfers;

CREATE TABLE trashed (
    photo INTEGER PRIMARY KEY REFERENCES photos ON DELETE CASCADE, made REAL NOT NULL, names TEXT NOT NULL);
CREATE TABLE looks (fingerprint TEXT PRIMARY KEY, value BLOB NOT NULL) WITHOUT ROWID
"""

# Zones and tracks. Places are named anew at the next refresh, by borders.
_FORMAT_13 = """
ALTER TABLE photos ADD COLUMN zone REAL;
UPDATE photos SET zone = round(86400 * (julianday(substr(moment, 1, 19)) - julianday(moment))) FROM (
    SELECT id AS photo, coalesce(json_extract(fields, '$.taken'), json_extract(fields, '$.digitised')) AS moment
    FROM photos WHERE taken NOT NULL)
WHERE id = photo AND length(moment) > 19;
CREATE INDEX field_marks_of_times ON field_marks (photo) WHERE field = 'taken' AND is_edited;
CREATE TABLE stale_places (photo INTEGER PRIMARY KEY REFERENCES photos ON DELETE CASCADE);
INSERT INTO stale_places SELECT id FROM photos WHERE latitude NOT NULL;

-- One that was dropped on the window has no folder.
CREATE TABLE tracks (
    id INTEGER PRIMARY KEY AUTOINCREMENT, folder INTEGER REFERENCES folders ON DELETE CASCADE, name BLOB NOT NULL,
    stamp TEXT NOT NULL, points BLOB NOT NULL);
CREATE INDEX tracks_by_folder ON tracks (folder)
"""

MIGRATIONS: tuple[str, ...] = (
    _FORMAT_1, _FORMAT_2, _FORMAT_3, _FORMAT_4, _FORMAT_5, _FORMAT_6, _FORMAT_7, _FORMAT_8, _FORMAT_9, _FORMAT_10,
    _FORMAT_11, _FORMAT_12, _FORMAT_13,
)  # fmt: skip


def version(connection: sqlite3.Connection) -> int:
    return connection.execute("PRAGMA user_version").fetchone()[0]


def is_catalog(connection: sqlite3.Connection) -> bool:
    return connection.execute("PRAGMA application_id").fetchone()[0] == APPLICATION_ID


def _statements(script: str) -> Iterator[str]:
    """Split a script into statements. A semicolon inside a text, a comment or a trigger does not end one."""
    statement = ""
    for piece in script.split(";"):
        statement += f"{piece};"
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
    yield statement


def migrate(connection: sqlite3.Connection) -> None:
    """Run the scripts that this catalogue has not had, all or none."""
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        # Not executescript, which would commit half a migration.
        for script in MIGRATIONS[version(connection) :]:
            for statement in _statements(script):
                connection.execute(statement)
        connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
