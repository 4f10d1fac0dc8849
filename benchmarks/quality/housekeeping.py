"""Copy a dataset as an owner with many housekeeping words would have it.

    python -m benchmarks.quality.housekeeping DATASET NEW_FOLDER [--imported]

Five such words go on most photos, and five levels of a place on a third of the days. With --imported, the photos whose
keywords are hidden get the five words and a job's name in their files, as another program's import would leave them.
"""

import argparse
import json
import random
import shutil
import tempfile
import zlib
from pathlib import Path

from tagbrowser.library import Library
from tagbrowser.settings import SaveOptions

HOUSEKEEPING = ("website", "archive", "portfolio", "published", "backed up")
PLACES = ("locations", "america", "south america", "ecuador", "trips")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("target", type=Path)
    parser.add_argument("--imported", action="store_true")
    args = parser.parse_args()
    photos, pick = args.target.resolve() / "photos", random.Random(0)
    for file in filter(Path.is_file, (args.dataset / "photos").rglob("*")):
        copy = photos / file.relative_to(args.dataset / "photos")
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
    rows = [json.loads(line) for line in (args.dataset / "truth.jsonl").read_text(encoding="utf-8").splitlines()]
    with tempfile.TemporaryDirectory() as scratch, Library(Path(scratch, "catalog.sqlite")) as library:
        library.scan(photos)
        for row in (row for row in rows if row["keywords"]):
            (photo,) = library.photos(library.ids(library.scope(photos / row["file"])))
            occasion = str(photo.facts.taken.date() if photo.facts.taken else row["file"])
            words = [word for word in HOUSEKEEPING if pick.random() < 0.8]
            words += PLACES * (zlib.crc32(occasion.encode()) % 3 == 0)
            if not row.get("keywords_hidden"):
                library.add([photo.id], words)
            elif args.imported:
                library.add([photo.id], [*HOUSEKEEPING, "Jobs|Import"])
                words = [word for word in words if word not in HOUSEKEEPING]
            row["keywords"] += words
        library.save(options=SaveOptions(embed=True))
    (args.target / "truth.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")


if __name__ == "__main__":
    main()
