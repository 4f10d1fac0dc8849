"""Regions as other programs write them. Each face is a name and a box."""

from tests import pictures

_MP = (
    'xmlns:MP="http://ns.microsoft.com/photo/1.2/" xmlns:RI="http://ns.microsoft.com/photo/1.2/t/RegionInfo#"'
    ' xmlns:R="http://ns.microsoft.com/photo/1.2/t/Region#"'
)


def _listed(spaces, area, size, faces, more=""):
    declared = " ".join(f'xmlns:{prefix}="{space}"' for prefix, space in zip("rad", spaces, strict=True))
    members = "".join(
        f'<rdf:li rdf:parseType="Resource">{f"<r:Name>{name}</r:Name>" if name else ""}<r:Type>Face</r:Type>{more}'
        f'<r:{area} a:x="{box.centre[0]}" a:y="{box.centre[1]}" a:w="{box.width}" a:h="{box.height}"/></rdf:li>'
        for name, box in faces
    )
    sides = f'<r:AppliedToDimensions d:w="{size[0]}" d:h="{size[1]}" d:unit="pixel"/>' if size else ""
    return (
        f'<r:Regions {declared} rdf:parseType="Resource">{sides}'
        f"<r:RegionList><rdf:Bag>{members}</rdf:Bag></r:RegionList></r:Regions>"
    )


def mwg(*faces, size=(200, 100)):
    spaces = (
        "http://www.metadataworkinggroup.com/schemas/regions/",
        "http://ns.adobe.com/xmp/sType/Area#",
        "http://ns.adobe.com/xap/1.0/sType/Dimensions#",
    )
    return _listed(spaces, "Area", size, faces)


def acdsee(*faces, assigned="manual"):
    spaces = [f"http://ns.acdsee.com/{part}" for part in ("regions/", "sType/Area#", "sType/Dimensions#")]
    return _listed(spaces, "DLYArea", (200, 100), faces, f"<r:NameAssignType>{assigned}</r:NameAssignType>")


def windows(*faces):
    members = "".join(
        f'<rdf:li R:PersonDisplayName="{name}" R:PersonEmailDigest="digest-of-{name}"'
        + (f' R:Rectangle="{", ".join(map(str, box))}"/>' if box else "/>")
        for name, box in faces
    )
    regions = f"<RI:Regions><rdf:Bag>{members}</rdf:Bag></RI:Regions>"
    return f'<MP:RegionInfo {_MP} rdf:parseType="Resource">{regions}</MP:RegionInfo>'


def shown(*names):
    members = "".join(f"<rdf:li>{name}</rdf:li>" for name in names)
    space = 'xmlns:e="http://iptc.org/std/Iptc4xmpExt/2008-02-29/"'
    return f"<e:PersonInImage {space}><rdf:Bag>{members}</rdf:Bag></e:PersonInImage>"


def everywhere(*faces):
    return mwg(*faces) + windows(*faces) + acdsee(*faces) + shown(*(name for name, _ in faces))


def packet(body, keywords=None):
    return pictures.xmp(keywords, body=body)


def confirmed(library):
    """Each confirmed name, and which third of the picture it is in."""
    faces = library.faces(library.ids())
    return {face.name: int(3 * (face.box[0] + face.box[2] / 2)) for face in faces if face.is_confirmed}
