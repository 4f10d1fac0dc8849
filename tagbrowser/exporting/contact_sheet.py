"""A grid of small photos as a piece of HTML, for a notebook to show."""

import base64
from collections.abc import Iterable
from dataclasses import dataclass
from html import escape


@dataclass(frozen=True)
class Tile:
    name: str
    jpeg: bytes  # empty if the photo cannot be decoded
    caption: str = ""
    is_estimate: bool = False


def contact_sheet(tiles: Iterable[Tile], heading: str = "") -> str:
    # Notebooks drop style sheets, and take text between dollar signs for mathematics.
    grid = f'<div style="display:flex;flex-wrap:wrap;gap:10px">{"".join(map(_figure, tiles))}</div>'
    return f'<div class="tex2jax_ignore mathjax_ignore"><p>{_text(heading)}</p>{grid}</div>'


def _text(text: str) -> str:
    return escape(text.encode(errors="replace").decode())  # a file's name need not be valid Unicode


def _figure(tile: Tile) -> str:
    source = f"data:image/jpeg;base64,{base64.b64encode(tile.jpeg).decode()}"
    picture = f'<img alt="{_text(tile.name)}" src="{source}" style="width:160px;height:120px;object-fit:contain">'
    estimate = "<br><i>≈ matches by estimate</i>" * tile.is_estimate
    caption = f"<figcaption><b>{_text(tile.name)}</b><br>{_text(tile.caption)}{estimate}</figcaption>"
    return f'<figure style="width:160px;margin:0;font-size:12px;overflow-wrap:anywhere">{picture}{caption}</figure>'
