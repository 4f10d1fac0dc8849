"""Installing and removing the model. Cheap to import."""

import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from tagbrowser.errors import Cancelled, ModelError
from tagbrowser.progress import Job
from tagbrowser.vision import model_files
from tagbrowser.vision.siglip import flaws, layout, publisher

WORKING_BYTES = 700_000_000  # the installation, with a float32 graph beside it during the check


def is_installed(folder: Path) -> bool:
    return layout.read_manifest(folder) is not None


def disk_use(folder: Path) -> int:
    """Count the bytes in our own files, an unfinished download included."""
    total = 0
    for subfolder in layout.own_subfolders(folder):
        with suppress(OSError):  # an installation under way removes files
            total += sum(file.stat().st_size for file in subfolder.iterdir())
    return total


def install_image_tower(folder: Path, source: Path | None, job: Job) -> None:
    """Install the image tower in `folder`, from the publisher's files in `source` or else from a download.

    An installation that is there stays in use until the new one is whole. After a failure or a kill, what was
    downloaded is kept for the next try. Cancelling discards it.
    """
    from tagbrowser.vision.siglip.prepare import prepare_image_tower

    with _installing(folder, source) as downloads:
        if not is_installed(folder):
            (folder / layout.MANIFEST).unlink(missing_ok=True)  # a damaged one
        try:
            # Check the text tower's files too, so that a bad `source` is refused before anything is installed.
            files = publisher.MODEL.files if source else publisher.image_files()
            places = model_files.verified(files, source, downloads, job)
            manifest = prepare_image_tower(places, layout.new_subfolder(folder), job)
            follows_flawed = flaws.is_flawed(folder) or flaws.was_mended(folder)
            layout.write_manifest(folder, replace(manifest, follows_flawed=follows_flawed))
        except (Cancelled, KeyboardInterrupt):
            shutil.rmtree(downloads, ignore_errors=True)
            raise
        for file in set(publisher.image_files()) - set(publisher.text_files()):
            (downloads / file.saved_as).unlink(missing_ok=True)


def install_text_tower(folder: Path, source: Path | None, job: Job) -> None:
    """Add the text tower. The download is kept even after cancelling, since closing the window cancels it."""
    from tagbrowser.vision.siglip.prepare import prepare_text_tower

    with _installing(folder, source) as downloads:
        if not (manifest := layout.read_manifest(folder)):
            raise ModelError(f"The model in {folder} was removed while it was being installed.")
        (folder / manifest.subfolder / layout.MANIFEST).unlink(missing_ok=True)  # a draft that a kill left
        layout.write_manifest(folder, manifest := manifest.without_text_tower())
        places = model_files.verified(publisher.text_files(), source, downloads, job)
        layout.write_manifest(folder, prepare_text_tower(places, folder / manifest.subfolder, manifest, job))
        shutil.rmtree(downloads, ignore_errors=True)


@contextmanager
def _installing(folder: Path, source: Path | None) -> Iterator[Path]:
    """Check and lock the model's folder, clean it before and after, and yield the folder for downloads."""
    try:
        if source is not None:
            model_files.require(publisher.MODEL.files, source)
        if layout.has_foreign_manifest(folder):
            raise ModelError(
                f"{folder} holds another program's {layout.MANIFEST}. Choose another folder for the model."
            )
        folder.mkdir(parents=True, exist_ok=True)
        with _installer_lock(folder):
            _remove_leftovers(folder)
            try:
                _require_space(folder, will_download=not source)
                yield folder / layout.DOWNLOAD
            finally:
                _remove_leftovers(folder)
    except OSError as error:
        raise ModelError(f"The model could not be installed in {folder}: {_cause(error)}.") from error


def uninstall(folder: Path) -> None:
    """Remove our own files, and nothing else that is in the folder."""
    if not is_installed(folder) and not layout.own_subfolders(folder):
        return
    try:
        with _installer_lock(folder):
            if not layout.has_foreign_manifest(folder):
                (folder / layout.MANIFEST).unlink(missing_ok=True)
            for subfolder in layout.own_subfolders(folder):
                shutil.rmtree(subfolder)
        (folder / layout.LOCK).unlink(missing_ok=True)
    except OSError as error:
        raise ModelError(
            f"The model could not be removed from {folder}: {_cause(error)}. If it is in use, restart and try again."
        ) from error


def _installer_lock(folder: Path) -> AbstractContextManager[object]:
    import filelock

    try:
        return filelock.FileLock(folder / layout.LOCK, blocking=False).acquire()
    except filelock.Timeout:
        raise ModelError("The model is already being installed. Wait for that to finish.") from None


def _remove_leftovers(folder: Path) -> None:
    """Remove subfolders that the manifest does not name, except downloads and files that Windows holds open."""
    manifest = layout.read_manifest(folder)
    for subfolder in layout.own_subfolders(folder):
        if subfolder.name not in (manifest and manifest.subfolder, layout.DOWNLOAD):
            shutil.rmtree(subfolder, ignore_errors=True)


def _require_space(folder: Path, will_download: bool) -> None:
    # The image tower's downloads are deleted before the text tower's, which are larger, come.
    files = publisher.text_files() if will_download else ()
    there = sum(path.stat().st_size for file in files for path in (folder / layout.DOWNLOAD).glob(file.saved_as))
    needed = WORKING_BYTES + model_files.size(files) - there
    free = shutil.disk_usage(folder).free
    if free < needed:
        raise ModelError(
            f"Installing the model needs {needed // 10**6:,} MB of free space, and {folder} has {free // 10**6:,} MB."
        )


def _cause(error: OSError) -> str:
    return f"{error.strerror} ({error.filename})" if error.filename else error.strerror or str(error)
