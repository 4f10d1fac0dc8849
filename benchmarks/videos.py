"""Measure how well a sentence finds a scene inside a clip, and what a long video costs to index.

    python -m benchmarks.videos WORK_FOLDER --sentences DATASET --fullsize FOLDER_OF_JPEGS

DATASET has `photos` and a `truth.jsonl` with `file` and `sentence`. Each clip shows three of its photos, drawn at
random, for two to five seconds each. Costs are the processor time and peak memory of the command, with its helpers.
"""

import argparse
import json
import random
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np
from PIL import Image, ImageOps

from benchmarks.measuring import HEADER, Row, duration, megabytes, run
from tagbrowser.library import Library
from tagbrowser.settings import SearchOptions
from tests import videos

FULL_HD, COPIES = (1920, 1080), 8


def _found(library: Library, sentence: str) -> tuple[list[str], dict[str, float]]:
    results = library.search(sentence, options=SearchOptions(10, grouping="none"))
    names = {photo.id: Path(photo.path).name for photo in library.photos(results.ids)}
    return list(names.values()), {names[id_]: at for id_, at in results.moments.items()}


def finding(work: Path, dataset: Path) -> Iterator[Row]:
    rows = [json.loads(line) for line in (dataset / "truth.jsonl").read_text(encoding="utf-8").splitlines()]
    (chance := random.Random(0)).shuffle(rows)
    rows, places = rows[: len(rows) // 3 * 3], []
    for start in range(0, len(rows), 3):
        name, seconds = f"{start}.mp4", chance.randint(2, 5)
        places += [(name, at * seconds, (at + 1) * seconds) for at in range(3)]
        if not (work / "clips" / name).exists():
            photos = (Image.open(dataset / "photos" / row["file"]).convert("RGB") for row in rows[start : start + 3])
            scenes = [ImageOps.pad(each, (640, 480)) for each in photos]
            videos.clip(work / "clips" / name, scenes, seconds, keyframes=chance.choice((10, 250)))
    with Library(work / "photos.sqlite") as stills, Library(work / "clips.sqlite") as clips:
        stills.index(dataset / "photos"), clips.index(work / "clips")
        as_photo = np.mean([Path(row["file"]).name in _found(stills, row["sentence"])[0] for row in rows])
        answers = [(_found(clips, row["sentence"]), *place) for row, place in zip(rows, places, strict=True)]
    as_clip = np.mean([name in names for (names, _), name, _, _ in answers])
    in_scene = np.mean(
        [start <= moments[name] < stop for (_, moments), name, start, stop in answers if name in moments]
    )
    yield Row(
        "A scene's clip is in the first ten",
        f"{as_clip:.3f}",
        f"{as_photo:.3f}",
        "",
        "within 0.05",
        as_clip >= as_photo - 0.05,
    )
    yield Row("It then opens in that scene", f"{in_scene:.3f}")


def _repeated(source: Path, target: Path, times: int) -> None:
    with av.open(str(source)) as short, av.open(str(target), "w") as long:
        stream, packets = long.add_stream_from_template(short.streams.video[0]), list(short.demux())[:-1]
        length = short.streams.video[0].duration or 0
        for number in range(times):
            for packet in packets:
                copy = av.Packet(bytes(packet))
                copy.pts, copy.dts = ((stamp or 0) + number * length for stamp in (packet.pts, packet.dts))
                copy.stream, copy.time_base, copy.is_keyframe = stream, packet.time_base, packet.is_keyframe
                long.mux(copy)


def _cost(work: Path, files: list[Path]) -> tuple[float, int]:
    shutil.rmtree(folder := work / "run", ignore_errors=True)
    (folder / "files").mkdir(parents=True)
    for number, file in enumerate(files):
        (folder / "files" / f"{number}{file.suffix}").symlink_to(file)
    done = run([sys.executable, "-m", "tagbrowser", "--catalog", folder / "c.sqlite", "index", folder / "files"], True)
    return done.seconds, done.peak_bytes


def costs(work: Path, fullsize: Path) -> Iterator[Row]:
    """Subtract the cost of starting, which a run with one photo has too."""
    photos = sorted(path for path in fullsize.rglob("*") if path.suffix.lower() == ".jpg")[:13]
    short, long = work / "short.mp4", work / "long.mp4"
    if not long.exists():
        videos.clip(
            short,
            [ImageOps.fit(Image.open(each).convert("RGB"), FULL_HD) for each in photos[:10]],
            rate=30,
            keyframes=30,
        )
        _repeated(short, long, 60)
    start, dozen = _cost(work, photos[:1])[0], _cost(work, photos)[0]
    (brief, brief_peak), (lengthy, peak) = (_cost(work, [photos[0], *[each] * COPIES]) for each in (short, long))
    photo = (dozen - start) / (len(photos) - 1)
    for name, seconds in (("ten seconds", brief), ("ten minutes", lengthy)):
        each = (seconds - start) / COPIES
        yield Row(
            f"Index {name} of 1080p",
            duration(each),
            duration(photo),
            f"{each / photo:.1f} photos",
            "≤ 12",
            each <= 12 * photo,
        )
    yield Row(
        "Peak memory with those of ten minutes", megabytes(peak), megabytes(brief_peak), f"{peak / brief_peak:.2f}×"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("work", type=Path)
    parser.add_argument("--sentences", type=Path)
    parser.add_argument("--fullsize", type=Path)
    arguments = parser.parse_args()
    print(HEADER)
    for measure, source in ((costs, arguments.fullsize), (finding, arguments.sentences)):
        for row in measure(arguments.work.absolute(), source.absolute()) if source else ():
            print(row, flush=True)
