"""The text in photos: reading it, finding it, and erasing it."""

import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from PIL import Image, ImageDraw, ImageFont

from tagbrowser.settings import SearchOptions
from tagbrowser.vision.text.publisher import TEXT_MODELS
from tests import pictures, toys
from tests.cli.test_commands import Terminal


@pytest.fixture
def signs(reading, folder):
    for colour in ("red", "blue", "green"):
        pictures.photo(folder / f"{colour}.jpg", colour=colour)
    reading.index(folder)
    return reading


def found(library, query, weaker=False):
    results = library.search(query, options=SearchOptions(weaker=weaker))
    assert results.by_estimate.all()
    return [Path(photo.path).stem for photo in library.photos(results.ids)]


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("30793", "blue"), ("1987", "red"), ("no entry", "red"), ("text:runner", "red"), ("Edinburgh", "red"),
        ("4021", "blue"), ("5561", "blue"), ("fish market", "blue"), ("東京", "blue"), ("text:fishm*", "blue"),
        ("text:beach", "red"),
    ],
)  # fmt: skip
def test_what_was_read_is_found_as_an_estimate_even_if_misread(signs, query, name):
    assert found(signs, query) == [name]


@pytest.mark.parametrize(("query", "name"), [("30798", "blue"), ("3079", "blue")])
def test_another_number_that_was_read_clearly_is_only_a_weaker_match(signs, query, name):
    assert found(signs, query) == [] and found(signs, query, weaker=True) == [name]


def test_an_everyday_word_must_be_read_exactly(signs):
    assert found(signs, "beach", weaker=True) == []


def test_it_is_in_no_file_and_turning_it_off_erases_it(signs, folder, tmp_path):
    signs.add(signs.ids(), ["race"])
    signs.save()
    signs.deliver(signs.ids(), tmp_path / "out")
    assert not any(b"30793" in data for each in (folder, tmp_path / "out") for data in toys.contents(each).values())
    signs.catalog.back_up()
    signs.text.uninstall()
    assert found(signs, "30793") == [] and signs.text.lines(signs.ids()) == {}
    assert not any(b"FISHMARKET" in data for data in toys.contents(signs.locations.catalog.parent).values())


def test_a_changed_picture_is_read_again_and_analysis_does_not_wait_for_reading(signs, folder):
    toys.retag(folder / "blue.jpg", [], colour="green", size=(70, 50))
    signs.scan(folder)
    signs.analyse(folder)
    assert found(signs, "30793") == [] and (signs.indexing.count_unanalysed(), signs.text.count_unread()) == (0, 1)
    assert signs.text.read() == 1 and signs.text.lines([toys.photo_at(signs, folder / "blue.jpg").id]) != {}


def poster(path, size, lines):
    picture = Image.new("RGB", size, "steelblue")
    for text, height, place, angle in lines:
        font = ImageFont.load_default(height)
        strip = Image.new("RGBA", (int(font.getlength(text)) + height, 2 * height), "white")
        ImageDraw.Draw(strip).text((height // 2, height // 3), text, "black", font)
        picture.paste(turned := strip.rotate(angle, Image.Resampling.BICUBIC, expand=True), place, turned)
    picture.save(path, quality=92)


def test_the_real_models_by_command(folder, text_models, capsys):
    lines = [
        ("Harbour Street", 300, (300, 200), 0),
        ("20417", 160, (2600, 1200), 20),
        ("small print", 34, (400, 2400), 0),
    ]
    poster(folder / "a.jpg", (4000, 3000), lines)
    pictures.photo(folder / "b.jpg")
    run = Terminal(capsys)
    assert run("index", folder) == 0 and [row["text"] for row in run.rows("list", folder)] == [None, None]
    assert run("model", "install", "text", "--from", text_models) == 0
    assert [Path(row["path"]).name for row in run.rows("search", folder, "20417")] == ["a.jpg"]
    assert {row["text"] for row in run.rows("list", folder)} == {"Harbour Street\n20417\nsmall print", None}
    assert run("model", "remove", "text") == 0 and run.rows("search", folder, "20417") == []


def test_the_download(library, text_models, tmp_path, monkeypatch):
    for file in TEXT_MODELS.files:
        (there := tmp_path / "models" / file.repository / "resolve" / file.revision / file.folder).mkdir(parents=True)
        shutil.copy(text_models / file.name, there)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever).start()
        monkeypatch.setenv("MODELSCOPE_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        try:
            library.text.install()
        finally:
            server.shutdown()
    assert library.text.is_on
    library.text.uninstall()
    library.text.install(there.parent)  # which has them in det/ and rec/
    assert library.text.is_on
