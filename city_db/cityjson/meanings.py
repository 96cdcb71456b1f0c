"""What the types and attributes of city objects mean, as OpenStreetMap's tags."""

import re
from collections.abc import Mapping
from typing import Any

from townsfolk.city_db.geojson.properties import tags_of
from townsfolk.city_db.osm.elements import Tags

_FOOTWAY = {"area:highway": "footway"}
_SQUARE = {"highway": "pedestrian", "area": "yes"}
_GRASS = {"landuse": "grass"}
_WALL = {"barrier": "wall", "area": "yes"}

TYPES: Mapping[str, Tags] = {
    "Road": {"area:highway": "road"},
    "TransportSquare": _SQUARE,
    "Railway": {"railway": "rail"},
    "WaterBody": {"natural": "water"},
    "Waterway": {"natural": "water"},
    "PlantCover": _GRASS,
    "SolitaryVegetationObject": {"natural": "tree"},
    "Bridge": {**_FOOTWAY, "bridge": "yes"},
    "BridgePart": {**_FOOTWAY, "bridge": "yes"},
}
# What `function`, `class` and the like may say, in English, Dutch (BGT) and German; the numbers
# are CityGML's codes for the function of a traffic area. The first that fits counts.
_TRAFFIC: Mapping[str, Tags] = {
    r"stair|steps|\btrap\b|treppe": {"area:highway": "steps"},
    r"cross(walk|ing)|zebra|^5$": {**_FOOTWAY, "footway": "crossing"},
    r"square|plaza|voetgangersgebied|platz$": _SQUARE,
    r"sidewalk|foot|pedestrian|voetpad|gehweg|^[24]$": {**_FOOTWAY, "footway": "sidewalk"},
    r"cycl|bike|fietspad|radweg|^3$": {"area:highway": "cycleway"},
    r"motorway|autosnelweg|autobahn": {"area:highway": "motorway"},
    r"\brail|spoorbaan": {"railway": "rail"},
    r"green|grass|berm|groen|grün": _GRASS,
}
_COVER: Mapping[str, Tags] = {
    r"forest|wood|bos\b|wald": {"natural": "wood"},
    r"\bpark\b|grass|green|garden|groen|grün": _GRASS,
    r"\bpaved|square|plaza|\b(open|gesloten) verharding": _FOOTWAY,
}
_WORDS: Mapping[str, Mapping[str, Tags]] = {
    "Road": _TRAFFIC,
    "TransportSquare": _TRAFFIC,
    "PlantCover": {words: tags for words, tags in _COVER.items() if tags is not _FOOTWAY},
    "LandUse": _COVER,
    "GenericCityObject": {r"wall|fence|muur|\bhek\b|mauer": _WALL},
    "OtherConstruction": {r"wall|fence|muur|\bhek\b|mauer": _WALL},
    "CityFurniture": {
        r"bench|^bank$": {"amenity": "bench"},
        r"lamp|light": {"highway": "street_lamp"},
    },
}
_TELLING = ("function", "usage", "class", "type", "bgt_functie", "bgt_type", "bgt_fysiekvoorkomen")
_KEPT = ("name", "height", "building:levels", "addr:full", "addr:street", "addr:housenumber")
_STREET_KEYS = ("thoroughfarename", "street")
_NUMBER_KEYS = ("thoroughfarenumber", "housenumber", "number")


def meaning(kind: str, *sources: Mapping[str, Any]) -> Tags:
    """The tags for a type, made more exact by the first set of attributes that says something."""
    for attributes in sources:
        lower = {key.lower(): value for key, value in attributes.items()}
        values = [lower[key] for key in _TELLING if key in lower]
        texts = [
            str(v).lower() for each in values for v in (each if isinstance(each, list) else [each])
        ]
        for words, tags in _WORDS.get(kind, {}).items():
            if any(re.search(words, text) for text in texts):
                return tags
    return TYPES.get(kind, {})


def description(item: Mapping[str, Any]) -> dict[str, str]:
    """The name, address and sizes that an object's attributes give."""
    row = tags_of({"properties": item.get("attributes")})
    tags = {key: row[key] for key in _KEPT if key in row}
    if storeys := row.get("storeysaboveground"):
        tags["building:levels"] = storeys
    addresses = item.get("address") or []  # one object in version 1.0, a list since
    for address in [addresses] if isinstance(addresses, dict) else addresses[::-1]:
        parts = tags_of({"properties": address})
        for tag, keys in (("addr:street", _STREET_KEYS), ("addr:housenumber", _NUMBER_KEYS)):
            if found := [parts[key] for key in keys if key in parts]:
                tags[tag] = found[0]
    return tags
