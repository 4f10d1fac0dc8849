import numpy as np
import pytest

from tagbrowser.progress import UNWATCHED
from tagbrowser.vision.model_files import Place
from tagbrowser.vision.runtime import Session
from tagbrowser.vision.siglip import probes
from tagbrowser.vision.siglip.arithmetic import quantise
from tagbrowser.vision.siglip.towers import write_image_tower, write_text_tower
from tagbrowser.vision.siglip.weights import Weights, rotate, to_stream
from tests.vision.siglip import tiny

DISTANCES = [("float32", 1e-5), ("float16", 2e-3), ("int8", 0.03)]


def image_distance(file, weights, precision, graph):
    write_image_tower(Weights({0: Place(file, 0)}), precision, graph, UNWATCHED)
    [pixels] = probes.pictures(1)
    return np.linalg.norm(Session(graph).embed(pixels) - tiny.embed_picture(weights, pixels))


@pytest.mark.parametrize(("precision", "distance"), DISTANCES)
def test_image_tower_computes_the_published_architecture(source, weights, tmp_path, precision, distance):
    assert image_distance(source / "model.safetensors", weights, precision, tmp_path / "image.onnx") < distance


@pytest.mark.parametrize(("precision", "distance"), DISTANCES)
def test_text_tower_computes_the_published_architecture(source, weights, tmp_path, precision, distance):
    write_text_tower(Weights({0: Place(source / "model.safetensors", 0)}), precision, tmp_path / "text.onnx", UNWATCHED)
    ids = np.random.default_rng(0).integers(tiny.VOCABULARY, size=64)
    vector = Session(tmp_path / "text.onnx").embed(
        to_stream(weights["text_model.embeddings.token_embedding.weight"][ids])
    )
    assert np.linalg.norm(vector - tiny.embed_text(weights, ids)) < distance


def test_one_huge_token_does_not_coarsen_the_others(weights, tmp_path):
    changed = {name: tensor.copy() for name, tensor in weights.items()}
    layer = "vision_model.encoder.layers.1"
    changed["vision_model.embeddings.position_embedding.weight"][7, 100] = 1000
    changed[f"{layer}.mlp.fc1.weight"][0] = 0
    changed[f"{layer}.mlp.fc1.weight"][0, 100] = 200  # so this neuron fires, enormously, for token 7 alone
    changed[f"{layer}.mlp.fc1.bias"][0] = -1200
    tiny.save_file(changed, tmp_path / "changed.safetensors")
    assert image_distance(tmp_path / "changed.safetensors", changed, "int8", tmp_path / "image.onnx") < 0.03


def test_no_pair_of_byte_products_overflows_sixteen_bits():
    rows = np.random.default_rng(0).normal(size=(500, 64)).astype(np.float32)
    rows[0], rows[1], rows[2, :2] = 1, -1, (50, -50)
    levels, steps = quantise(rows)
    pairs = levels.reshape(len(rows), -1, 2).astype(int)
    assert 255 * np.maximum(pairs, 0).sum(axis=2).max() <= np.iinfo(np.int16).max
    assert 255 * np.minimum(pairs, 0).sum(axis=2).min() >= np.iinfo(np.int16).min
    assert (np.abs(levels * steps[:, None] - rows) <= 0.501 * steps[:, None]).all()


def test_rotation_spreads_an_outlier_and_keeps_angles_and_means():
    rotated = rotate(np.eye(768, dtype=np.float32))
    np.testing.assert_allclose(rotated @ rotated.T, np.eye(768), atol=1e-5)
    np.testing.assert_allclose(rotated.sum(axis=1), 1, atol=1e-5)
    assert np.abs(rotated).max() < 0.15
