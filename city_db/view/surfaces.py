"""The areas of a town view: land cover and paving on the ground, and the decks above it."""

from collections.abc import Iterator

import numpy as np
import shapely
from shapely import GeometryType

from townsfolk.city_db.model import Env
from townsfolk.city_db.view.format import Layer, pack_arrays, pack_polygons
from townsfolk.city_db.view.survey import (
    PAVED,
    TOLERANCE,
    Floats,
    Shaped,
    Survey,
    degrees_of,
    simple_parts,
)

COVER = ("green", "wood", "water")
YARD_FROM = 700.0  # m² of footprint
YARD_WIDTH = 22.0  # m
YARD_NEIGHBOURS = 3  # other big buildings close by
DECK_STEP = 4.0  # m between the points of a road deck's edge, so that it follows a ramp
MOUTH_DEPTH = -2.0  # m down to which the way into a tunnel shows from above


def surfaces(survey: Survey) -> list[Layer]:
    """All areas, in the order in which those on the ground are painted over each other."""
    layers = [
        _yards(survey),
        *(_flat(kind, [*survey.features(kind), *survey.envs(kind)]) for kind in COVER),
        _tunnel_mouths(survey),
        *(_flat(kind, _on_ground(survey.envs(kind))) for kind in PAVED if kind != "crossing"),
        *_crossings(survey),
        *_walking_decks(survey),
        *_road_decks(survey),
    ]
    return [layer for layer in layers if layer.shapes.parts]


def _yards(survey: Survey) -> Layer:
    """Where the map is silent, the land among big buildings is more likely paved than grown."""
    footprints, _ = simple_parts(survey.buildings, GeometryType.POLYGON)
    big = shapely.convex_hull(footprints[shapely.area(footprints) > YARD_FROM])
    near, _ = shapely.STRtree(big).query(big, predicate="dwithin", distance=2 * YARD_WIDTH)
    central = big[np.bincount(near, minlength=len(big)) > YARD_NEIGHBOURS]
    yards = shapely.buffer(shapely.simplify(central, 2), YARD_WIDTH, quad_segs=2)
    return Layer(kind="yard", shapes=pack_polygons(yards))


def _on_ground(envs: list[Env]) -> list[Shaped]:
    return [env for env in envs if env.level == 0]


def _flat(kind: str, things: list[Shaped]) -> Layer:
    polygons, _ = simple_parts(things, GeometryType.POLYGON)
    return Layer(kind=kind, shapes=pack_polygons(shapely.simplify(polygons, TOLERANCE)))


def _crossings(survey: Survey) -> Iterator[Layer]:
    """Crossings with the heading of their road. Only a marked one is shown as a zebra."""
    crossings = survey.envs("crossing")
    for kind, marked in (("crossing", True), ("unmarked crossing", False)):
        chosen = [env for env in crossings if env.properties.get("marked", False) == marked]
        polygons, _ = simple_parts(_on_ground(chosen), GeometryType.POLYGON)
        _, along = survey.road_segments.nearest(shapely.get_coordinates(shapely.centroid(polygons)))
        yield Layer(kind=kind, shapes=pack_polygons(polygons), headings=degrees_of(along))


def _tunnel_mouths(survey: Survey) -> Layer:
    mesh = survey.model.mesh
    corners = mesh.vertices[mesh.triangles[mesh.levels < 0]]
    shallow = corners[corners[:, :, 2].min(axis=1) > MOUTH_DEPTH]
    return Layer(kind="tunnel", shapes=pack_arrays(shallow * [1, 1, 0]))


def _walking_decks(survey: Survey) -> Iterator[Layer]:
    """Above the ground the walking mesh itself is drawn, so that feet meet what they walk on."""
    mesh = survey.model.mesh
    raised = mesh.levels > 0
    corners, kinds = mesh.vertices[mesh.triangles[raised]], survey.env_kinds[mesh.envs[raised]]
    for kind in PAVED:
        yield Layer(kind=f"{kind} deck", shapes=pack_arrays(corners[kinds == kind]))


def _road_decks(survey: Survey) -> Iterator[Layer]:
    mesh = survey.model.mesh
    walked = {survey.model.envs[index].id for index in np.unique(mesh.envs[mesh.levels > 0])}
    decks = [env for env in survey.carriageways if env.level > 0 and env.id not in walked]
    for level in sorted({env.level for env in decks}):
        corners = _triangles([env for env in decks if env.level == level])
        on_way, _ = survey.ways(level).nearest(corners)
        draped = np.column_stack([corners, on_way[:, 2]]).reshape(-1, 3, 3)
        yield Layer(kind="carriageway deck", shapes=pack_arrays(draped))


def _triangles(envs: list[Env]) -> Floats:
    """The (3 n, 2) corners of small triangles that cover the ENVs."""
    polygons, _ = simple_parts(envs, GeometryType.POLYGON)
    fine = shapely.segmentize(polygons, DECK_STEP)
    triangles = shapely.orient_polygons(shapely.constrained_delaunay_triangles(fine))
    return shapely.get_coordinates(triangles).reshape(-1, 4, 2)[:, :3].reshape(-1, 2)
