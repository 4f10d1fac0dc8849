"""Installing and removing the face models. Cheap to import."""

from contextlib import suppress
from pathlib import Path

from tagbrowser.core.files import replacing
from tagbrowser.errors import ModelError
from tagbrowser.progress import Job
from tagbrowser.vision import model_files
from tagbrowser.vision.faces import publisher


def graphs(folder: Path) -> tuple[Path, Path]:
    """Return the paths of the detector and the recogniser inside the folder of models."""
    return folder / "faces" / "detector.onnx", folder / "faces" / "recogniser.onnx"


def is_installed(folder: Path) -> bool:
    return all(path.is_file() for path in graphs(folder))


def install(folder: Path, source: Path | None, job: Job) -> None:
    """Install from the publisher's files in `source`, or else from a download."""
    own = graphs(folder)[0].parent
    try:
        if source is not None:
            model_files.require(publisher.MODEL, source)
        own.mkdir(parents=True, exist_ok=True)
        places = model_files.verified(publisher.MODEL.files, source, own / "download", job)
        for file, path, takes_any_size in zip(publisher.MODEL.files, graphs(folder), (True, False), strict=True):
            with replacing(path) as output:
                output.write(_prepared(places[file].path, takes_any_size))
        _remove_download(own)
    except OSError as error:
        raise ModelError(f"The face models could not be installed in {own}: {error.strerror}.") from error


def uninstall(folder: Path) -> None:
    """Remove our own files, and nothing else that is in the folder."""
    own = graphs(folder)[0].parent
    try:
        for path in graphs(folder):
            path.unlink(missing_ok=True)
        _remove_download(own)
    except OSError as error:
        raise ModelError(f"The face models could not be removed from {own}: {error.strerror}.") from error
    with suppress(OSError):
        own.rmdir()


def _remove_download(own: Path) -> None:
    for file in publisher.MODEL.files:
        (own / "download" / file.name).unlink(missing_ok=True)
    with suppress(OSError):
        (own / "download").rmdir()


def _prepared(path: Path, takes_any_size: bool) -> bytes:
    """Rewrite a graph so that its weights are constants, which ONNX Runtime can fold, and not inputs."""
    import onnx

    model = onnx.load(path)
    graph = model.graph
    picture = graph.input[0]
    del graph.input[:], graph.value_info[:]
    if takes_any_size:
        for dimension, name in zip(picture.type.tensor_type.shape.dim[2:], ("height", "width"), strict=True):
            dimension.dim_param = name
        for output in graph.output:
            output.type.tensor_type.ClearField("shape")
    graph.input.append(picture)
    model.ir_version = max(model.ir_version, 4)  # before that, every weight had to be an input
    return model.SerializeToString()
