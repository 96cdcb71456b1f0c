"""Makes objects of a map's benches and phones, so that people walk round them."""

import math
from dataclasses import replace

import numpy as np
import shapely
from shapely import Point
from shapely.geometry.base import BaseGeometry

from townsfolk.city_db.edits.footprints import footprint, standing_points, with_berth
from townsfolk.city_db.edits.ground import Ground
from townsfolk.city_db.edits.models import built_in
from townsfolk.city_db.model import CityModel, Place
from townsfolk.city_db.view.survey import Survey
from townsfolk.geometry.cutting import Footprint, cut

KINDS = ("bench", "phone")
WINDOW = 3.5  # m round a piece of furniture, within which every passage must stay open
PASSAGES = (0.1, 0.5, 0.9)  # m; the widths that are checked
_MARGIN = 0.1  # m from an entry to any wall


def furnish(model: CityModel) -> CityModel:
    """Each faces the nearest way, as it is drawn. One that would block a way stays a mere point."""
    found = [
        (place, kind)
        for place in model.places
        for kind in KINDS
        if kind in place.kinds[:1] and isinstance(place.shape, Point) and place.level == 0
    ]
    if model.scenery or not found:  # a 3D scene has shapes of its own
        return model
    points = shapely.get_coordinates([place.shape for place, _ in found])
    towards = Survey(model).ways(0).nearest(points)[0][:, :2] - points
    doors = np.reshape([(e.x, e.y) for p in model.places for e in p.entries], (-1, 2))
    ground, made = Ground(model), dict[str, Place]()
    for (place, kind), (east, north) in zip(found, towards.tolist(), strict=True):
        near = doors[np.abs(doors - place.shape.coords[0]).max(axis=1) < WINDOW].tolist()
        for entry in place.entries:
            near = [door for door in near if door != [entry.x, entry.y]]
        if thing := _object(ground, place, kind, math.atan2(north, east), [*made.values()], near):
            made[place.id] = thing
            doors = np.append(doors, [(thing.entries[0].x, thing.entries[0].y)], axis=0)
    return replace(
        model,
        places=tuple(made.get(place.id, place) for place in model.places),
        mesh=cut(model.mesh, [Footprint(with_berth(place.shape)) for place in made.values()]),
    )


def _object(
    ground: Ground,
    place: Place,
    kind: str,
    heading: float,
    others: list[Place],
    doors: list[list[float]],
) -> Place | None:
    point, outline = place.shape.centroid, built_in(kind).outline
    own_shape, mesh = footprint(outline, point, heading), ground.model.mesh
    shape = with_berth(own_shape)
    triangles = ground.triangles_near(point, 0, WINDOW)
    corners = mesh.vertices[mesh.triangles[triangles]]
    if not len(corners) or not place.entries or np.ptp(corners[..., 2]) > 0.001:
        return None
    before = ground.free(point, 0, WINDOW, others).intersection(point.buffer(WINDOW))
    after = before.difference(shape)
    if any(shape.dwithin(Point(door), _MARGIN) for door in doors) or _blocks(before, after):
        return None
    # Its entry stays on the ground from which it was reached, not one beyond a fence.
    old = Point(place.entries[0].x, place.entries[0].y)
    reached = shapely.union_all([it for it in shapely.get_parts(before) if it.dwithin(old, 0.01)])
    room = reached.difference(shape).buffer(-_MARGIN)
    front, *sides = standing_points(outline, point, heading)
    stand = next((it for it in (front, old, *sides) if room.contains(it)), None)
    if stand is None and shape.dwithin(old, _MARGIN):
        return None
    stand = stand or old
    under = triangles[shapely.distance(point, shapely.polygons(corners[..., :2])).argmin()]
    env, z = ground.model.envs[mesh.envs[under]].id, float(corners[0, 0, 2])
    own = {"object": True, "furniture": kind, "env": env, "heading": heading, "z": z}
    return replace(
        place,
        shape=own_shape,
        entries=(replace(place.entries[0], x=stand.x, y=stand.y),),
        properties={**place.properties, **own},
    )


def _blocks(before: BaseGeometry, after: BaseGeometry) -> bool:
    """Whether some ground that was in one piece, for somebody of some width, now is not."""
    if before.area - after.area < 1e-6:
        return False
    for width in PASSAGES:
        rest = shapely.get_parts(after.buffer(-width / 2, quad_segs=2))
        for part in shapely.get_parts(before.buffer(-width / 2, quad_segs=2)):
            if shapely.intersects(part, rest).sum() > 1:
                return True
    return False
