"""Turns the publisher's files into an installation that is checked on this computer."""

import shutil
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from time import perf_counter

import numpy as np

from tagbrowser.core.models import File
from tagbrowser.errors import ModelError
from tagbrowser.progress import Job
from tagbrowser.vision import model_files, runtime
from tagbrowser.vision.runtime import Session
from tagbrowser.vision.siglip import inputs, layout, probes, publisher
from tagbrowser.vision.siglip.arithmetic import quantise
from tagbrowser.vision.siglip.probes import MIN_COSINE, Probes
from tagbrowser.vision.siglip.towers import write_image_tower, write_text_tower
from tagbrowser.vision.siglip.weights import Weights, to_stream

TABLE_BLOCK = 4096  # rows
STEPS = 3  # for each tower

Places = Mapping[File, model_files.Place]


def prepare_image_tower(places: Places, installation: Path, job: Job) -> layout.Manifest:
    weights, graph = _weights(places), installation / layout.IMAGE_GRAPH
    expected, cosine = _write_checked(weights, write_image_tower, probes.pictures(), graph, job)
    accelerator = _choose_accelerator(weights, installation, expected, job)
    return _with_graph(layout.Manifest(installation.name, {}, {}, {}, accelerator), graph, cosine, job)


def prepare_text_tower(places: Places, installation: Path, manifest: layout.Manifest, job: Job) -> layout.Manifest:
    """Write the text tower beside the image tower, which may be in use."""
    job.report("Preparing", 0, STEPS, unit="steps")
    weights, graph = _weights(places), installation / layout.TEXT_GRAPH
    for file in installation.iterdir():
        if file.name not in manifest.sha256:  # of an earlier try
            file.unlink()
    (tokenizer,) = (place.path for file, place in places.items() if file.name == publisher.TOKENIZER)
    shutil.copyfile(tokenizer, installation / layout.TOKENIZER)
    _write_token_table(weights, installation / layout.TOKEN_TABLE, job)
    texts = np.array(list(map(inputs.Tokens(installation).rows, probes.TEXTS)))
    return _with_graph(manifest, graph, _write_checked(weights, write_text_tower, texts, graph, job)[1], job)


def _weights(places: Places) -> Weights:
    return Weights({file.start: place for file, place in places.items() if file.start is not None})


def _write_checked(
    weights: Weights, write: Callable[..., None], items: np.ndarray, graph: Path, job: Job
) -> tuple[Probes, float]:
    """Write an 8-bit graph. Return the float32 answers to the probes, and the 8-bit graph's cosine to them."""
    job.report("Preparing", 0, STEPS, unit="steps")
    write(weights, "float32", graph, job)
    expected = Probes(items, probes.answers(Session(graph), items))
    expected.save_first(graph)
    job.report("Preparing", 1, STEPS, unit="steps")
    write(weights, "int8", graph, job)
    if (cosine := expected.cosine(Session(graph))) < MIN_COSINE:
        raise ModelError(
            f"The model gives wrong results on this processor (a cosine of {cosine:.3f} to float32), "
            "so it was not installed."
        )
    job.report("Preparing", 2, STEPS, unit="steps")
    return expected, cosine


def _with_graph(manifest: layout.Manifest, graph: Path, cosine: float, job: Job) -> layout.Manifest:
    new = {file.name: model_files.sha256(file) for file in graph.parent.iterdir() if file.name not in manifest.sha256}
    job.report("Preparing", STEPS, STEPS, unit="steps")
    return replace(
        manifest,
        sha256=manifest.sha256 | new,
        precision=manifest.precision | {graph.name: "int8"},
        cosine=manifest.cosine | {graph.name: cosine},
    )


def _write_token_table(weights: Weights, file: Path, job: Job) -> None:
    name = "text_model.embeddings.token_embedding.weight"
    count, width = weights.shape(name)
    table = np.empty(count, inputs.token_table_type(width))
    for start in range(0, count, TABLE_BLOCK):
        job.check()
        stop = min(start + TABLE_BLOCK, count)
        table["levels"][start:stop], table["step"][start:stop, 0] = quantise(to_stream(weights.rows(name, start, stop)))
    np.save(file, table)


def _choose_accelerator(weights: Weights, installation: Path, expected: Probes, job: Job) -> str | None:
    """Return the first accelerator that is correct, and quicker than all the cores together."""
    offered = runtime.offered_accelerators()
    if not offered:
        return None
    graph = installation / layout.ACCELERATED_GRAPH
    write_image_tower(weights, "float16", graph, job)
    to_beat = _trial(installation / layout.IMAGE_GRAPH, runtime.CPU, expected) / runtime.workers()
    for provider in offered:
        job.check()
        if _trial(graph, provider, expected) < to_beat:
            return provider
    graph.unlink()
    graph.with_suffix(".weights").unlink()
    return None


def _trial(graph: Path, provider: str, expected: Probes) -> float:
    """Time the probes in seconds once warm, or return infinity if the provider fails or is wrong."""
    try:
        session = Session(graph, provider)
        is_correct = expected.cosine(session) >= MIN_COSINE
        start = perf_counter()
        expected.cosine(session)
    except ModelError:
        return np.inf
    return perf_counter() - start if is_correct else np.inf
