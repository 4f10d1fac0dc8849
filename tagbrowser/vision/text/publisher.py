"""PaddlePaddle's PP-OCRv6 small, as RapidOCR publishes it for ONNX."""

from functools import partial

from tagbrowser.core.models import MODELSCOPE, File
from tagbrowser.vision.small_models import SmallModels

_file = partial(File, "RapidAI/RapidOCR", "v3.10.0", hub=MODELSCOPE)
DETECTOR = _file(
    "PP-OCRv6_det_small.onnx",
    9_929_594,
    "090f04abcd9d9a7498bc4ebf677e4cb9bdce1fe4197ddb7e529f1ef44e1ff94f",
    folder="onnx/PP-OCRv6/det/",
)
RECOGNISER = _file(
    "PP-OCRv6_rec_small.onnx",
    21_234_383,
    "6f327246b50388f3c176ae304bd95767ea6dc0c9ae92153ef8cbe210b3c14884",
    folder="onnx/PP-OCRv6/rec/",
)
TEXT_MODELS = SmallModels("text", (DETECTOR, RECOGNISER))
