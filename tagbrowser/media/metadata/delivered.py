"""Selects the XMP that a delivered copy takes from its photo beyond the table of fields: only what is listed here."""

from collections.abc import Callable, Sequence

from tagbrowser.core import fields
from tagbrowser.core.fields import FIELDS, Values
from tagbrowser.media.metadata import xmp
from tagbrowser.media.metadata.xmp import Properties, Value

_PLUS, _CC, _TERMS = "http://ns.useplus.org/ldf/xmp/1.0/", "http://creativecommons.org/ns#", "http://purl.org/dc/terms/"
_PANO = "http://ns.google.com/photos/1.0/panorama/"
PREFIXES = {_PLUS: "plus", _CC: "cc", _TERMS: "dcterms", _PANO: "GPano"}


def _names(namespace: str, words: str) -> tuple[str, ...]:
    return tuple(xmp.name_of(f"{{{xmp.NAMESPACES.get(namespace, namespace)}}}{word}") for word in words.split())


HOLDERS = (
    *_names("xmpRights", "Owner"),
    *_names(_PLUS, "CopyrightOwner ImageCreator ImageSupplier Licensor"),
    *_names(_CC, "attributionName attributionURL"),
    *_names(_TERMS, "rightsHolder"),
)
# Not PLUS's licensees, end users and notes, which are about other clients.
_RIGHTS = (
    *HOLDERS,
    *_names("xmpRights", "Marked Certificate"),
    *_names(
        _PLUS,
        "Version CopyrightStatus CopyrightRegistrationNumber FirstPublicationDate CopyrightOwnerImageID"
        " ImageCreatorImageID ImageSupplierImageID LicensorImageID ModelReleaseStatus ModelReleaseID"
        " MinorModelAgeDisclosure PropertyReleaseStatus PropertyReleaseID DataMining CreditLineRequired LicenseID"
        " LicenseStartDate LicenseEndDate MediaSummaryCode MediaConstraints RegionConstraints OtherConstraints"
        " ProductOrServiceConstraints ImageFileConstraints ImageAlterationConstraints ImageDuplicationConstraints"
        " TermsAndConditionsText TermsAndConditionsURL OtherConditions OtherLicenseRequirements AdultContentWarning",
    ),
    *_names(_CC, "license legalcode jurisdiction permits requires prohibits morePermissions useGuidelines"),
    *_names(_TERMS, "license"),
    *_names("Iptc4xmpExt", "EmbdEncRightsExpr LinkedEncRightsExpr RegistryId DigImageGUID DigitalSourceType"),
)
_VIEW = _names(
    _PANO,
    "ProjectionType UsePanoramaViewer PoseHeadingDegrees PosePitchDegrees PoseRollDegrees InitialViewHeadingDegrees"
    " InitialViewPitchDegrees InitialViewRollDegrees InitialHorizontalFOVDegrees InitialVerticalFOVDegrees"
    " InitialCameraDolly",
)
_HORIZONTAL = _names(_PANO, "CroppedAreaImageWidthPixels FullPanoWidthPixels CroppedAreaLeftPixels")
_VERTICAL = _names(_PANO, "CroppedAreaImageHeightPixels FullPanoHeightPixels CroppedAreaTopPixels")


def rights(files: Sequence[Properties]) -> dict[str, Value]:
    """Return the rights and licensing properties, each from the first of `files` that has it."""
    return _first(files, _RIGHTS)


def _first(files: Sequence[Properties], names: Sequence[str]) -> dict[str, Value]:
    found = {name: file.values(name)[0] for file in reversed(files) for name in names if name in file.names}
    return {name: value for name, value in found.items() if value}


def panorama(files: Sequence[Properties], size: tuple[int, int]) -> dict[str, Value]:
    """Return the panorama properties scaled to `size`, or none if the picture was cropped to another shape."""
    found = _first(files, _VIEW)
    pixels = {name: fields.number(str(value)) for name, value in _first(files, _HORIZONTAL + _VERTICAL).items()}
    width, height = pixels.get(_HORIZONTAL[0]), pixels.get(_VERTICAL[0])
    if width and height and abs(size[0] * height / width - size[1]) > 1 + size[1] / 100:
        return {}
    for names, side in zip((_HORIZONTAL, _VERTICAL), size, strict=True):
        # With no cropped size, the picture is the full panorama.
        if (old_side := pixels.get(names[0]) or pixels.get(names[1]) or 0) >= 1:
            known = {name: value for name in names if (value := pixels.get(name)) is not None and abs(value) < 2**31}
            found |= {name: str(round(value * side / old_side)) for name, value in known.items()}
    return found


def translated(files: Sequence[Properties], values: Values, allows: Callable[[str, str], bool]) -> dict[str, Value]:
    """Return the `values` that have translations, with those. A translation of another default text is left out."""
    found: dict[str, Value] = {}
    for name, value in values.items():
        if FIELDS[name].kind == "prose":
            versions = [_languages(file, FIELDS[name].xmp[0]) for file in files if FIELDS[name].xmp[0] in file.names]
            stale = {pair for default, others in versions if default != value for pair in others.items()}
            current = next((others for default, others in versions if default == value), {})
            if kept := {tag: text for tag, text in current.items() if (tag, text) not in stale and allows(name, text)}:
                texts = {"x-default": value} | kept
                found[FIELDS[name].xmp[0]] = {"rdf:Alt": [{"rdf:value": texts[tag], "xml:lang": tag} for tag in texts]}
    return found


def _languages(file: Properties, name: str) -> tuple[str, dict[str, str]]:
    """Return a property's default text, and its other texts by language."""
    members = [
        (xmp.language(each), fields.plain("".join(xmp.texts(each)))) for each in xmp.members(file.values(name)[0])
    ]
    others = {tag: text for tag, text in members if tag and text and tag != "x-default"}
    return next((text for _, text in members if text), ""), others
