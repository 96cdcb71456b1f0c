"""The properties of a feature, under the names that OpenStreetMap has for them."""

import re
from collections.abc import Sequence
from typing import Any

from townsfolk.city_db.osm.elements import Tags

# The first that a feature has counts. Case, spaces and underscores do not.
ALIASES = {
    "name": "name title label nom naam nombre nome streetname roadname buildingname fullname",
    "height": "height heightm heightroof buildingheight bldgheight measuredheight renderheight "
    "hauteur hoehe höhe hoogte altura altezza heightwall",
    "min_height": "minheight baseheight renderminheight",
    "building:levels": "buildinglevels levels floors numfloors storeys stories nblev nbetages",
    "width": "width widthm roadwidth largeur breite breedte ancho",
    "lanes": "lanes numlanes nblanes",
    "layer": "zindex zlevel",
    "addr:street": "addrstreet",
    "addr:housenumber": "addrhousenumber housenumber",
    "addr:full": "address adresse fulladdress",
    "type": "fclass class type kind category subtype roadtype buildingtype function use usage",
}
_ID_KEYS = ("@id", "id", "osm_id", "fid", "objectid", "gid")
_NOTHING = ("", "null", "nan", "n/a")
_FLAGS = ("building", "bridge", "tunnel", "oneway", "area", "sidewalk")
_FLAG_VALUES = {
    **dict.fromkeys(("1", "t", "y", "true"), "yes"),
    **dict.fromkeys(("0", "f", "n", "false"), "no"),
    "one": "right",
    "two": "both",
}
_GAP = re.compile(r"[\s\x00-\x1f\ud800-\udfff]+")  # with what JSON allows and no store takes
_PAIR = re.compile(r'"([^"]*)"=>"((?:[^"\\]|\\.)*)"')  # in the `other_tags` that GDAL writes


def tags_of(feature: dict[str, Any]) -> dict[str, str]:
    """The plain properties as text, with keys in lower case. `@id` is the feature's own id."""
    given = feature.get("properties")
    given = dict(given) if isinstance(given, dict) else {}
    if isinstance(given.get("tags"), dict):
        given = given.pop("tags") | {"id": given.get("id")}
    if isinstance(given.get("names"), dict):
        given.setdefault("name", given["names"].get("primary"))
    given |= dict(_PAIR.findall(str(given.pop("other_tags", ""))))
    if feature.get("id") is not None:
        given["@id"] = feature["id"]
    tags = {key.strip().lower(): text for key, value in given.items() if (text := _text(value))}
    squeezed = {re.sub(r"[\W_]", "", key): value for key, value in tags.items()}
    for key, aliases in ALIASES.items():
        if value := next((squeezed[a] for a in aliases.split() if a in squeezed), ""):
            tags[key] = value if key == "type" else tags.get(key, value)
    for key in tags.keys() & _FLAGS:
        tags[key] = _FLAG_VALUES.get(tags[key].lower(), tags[key].lower())
    return tags


def id_key(rows: Sequence[Tags]) -> str:
    """The property that tells all features apart, or else the likeliest to be an id."""
    keys = dict.fromkeys(key for row in rows for key in row)
    likely = [key for key in _ID_KEYS if key in keys]
    likely += [key for key in keys if key.startswith("id_") or key.endswith("_id")]
    unique = (key for key in likely if len({row.get(key) for row in rows}) == len(rows))
    return next(unique, likely[0] if likely and likely[0] in _ID_KEYS else "")


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = _GAP.sub(" ", str(value)).strip() if isinstance(value, str | int | float) else ""
    return "" if text.lower() in _NOTHING else text
