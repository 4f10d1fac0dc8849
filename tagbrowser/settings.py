"""What a user can choose. These values are passed in, never global."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import platformdirs

Method = Literal["auto", "vote", "mmra", "isaa", "rwba", "mcka"]
FeatureKind = Literal["model", "hsv", "descriptors"]
Clustering = Literal["auto", "cagg", "agg", "maxmin"]
Grouping = Literal["clusters", "day", "folder", "none"]
Order = Literal["best", "oldest", "newest", "name", "rating", "label", "flag"]  # best: by relevance, or else oldest
AgencyName = Literal["adobe", "shutterstock"]
SidecarName = Literal["full", "stem"]  # IMG.CR2.xmp or IMG.xmp


@dataclass(frozen=True)
class Locations:
    catalog: Path
    model: Path
    log: Path


def locations(catalog: str | os.PathLike[str] | None = None) -> Locations:
    """Return the platform's default paths, unless `catalog`, TAGBROWSER_CATALOG or TAGBROWSER_MODEL names others."""
    data = platformdirs.user_data_path("tagbrowser", appauthor=False)
    catalog = catalog or os.environ.get("TAGBROWSER_CATALOG") or data / "catalog.sqlite"
    model = os.environ.get("TAGBROWSER_MODEL") or data / "model"
    log = platformdirs.user_log_path("tagbrowser", appauthor=False) / "tagbrowser.log"
    return Locations(Path(catalog).expanduser().absolute(), Path(model).expanduser().absolute(), log)


def cache_folder() -> Path:
    """Return the folder for cached data that belongs to no catalogue and is not personal."""
    return platformdirs.user_cache_path("tagbrowser", appauthor=False)


@dataclass(frozen=True)
class SaveOptions:
    embed: bool = False  # into JPEGs, where that is safe
    sidecar_name: SidecarName = "full"
    embed_all: bool = False  # into JPEG, DNG, TIFF, PNG and WebP files, where that is safe


@dataclass(frozen=True)
class DeliveryOptions:
    size: int | None = None  # the most pixels along a side; None: as large as each photo is
    keep_location: bool = False
    originals: bool = False  # the files as they are, with their sidecars, in place of new JPEGs
    names: str = "{name}"  # a pattern: see `core.patterns`
    quality: int | None = None  # of the JPEGs, from 1 to 100; None: 92
    watermark: str = ""  # a line of text in a lower corner
    max_keywords: int | None = None  # only the first so many; None: all, or as many as the agency takes
    csv: AgencyName | None = None  # also write this agency's spreadsheet


@dataclass(frozen=True)
class CardOptions:
    folders: str = "{year}/{date}"  # patterns: see `core.patterns`
    names: str = "{name}"
    keywords: tuple[str, ...] = ()  # for every photo
    fields: Mapping[str, str] = field(default_factory=dict)  # the same, as `Library.preset` gives them
    second_copy: str | None = None  # a folder that gets the same files


@dataclass(frozen=True)
class SuggestOptions:
    method: Method = "auto"
    features: FeatureKind | None = None  # None: the model if it is installed, else hsv
    top: int | None = None  # exactly the best N, however weak; None: those worth showing
    paper: bool = False  # the paper's own sizes, unscaled, and its tag filter
    parameters: Mapping[str, float | str] = field(default_factory=dict)  # overrides by name, such as {"alpha": 0.3}
    wordnet: Path | None = None  # for the tag filter; None: the installed copy
    technical: bool = True  # offer technical keywords that the owner habitually uses
    more: bool = False  # without `top`: up to 50 that are worth having, in place of the 16 best


@dataclass(frozen=True)
class SearchOptions:
    limit: int | None = None  # exactly the best N, however weak; None: stop where relevance ends
    grouping: Grouping = "clusters"
    order: Order = "best"
    clustering: Clustering = "auto"
    detail: int = 0  # -3 (fewer clusters) to 3 (more)
    features: FeatureKind | None = None
    paper: bool = False  # the paper's own parameters, unscaled
    parameters: Mapping[str, float | str] = field(default_factory=dict)
    weaker: bool = False  # also the photos that are no sure matches, in a last section
