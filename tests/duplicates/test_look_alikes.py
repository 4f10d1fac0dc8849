import sqlite3
from contextlib import closing

import pytest
from PIL import Image, ImageDraw, ImageEnhance

from tagbrowser.settings import SearchOptions
from tests import pictures
from tests.duplicates.test_copies import groups, stamped
from tests.duplicates.test_keeping import SCENE, saved


def copies(library, folder):
    return sorted(sorted(names) for kind, names in groups(library, folder) if kind != "burst")


def with_gull(at):
    ImageDraw.Draw(frame := SCENE.copy()).ellipse((at, 100, at + 14, 110), "white")
    return frame


def receipt(total):
    draw = ImageDraw.Draw(sheet := Image.new("RGB", (800, 1100), "ivory"))
    draw.rectangle((0, 0, 800, 120), "teal")
    draw.multiline_text((60, 200), "Rope, 12 m\n\nShackles\n\nVarnish\n\nThank you", "black", font_size=40)
    draw.text((600, 900), total, "black", font_size=18)
    return sheet


def test_pages_that_differ_in_a_digit_are_no_copies_and_a_small_copy_does_not_unite_them(library, folder):
    for name, total in (("a", "60.00"), ("b", "80.00")):
        saved(folder / f"{name}.jpg", receipt(total), 90, camera=None)
    saved(folder / "sent.jpg", receipt("60.00").reduce(4), 80, camera=None)
    ((one, other),) = copies(library, folder)
    assert one in ("a.jpg", "b.jpg") and other == "sent.jpg"


def test_a_compressed_page_is_a_copy(library, folder):
    receipt("60.00").save(folder / "a.png")
    saved(folder / "sent.jpg", receipt("60.00").resize((640, 880)), 70, camera=None)
    assert copies(library, folder) == [["a.png", "sent.jpg"]]


@pytest.mark.parametrize("camera", ["A", None])
def test_frames_between_which_the_subject_moved_are_no_copies(library, folder, camera):
    saved(folder / "one.jpg", with_gull(100), camera=camera)
    saved(folder / "two.jpg", with_gull(112), camera=camera)
    assert copies(library, folder) == []


def test_a_subject_that_enters_is_no_watermark(library, folder):
    saved(folder / "one.jpg"), saved(folder / "two.jpg", with_gull(100))
    assert copies(library, folder) == []


def test_a_watermarked_export_is_a_copy(library, folder):
    saved(folder / "one.jpg"), saved(folder / "one-proof.jpg", stamped(SCENE.copy()))
    assert copies(library, folder) == [["one-proof.jpg", "one.jpg"]]


def test_the_fraction_of_a_second_tells_still_frames_apart_and_orders_them(library, folder):
    names = ["c.jpg", "a.jpg", "b.jpg"]
    for number, (name, fraction) in enumerate(zip(names, ("05", "4", "75"), strict=True)):
        saved(folder / name, ImageEnhance.Sharpness(SCENE).enhance(number / 2), 90, details={0x9291: fraction})

    def shown(results):
        return [photo.path[-5:] for photo in library.photos(results.ids)]

    assert groups(library, folder) == [("burst", ["b.jpg", "c.jpg", "a.jpg"])]
    assert shown(library.catalog.browse()) == names
    for order in ("best", "oldest", "newest", "rating", "flag", "label", "name"):
        found = library.search(options=SearchOptions(order=order, grouping="none"))
        assert shown(found) == {"newest": names[::-1], "name": sorted(names)}.get(order, names)
        assert shown(library.stacked(found, found.ids[:1].tolist())) == names


def test_identical_files_do_not_hide_their_copies_from_each_other(library, folder):
    for number in range(5):
        saved(folder / f"large {number}.jpg", camera=None)
        saved(folder / f"small {number}.jpg", SCENE.reduce(2), camera=None)
    assert list(map(len, copies(library, folder))) == [10]


def test_what_an_earlier_method_found_is_not_shown_and_is_compared_again(library, folder):
    for seed in (1, 2):
        pictures.written(folder / f"{seed}.jpg", pictures.scene(seed))
    assert copies(library, folder) == []
    with closing(sqlite3.connect(library.locations.catalog)) as connection, connection:
        connection.execute("UPDATE compared SET model = substr(model, instr(model, ':') + 1)")
        connection.execute("REPLACE INTO copies VALUES (?, ?, 0.99)", library.ids())
    assert library.duplicates() == []
    assert copies(library, folder) == []


def test_tickets_printed_over_one_picture_are_no_copies(library, folder):
    for name, seat in (("a", "Row 4, seat 17"), ("b", "Row 9, seat 52")):
        ImageDraw.Draw(ticket := SCENE.resize((1600, 1200))).text((900, 900), seat, "white", font_size=30)
        saved(folder / f"{name}.jpg", ticket, 90, camera=None)
    assert copies(library, folder) == []
