import unicodedata
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

from tagbrowser.errors import ModelError
from tagbrowser.progress import UNWATCHED
from tagbrowser.vision import runtime
from tagbrowser.vision.siglip import inputs, layout, probes
from tagbrowser.vision.siglip.encoder import Encoder
from tests.vision.siglip import tiny
from tests.vision.siglip.conftest import install

PICTURES = [
    Image.fromarray(pixels).resize(size)
    for pixels, size in zip(probes.pictures(), [(640, 90), (1, 1), (224, 224)], strict=False)
]


def installation(folder):
    return folder / layout.read_manifest(folder).subfolder


def test_vectors_are_unit_rows_close_to_the_reference(installed, weights):
    encoder, tokens = Encoder(installed), inputs.Tokens(installation(installed))
    vectors = np.vstack([encoder.embed_pictures(PICTURES), encoder.embed_texts(tiny.SENTENCES)])
    expected = [tiny.embed_picture(weights, inputs.pixels(picture)) for picture in PICTURES]
    expected += [tiny.embed_text(weights, tokens.ids(text)) for text in tiny.SENTENCES]
    assert vectors.dtype == np.float32
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
    assert (vectors * expected).sum(axis=1).min() >= probes.MIN_COSINE


def test_neither_batch_nor_thread_changes_a_result(installed):
    encoder = Encoder(installed)
    with ThreadPoolExecutor(4) as pool:
        pictures = np.vstack(list(pool.map(lambda picture: encoder.embed_pictures([picture]), PICTURES * 4)))
        texts = np.vstack(list(pool.map(lambda text: encoder.embed_texts([text]), tiny.SENTENCES * 4)))
    np.testing.assert_array_equal(pictures, encoder.embed_pictures(PICTURES * 4))
    np.testing.assert_array_equal(texts, encoder.embed_texts(tiny.SENTENCES * 4))


def test_case_and_unicode_form_do_not_matter(installed):
    first, *others = Encoder(installed).embed_texts(["café", "CAFÉ", unicodedata.normalize("NFD", "café")])
    np.testing.assert_array_equal(others, [first, first])


def test_odd_texts_have_vectors(installed):
    assert np.isfinite(Encoder(installed).embed_texts(["", "\0", "\udcff", "dog " * 1_000_000])).all()


def test_nothing_is_loaded_until_it_is_needed(folder):
    encoder = Encoder(folder)
    assert encoder.embed_pictures([]).shape == encoder.embed_texts([]).shape == (0, 768)
    with pytest.raises(ModelError, match="missing or damaged"):
        encoder.embed_texts(["dog"])


@pytest.mark.parametrize("seconds", [0, 60])
def test_an_idle_text_tower_makes_room_for_the_image_tower(installed, seconds):
    model = Encoder(installed)
    before = model.embed_texts(["a dog"])
    model._last_text -= seconds
    model.embed_pictures(PICTURES[:1])
    assert (model._text is None) == bool(seconds) and np.array_equal(model.embed_texts(["a dog"]), before)


def test_every_damaged_or_missing_file_is_named(installed):
    def use():
        Encoder(installed).embed_pictures(PICTURES[:1])
        Encoder(installed).embed_texts(["dog"])

    for file in list(installation(installed).iterdir()):
        whole = file.read_bytes()
        file.write_bytes(whole[:-1] + bytes([whole[-1] ^ 1]))
        with pytest.raises(ModelError, match=f"damaged .{file.name}"):
            use()
        file.unlink()
        with pytest.raises(ModelError, match=f"damaged .{file.name}"):
            use()
        file.write_bytes(whole)
    use()


def test_a_model_moved_to_a_processor_that_miscomputes_is_refused(installed, monkeypatch):
    embed = runtime.Session.embed
    monkeypatch.setattr(runtime.Session, "embed", lambda self, item: embed(self, item)[::-1])
    with pytest.raises(ModelError, match="another processor"):
        Encoder(installed).embed_pictures(PICTURES)


@pytest.fixture
def accelerator(source, monkeypatch):
    """The processor, posing as an accelerator. Its `fault` is None, "slow", "wrong" or "broken"."""

    class Posing(runtime.Session):
        fault, clock, runs = None, 0.0, 0

        def __init__(self, graph, provider=runtime.CPU):
            self.posing = provider != runtime.CPU
            if self.posing and Posing.fault == "broken":
                raise ModelError("No driver.")
            super().__init__(graph)

        def embed(self, item):
            Posing.runs += self.posing
            Posing.clock += 0.001 if self.posing and Posing.fault != "slow" else 1
            return super().embed(item)[:: -1 if self.posing and Posing.fault == "wrong" else 1]

    monkeypatch.setattr(runtime, "offered_accelerators", lambda: ["CUDAExecutionProvider"])
    monkeypatch.setattr(runtime, "workers", lambda: 2)
    monkeypatch.setattr("tagbrowser.vision.siglip.prepare.Session", Posing)
    monkeypatch.setattr("tagbrowser.vision.siglip.prepare.perf_counter", lambda: Posing.clock)
    monkeypatch.setattr("tagbrowser.vision.siglip.encoder.Session", Posing)
    return Posing


@pytest.mark.parametrize("fault", ["slow", "wrong", "broken"])
def test_a_poor_accelerator_is_not_chosen(folder, source, accelerator, fault):
    accelerator.fault = fault
    install(folder, source, UNWATCHED)
    assert layout.read_manifest(folder).accelerator is None
    assert not list(installation(folder).glob("accelerated*"))


def test_a_good_accelerator_is_used_until_it_goes_wrong(folder, source, accelerator):
    install(folder, source, UNWATCHED)
    accelerator.runs = 0
    accelerated = Encoder(folder).embed_pictures(PICTURES)
    assert accelerator.runs > len(PICTURES)
    accelerator.fault = "wrong"
    assert (Encoder(folder).embed_pictures(PICTURES) * accelerated).sum(axis=1).min() > 0.999


def test_the_real_model_matches_pictures_to_words_in_several_languages(model_folder):
    encoder = Encoder(model_folder)
    pictures = encoder.embed_pictures([Image.new("RGB", (300, 200), colour) for colour in ("red", "green", "blue")])
    for words in (["red", "green", "blue"], ["Rojo", "Verde", "Azul"]):
        assert (encoder.embed_texts(words) @ pictures.T).argmax(axis=1).tolist() == [0, 1, 2]
    assert pictures.shape == (3, 768)
