"""Deliveries for a stock agency, and the options that came with them."""

import csv
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tagbrowser.errors import InputError
from tagbrowser.exporting import agencies
from tagbrowser.settings import DeliveryOptions
from tests import pictures
from tests.media.helpers import subjects

WORDS = ["gull", "nikon", "Places|Oban", "Smith, Anna", "sea", "Sea", "sky", "rock", "wing"]


def rows(path):
    with open(path, encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


@pytest.fixture
def ids(library, folder):
    pictures.photo(folder / "late.jpg", WORDS, size=(2500, 1600), taken=datetime(2024, 5, 1, 14, 25, 30))
    pictures.photo(folder / "early.jpg", ["sea"], taken=datetime(2024, 5, 1, 9))
    library.scan(folder)
    early, late = library.ids()
    library.set_fields([late], {"title": 'A gull, "close"', "caption": "Möwe\nin Oban"}, first=WORDS)
    return [late, early]


def test_adobes_csv_has_its_columns_the_order_and_no_camera(library, ids, tmp_path):
    report = library.deliver(ids[:1], tmp_path / "out", DeliveryOptions(csv="adobe", max_keywords=4))
    assert rows(report.sheets[0]) == [
        ["Filename", "Title", "Keywords", "Category", "Releases"],
        ["late.jpg", 'A gull "close"', "gull,Oban,Smith Anna,sea", "1", ""],
    ]
    assert subjects(Path(report.files[0])) == ["gull", "Oban", "Smith, Anna", "sea"] and not report.refusals


def test_shutterstocks_csv_takes_the_caption_and_replaces_no_earlier_one(library, ids, tmp_path):
    first, second = (library.deliver(ids[:1], tmp_path / "out", DeliveryOptions(csv="shutterstock")) for _ in "12")
    assert rows(first.sheets[0]) == [
        ["Filename", "Description", "Keywords", "Categories"],
        ["late.jpg", "Möwe in Oban", "gull,Oban,Smith Anna,sea,sky,rock,wing,Places", "Animals/Wildlife"],
    ]
    assert Path(second.sheets[0]).name == "shutterstock-2.csv" and rows(second.sheets[0])[1][0] == "late-2.jpg"


def test_what_an_agency_would_refuse_is_named_before_anything_is_written(library, ids, tmp_path):
    def reasons(photo, **options):
        found = library.deliveries.refusals([photo], tmp_path / "out", DeliveryOptions(**options))
        return [problem.reason.split(" ", 1 + (options["csv"] == "adobe"))[-1] for problem in found]

    assert reasons(ids[1], csv="shutterstock") == [
        "needs a caption.", "needs at least 7 keywords.", "needs at least 4 megapixels.",
    ]  # fmt: skip
    library.set_fields(ids[:1], {"title": "long " * 15})
    assert reasons(ids[0], csv="adobe", size=2048, names="{title}", watermark="Mine") == [
        "takes a title of at most 70 characters.", "takes a file name of at most 30 characters.",
        "needs at least 4 megapixels.", "takes no watermark.",
    ]  # fmt: skip
    assert not (tmp_path / "out").exists()


def test_a_private_name_is_in_no_csv_and_no_file_name(library, ids, tmp_path):
    library.set_fields(ids, {"title": "Anna Smith at sea", "caption": ""}), library.set_private("Smith, Anna")
    report = library.deliver(ids[:1], tmp_path / "out", DeliveryOptions(csv="adobe", names="{title}"))
    assert "Anna" not in Path(report.sheets[0]).read_text() and Path(report.files[0]).name == "late.jpg"


def test_a_title_is_no_formula(library, ids, tmp_path):
    library.set_fields(ids, {"title": "=1+1"})
    report = library.deliver(ids[:1], tmp_path / "out", DeliveryOptions(csv="adobe", names="{title}"))
    assert rows(report.sheets[0])[1][:2] == ["1+1.jpg", "'=1+1"]


def test_a_long_list_is_split_at_the_agencys_limit(tmp_path):
    entries = [agencies.Listing(f"{n}.jpg", "A title", ("word" * 100,), "") for n in range(3000)]
    sheets = list(agencies.write(agencies.AGENCIES["adobe"], entries, str(tmp_path)))
    assert [row[0] for sheet in sheets for row in rows(sheet)[1:]] == [entry.file for entry in entries]
    assert len(sheets) == 2 and max(Path(sheet).stat().st_size for sheet in sheets) <= 1_000_000


@pytest.mark.parametrize(
    ("pattern", "title", "names"),
    [
        ("{date}_{time}-{n}", "", ["2024-05-01_142530-002.jpg", "2024-05-01_090000-001.jpg"]),
        ("{Year}[ {title}].jpg", "", ["2024.jpg", "2024-2.jpg"]),
        ("{title}", "../../a/b: c?", ["a b c.jpg", "a b c-2.jpg"]),
        ("{title}", "NUL", ["_NUL.jpg", "_NUL-2.jpg"]),
        ("{title}", "", ["late.jpg", "early.jpg"]),
        ("{title}", "東" * 100, ["東" * 66 + ".jpg", "東" * 66 + "-2.jpg"]),
    ],
)
def test_names_follow_a_pattern_and_stay_in_the_folder(library, ids, tmp_path, pattern, title, names):
    library.set_fields(ids, {"title": title})
    report = library.deliver(ids, tmp_path / "out", DeliveryOptions(size=64, names=pattern))
    assert list(report.files) == [str(tmp_path / "out" / name) for name in names]


def test_a_watermark_is_in_the_corner_of_the_copy_and_quality_sets_its_size(library, ids, tmp_path):
    try:
        library.deliveries.refusals([], tmp_path, DeliveryOptions(watermark="x"))
    except InputError as error:
        pytest.skip(str(error))
    options = DeliveryOptions(size=800, quality=100)
    plain, marked, small = (
        Path(library.deliver(ids[:1], tmp_path / "out", each).files[0])
        for each in (options, replace(options, watermark="© Zoë Müller"), replace(options, quality=30))
    )
    changed = np.abs(np.asarray(Image.open(plain), int) - np.asarray(Image.open(marked), int)).max(axis=2) > 20
    assert changed[-60:, -300:].sum() == changed.sum() > 100 and small.stat().st_size < plain.stat().st_size / 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (DeliveryOptions(names="{tittle}"), "no {tittle}"),
        (DeliveryOptions(names="{n"), "no partner"),
        (DeliveryOptions(quality=101), "from 1 to 100"),
        (DeliveryOptions(originals=True, csv="adobe"), "as they are"),
        (DeliveryOptions(watermark="a\nb"), "one line"),
    ],
)
def test_options_that_make_no_sense_are_refused_first(library, ids, tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        library.deliver(ids, tmp_path / "out", options)
    assert not (tmp_path / "out").exists()


def test_a_preset_is_kept_without_the_position(library):
    library.deliveries.set_preset(" Web ", DeliveryOptions(1200, keep_location=True, names="{n}"))
    assert library.deliveries.presets()["Web"] == DeliveryOptions(1200, names="{n}")
    library.deliveries.set_preset("Web", None)
    assert list(library.deliveries.presets()) == ["Adobe Stock", "Shutterstock"]
