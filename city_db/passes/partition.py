"""Gives each point of each level to the uppermost coat on it, which makes the leaf ENVs.

Invariant: the leaves of a level do not overlap, neighbours share their corners, and on the ground
they cover the extent.
"""

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely import STRtree
from shapely.geometry.base import BaseGeometry

from townsfolk.city_db.model import PEDESTRIAN, Env
from townsfolk.city_db.passes.draft import ONLY_ON_TRAFFIC, Coat, Draft, Rank
from townsfolk.city_db.passes.shapes import Shapes, array_of, polygons

GRID = 2.0**-7  # m, about 8 mm; corners snap to it, and as a power of two it is exact

SIMPLIFY = 0.03  # m; takes out the corners that hidden coats leave on straight edges

_OPENERS = (Rank.DOOR_PATH, Rank.DOOR_CROSSING)  # laid knowing what is closed
_WHOLE = ("building", "water", "carriageway")
_NONE = np.iinfo(np.int64).max


class Survey(NamedTuple):
    """One level as the coats stand, without telling the ENVs apart."""

    walkable: BaseGeometry
    bare: Shapes  # the faces that no coat has claimed


def partition(draft: Draft) -> None:
    """Turn the coats into leaves."""
    draft.leaves = []
    for level, coats in _by_level(draft, draft.coats).items():
        faces = _faces(coats, draft.closed[level])
        draft.leaves += _leaves(faces, _owners(faces, coats, draft.closed[level]), coats)


def survey(draft: Draft) -> dict[int, Survey]:
    """What a partition would leave to pedestrians on each level, at half its cost."""
    walkable = STRtree([coat.shape for coat in draft.coats if PEDESTRIAN in coat.env.mobiles])
    touching = np.unique(walkable.query(array_of(coat.shape for coat in draft.coats))[0])
    relevant = [draft.coats[n] for n in touching if draft.coats[n].rank != Rank.OVERHEAD]
    surveys = {}
    for level, coats in _by_level(draft, relevant).items():
        faces = _faces(coats, draft.closed[level])
        owners = _owners(faces, coats, draft.closed[level])
        open_coats = [n for n, coat in enumerate(coats) if PEDESTRIAN in coat.env.mobiles]
        bare_coats = [n for n, coat in enumerate(coats) if coat.rank == Rank.GROUND]
        surface = _merged(list(faces[np.isin(owners, open_coats)]))
        surveys[level] = Survey(surface, faces[np.isin(owners, bare_coats)])
    return surveys


def _by_level(draft: Draft, coats: list[Coat]) -> dict[int, list[Coat]]:
    ground = Coat(Rank.GROUND, Env(id="ground", kind="ground", shape=draft.extent))
    by_level = defaultdict(list)
    for coat in sorted([*coats, ground], key=lambda coat: (coat.level, coat.rank)):
        by_level[coat.level].append(coat)
    return by_level


def _faces(coats: list[Coat], closed: list[BaseGeometry]) -> Shapes:
    """The pieces into which the outlines of all coats cut the plane."""
    shapes = {id(coat.shape): coat.shape for coat in coats}
    rings = shapely.get_rings(shapely.get_parts([*shapes.values(), *closed]))
    noded = shapely.unary_union(shapely.multilinestrings(rings), grid_size=GRID)
    return shapely.get_parts(shapely.polygonize([noded]))


def _owners(faces: Shapes, coats: list[Coat], closed: list[BaseGeometry]) -> NDArray[np.int64]:
    """For each face, the number of the uppermost coat on it."""
    tree = STRtree(shapely.point_on_surface(faces))
    coat, face = tree.query(array_of(coat.shape for coat in coats), "intersects")
    ranks = np.array([coat.rank for coat in coats])[coat]
    on_traffic = np.isin(face, face[ranks == Rank.TRAFFIC])
    walkable = np.array([PEDESTRIAN in coat.env.mobiles for coat in coats])[coat]
    shut = np.isin(face, tree.query(array_of(closed), "intersects")[1])
    counts = (on_traffic | ~np.isin(ranks, ONLY_ON_TRAFFIC)) & (
        ~(walkable & shut) | np.isin(ranks, _OPENERS)
    )
    owners = np.full(len(faces), _NONE)
    np.minimum.at(owners, face[counts], coat[counts])
    return owners


def _leaves(faces: Shapes, owners: NDArray[np.int64], coats: list[Coat]) -> list[Env]:
    """One leaf for each connected piece of a walkable ENV or of the ground, one for any other."""
    envs: dict[str, Env] = {}
    members = defaultdict(list)
    for number in np.argsort(owners, kind="stable")[: np.count_nonzero(owners != _NONE)]:
        env = coats[owners[number]].env
        envs.setdefault(env.id, env)
        members[env.id].append(faces[number])
    shapes = array_of(_merged(parts) for parts in members.values())
    if len(shapes):
        shapes = shapely.coverage_simplify(shapes, SIMPLIFY)
    leaves = []
    for env, shape in zip(envs.values(), shapes, strict=True):
        if env.kind in _WHOLE and PEDESTRIAN not in env.mobiles:
            leaves.append(replace(env, shape=shape))
            continue
        parts = sorted(polygons(shape), key=lambda part: -part.area)
        leaves += [
            replace(env, id=_piece_id(env, part, count), shape=part)
            for count, part in enumerate(parts)
        ]
    return leaves


def _merged(faces: list[BaseGeometry]) -> BaseGeometry:
    if len(faces) < 2:
        return faces[0] if faces else shapely.Polygon()
    merged = shapely.coverage_union_all(faces)
    return merged if merged.is_valid else shapely.union_all(faces)


def _piece_id(env: Env, piece: BaseGeometry, count: int) -> str:
    """The ground comes from no mapped object, so its pieces are named after where they are."""
    if env.id == "ground":
        return f"ground/{spot_id(piece)}"
    return f"{env.id}.{count}" if count else env.id


def spot_id(shape: BaseGeometry) -> str:
    """An id that no shape has unless it overlaps this one: a point inside it."""
    x, y = shapely.get_coordinates(shapely.point_on_surface(shape))[0]
    return f"{x:.3f},{y:.3f}"
