"""The ground that an object takes."""

import math
from collections.abc import Iterator, Sequence

import shapely
from shapely import Point, Polygon, affinity
from shapely.geometry.base import BaseGeometry

from townsfolk.city_db.model import Place

Outline = Sequence[tuple[float, float]]  # m ahead and to the left of an object's middle

STANDING_ROOM = 0.5  # m from an object to its entry
BERTH = 0.15  # m cut out round an object, so that no shoulder brushes through it
NARROWEST_GAP = 0.35  # m; nobody squeezes between that cut and a wall that is nearer


def is_object(place: Place) -> bool:
    return bool(place.properties.get("object"))


def is_placed(place: Place) -> bool:
    """Whether it is an object that an edit has put where it is."""
    return is_object(place) and "model" in place.properties


def pose_of(place: Place) -> tuple[tuple[float, float, float], float]:
    """The middle of a place, and its heading. Without one of its own, it faces its entry."""
    middle, entry = place.shape.centroid, next(iter(place.entries), None)
    z = place.properties.get("z", entry.z if entry else 0.0)
    towards = math.atan2(entry.y - middle.y, entry.x - middle.x) if entry else 0.0
    return (middle.x, middle.y, z), place.properties.get("heading", towards)


def footprint(outline: Outline, point: Point, heading: float) -> Polygon:
    turned = affinity.rotate(Polygon(outline), heading, origin=(0, 0), use_radians=True)
    return affinity.translate(turned, point.x, point.y)


def outline_of(place: Place) -> Outline:
    middle, heading = place.shape.centroid, place.properties.get("heading", 0.0)
    centred = affinity.translate(place.shape.convex_hull, -middle.x, -middle.y)
    turned = affinity.rotate(centred, -heading, origin=(0, 0), use_radians=True)
    return [(x, y) for x, y in shapely.get_coordinates(turned).tolist()]


def standing_points(outline: Outline, point: Point, heading: float) -> Iterator[Point]:
    """Where someone might stand to use an object: in front, to either side, and behind."""
    for quarters in (0, 1, -1, 2):
        side = quarters * math.pi / 2
        reach = STANDING_ROOM + max(x * math.cos(side) + y * math.sin(side) for x, y in outline)
        yield Point(
            point.x + reach * math.cos(heading + side), point.y + reach * math.sin(heading + side)
        )


def with_berth(shape: BaseGeometry) -> BaseGeometry:
    return shape.buffer(BERTH, join_style="mitre", mitre_limit=2)


def with_gaps(shape: BaseGeometry, free: BaseGeometry) -> BaseGeometry:
    """A footprint, and the gaps beside it that are too narrow for a person."""
    half = NARROWEST_GAP / 2
    rest = shapely.intersection(free, shape.buffer(4 * NARROWEST_GAP)).difference(shape)
    roomy = rest.buffer(-half, join_style="mitre").buffer(half + 0.005, join_style="mitre")
    narrow = rest.difference(roomy).intersection(shape.buffer(NARROWEST_GAP, join_style="mitre"))
    gaps = [
        part.buffer(0.005, join_style="mitre")
        for part in shapely.get_parts(narrow)
        if part.area > 1e-4 and part.dwithin(shape, 0.001)
    ]
    return shapely.union_all([shape, *gaps]).simplify(0.001)
