"""A short run of the kill check, and proof that it can fail."""

import os
import random
from pathlib import Path

import pytest

from benchmarks.kill_checks import Fault, World, sidecar_of
from benchmarks.kill_files import FileWorld
from benchmarks.kills import FileKiller, Killer


@pytest.fixture
def world(tmp_path):
    return World(tmp_path.resolve(), random.Random(0))


def test_a_kill_of_each_kind_loses_nothing(world):
    killer = Killer(world, random.Random(0))
    killer.run(4)
    assert killer.kills == {"indexing": 1, "editing": 1, "saving": 1, "embedding": 1}


@pytest.mark.parametrize(
    "harm",
    [
        lambda photo: photo.write_bytes(photo.read_bytes()[:-999]),
        lambda photo: sidecar_of(photo).write_bytes(b""),
        lambda photo: photo.with_name(".left.tmp").touch(),
    ],
    ids=["photo", "sidecar", "stray"],
)
def test_the_check_notices_harm_to_files(world, harm):
    harm(world.photos / "embedded" / "1.jpg")
    with pytest.raises(Fault), world.restarted():
        pass


def test_the_check_notices_a_lost_edit_and_a_file_that_was_not_saved(world):
    world.expected = {path: words | {"confirmed"} for path, words in world.expected.items()}
    with world.restarted() as library, pytest.raises(Fault, match="lost an edit"):
        world.check_catalog(library, [world.expected])
    with pytest.raises(Fault, match="counts as saved"):
        world.check_saved(world.photos / "sidecars")


def test_kills_of_operations_on_files_lose_nothing_and_a_lost_file_is_noticed(tmp_path):
    world = FileWorld(root := Path(os.environ["XDG_DATA_HOME"]), tmp_path.resolve())
    (killer := FileKiller(world, random.Random(0))).run(3)
    assert killer.kills.total() >= 3
    before = world.state()
    (root / "photos" / "shoot" / "001.xmp").write_text("damaged")
    with pytest.raises(Fault, match="damaged"):
        world.check_whole_or_not_begun(before)
