import io

import numpy as np
import pytest
from PIL import Image

from tagbrowser.errors import Cancelled, MediaError, ModelError
from tagbrowser.indexing import analysis
from tagbrowser.library import Library
from tagbrowser.progress import Job
from tests import pictures, toys
from tests.toys import photo_at


def test_analysis_resumes_where_it_was_cancelled(library, folder):
    library.scan(toys.shoots(folder))
    progress = []
    with pytest.raises(Cancelled):
        library.analyse(job=Job(progress.append, lambda: progress[-1].done >= 4))
    done = library.snapshot().features.present.sum()
    assert 4 <= done < 18
    assert library.analyse() == 18 - done
    assert library.snapshot().features.present.all()


def test_photos_in_view_come_first(tmp_path, folder, encoder):
    for width in range(40, 70):
        pictures.photo(folder / f"{width}.jpg", size=(width, 30))
    encoder.workers = 1  # or another thread could overtake
    with Library(tmp_path / "one.sqlite", encoder=encoder) as library:
        library.scan(folder)
        library.analyse(first=lambda: [photo_at(library, folder / "66.jpg").id])
    assert encoder.pictures[0] == (66, 30)


def test_a_thumbnail_is_small_upright_and_kept_for_when_the_drive_is_away(library, folder):
    path = pictures.photo(folder / "a.jpg", size=(900, 600), orientation=6)
    library.index(folder)
    photo = photo_at(library, path)
    path.unlink()
    assert Image.open(io.BytesIO(library.thumbnail(photo))).size == (267, 400)


def test_no_picture_of_a_deleted_photo_is_kept(library, shoots):
    path = shoots / "red" / "red0.jpg"
    photo = photo_at(library, path)
    path.unlink()
    library.scan(shoots)
    with pytest.raises(MediaError):
        library.thumbnail(photo)


def test_files_swapped_after_the_scan_do_not_get_each_others_features(library, folder, encoder):
    red, blue = (pictures.photo(folder / f"{colour}.jpg", colour=colour) for colour in ("red", "blue"))
    library.scan(folder)
    was_red = photo_at(library, red).id
    red.rename(folder / "spare")
    blue.rename(red)
    (folder / "spare").rename(blue)
    assert library.analyse() == 0
    library.scan(folder)
    assert library.analyse() == 2
    snapshot = library.snapshot()
    assert snapshot.features.vectors[snapshot.photos.rows([was_red])[0]] @ encoder.embed_texts(["red"])[0] > 0.8
    assert library.problems() == []


def test_photos_whose_drive_left_in_mid_analysis_are_analysed_when_it_is_back(library, folder):
    library.scan(toys.shoots(folder))
    away = folder.rename(folder.with_name("away"))
    assert library.analyse() == 0
    away.rename(folder)
    library.scan(folder)
    assert library.analyse() == 18
    assert library.problems() == []


def test_a_failing_model_stops_the_run_and_blames_no_photo(library, folder, encoder, monkeypatch):
    def fail(images):
        raise ModelError("The model is damaged.")

    library.scan(toys.shoots(folder))
    monkeypatch.setattr(encoder, "embed_pictures", fail)
    with pytest.raises(ModelError):
        library.analyse()
    assert library.problems() == []


def test_without_the_model_features_are_histograms_and_each_kind_is_kept(library, shoots):
    with Library() as plain:
        assert plain.analyse() == 18
        features = plain.snapshot().features
        assert features.kind == "hsv"
        assert np.allclose(features.vectors.sum(axis=1), 1, atol=0.01)
        with pytest.raises(ModelError, match="model install"):
            plain.snapshot("model")
    assert library.analyse() == library.analyse(features="hsv") == 0


def test_the_model_sees_the_picture_as_it_was_decoded_not_its_thumbnail(library, folder, encoder):
    pictures.photo(folder / "a.jpg", size=(2400, 1600))
    library.index(folder)
    assert encoder.pictures == [(600, 400)]


def test_a_picture_that_cannot_be_decoded_is_not_tried_each_time_it_is_shown(library, folder, monkeypatch):
    path = pictures.photo(folder / "cut.jpg", size=(400, 300))
    path.write_bytes(path.read_bytes()[:2000])
    library.index(folder)
    monkeypatch.setattr(analysis, "decode", lambda *_: pytest.fail("decoded again"))
    for show in (library.thumbnail, library.picture):
        with pytest.raises(MediaError, match="truncated"):
            show(photo_at(library, path))
