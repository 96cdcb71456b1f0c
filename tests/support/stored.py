"""What the store's tests share: a small city with awkward values, and a way to compare cities."""

from dataclasses import fields, replace

import shapely
from shapely import LineString, Point, box

from support.towns import leaf, place, town
from townsfolk.city_db.model import Feature, Place, Report

AWKWARD = "Café \"'); DROP TABLE envs; --\t\\N\n劇場 %s :name 🎭"


def small_city(**changes):
    city = town(
        leaf("sidewalk", box(0, 0, 10, 2), name=AWKWARD, inferred=frozenset({"width", "height"})),
        leaf("crossing", box(4, 2, 7, 8)),
        leaf("path", box(0, 20, 3, 30), level=-1, z=-4.5),
        leaf("building", box(0, -9, 9, 0) - box(2, -5, 4, -3), walkable=False),
        places=[
            place("Theatre", "theatre", (1 / 3, 1.0), (5.0, 0.5), other_names=("Théâtre", AWKWARD)),
            Place(id="no entries", shape=Point(40, 40), properties={"b": [1e22, None], "a": {}}),
            place("", "phone", (1.0, 25.0), level=-1, z=-4.5),
        ],
    )
    features = (
        Feature(id="w1", kind="way", shape=LineString([(0, 0, 0), (0.1, 9, 5.5)])),
        Feature(id="n1", kind="tree", shape=Point(100, 200), properties={"height": 8.0}),
    )
    report = Report(found={"streets": 2, "buildings": 1}, skipped={"rings": 1}, notes=(AWKWARD,))
    return replace(city, **{"credit": "© Us", "features": features, "report": report, **changes})


def contents(city):
    """The city as values that are equal only if every bit and type is."""

    def exact(value):
        if isinstance(value, shapely.Geometry):
            return shapely.to_wkb(value, include_srid=True)
        return value if isinstance(value, frozenset) else repr(value)

    whole = {field.name: getattr(city, field.name) for field in fields(city)}
    for name in ("envs", "places", "features"):
        whole[name] = [[exact(getattr(it, f.name)) for f in fields(it)] for it in whole[name]]
    return whole | {"mesh": city.mesh.to_bytes()}
