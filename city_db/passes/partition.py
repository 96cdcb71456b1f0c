"""Gives each point of each level to the uppermost coat on it, which makes the leaf ENVs.

Invariant: the leaves of a level do not overlap, neighbours share their corners, and on the ground
they cover the extent.
"""

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import shapely
from shapely import MultiPolygon, STRtree
from shapely.geometry.base import BaseGeometry

from townsfolk.city_db.model import PEDESTRIAN, Env
from townsfolk.city_db.passes.draft import ONLY_ON_TRAFFIC, Coat, Draft, Rank
from townsfolk.city_db.passes.overlay import NO_LABEL, Overlay
from townsfolk.city_db.passes.shapes import Numbers, Shapes, array_of
from townsfolk.city_db.passes.threads import in_parallel

SIMPLIFY = 0.03  # m; takes out the corners that hidden coats leave on straight edges

_OPENERS = (Rank.DOOR_PATH, Rank.DOOR_CROSSING)  # laid knowing what is closed
_BATCH = 500  # shapes for a thread at a time
_WHOLE = ("building", "water", "carriageway")


class Survey(NamedTuple):
    """One level as the coats stand, without telling the ENVs apart."""

    walkable: Shapes  # polygons
    bare: Shapes  # the faces that no coat has claimed


def partition(draft: Draft) -> None:
    """Turn the coats into leaves."""
    draft.leaves = []
    for level, coats in _by_level(draft, draft.coats).items():
        draft.leaves += _leaves(*_overlaid(coats, draft.closed[level]), coats)


def survey(draft: Draft) -> dict[int, Survey]:
    """What a partition would leave to pedestrians on each level, at half its cost."""
    walkable = STRtree([coat.shape for coat in draft.coats if PEDESTRIAN in coat.env.mobiles])
    touching = np.unique(walkable.query(array_of(coat.shape for coat in draft.coats))[0])
    relevant = [draft.coats[n] for n in touching if draft.coats[n].rank != Rank.OVERHEAD]
    surveys = {}
    for level, coats in _by_level(draft, relevant).items():
        overlay, owners = _overlaid(coats, draft.closed[level])
        is_open = np.isin(owners, [n for n, c in enumerate(coats) if PEDESTRIAN in c.env.mobiles])
        is_bare = np.isin(owners, [n for n, c in enumerate(coats) if c.rank == Rank.GROUND])
        labels = np.select([is_open, is_bare], [0, 1 + np.arange(len(owners))], NO_LABEL)
        shapes, labels = overlay.regions(labels)
        surveys[level] = Survey(shapes[labels == 0], shapes[labels > 0])
    return surveys


def _by_level(draft: Draft, coats: list[Coat]) -> dict[int, list[Coat]]:
    ground = Coat(Rank.GROUND, Env(id="ground", kind="ground", shape=draft.extent))
    by_level = defaultdict(list)
    for coat in sorted([*coats, ground], key=lambda coat: (coat.level, coat.rank)):
        by_level[coat.level].append(coat)
    return by_level


def _overlaid(coats: list[Coat], closed: list[BaseGeometry]) -> tuple[Overlay, Numbers]:
    """The overlay of a level, and for each face the number of the uppermost coat on it."""
    shapes = array_of([*(coat.shape for coat in coats), *closed])
    overlay = Overlay(array_of({id(shape): shape for shape in shapes}.values()))
    claim, face = _covered(shapes, overlay.spots)
    shut = np.isin(face, face[claim >= len(coats)])[is_coat := claim < len(coats)]
    coat, face = claim[is_coat], face[is_coat]
    ranks = np.array([coat.rank for coat in coats])[coat]
    on_traffic = np.isin(face, face[ranks == Rank.TRAFFIC])
    walkable = np.array([PEDESTRIAN in coat.env.mobiles for coat in coats])[coat]
    counts = (on_traffic | ~np.isin(ranks, ONLY_ON_TRAFFIC)) & (
        ~(walkable & shut) | np.isin(ranks, _OPENERS)
    )
    owners = np.full(len(overlay.spots), len(coats))
    np.minimum.at(owners, face[counts], coat[counts])
    return overlay, np.where(owners < len(coats), owners, NO_LABEL)


def _covered(shapes: Shapes, spots: Shapes) -> Numbers:
    """The (2, N) pairs of a shape and a spot in it."""
    tree = STRtree(spots)

    def query(rows: Numbers) -> Numbers:
        shape, spot = tree.query(shapes[rows], "intersects")
        return np.stack([rows[shape], spot])

    batches = np.array_split(np.arange(len(shapes)), len(shapes) // _BATCH + 1)
    return np.concatenate(in_parallel(query, batches), axis=1)


def _leaves(overlay: Overlay, owners: Numbers, coats: list[Coat]) -> list[Env]:
    """One leaf for each connected piece of a walkable ENV or of the ground, one for any other."""
    firsts: dict[str, int] = {}
    labels = np.full(len(coats) + 1, NO_LABEL)
    for number in np.unique(owners[owners != NO_LABEL]).tolist():
        labels[number] = firsts.setdefault(coats[number].env.id, number)
    shapes, labels = overlay.regions(labels[owners])
    if len(shapes):
        shapes = shapely.coverage_simplify(shapes, SIMPLIFY)
    pieces = defaultdict(list)
    for number in np.lexsort((-shapely.area(shapes), labels)).tolist():
        pieces[labels[number]].append(shapes[number])
    leaves = []
    for label, parts in pieces.items():
        env = coats[label].env
        if env.kind in _WHOLE and PEDESTRIAN not in env.mobiles:
            leaves.append(replace(env, shape=MultiPolygon(parts) if parts[1:] else parts[0]))
        else:
            leaves += [
                replace(env, id=_piece_id(env, part, count), shape=part)
                for count, part in enumerate(parts)
            ]
    return leaves


def _piece_id(env: Env, piece: BaseGeometry, count: int) -> str:
    """The ground comes from no mapped object, so its pieces are named after where they are."""
    if env.id == "ground":
        return f"ground/{spot_id(piece)}"
    return f"{env.id}.{count}" if count else env.id


def spot_id(shape: BaseGeometry) -> str:
    """An id that no shape has unless it overlaps this one: a point inside it."""
    x, y = shapely.get_coordinates(shapely.point_on_surface(shape))[0]
    return f"{x:.3f},{y:.3f}"
