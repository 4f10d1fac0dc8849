"""A SigLIP of two narrow layers with random weights, and the published architecture in plain NumPy."""

import io
import json

import numpy as np
import sentencepiece

WIDTH, HIDDEN, LAYERS, VOCABULARY = 128, 256, 2, 60
SENTENCES = ["the quick brown fox jumps over a lazy dog", "sunset on the beach", "café by the sea"]


def publish(folder):
    """Write the publisher's two files, and return the weights."""
    weights = _weights()
    save_file(weights, folder / "model.safetensors")
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(SENTENCES),
        model_writer=model,
        model_type="bpe",
        vocab_size=VOCABULARY,
        minloglevel=2,
        **{"pad_id": 0, "eos_id": 1, "bos_id": 2, "unk_id": 3},
    )
    (folder / "tokenizer.model").write_bytes(model.getvalue())
    return weights


def save_file(tensors, file):
    """In the safetensors format, in the order of their names."""
    header, data = {}, b""
    for name, tensor in sorted(tensors.items()):
        start, data = len(data), data + tensor.astype("<f4").tobytes()
        header[name] = {"dtype": "F32", "shape": tensor.shape, "data_offsets": [start, len(data)]}
    text = json.dumps(header).encode()
    file.write_bytes(len(text).to_bytes(8, "little") + text + data)


def ranges(file):
    """Of the header, the image tower and the text tower."""
    content = file.read_bytes()
    data = 8 + int.from_bytes(content[:8], "little")
    image = data + min(
        each["data_offsets"][0] for name, each in json.loads(content[8:data]).items() if "vision" in name
    )
    return (0, data), (image, len(content)), (data, image)


def _weights():
    random, weights = np.random.default_rng(1), {}

    def add(name, *shape, spread=1.0, mean=0.0):
        weights[name] = random.normal(mean, spread, shape).astype(np.float32)

    def linear(name, outputs, inputs, separator="."):
        add(f"{name}{separator}weight", outputs, inputs, spread=inputs**-0.5)
        add(f"{name}{separator}bias", outputs, spread=0.2)

    def norm(name):
        add(f"{name}.weight", WIDTH, mean=1, spread=0.2)
        add(f"{name}.bias", WIDTH, spread=0.2)

    def perceptron(name):
        linear(f"{name}.fc1", HIDDEN, WIDTH)
        linear(f"{name}.fc2", WIDTH, HIDDEN)

    for tower, positions in (("vision_model", 196), ("text_model", 64)):
        add(f"{tower}.embeddings.position_embedding.weight", positions, WIDTH, spread=0.3)
        for index in range(LAYERS):
            layer = f"{tower}.encoder.layers.{index}"
            norm(f"{layer}.layer_norm1")
            norm(f"{layer}.layer_norm2")
            perceptron(f"{layer}.mlp")
            for part in ("q", "k", "v", "out"):
                linear(f"{layer}.self_attn.{part}_proj", WIDTH, WIDTH)
    add("text_model.embeddings.token_embedding.weight", VOCABULARY, WIDTH)
    norm("text_model.final_layer_norm")
    linear("text_model.head", WIDTH, WIDTH)
    add("vision_model.embeddings.patch_embedding.weight", WIDTH, 3, 16, 16, spread=0.05)
    add("vision_model.embeddings.patch_embedding.bias", WIDTH, spread=0.2)
    norm("vision_model.post_layernorm")
    add("vision_model.head.probe", 1, 1, WIDTH)
    linear("vision_model.head.attention.in_proj", 3 * WIDTH, WIDTH, "_")
    linear("vision_model.head.attention.out_proj", WIDTH, WIDTH)
    norm("vision_model.head.layernorm")
    perceptron("vision_model.head.mlp")
    weights["vision_model.encoder.layers.0.layer_norm2.weight"][:40] = 0  # as in the real model
    return weights


def embed_picture(weights, pixels):
    tiles = (pixels / 127.5 - 1).reshape(14, 16, 14, 16, 3)
    name = "vision_model.embeddings.patch_embedding"
    patches = np.einsum("yixjc,ocij->yxo", tiles, weights[f"{name}.weight"], optimize=True).reshape(196, -1)
    tokens = _encode(weights, "vision_model", patches + weights[f"{name}.bias"])
    tokens, head = _norm(weights, "vision_model.post_layernorm", tokens), "vision_model.head"
    matrices, biases = (np.split(weights[f"{head}.attention.in_proj_{part}"], 3) for part in ("weight", "bias"))
    sources = weights[f"{head}.probe"][0], tokens, tokens
    mixed = _attend(*(rows @ matrix.T + bias for rows, matrix, bias in zip(sources, matrices, biases, strict=True)))
    pooled = _linear(weights, f"{head}.attention.out_proj", mixed)
    return _unit(pooled + _perceptron(weights, f"{head}.mlp", _norm(weights, f"{head}.layernorm", pooled)))


def embed_text(weights, ids):
    tokens = _encode(weights, "text_model", weights["text_model.embeddings.token_embedding.weight"][ids])
    return _unit(_linear(weights, "text_model.head", _norm(weights, "text_model.final_layer_norm", tokens)[-1]))


def _encode(weights, tower, tokens):
    tokens = tokens + weights[f"{tower}.embeddings.position_embedding.weight"]
    for index in range(LAYERS):
        layer = f"{tower}.encoder.layers.{index}"
        normal = _norm(weights, f"{layer}.layer_norm1", tokens)
        mixed = _attend(*(_linear(weights, f"{layer}.self_attn.{part}_proj", normal) for part in "qkv"))
        tokens = tokens + _linear(weights, f"{layer}.self_attn.out_proj", mixed)
        tokens = tokens + _perceptron(weights, f"{layer}.mlp", _norm(weights, f"{layer}.layer_norm2", tokens))
    return tokens


def _attend(queries, keys, values):
    heads = []
    for start in range(0, WIDTH, 64):
        part = slice(start, start + 64)
        shares = np.exp(queries[:, part] @ keys[:, part].T / 8)
        heads.append(shares / shares.sum(axis=1, keepdims=True) @ values[:, part])
    return np.hstack(heads)


def _perceptron(weights, name, rows):
    x = _linear(weights, f"{name}.fc1", rows)
    return _linear(weights, f"{name}.fc2", x / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3))))


def _linear(weights, name, rows):
    return rows @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]


def _norm(weights, name, rows):
    standard = (rows - rows.mean(axis=1, keepdims=True)) / np.sqrt(rows.var(axis=1, keepdims=True) + 1e-6)
    return standard * weights[f"{name}.weight"] + weights[f"{name}.bias"]


def _unit(vector):
    return vector.ravel() / np.linalg.norm(vector)
