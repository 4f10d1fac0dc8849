"""Drives darktable 4.2 through its Lua interface."""

import json
from collections.abc import Mapping
from contextlib import closing, suppress
from datetime import datetime, timedelta
from pathlib import Path
from sqlite3 import Connection, connect
from subprocess import Popen

from benchmarks.other_programs import stories
from benchmarks.other_programs.desktop import Desktop, peek, wait_until_idle
from benchmarks.other_programs.stories import PEOPLE, SEEN, Values

_LABELS = ("Red", "Yellow", "Green", "Blue", "Purple")
_TEXTS = {"creator": (0, "creator"), "title": (2, "title"), "caption": (3, "description"), "copyright": (4, "rights")}
_STARS, _REJECTED = 7, 8  # bits of a photo's flags
_BUTTONS = (("39", "20"), ("178", "197"))  # “select all” and “keep the XMP edit”, in their dialog
_SCRIPT = """
local dt = require "darktable"
local photos = {}
local function retag(image, paths)
  for _, tag in ipairs(image:get_tags()) do
    if not (tag.name:find("^darktable|") or tag.name:find("^%s|")) then image:detach_tag(tag) end
  end
  for _, path in ipairs(paths) do image:attach_tag(dt.tags.create(path)) end
end
dt.control.dispatch(function()
  dt.control.sleep(2000)  -- until its window is up
  io.open("started", "w"):close()
  for _, image in ipairs(dt.database) do photos[image.path .. "/" .. image.filename] = image end
  local _, failure = pcall(function() %s end)
  local done = io.open("done", "w")
  done:write(failure or "", "\\n")
  done:close()
end)
"""


class Darktable:
    name = "darktable"
    settings: Mapping[str, str] = {"run_crawler_on_start": "TRUE", "ui_last/import_initial_rating": "0"}

    def __init__(self, desktop: Desktop, photos: Path, settings: Mapping[str, str] = settings) -> None:
        self._desktop, self._photos, self._settings = desktop, photos, settings
        self._folder = desktop.home / "darktable"
        self._folder.mkdir()

    @staticmethod
    def can_edit(field: str, old: str, value: str) -> bool:
        if field == "taken":
            return len(value) == stories.CLOCK
        return field not in ("face", *stories.PLACE_NAMES) and value != "pick" and (old, value) != ("pick", "")

    def read(self) -> None:
        paths = ", ".join(_quoted(str(path)) for path in sorted(self._photos.rglob("*.jpg")))
        self._run(f"for _, path in ipairs({{{paths}}}) do if not photos[path] then dt.database.import(path) end end")

    def write(self, number: int) -> None:
        """Put that round's keyword on every photo."""
        self._run(f'for _, image in pairs(photos) do image:attach_tag(dt.tags.create("{SEEN[number]}")) end')

    def edit(self, changes: Mapping[Path, tuple[Values, Values]]) -> None:
        """For each photo, all its new values and those of them that changed."""
        lines = []
        for path, (values, changed) in changes.items():
            lines += [f"image = photos[{_quoted(str(path))}]", *(_statement(name, values) for name in changed)]
        self._run("\n".join(lines))

    def shown(self) -> dict[Path, Values]:
        with closing(connect(self._folder / "library.db")) as database:
            database.text_factory = lambda text: text.decode(errors="replace")  # it stores Latin-1 as it finds it
            database.execute("ATTACH ? AS data", [str(self._folder / "data.db")])
            photos = database.execute("SELECT i.id, folder, filename FROM images i JOIN film_rolls f ON f.id = film_id")
            return {Path(folder, name): _shown(database, photo) for photo, folder, name in photos.fetchall()}

    def _run(self, lua: str) -> None:
        desktop, started, done = self._desktop, self._desktop.home / "started", self._desktop.home / "done"
        (self._folder / "luarc").write_text(_SCRIPT % (PEOPLE, lua))
        quiet = {"opencl": "FALSE", "lua/_scripts_install/dont_show": "TRUE", "database/create_snapshot": "never"}
        options = [part for item in {**quiet, **self._settings}.items() for part in ("--conf", "=".join(item))]
        for _ in range(5):  # now and then it locks up as it starts
            for stale in (started, done, *self._folder.glob("*.lock")):
                stale.unlink(missing_ok=True)
            with desktop.running("darktable", "--configdir", str(self._folder), *options) as process:
                with suppress(TimeoutError):
                    desktop.wait_for(started.exists, "darktable to start", 20)
                if started.exists():
                    desktop.wait_for(lambda: done.exists() and done.read_text(), "darktable's script")
                    if failure := done.read_text().strip():
                        raise RuntimeError(failure)
                    if "updated XMP" in desktop.title():
                        self._keep_xmp_edits(process)
                    return
        raise TimeoutError("darktable does not start.")

    def _keep_xmp_edits(self, process: "Popen[str]") -> None:
        """Answer its question about updated XMP files."""
        for x, y in _BUTTONS:
            self._desktop.run(
                "xdotool", "getactivewindow", "mousemove", "--window", "%1", x, y, "sleep", "0.5", "click", "1"
            )
        self._desktop.wait_for(self._is_up_to_date, "darktable to read the updated XMP files", 60)
        wait_until_idle(process)

    def _is_up_to_date(self) -> bool:
        sql = "SELECT folder, filename, write_timestamp FROM images JOIN film_rolls ON film_rolls.id = film_id"
        rows = peek(self._folder / "library.db", sql)
        sidecars = ((Path(folder, f"{name}.xmp"), known) for folder, name, known in rows)
        return all(path.stat().st_mtime < known + 2 for path, known in sidecars if known and path.exists())


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _statement(name: str, values: Values) -> str:
    value = values[name]
    if name == "keywords":
        return f"retag(image, {{{', '.join(_quoted(path) for path in value.split(stories.SEPARATOR) if path)}}})"
    if name in ("rating", "flag"):
        return f"image.rating = {-1 if values['flag'] == 'reject' else values['rating'] or 0}"
    if name == "label":
        labels = " ".join(f"image.{label.lower()} = {str(label == value).lower()}" for label in _LABELS)
        return f"{labels} image.rating = image.rating"  # unlike its window, Lua does not write the file for a label
    if name == "taken":
        return f"image.exif_datetime_taken = {_quoted(value.replace('-', ':').replace('T', ' '))}"
    if name == "position":
        return f"image.latitude, image.longitude = {value or '0/0, 0/0'}"
    return f"image.{_TEXTS[name][1]} = {_quoted(value)}"


def _shown(database: Connection, photo: int) -> Values:
    def column(sql: str) -> list:
        return [value for (value,) in database.execute(sql, [photo])]

    sql = "SELECT flags, datetime_taken, latitude, longitude FROM images WHERE id = ?"
    [(flags, microseconds, latitude, longitude)] = database.execute(sql, [photo])
    taken = datetime.min + timedelta(microseconds=microseconds or 0)
    tags = column("SELECT name FROM tagged_images JOIN data.tags ON id = tagid WHERE imgid = ?")
    return {
        "keywords": stories.listed(tag for tag in tags if not tag.startswith("darktable|")),
        **({"flag": "reject"} if flags & _REJECTED else {"flag": "", "rating": str(flags & _STARS or "")}),
        "label": stories.listed(_LABELS[n] for n in column("SELECT color FROM color_labels WHERE imgid = ?")),
        **{
            name: stories.listed(column(f"SELECT value FROM meta_data WHERE id = ? AND key = {key}"))
            for name, (key, _) in _TEXTS.items()
        },
        "taken": taken.isoformat("T", "seconds") if microseconds else "",
        "position": stories.position(latitude, longitude),
    }
