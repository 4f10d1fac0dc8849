"""Installing and removing the model. Cheap to import."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from tagbrowser.errors import Cancelled, ModelError
from tagbrowser.progress import Job
from tagbrowser.vision import model_files
from tagbrowser.vision.siglip import layout, publisher

WORKING_BYTES = 700_000_000  # the installation, with a float32 graph beside it during the check


def is_installed(folder: Path) -> bool:
    return layout.read_manifest(folder) is not None


def disk_use(folder: Path) -> int:
    """Bytes in our own files, an unfinished download included."""
    total = 0
    for subfolder in layout.own_subfolders(folder):
        with suppress(OSError):  # an installation under way removes files
            total += sum(file.stat().st_size for file in subfolder.iterdir())
    return total


def install(folder: Path, source: Path | None, job: Job) -> None:
    """Prepare the model in `folder`, from the publisher's files in `source` or else from a download.

    An installation that is there stays in use until the new one is whole. After a failure or a kill, what was
    downloaded is kept for the next try. Cancelling discards it.
    """
    try:
        if source is not None:
            model_files.require(publisher.MODEL, source)
        if layout.has_foreign_manifest(folder):
            raise ModelError(
                f"{folder} holds another program's {layout.MANIFEST}. Choose another folder for the model."
            )
        folder.mkdir(parents=True, exist_ok=True)
        with _only_installer(folder):
            _replace_installation(folder, source, job)
    except OSError as error:
        raise ModelError(f"The model could not be installed in {folder}: {_cause(error)}.") from error


def uninstall(folder: Path) -> None:
    """Remove our own files, and nothing else that is in the folder."""
    if not is_installed(folder) and not layout.own_subfolders(folder):
        return
    try:
        with _only_installer(folder):
            if not layout.has_foreign_manifest(folder):
                (folder / layout.MANIFEST).unlink(missing_ok=True)
            for subfolder in layout.own_subfolders(folder):
                shutil.rmtree(subfolder)
        (folder / layout.LOCK).unlink(missing_ok=True)
    except OSError as error:
        raise ModelError(
            f"The model could not be removed from {folder}: {_cause(error)}. If it is in use, restart and try again."
        ) from error


@contextmanager
def _only_installer(folder: Path) -> Iterator[None]:
    import filelock

    lock = filelock.FileLock(folder / layout.LOCK, blocking=False)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise ModelError("The model is already being installed. Wait for that to finish.") from None
    try:
        yield
    finally:
        lock.release()


def _replace_installation(folder: Path, source: Path | None, job: Job) -> None:
    from tagbrowser.vision.siglip.prepare import prepare

    keep_download = True
    if not is_installed(folder):
        (folder / layout.MANIFEST).unlink(missing_ok=True)  # a damaged one
    _sweep(folder, keep_download)
    try:
        _require_space(folder, WORKING_BYTES + (0 if source else _left_to_download(folder / layout.DOWNLOAD)))
        source = model_files.verified(publisher.MODEL, source, folder / layout.DOWNLOAD, job)
        layout.write_manifest(folder, prepare(source, layout.new_subfolder(folder), job))
        keep_download = False
    except (Cancelled, KeyboardInterrupt):
        keep_download = False
        raise
    finally:
        _sweep(folder, keep_download)


def _sweep(folder: Path, keep_download: bool) -> None:
    """Remove what the manifest does not name. Files that Windows holds open wait for the next sweep."""
    manifest = layout.read_manifest(folder)
    keep = {manifest.subfolder if manifest else None, layout.DOWNLOAD if keep_download else None}
    for subfolder in layout.own_subfolders(folder):
        if subfolder.name not in keep:
            shutil.rmtree(subfolder, ignore_errors=True)


def _left_to_download(downloads: Path) -> int:
    return model_files.size(publisher.MODEL) - sum(file.stat().st_size for file in downloads.glob("*"))


def _require_space(folder: Path, needed: int) -> None:
    free = shutil.disk_usage(folder).free
    if free < needed:
        raise ModelError(
            f"Installing the model needs {needed // 10**6:,} MB of free space, and {folder} has {free // 10**6:,} MB."
        )


def _cause(error: OSError) -> str:
    return f"{error.strerror} ({error.filename})" if error.filename else error.strerror or str(error)
