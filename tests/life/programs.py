"""exiftool and exiv2 as readers, and what other programs do to a photo's files.

digiKam's and darktable's ways are those that `benchmarks.other_programs` shows. Lightroom's are reported ones.
"""

import json
import os
import subprocess
from pathlib import Path

ELSEWHERE = "America/New_York"
_GPS = ("GPSLatitude", "GPSLongitude")


class ExifTool:
    """One process for all calls, since starting it takes longer than a move."""

    def __init__(self):
        call = ["exiftool", "-stay_open", "True", "-@", "-", "-common_args", "-n", "-m", "-q"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self._process = subprocess.Popen(call, **pipes, encoding="utf-8")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.communicate("-stay_open\nFalse\n")

    def __call__(self, *arguments):
        self._process.stdin.write("".join(f"{each}\n" for each in (*arguments, "-execute1")))
        self._process.stdin.flush()
        return "".join(iter(self._process.stdout.readline, "{ready1}\n"))

    def read(self, path, *tags):
        """By group and name, such as `XMP-dc:Subject`. Blank ones are left out."""
        (found,) = json.loads(self("-j", "-a", "-G1", *tags, path))
        return {tag: value for tag, value in found.items() if value != "" and tag != "SourceFile"}

    def write(self, path, *settings):
        self("-overwrite_original", *settings, path)


def listed(value):
    return [] if value is None else value if isinstance(value, list) else [value]


def sidecar_of(path):
    return Path(f"{path}.xmp")


def clock_in_exiv2(sidecar):
    """The capture time that digiKam and darktable take from a sidecar, on a computer in another zone."""
    call = ["exiv2", "-q", "-Pv", "-K", "Exif.Photo.DateTimeOriginal", sidecar]
    return subprocess.run(call, capture_output=True, text=True, env={**os.environ, "TZ": ELSEWHERE}).stdout.strip()


def _echo_position(exiftool, path):
    position = exiftool.read(path, *(f"-GPS:{name}*" for name in _GPS))
    if all(f"GPS:{name}" in position for name in _GPS):
        signs = [-1 if position.get(f"GPS:{name}Ref") in ("S", "W") else 1 for name in _GPS]
        settings = (f"-XMP:{name}={sign * position[f'GPS:{name}']}" for name, sign in zip(_GPS, signs, strict=True))
        exiftool.write(sidecar_of(path), *settings)


def _drop_blanks(exiftool, path):
    exiftool.write(path, *(f"-XMP-dc:{name}-=" for name in ("Title", "Description", "Rights")))


def digikam_writes(exiftool, path, *edit):
    """To the photo, which gets the sidecar's XMP and time, and to the sidecar, which gets the photo's position."""
    if (sidecar := sidecar_of(path)).exists():
        clock = clock_in_exiv2(sidecar)
        texts = (
            "-EXIF:ImageDescription<XMP-dc:Description",
            "-EXIF:Copyright<XMP-dc:Rights",
            *[f"-EXIF:DateTimeOriginal={clock}"] * bool(clock),
        )
        exiftool.write(path, "-EXIF:ImageDescription=", "-EXIF:Copyright=", "-TagsFromFile", sidecar, "-XMP", *texts)
        exiftool.write(sidecar, "-XMP-tiff:Model=Test camera", *edit)
        _drop_blanks(exiftool, sidecar)
        _echo_position(exiftool, path)
    exiftool.write(path, *edit)


def darktable_writes(exiftool, path, *edit):
    """To a sidecar that is there already. It fills in EXIF's position, and spells out the time that it shows."""
    sidecar = sidecar_of(path)
    own = exiftool.read(sidecar, "-XMP-exif:DateTimeOriginal", "-XMP-exif:GPSLatitude")
    time = own.get("XMP-exif:DateTimeOriginal") or next(
        iter(exiftool.read(path, "-EXIF:DateTimeOriginal").values()), ""
    )
    if time := str(time)[:19]:
        edit += (f"-XMP-exif:DateTimeOriginal={time}{'0000:01:01 00:00:00'[len(time) :]}.000",)
    exiftool.write(sidecar, "-XMP-xmpMM:DerivedFromFilePath=photo", *edit)
    _drop_blanks(exiftool, sidecar)
    if "XMP-exif:GPSLatitude" not in own:
        _echo_position(exiftool, path)


def lightroom_writes(exiftool, path, *edit):
    """Only what was edited, to the sidecar if there is one."""
    exiftool.write(sidecar_of(path) if sidecar_of(path).exists() else path, *edit)


def settings(program, name, value):
    """The properties that this program changes for a field, or None if it cannot. No value deletes them."""
    value = value or ""
    if name == "caption":
        others = ("EXIF:ImageDescription", "XMP-tiff:ImageDescription") if program is digikam_writes else ()
        return [f"-{tag}={value}" for tag in ("XMP-dc:Description", *others)]
    if name in ("title", "stars"):
        return [f"-XMP-dc:Title={value}" if name == "title" else f"-XMP-xmp:Rating={value or 0}"]
    by_program = {
        (digikam_writes, "flag"): [f"-XMP-digiKam:PickLabel={ {'pick': 3, 'reject': 1}.get(value, 0) }"],
        (digikam_writes, "label"): [
            f"-XMP-digiKam:ColorLabel={ {'Red': 1, 'Green': 4}.get(value, 0) }",
            f"-XMP-xmp:Label={value}",
        ],
        (darktable_writes, "flag"): ["-XMP-xmp:Rating=-1"] if value == "reject" else None,
        (lightroom_writes, "flag"): [f"-XMP-xmpDM:Good={ {'pick': True, 'reject': False}.get(value, '') }"],
        (lightroom_writes, "label"): [f"-XMP-xmp:Label={ {'Red': 'Rot', 'Green': 'Grün'}.get(value, '') }"],
    }
    return by_program.get((program, name))
