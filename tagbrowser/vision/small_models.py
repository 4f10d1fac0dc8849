"""Installing, loading and removing an optional pair of models: a detector and a recogniser. Cheap to import."""

import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tagbrowser.core.files import replacing
from tagbrowser.core.models import File
from tagbrowser.errors import ModelError
from tagbrowser.progress import Job
from tagbrowser.vision import model_files
from tagbrowser.vision.runtime import Session


@dataclass(frozen=True)
class SmallModels:
    """Each method takes the folder of all models."""

    name: str  # of their own folder, and in `tagbrowser model install NAME`
    files: tuple[File, File]
    prepare: Callable[[File, bytes], bytes] = lambda file, graph: graph
    settings: Mapping[str, str] | None = None  # for ONNX Runtime

    def graphs(self, folder: Path) -> tuple[Path, Path]:
        return folder / self.name / "detector.onnx", folder / self.name / "recogniser.onnx"

    def is_installed(self, folder: Path) -> bool:
        return all(path.is_file() for path in self.graphs(folder))

    def install(self, folder: Path, source: Path | None, job: Job) -> None:
        """Install from the publisher's files in `source`, or else from a download."""
        own = folder / self.name
        try:
            if source is not None:
                model_files.require(self.files, source)
            own.mkdir(parents=True, exist_ok=True)
            places = model_files.verified(self.files, source, own / "download", job)
            for file, path in zip(self.files, self.graphs(folder), strict=True):
                with replacing(path) as output:
                    output.write(self.prepare(file, places[file].path.read_bytes()))
            self._remove_download(own)
        except OSError as error:
            raise ModelError(
                f"The models for {self.name} could not be installed in {own}: {error.strerror}."
            ) from error

    def uninstall(self, folder: Path) -> None:
        """Remove our own files, and nothing else that is in the folder."""
        own = folder / self.name
        try:
            for path in self.graphs(folder):
                path.unlink(missing_ok=True)
            self._remove_download(own)
        except OSError as error:
            raise ModelError(
                f"The models for {self.name} could not be removed from {own}: {error.strerror}."
            ) from error
        with suppress(OSError):
            own.rmdir()

    def _remove_download(self, own: Path) -> None:
        for file in self.files:
            (own / "download" / file.name).unlink(missing_ok=True)
        with suppress(OSError):
            (own / "download").rmdir()


class Sessions:
    """The two models of a pair, for any number of threads. Each is loaded when it is first needed."""

    def __init__(self, models: SmallModels, folder: Path) -> None:
        self._models, self._folder, self._lock = models, folder, threading.Lock()
        self._loaded: dict[int, Session] = {}

    @property
    def detector(self) -> Session:
        return self._session(0)

    @property
    def recogniser(self) -> Session:
        return self._session(1)

    def _session(self, which: int) -> Session:
        with self._lock:
            if which not in self._loaded:
                models = self._models
                try:
                    self._loaded[which] = Session(models.graphs(self._folder)[which], settings=models.settings)
                except ModelError as error:
                    advice = f"Run: tagbrowser model install {models.name}"
                    raise ModelError(f"The models for {models.name} are damaged. {advice}") from error
            return self._loaded[which]
