"""The things of a town view that stand at a point: trees, street furniture and doors."""

import numpy as np
import shapely
from shapely import GeometryType, STRtree

from townsfolk.city_db.view.format import Layer, pack_arrays
from townsfolk.city_db.view.survey import (
    PAVED,
    Floats,
    Segments,
    Survey,
    degrees_of,
    simple_parts,
)

FURNITURE = ("bench", "phone", "bus stop", "fountain")
WOOD_SPACING = 9.0  # m between the trees of a wood
MOST_WOOD_TREES = 6000  # larger woods are planted more thinly
TREE_CLEARANCE = 1.5  # m from a planted tree to paving, water or a wall
DOOR_REACH = 1.5  # m from an entry to the wall that shows its door


def props(survey: Survey) -> list[Layer]:
    trees = np.concatenate([_mapped(survey, "tree"), _wood_trees(survey)])
    layers = [
        Layer(kind="tree", shapes=pack_arrays(np.pad(trees, ((0, 0), (0, 1)))[:, None])),
        _facing_way(survey, "lamp", _mapped(survey, "lamp")),
        *(_facing_way(survey, kind, _furniture(survey, kind)) for kind in FURNITURE),
        _doors(survey),
    ]
    return [layer for layer in layers if layer.shapes.parts]


def _mapped(survey: Survey, kind: str) -> Floats:
    return shapely.get_coordinates([each.shape for each in survey.features(kind) if not each.level])


def _furniture(survey: Survey, kind: str) -> Floats:
    shapes = [p.shape for p in survey.model.places if kind in p.kinds and p.level == 0]
    return shapely.get_coordinates(shapely.centroid(np.array(shapes, object)))


def _facing_way(survey: Survey, kind: str, points: Floats) -> Layer:
    on_way, _ = survey.ways(0).nearest(points)
    grounded = np.pad(points, ((0, 0), (0, 1)))
    headings = degrees_of(on_way - grounded)
    return Layer(kind=kind, shapes=pack_arrays(grounded[:, None]), headings=headings)


def _wood_trees(survey: Survey) -> Floats:
    """Trees scattered over the woods, the same ones each time, clear of paths and houses."""
    woods, _ = simple_parts(survey.features("wood"), GeometryType.POLYGON)
    area_each = max(WOOD_SPACING**2, shapely.area(woods).sum() / MOST_WOOD_TREES)
    random = np.random.default_rng(0)
    scattered = [np.empty((0, 2))]
    for wood in woods:
        count = min(round(wood.envelope.area / area_each), 10 * MOST_WOOD_TREES)
        tries = random.uniform(wood.bounds[:2], wood.bounds[2:], (count, 2))
        scattered.append(tries[shapely.contains_xy(wood, tries)])
    points = np.concatenate(scattered)
    taken = [env.shape for kind in (*PAVED, "building", "water") for env in survey.envs(kind)]
    _, in_the_way = STRtree(np.asarray(shapely.points(points))).query(
        np.array(taken, object), predicate="dwithin", distance=TREE_CLEARANCE
    )
    return np.delete(points, in_the_way, axis=0)


def _doors(survey: Survey) -> Layer:
    """A door, facing outwards, in the wall by each entry to a place."""
    entries = {(e.x, e.y) for place in survey.model.places for e in place.entries if e.level == 0}
    points = np.array(sorted(entries)).reshape(-1, 2)
    standing = [env for env in survey.buildings if not env.properties.get("min_height")]
    footprints, _ = simple_parts(standing, GeometryType.POLYGON)
    at, by = STRtree(footprints).query(
        np.asarray(shapely.points(points)), predicate="dwithin", distance=DOOR_REACH
    )
    walls = Segments(shapely.get_rings(shapely.orient_polygons(footprints[np.unique(by)])))
    doors, along = walls.nearest(points[np.unique(at)])
    outwards = along[:, 1::-1] * [1, -1]
    return Layer(kind="door", shapes=pack_arrays(doors[:, None]), headings=degrees_of(outwards))
