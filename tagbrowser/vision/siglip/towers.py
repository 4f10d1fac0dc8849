"""SigLIP's image and text towers as ONNX graphs. Each takes one item, so no result depends on a batch."""

from pathlib import Path

import numpy as np

from tagbrowser.progress import Job
from tagbrowser.vision.siglip.arithmetic import EPSILON, FloatArithmetic, Precision, arithmetic, floats, integers
from tagbrowser.vision.siglip.inputs import SIDE, TOKENS
from tagbrowser.vision.siglip.onnx_builder import FLOAT, Graph
from tagbrowser.vision.siglip.weights import HEAD_WIDTH, Linear, Weights, as_reader, as_writer, rotate_heads, to_stream


def write_image_tower(weights: Weights, precision: Precision, file: Path, job: Job) -> None:
    """Write the graph from (SIDE, SIDE, 3) bytes to one vector."""
    with file.with_suffix(".weights").open("wb") as data:
        maths = arithmetic(Graph(data), precision)
        stream = _patches(maths, weights)
        for layer in weights.layers("vision_model"):
            job.check()
            stream = _layer(maths, weights, layer, stream)
        maths.graph.save(file, np.empty((SIDE, SIDE, 3), np.uint8), _pool(maths, weights, stream))


def write_text_tower(weights: Weights, precision: Precision, file: Path, job: Job) -> None:
    """Write the graph from TOKENS rows of the rotated token table to one vector."""
    with file.with_suffix(".weights").open("wb") as data:
        maths = arithmetic(Graph(data), precision)
        positions = to_stream(weights["text_model.embeddings.position_embedding.weight"])
        stream = maths.graph.node("Add", "input", positions[None])
        layers = weights.layers("text_model")
        for layer in layers:
            job.check()
            stream = _layer(maths, weights, layer, stream, last_token_only=layer == layers[-1])
        head = as_reader(weights.linear("text_model.head"), weights.norm("text_model.final_layer_norm"))
        maths.graph.save(file, positions, maths.linear(maths.normalise(stream, positions.shape[1]), head))


def _patches(maths: FloatArithmetic, weights: Weights) -> str:
    node = maths.graph.node
    kernel = weights.linear("vision_model.embeddings.patch_embedding")
    positions = weights["vision_model.embeddings.position_embedding.weight"]
    width, _, size, _ = kernel.weight.shape
    across = SIDE // size
    tiles = node("Reshape", node("Cast", "input", to=FLOAT), integers(across, size, across, size * 3))
    rows = node("Reshape", node("Transpose", tiles, perm=[0, 2, 1, 3]), integers(1, across * across, -1))
    embedding = Linear(kernel.weight.transpose(0, 2, 3, 1).reshape(width, -1), kernel.bias + positions)
    return maths.linear(node("Sub", node("Mul", rows, floats(1 / 127.5)), floats(1)), as_writer(embedding))


def _layer(maths: FloatArithmetic, weights: Weights, name: str, stream: str, last_token_only: bool = False) -> str:
    node = maths.graph.node
    plain = (weights.linear(f"{name}.self_attn.{part}_proj") for part in "qkv")
    query, key, value = (Linear(rotate_heads(layer.weight.T).T, rotate_heads(layer.bias)) for layer in plain)
    output = weights.linear(f"{name}.self_attn.out_proj")
    output = as_writer(Linear(rotate_heads(output.weight), output.bias))

    queries, keys, values = maths.read(stream, weights.norm(f"{name}.layer_norm1"), query, key, value)
    if last_token_only:
        stream, queries = (node("Gather", rows, integers(TOKENS - 1), axis=1) for rows in (stream, queries))
    stream = node("Add", stream, maths.attend(queries, keys, values, output))
    [hidden] = maths.read(stream, weights.norm(f"{name}.layer_norm2"), weights.linear(f"{name}.mlp.fc1"))
    return node("Add", stream, maths.activate(hidden, as_writer(weights.linear(f"{name}.mlp.fc2"))))


def _pool(maths: FloatArithmetic, weights: Weights, stream: str) -> str:
    """Pool the tokens by attention with one learnt query, in floating point.

    The query is constant, so it is folded into the keys' weights, and the tokens are averaged before the values'
    weights are applied. That spares two full layers.
    """
    node, name = maths.graph.node, "vision_model.head"
    packed = (np.split(weights[f"{name}.attention.in_proj_{part}"], 3) for part in ("weight", "bias"))
    query, key, value = map(Linear, *packed)
    key, value = (as_reader(layer, weights.norm("vision_model.post_layernorm")) for layer in (key, value))
    width = len(query.bias)
    probe = (query.weight @ weights[f"{name}.probe"].ravel() + query.bias) * HEAD_WIDTH**-0.5
    scoring = (key.weight * probe[:, None]).reshape(-1, HEAD_WIDTH, width).sum(axis=1)  # (heads, width)

    tokens = maths.normalise(stream, width)
    shares = node("Softmax", node("Transpose", node("MatMul", tokens, scoring.T), perm=[0, 2, 1]))
    means = node("Reshape", node("MatMul", shares, tokens), integers(-1, 1, width))
    mixed = node("MatMul", means, value.weight.reshape(-1, HEAD_WIDTH, width).transpose(0, 2, 1))
    mixed = node("Add", node("Reshape", mixed, integers(1, 1, width)), value.bias)
    pooled = maths.linear(mixed, weights.linear(f"{name}.attention.out_proj"))

    norm = weights.norm(f"{name}.layernorm")
    normalised = node("LayerNormalization", pooled, norm.gain, norm.shift, epsilon=EPSILON)
    hidden = maths.linear(normalised, weights.linear(f"{name}.mlp.fc1"))
    active = node("Gelu", hidden, approximate="tanh")
    return node("Add", pooled, maths.linear(active, weights.linear(f"{name}.mlp.fc2")))
