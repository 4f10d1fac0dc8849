"""Writes the photos that the installation checks keyword: `python packaging/sample_photos.py FOLDER`."""

import sys
from pathlib import Path

import pillow_heif
from PIL import Image, ImageDraw

pillow_heif.register_heif_opener()
folder = Path(sys.argv[1])
for colour in ("red", "blue"):
    (folder / colour).mkdir(parents=True)
    for number in range(6):
        picture = Image.new("RGB", (320, 240), "white")
        left = 20 + 15 * number
        ImageDraw.Draw(picture).ellipse((left, 20, left + 200, 220), colour)
        picture.save(folder / colour / f"{number}.jpg")
    picture.rotate(180).save(folder / f"new {colour}.heic")
