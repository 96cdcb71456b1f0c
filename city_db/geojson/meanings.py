"""What a feature is: by its tags, else by its type, its layer's name or its geometry."""

import re

from townsfolk.city_db.osm import land
from townsfolk.city_db.osm.elements import Tags
from townsfolk.city_db.osm.ways import is_way

POINT, LINE, AREA = range(3)

_USES = {"amenity", "shop", "tourism", "leisure", "historic", "office", "craft", "healthcare"}
_DECISIVE = _USES | {
    *("building", "highway", "area:highway", "railway", "waterway", "natural", "landuse"),
    *("barrier", "man_made", "public_transport", "place", "boundary", "entrance", "door", "indoor"),
    *("building:part", "route", "power"),
}
_OSM_VALUE = re.compile(r"(?!no$)[a-z_;]+")  # a column ROUTE with "A1" in it is no tag
# Words in a type or in a layer's name, without a plural's s, and what they say.
_WORDS = {
    "building": "building footprint house bati batiment gebaeude gebäude edificio pand obstacle",
    "sidewalk": "sidewalk pavement trottoir gehweg",
    "crossing": "crossing crosswalk zebra",
    "steps": "step stair stairway staircase escalator",
    "path": "path footpath footway walkway trail pedestrian walkable",
    "square": "square plaza",
    "road": "road street highway avenue lane centerline centreline route rue strasse straße weg",
    "water": "water waterway waterbody river lake pond canal stream hydro hydrography",
    "wood": "wood forest tree",
    "green": "green park grass garden vegetation lawn",
    "rail": "rail railway railroad",
    "barrier": "barrier fence wall hedge",
    "entrance": "entrance door",
    "other": "boundary border district parcel zone landuse neighbourhood neighborhood contour",
}
_FAMILIES = {word: family for family, words in _WORDS.items() for word in words.split()}
_WAYS: dict[str, Tags] = {  # as lines or as areas
    "sidewalk": {"highway": "footway", "footway": "sidewalk"},
    "crossing": {"highway": "footway", "footway": "crossing"},
    "steps": {"highway": "steps"},
    "path": {"highway": "footway"},
    "square": {"highway": "pedestrian"},
    "road": {"highway": "road"},
}
_TAGS: dict[str, dict[int, Tags]] = {  # by family and dimension
    **{family: {LINE: tags, AREA: tags} for family, tags in _WAYS.items()},
    "building": {AREA: {"building": "yes"}},
    "water": {LINE: {"waterway": "stream"}, AREA: {"natural": "water"}},
    "wood": {POINT: {"natural": "tree"}, AREA: {"natural": "wood"}},
    "green": {AREA: {"leisure": "park"}},
    "rail": {LINE: {"railway": "rail"}},
    "barrier": {LINE: {"barrier": "wall"}, AREA: {"barrier": "wall", "area": "yes"}},
    "entrance": {POINT: {"entrance": "yes"}},
}
_TAGS["crossing"][POINT] = {"highway": "crossing"}
_BY_GEOMETRY = {POINT: "place", LINE: "road", AREA: "building"}
_NOUNS = ("points", "lines", "polygons")


def guess_tags(row: Tags, dimension: int, title: str) -> tuple[Tags, str]:
    """The tags of a feature in the layer `title`, and the guess behind them in words, if any.

    There are no tags for what is no part of a town, such as a boundary.
    """
    tags = {key: value for key, value in row.items() if key != "type"}
    word = re.sub(r"\W+", "_", row.get("type", "").lower()).strip("_")
    guess = ""
    keys = {key for key in tags.keys() & _DECISIVE if _OSM_VALUE.fullmatch(tags[key])}
    if dimension == AREA and _named_by(title, AREA) == "building":
        keys -= _USES  # they say what is in it
    if not keys:
        family, reason = _family(tags, word, dimension, title)
        if not (meant := _refined(family, word, dimension, tags)):
            return {}, ""
        tags |= meant
        guess = f"{_NOUNS[dimension]} taken as {family} by {reason}"
        if family == "building":
            tags.pop("layer", None)  # the order in which to draw, more often than a storey
    if dimension == POINT and "name" in tags and "building" in tags:
        tags.setdefault("amenity", "building")
    if dimension == AREA and is_way(tags) and "indoor" not in tags:
        if tags.get("highway", "pedestrian") in ("pedestrian", "elevator") or "area" in tags:
            tags["area"] = "yes"
        else:
            tags["area:highway"] = tags.pop("highway")
    return tags, guess


def is_outline(row: Tags, title: str) -> bool:
    """Whether a closed line stands for a building, as it does in an export from CAD."""
    return land.is_building(row) or _named_by(f"{row.get('layer', '')} {title}", AREA) == "building"


def _family(tags: Tags, word: str, dimension: int, title: str) -> tuple[str, str]:
    by_name = _named_by(f"{tags.get('layer', '')} {title}", dimension)
    by_type = _named_by(word, dimension) if dimension != POINT or word in _FAMILIES else ""
    if dimension == AREA and by_name == "building" and not by_type.startswith(("road", "water")):
        return by_name, "their layer's name"
    if dimension == AREA and not by_type and {"height", "building:levels"} & tags.keys():
        return by_name or "building", "their height"
    if dimension == LINE and is_way({"highway": word}):
        return "road", "their type"
    if dimension == AREA and not by_type and _cover(word):
        return "land cover", "their type"
    if by_type:
        return by_type, "their type"
    return (by_name, "their layer's name") if by_name else (_BY_GEOMETRY[dimension], "their shape")


def _named_by(text: str, dimension: int) -> str:
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower())
    stems = (stem for word in words for stem in (word, word[:-1], word[:-3] + "y"))
    families = (_FAMILIES[stem] for stem in stems if stem in _FAMILIES)
    fitting = [f for f in families if dimension in _TAGS.get(f, (LINE, AREA))]
    # "Park Street buildings" are buildings, and "building parcels" are not.
    return fitting[-1] if fitting else ""


def _refined(family: str, word: str, dimension: int, tags: Tags) -> Tags:
    """The tags of a family, made more exact by a type that OpenStreetMap knows."""
    if family == "place":
        return {"amenity": word or "place"} if word or "name" in tags else {}
    if family == "building" and word and word != "building":
        return {"building": word}
    if family in ("road", "path") and is_way({"highway": word}):
        return {"highway": word}
    if family == "land cover":
        return _cover(word)
    if family == "water" and dimension == LINE and word in land.LINE_KINDS["waterway"]:
        return {"waterway": word}
    return _TAGS.get(family, {}).get(dimension, {})


def _cover(word: str) -> Tags:
    return next(({key: word} for key, kinds in land.AREA_KINDS.items() if word in kinds), {})
