"""A few seeded lives. `python -m benchmarks.lives` runs thousands."""

import ast
from pathlib import Path

import pytest

from tagbrowser.library import Library
from tests.life import machine, world

# The methods that change no photo, no file of the owner's and no decision. Every other one needs a move.
NO_MOVE = {
    "close", "preset", "set_preset", "learn_keywords", "folders", "problems", "videos", "repairs", "scope",
    "common_fields", "thumbnail", "snapshot", "embed_texts", "suggest", "rank_keywords", "rank_all", "backing",
    "likely", "waiting", "audit", "face_groups", "portrait", "compare", "stacked", "facets", "narrowed", "estimates",
    "similarity_map", "propose_hierarchy",
    "catalog.orphaned_backup", "catalog.window_lock", "catalog.disk_use", "catalog.clear_thumbnails",
    "catalog.revision", "catalog.browse", "catalog.tables", "catalog.keyword_table", "catalog.resolve_keyword",
    "preferences.get", "preferences.put", "preferences.save_options", "preferences.set_save_options",
    "preferences.suggests_technical", "preferences.set_suggests_technical",
    "model.is_installed", "model.has_text_tower", "model.needs_repair", "model.install", "model.uninstall",
    "model.disk_use", "model.defer_learning", "model.load_text_tower", "model.warm_up", "model.interrupt",
    "model.new_engine", "model.embed_keywords", "model.refit",
    "indexing.finds_faces", "indexing.lock", "indexing.folder_path", "indexing.count_unanalysed",
    "indexing.any_analysed", "indexing.count_incomplete_sidecars", "indexing.count_unsaved", "indexing.collections_in",
    "review.queues", "review.steps", "review.graph", "text.is_on", "text.count_unread", "review.shortfall",
    "keywording.by_relevance", "keywording.patterns", "keywording.set_patterns", "keywording.propose_merges",
    "deliveries.presets", "deliveries.set_preset", "deliveries.refusals",
    "imports.in_usual_places", "imports.backups_near", "imports.with_roots", "imports.summary", "imports.folders",
    "imports.compare", "imports.preview", "catalog.backup_folder", "catalog.is_backup_behind",
    "cards.plugged_in", "cards.read", "cards.thumbnail", "cards.plan", "files.next_into_trash",
    "clocks.wrong", "clocks.trip_of", "places.on_map", "labels.sources",
    # The moves reach these through `move`, `rename` and the like. A watcher only scans.
    "files.plan_move", "files.plan_rename", "files.plan_folder_move", "files.plan_trash", "files.plan_bring_back",
    "files.apply", "files.watch",
}  # fmt: skip


def public(thing):
    return {name for name in vars(thing) if not name.startswith("_")}


def test_every_operation_has_a_move(library):
    parts = public(library) - {"locations"}
    operations = public(Library) | {f"{part}.{name}" for part in parts for name in public(type(getattr(library, part)))}
    nodes = (node for path in Path(__file__).parent.glob("*.py") for node in ast.walk(ast.parse(path.read_text())))
    # `self.library.catalog.back_up` is "catalog.back_up", and the static `Catalog.restore` is "catalog.restore".
    used = {ast.unparse(node).lower().rpartition("library.")[2] for node in nodes if isinstance(node, ast.Attribute)}
    assert operations - NO_MOVE - used == set()
    assert operations >= NO_MOVE


@pytest.fixture(scope="module")
def place(tmp_path_factory, exiftool, exiv2, released):
    with world.world(tmp_path_factory.mktemp("life"), released(5)) as made:
        yield made


@pytest.mark.parametrize("seed", range(2))
def test_a_few_lives(place, seed):
    machine.live(machine.WholeLife, place, lives=8, moves=40, number=seed)
