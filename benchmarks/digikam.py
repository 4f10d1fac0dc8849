"""digiKam's import of one folder, for `benchmarks.digikam_faces`."""

from pathlib import Path

from benchmarks.other_programs import desktop, digikam


class DigiKam:
    def __init__(self, home: Path, photos: Path) -> None:
        """`home` is a new folder named “home”, beside the photos."""
        self._database = home / "digikam4.db"
        with desktop.Desktop(home.parent, "UTC", "nobody") as private:
            digikam.DigiKam(private, photos).read()

    def ask(self, sql: str) -> list[tuple[object, ...]]:
        return desktop.ask(self._database, sql)

    def faces(self, count: int) -> dict[object, object]:
        """The rectangle of each, by its file's name. There must be that many."""
        sql = "SELECT name, value FROM ImageTagProperties JOIN Images ON id = imageid WHERE property = 'tagRegion'"
        if len(rows := self.ask(sql)) < count:
            raise SystemExit(f"digiKam read {len(rows)} faces, not {count}.")
        return {row[0]: row[1] for row in rows}
