"""`tagbrowser self-test`: uses each part that an installation can lack, on generated pictures in a scratch folder.

Each check imports what it needs, so that one missing library fails only the checks that need it.
"""

import os
import tempfile
from collections.abc import Callable
from functools import partial
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

from tagbrowser.core.models import HUGGING_FACE
from tagbrowser.errors import TagbrowserError
from tagbrowser.gui.app.system_check import obstacle
from tagbrowser.settings import Locations, SearchOptions, SuggestOptions, locations

_FORMATS = {
    "JPEG": "jpg",
    "PNG": "png",
    "TIFF": "tif",
    "WebP": "webp",
    "AVIF": "avif",
    "HEIC": "heic",
    "RAW": "dng",
    "JPEG XL": "jxl",
}
_SIZE = (96, 64)


class _Skipped(Exception):
    """Raised by a check that has nothing to check."""


def run(catalog: Path | None) -> int:
    """Print a line for each check, and give the exit status."""
    places = locations(catalog)
    # The name shows up libraries that cannot open a path outside ASCII.
    with tempfile.TemporaryDirectory(prefix="tagbrowser-é写-", ignore_cleanup_errors=True) as name:
        scratch = Path(name)
        checks: dict[str, Callable[[], str]] = {
            "Version": partial(version, "tagbrowser"),
            **{kind: partial(_decode, scratch / f"red.{suffix}") for kind, suffix in _FORMATS.items()},
            "Video": partial(_decode_video, scratch / "red.mp4"),
            "Keywording": partial(_keyword, scratch),
            "Word lists": _read_word_lists,
            "Catalogue": partial(_open_catalog, places),
            "Model tools": partial(_run_small_graph, scratch),
            "Model": partial(_run_model, places),
            "Window": partial(_draw_window, scratch),  # last, because Qt ends the process if it cannot start
        }
        failed = [title for title, check in checks.items() if not _passes(title, check)]
    print(f"Failed: {', '.join(failed)}." if failed else "This installation works.")
    return 1 if failed else 0


def _passes(title: str, check: Callable[[], str]) -> bool:
    try:
        verdict, detail = "ok", check()
    except _Skipped as reason:
        verdict, detail = "skipped", str(reason)
    except TagbrowserError as error:
        verdict, detail = "FAILED", str(error)
    except Exception as error:  # a broken installation can fail in any way
        verdict, detail = "FAILED", f"{type(error).__name__}: {error}"
    print(f"{verdict:8}{title:13}{detail}", flush=True)
    return verdict != "FAILED"


def _require(condition: object, failure: str) -> None:
    if not condition:
        raise TagbrowserError(failure)


def _write_red_picture(path: Path) -> None:
    import numpy as np
    from PIL import Image

    if path.suffix == ".dng":
        sensor = np.full(_SIZE[::-1], 2000, np.uint16)
        sensor[::2, ::2] = 50000
        # A camera's make and model, a 2×2 colour filter that starts with red, and the DNG version.
        tags = {271: "Test", 272: "Test", 262: 32803, 33421: (2, 2), 33422: b"\0\1\1\2", 50706: b"\1\4\0\0"}
        Image.fromarray(sensor).save(path, "TIFF", tiffinfo=tags)
    elif path.suffix == ".heic":
        import pillow_heif

        pillow_heif.from_pillow(Image.new("RGB", _SIZE, "red")).save(path)
    elif path.suffix == ".jxl":
        from imagecodecs import jpegxl_encode

        path.write_bytes(jpegxl_encode(np.asarray(Image.new("RGB", _SIZE, "red"))))
    else:
        Image.new("RGB", _SIZE, "red").save(path)


def _decode(path: Path) -> str:
    import numpy as np

    from tagbrowser.media.decode import decode

    _write_red_picture(path)
    picture = decode(str(path), None)
    red, green, blue = np.asarray(picture).mean(axis=(0, 1))
    _require(picture.size == _SIZE and red > 2 * max(green, blue), "A red picture was decoded as something else.")
    return "decoded"


def _decode_video(path: Path) -> str:
    import av
    from PIL import Image

    from tagbrowser.core import zones
    from tagbrowser.media.video import client

    with path.open("wb") as file, av.open(file, "w", "mp4") as clip:
        stream = clip.add_stream("libx264", 1)
        stream.codec_context.width, stream.codec_context.height = _SIZE
        clip.mux([*stream.encode(av.VideoFrame.from_image(Image.new("RGB", _SIZE, "red"))), *stream.encode()])
    red, green, blue = client.picture(str(path), 1).tobytes()
    client.release()
    _require(red > 2 * max(green, blue), "A red video was decoded as something else.")
    _require(str(zones.at(48.86, 2.35)) == "Europe/Paris", "The time zones are missing.")
    import_module("miniaudio")
    return "decoded in a helper process"


def _keyword(scratch: Path) -> str:
    from PIL import Image

    from tagbrowser.library import Library

    folder = scratch / "photos"
    folder.mkdir()
    for colour in ("red", "blue"):
        for number in range(6):
            Image.new("RGB", (64 + number, 64), colour).save(folder / f"{colour}{number}.jpg")
    with Library(scratch / "first.sqlite") as library:
        library.scan(folder)
        library.analyse(folder, features="hsv")
        ids = {Path(photo.path).stem: photo.id for photo in library.photos(library.ids())}
        library.add([ids[f"red{number}"] for number in range(5)], ["poppy"])
        library.add([ids[f"blue{number}"] for number in range(5)], ["sky"])
        [offered] = library.suggest([ids["red5"]], SuggestOptions(features="hsv", top=1)).values()
        _require([offer.keyword for offer in offered] == ["poppy"], "The keyword of similar photos was not suggested.")
        found = library.search("keyword:sky", options=SearchOptions(features="hsv"))
        _require(len(found.ids) == 5, "A search did not find the photos that have a keyword.")
        library.save()
    with Library(scratch / "second.sqlite") as library:
        library.scan(folder)
        counts = {keyword.path: count for keyword, count in library.keywords().items()}
        _require(counts == {"poppy": 5, "sky": 5}, "Saved keywords were not read back.")
    return "indexed, suggested, searched, saved and read back"


def _read_word_lists() -> str:
    from tagbrowser.core import gazetteer
    from tagbrowser.suggesting.words import vocabulary

    places = gazetteer.places_at(48.86, 2.35)
    _require(any("France" in place.names for place in places), "Paris was not found in France.")
    return f"place names, and {len(vocabulary.starter_keywords()):,} starter keywords"


def _open_catalog(places: Locations) -> str:
    from tagbrowser.library import Library

    if not places.catalog.exists():
        raise _Skipped(f"there is none yet at {places.catalog}")
    with Library(places.catalog) as library:
        return f"{library.count():,} photos in {places.catalog}"


def _run_small_graph(scratch: Path) -> str:
    import numpy as np
    from onnx import TensorProto, helper

    from tagbrowser.vision.runtime import Session

    import_module("sentencepiece")
    download = import_module("tagbrowser.vision.download")
    download.client(HUGGING_FACE.address).close()  # loads TLS, and connects to nothing
    inputs, outputs = ([helper.make_tensor_value_info(name, TensorProto.FLOAT, [2])] for name in ("input", "output"))
    graph = helper.make_graph([helper.make_node("Neg", ["input"], ["output"])], "negate", inputs, outputs)
    path = scratch / "negate.onnx"
    model = helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", 17)])
    path.write_bytes(model.SerializeToString())
    answer = Session(path).embed(np.array([3, 4], np.float32))
    _require(np.allclose(answer, [-0.6, -0.8]), "ONNX Runtime gives wrong results.")
    return "ready to download, prepare and run the model"


def _run_model(places: Locations) -> str:
    from PIL import Image

    from tagbrowser.vision.siglip import layout
    from tagbrowser.vision.siglip.encoder import Encoder

    if not (places.model / layout.MANIFEST).exists():
        raise _Skipped("not installed: the window offers it, as does `tagbrowser model install`")
    encoder, colours = Encoder(places.model), ("red", "green", "blue")
    pictures = encoder.embed_pictures([Image.new("RGB", _SIZE, colour) for colour in colours])
    if not encoder.has_text_tower:
        raise _Skipped("only the image tower is installed: `tagbrowser model install` adds the rest")
    texts = encoder.embed_texts([f"the colour {colour}" for colour in colours])
    _require((pictures @ texts.T).argmax(axis=1).tolist() == [0, 1, 2], "The model does not tell colours apart.")
    return f"matches pictures to words, in {places.model}"


def _draw_window(scratch: Path) -> str:
    # The display is made up so that only missing libraries count: a remote shell has none, and nothing is wrong.
    if missing := obstacle({**os.environ, "DISPLAY": os.environ.get("DISPLAY") or ":0"}):
        raise TagbrowserError(missing)
    if obstacle():
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    from tagbrowser.gui.app.self_check import draw_window
    from tagbrowser.library import Library

    with Library(scratch / "empty.sqlite") as library:
        return draw_window(library)
