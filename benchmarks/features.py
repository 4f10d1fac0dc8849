"""Each feature's time from Python and from the command line, on catalogues of any sizes.

    python -m benchmarks.features CATALOG...

A copy of each is edited, and the photos are only read. It needs the installed model. People are timed while finding
them is on: benchmarks.large_faces gives a large catalogue faces.
"""

import argparse
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from datetime import timedelta
from functools import partial
from pathlib import Path

from PIL import Image

from benchmarks.large_catalog import NoiseEncoder, settled_copy
from benchmarks.measuring import duration, print_columns, run
from benchmarks.speed_index import TAGBROWSER
from tagbrowser.library import Library
from tagbrowser.records import Scope
from tagbrowser.searching import facets
from tagbrowser.settings import DeliveryOptions

SHOOT, LONG_LIST = 200, 50_000
Cells = Iterator[tuple[str, str]]


def timed(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def long_list(scratch: Path) -> Path:
    (path := scratch / "list.txt").write_text("".join(f"word {chr(97 + n % 26)}{n}\n" for n in range(LONG_LIST)))
    return path


def with_long_list(catalog: Path, scratch: Path) -> None:
    """As the window leaves it, whose text tower would take an hour over them."""
    with Library(catalog, encoder=NoiseEncoder()) as library:
        library.import_keywords(long_list(scratch))
        library.learn_keywords()
        library.model.warm_up()


def copy_shoot(library: Library, folder: Path) -> None:
    """Files that may be saved beside."""
    folder.mkdir()
    for at, photo in enumerate(library.photos(library.ids()[:SHOOT])):
        shutil.copyfile(photo.path, folder / f"{at}{Path(photo.path).suffix}")


def command_seconds(catalog: Path, *words: object) -> float:
    compiled = {"PYTHONPYCACHEPREFIX": str(catalog.with_name("compiled")), "PYTHONDONTWRITEBYTECODE": ""}
    return run([*TAGBROWSER, *words, "--catalog", catalog], False, {**os.environ, **compiled}).seconds


def suggest_commands(catalog: Path, scratch: Path) -> Cells:
    seconds = partial(command_seconds, catalog)

    def suggesting(case: str) -> tuple[str, str]:
        slowest = max(seconds("suggest", path) for path in paths)
        return f"`suggest` on one photo{case}, the slowest of 3", f"{duration(slowest)}, {slowest / listing:.1f} lists"

    with Library(catalog) as library:
        ids, everything = library.ids(), library.folders()[0].path
        paths = [photo.path for photo in library.photos(ids[len(ids) // 4 :: len(ids) // 4][:3])]
        keyword = max((uses := library.keywords()), key=uses.__getitem__).path
    seconds("suggest", paths[0])  # compiles the modules
    yield "`list` one photo", duration(listing := sorted(seconds("list", path) for path in paths)[1])
    yield suggesting("")
    seconds("add", paths[0], keyword), seconds("add", paths[1], keyword), seconds("reject", paths[2], keyword)
    yield suggesting(" after edits")
    yield "`search` for a phrase in one folder", duration(seconds("search", Path(paths[0]).parent, "water at dusk"))
    yield "The same in the whole library", duration(seconds("search", everything, "water at dusk"))
    yield f"Import {LONG_LIST:,} keywords", duration(seconds("keywords", "--import", long_list(scratch)))
    yield "The next `suggest`", duration(seconds("suggest", paths[0]))
    yield suggesting(" with those")
    with_long_list(catalog, scratch)
    yield suggesting(" once the model has read them")


def shoot_commands(catalog: Path, scratch: Path) -> Cells:
    """A new shoot's way through the library. Each runs on the shoot, unless it names another path."""
    seconds, shoot = partial(command_seconds, catalog), scratch / "shoot"
    with Library(catalog) as library:
        everything, finds_faces = library.folders()[0].path, library.indexing.finds_faces
        copy_shoot(library, shoot)
        library.index(shoot)
        library.compare()
    seconds("audit", shoot), seconds("search", shoot, "compiles the modules")
    for name, *words in (
        ("`index`, nothing changed", "index", shoot),
        ("`index` of the whole library", "index", everything),
        ("`suggest`", "suggest", shoot),
        ("`add`", "add", shoot, "timed"),
        ("`set`", "set", shoot, "--rating", 3),
        ("`undo`", "undo"),
        ("`accept`", "accept", shoot, "taken"),
        ("`collection add`", "collection", "add", "Timed", shoot),
        ("`audit`", "audit", shoot),
        ("`duplicates`", "duplicates", shoot),
        *[("`faces`", "faces", shoot)] * finds_faces,
        ("`keywords`", "keywords"),
        ("`save`", "save", shoot),
        ("`deliver`", "deliver", shoot, scratch / "delivered", "--size", 400),
        ("`export` as CSV", "export", shoot, scratch / "shoot.csv"),
        ("`export` of features", "export", shoot, scratch / "shoot.npz"),
    ):
        yield name, duration(seconds(*words))


def file_commands(catalog: Path, scratch: Path) -> Cells:
    """A card's way through the library, and the catalogue's upkeep."""
    seconds, card, shoot = partial(command_seconds, catalog), scratch / "card", scratch / "shoot"
    with Library(catalog) as library:
        everything = library.folders()[0].path
        card.mkdir()
        for at in range(SHOOT):
            Image.effect_noise((320, 240), 20 + at).save(card / f"{at}.jpg")
        (labels := scratch / "labels.csv").write_text("file,label\n" + "".join(f"{n}.jpg,a\n" for n in range(SHOOT)))
    seconds("folders")  # compiles the modules
    for name, *words in (
        (f"`import` a card of {SHOOT}, and analyse it", "import", card, shoot),
        ("`labels import`", "labels", "import", shoot, labels),
        ("`labels export`", "labels", "export", shoot, scratch / "mended.csv"),
        ("`save --embed`", "save", shoot, "--embed"),
        ("`revert`", "revert", shoot),
        ("`rename`", "rename", shoot, "day-{n}"),
        ("`undo` that", "undo"),
        ("`clock`", "clock", shoot),
        ("`drafts`", "drafts", shoot),
        ("`set --flag reject`", "set", shoot, "--flag", "reject"),
        ("`trash`", "trash", shoot),
        ("`undo` the trash", "undo"),
    ):
        yield name, duration(seconds(*words))
    shoot.rename(moved := scratch / "moved")
    yield "`relocate`", duration(seconds("relocate", shoot, moved))
    yield "`forget`", duration(seconds("forget", moved, "--discard-unsaved"))
    yield "A `search` for a number, which makes the cache anew", duration(seconds("search", everything, "4711"))
    yield "One for a phrase in the videos", duration(seconds("search", everything, "type:video water at dusk"))
    backup = max(catalog.with_name(f"{catalog.name}.backups").glob("*.sqlite"))
    yield "`restore`", duration(seconds("restore", "--from", backup))


def people_calls(catalog: Path, scratch: Path) -> Cells:
    with Library(catalog) as library:
        if library.indexing.finds_faces:
            library.suggest(library.ids()[:1])
            yield "List all people", duration(timed(library.face_groups))
            faces = library.face_groups()[0].faces
            naming = timed(lambda: library.name_faces(faces, "People|Timed")) + timed(library.face_groups)
            yield "Name the largest group, and list them again", duration(naming)


def calls(catalog: Path, scratch: Path) -> Cells:
    with Library(catalog) as library:
        ids = library.ids()
        shoot = ids[len(ids) // 3 :][:SHOOT]
        library.suggest(ids[:1]), library.search("the first search loads the text tower")
        actions: dict[str, Callable[[], object]] = {
            f"Suggest for {SHOOT} photos": lambda: library.suggest(shoot),
            "Search for a new phrase": lambda: library.search("vertical water at dusk"),
            "Find similar photos": lambda: library.search(f"similar:{ids[0]}"),
            "Count every filter's choices": lambda: [library.facets(name) for name in facets.NAMES],
            "Fold the bursts": lambda: library.stacked(library.catalog.browse()),
            "List the duplicates": library.duplicates,
            "Estimates for a screenful": lambda: library.estimates(shoot[:40]),
            "The queues of To review": library.review.queues,
            f"Check the keywords of {SHOOT}": lambda: library.audit(Scope(ids=tuple(shoot))),
            "Propose a hierarchy": library.propose_hierarchy,
            "Star a photo, and suggest for the next": lambda: (
                library.set_fields(shoot[:1], {"rating": "5"}),
                library.suggest(shoot[1:2]),
            ),
            f"Caption {SHOOT} and shift their clock": lambda: library.set_fields(
                shoot, {"caption": "A day out"}, timedelta(hours=1)
            ),
            f"Gather {SHOOT}": lambda: library.add_to_collection("Timed", shoot),
            "The map's points": lambda: library.places.on_map(ids),
            "Export all as CSV": lambda: library.export_csv(scratch / "all.csv"),
        }
        yield from ((name, duration(timed(action))) for name, action in actions.items())


def saving(catalog: Path, scratch: Path) -> Cells:
    folder = scratch / "saved"
    with Library(catalog, encoder=NoiseEncoder()) as library:
        copy_shoot(library, folder)
        library.scan(folder)
        library.add(ids := library.ids(scope := library.scope(folder)), ["saved"])
        start, seconds = time.process_time(), timed(lambda: library.save(scope))
        used = (time.process_time() - start) / len(ids)
        delivering = timed(lambda: library.deliver(ids, scratch / "delivered", DeliveryOptions(size=400)))
    assert len(list(folder.glob("*.xmp"))) == len(list((scratch / "delivered").iterdir())) == len(ids)
    yield "Deliver, for each small photo", duration(delivering / len(ids))
    yield "Save, for each sidecar", f"{duration(seconds / len(ids))} ({duration(used)} of CPU)"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("catalogs", type=Path, nargs="+")
    parts = {f.__name__: f for f in (suggest_commands, shoot_commands, file_commands, calls, people_calls, saving)}
    parser.add_argument("--only", choices=parts, nargs="+", default=list(parts))
    arguments, columns = parser.parse_args(), []
    for catalog in arguments.catalogs:
        with Library(catalog) as library:
            columns.append([("Photos", f"{library.count():,}"), ("---", "---")])
        for part in map(parts.__getitem__, arguments.only):
            with tempfile.TemporaryDirectory() as scratch:
                columns[-1] += part(settled_copy(catalog, Path(scratch)), Path(scratch))
    print_columns(columns)


if __name__ == "__main__":
    main()
