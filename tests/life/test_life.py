"""A few seeded lives. `python -m benchmarks.lives` runs thousands."""

import ast
from pathlib import Path

import pytest

from tagbrowser.library import Library
from tests.life import machine, world

# The methods that change no photo, no file of the owner's and no decision. Every other one needs a move.
NO_MOVE = {
    "interrupt", "close", "orphaned_backup", "only_window", "only_indexer", "revision", "disk_use", "clear_thumbnails",
    "save_options", "set_save_options", "preset", "set_preset", "offers_technical", "set_offers_technical",
    "has_model", "has_whole_model", "model_needs_mending", "install_model", "uninstall_model", "learn_keywords",
    "learn_later", "expect_words", "warm_up", "new_engine", "folder_path", "unanalysed", "folders", "unsaved_in",
    "collections_in", "problems", "videos", "incomplete_sidecars", "repairs", "scope", "common_fields", "thumbnail",
    "snapshot", "embed_texts", "suggest", "rank_keywords", "rank_all", "backing", "graph", "likely", "waiting",
    "queues", "review_steps", "audit", "finds_faces", "face_groups", "portrait", "compare", "stacked", "browse",
    "facets", "narrowed", "estimates", "similarity_map", "tables", "keyword_table", "has_analysed", "known_keyword",
    "starter_keywords", "propose_hierarchy",
}  # fmt: skip


def test_every_operation_has_a_move():
    nodes = (node for path in Path(__file__).parent.glob("*.py") for node in ast.walk(ast.parse(path.read_text())))
    used = {n.attr for n in nodes if isinstance(n, ast.Attribute) and ast.unparse(n.value).lower().endswith("library")}
    assert {name for name in vars(Library) if not name.startswith("_")} - NO_MOVE - used == set()
    assert vars(Library).keys() >= NO_MOVE


@pytest.fixture(scope="module")
def place(tmp_path_factory, exiftool, exiv2, released):
    with world.world(tmp_path_factory.mktemp("life"), released(5)) as made:
        yield made


@pytest.mark.parametrize("seed", range(2))
def test_a_few_lives(place, seed):
    machine.live(machine.WholeLife, place, lives=8, moves=40, number=seed)
