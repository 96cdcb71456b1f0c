"""Finds where people can walk in a site, and cuts that into the leaves of the ENV tree."""

import math
from typing import NamedTuple

import numpy as np
import shapely
from shapely import MultiPolygon, Polygon
from shapely.geometry.base import BaseGeometry

from townsfolk.city_db.scene.floors import (
    FINE,
    HEAD_ROOM,
    MAX_SLOPE,
    STEP_HEIGHT,
    Floors,
    Grid,
    find_floors,
)
from townsfolk.city_db.scene.labels import Role
from townsfolk.city_db.scene.ledges import HIGHEST_LEDGE, steps_at_ledges
from townsfolk.city_db.scene.outlines import leaf_shapes, trace_mesh
from townsfolk.city_db.scene.parts import Part, facing
from townsfolk.city_db.scene.relief import find_levels, find_rises, worth_keeping
from townsfolk.city_db.scene.site import Site
from townsfolk.geometry.compiled import Flags, Floats, Indices
from townsfolk.geometry.mesh import Mesh
from townsfolk.protocols.errors import TownsfolkError

SILL = 0.15  # m that a door's threshold reaches to each side, to span the wall
SILL_DROP = 0.05  # m below its door, so that a real floor comes first
OUTSKIRTS = 25.0  # m of bare ground that are kept round a scene on a vast plane
# If cells are larger than so many metres, this share of all that is built may be left out on each
# side, provided that it makes them smaller by this factor.
CROPS = ((FINE, 0.0, 1.1), (5 * FINE, 0.02, 1.5))


class Leaf(NamedTuple):
    """A walkable surface of one kind on one level."""

    number: int  # in the mesh's `envs`
    part: Part  # whose floor it is
    kind: str
    is_labelled: bool  # the kind is that of the part's label
    level: int
    roofed: bool
    shape: Polygon | MultiPolygon


def find_walkable(site: Site) -> tuple[Mesh, list[Leaf]]:
    parts, found = site.layout.parts, site.model.found
    is_surface = np.array([site.is_surface(part) for part in parts])
    floors, owners = _floors(site, is_surface)
    stepped = find_rises(floors)[1]
    levels = find_levels(floors, stepped)
    stepped &= np.array([part.label.kind != found.steps for part in parts])[owners]
    leaves = floors.patches(owners, levels, stepped)
    samples = np.unique(leaves, return_index=True)[1]
    roofed = np.bincount(leaves, floors.roofed) > np.bincount(leaves) / 2
    usual = np.where(roofed, found.indoors, found.outdoors).tolist()
    labelled = (is_surface[owners] & ~stepped)[samples].tolist()
    kinds = [
        parts[owners[cell]].label.kind if has_label else found.steps if stepped[cell] else kind
        for cell, has_label, kind in zip(samples, labelled, usual, strict=True)
    ]
    kept = np.array([site.is_open(kind) for kind in kinds])[leaves]
    floors = _some(site, floors.only(kept))
    mesh = trace_mesh(floors, leaves[kept], levels[kept], find_rises(floors)[0])
    return mesh, [
        Leaf(
            n, parts[owners[cell]], kinds[n], labelled[n], int(levels[cell]), bool(roofed[n]), shape
        )
        for n, shape in leaf_shapes(mesh).items()
        for cell in [samples[n]]
    ]


def _floors(site: Site, is_surface: Flags) -> tuple[Floors, Indices]:
    """The cells that people may use, and the part that each counts to."""
    corners, is_floor, zones = _triangles(site, is_surface)
    parts = site.layout.parts
    is_closed = np.array([site.is_surface(p) and not site.is_open(p.label.kind) for p in parts])
    grid = _grid(site, corners, is_floor & ~is_surface[zones])
    floors = _some(site, find_floors(corners, is_floor, is_closed[zones], grid))
    treads, tops = steps_at_ledges(floors)
    if len(treads):
        corners, zones = np.concatenate([corners, treads]), np.append(zones, zones[tops])
        floors = find_floors(corners, np.append(is_floor, is_floor[tops]), is_closed[zones], grid)
    labelled = np.where(is_surface[zones], zones, 0)[floors.triangles]
    floors = _some(site, floors.only(worth_keeping(floors, labelled)))
    if floors.triangles.max() >= len(corners) - len(treads):
        site.notes.append(
            f"Steps were inferred where a ledge of up to {HIGHEST_LEDGE} m parts two large floors."
        )
    return floors, _with_doors(site, floors, zones[floors.triangles])


def _some(site: Site, floors: Floors) -> Floors:
    if not len(floors):
        size = " by ".join(f"{side:.3g}" for side in np.ptp(site.layout.corners, axis=(0, 1)))
        raise TownsfolkError(
            f"{site.name} has no floor that people may use: none under "
            f"{math.degrees(MAX_SLOPE):.0f} degrees of slope with {HEAD_ROOM} m of head room. "
            f"It measures {size} m. Give it a floor, or build with --scale METRES or --up z."
        )
    return floors


def _triangles(site: Site, is_surface: Flags) -> tuple[Floats, Flags, Indices]:
    """All that is in the way, which of it is floor, and the part that each floor counts to."""
    layout = site.layout
    pieces = layout.pieces
    solid = layout.per_triangle(
        [p.solid and not p.part.inside(Role.DECOR) and not site.in_door(p.part) for p in pieces]
    )
    is_object = layout.per_triangle([piece.part.inside(Role.OBJECT) for piece in pieces])[solid]
    zones = layout.per_triangle([site.zone(piece.part).number for piece in pieces])[solid]
    corners = layout.corners[solid]
    normals = facing(corners)
    is_flat = np.abs(normals[:, 2]) > math.cos(MAX_SLOPE) * np.linalg.norm(normals, axis=1)
    raised = corners[is_object] + (0, 0, 1.1 * STEP_HEIGHT)  # nobody steps over even a low object
    groups = [(corners, is_flat & ~is_object, zones), (raised, False, 0)]
    groups += [
        (_sill(site, door), True, door.number) for door in filter(site.is_door, layout.parts)
    ]
    corners, is_floor, zones = (
        np.concatenate([g[0] if n == 0 else np.broadcast_to(g[n], len(g[0])) for g in groups])
        for n in range(3)
    )
    # Of two floors in one plane the later wins, and that should be the one with a label.
    order = np.argsort(is_surface[zones], kind="stable")
    return corners[order], is_floor[order], zones[order].astype(np.int32)


def _doorway(site: Site, door: Part) -> tuple[BaseGeometry, float]:
    points, box = site.layout.points(door), shapely.oriented_envelope(site.layout.hull(door))
    return box.buffer(SILL, cap_style="square", join_style="mitre"), float(points[:, 2].min())


def _sill(site: Site, door: Part) -> Floats:
    outline, foot = _doorway(site, door)
    triangles = shapely.force_3d(shapely.constrained_delaunay_triangles(outline), foot - SILL_DROP)
    return shapely.get_coordinates(triangles, include_z=True).reshape(-1, 4, 3)[:, :3]


def _with_doors(site: Site, floors: Floors, owners: Indices) -> Indices:
    """Give each door the floor beneath it, which parts the rooms on its two sides."""
    for door in filter(site.is_door, site.layout.parts):
        outline, foot = _doorway(site, door)
        cells = floors.within(outline)
        owners[cells[np.abs(floors.heights[cells] - foot) <= STEP_HEIGHT]] = door.number
    return owners


def _grid(site: Site, corners: Floats, is_bare: Flags) -> Grid:
    """A grid over all floors, unless vast outskirts would make it too coarse for the rest."""
    plan = corners[..., :2] if len(corners) else np.zeros((1, 3, 2))
    low, high = plan.min(axis=(0, 1)), plan.max(axis=(0, 1))
    whole = grid = Grid.over(low, high, corners)
    for coarsest, share, gain in CROPS if not is_bare.all() else ():
        first, last = np.quantile(plan[~is_bare].reshape(-1, 2), [share, 1 - share], axis=0)
        closer = Grid.over(
            np.maximum(low, first - OUTSKIRTS), np.minimum(high, last + OUTSKIRTS), corners
        )
        if grid.cell > coarsest and closer.cell * gain < grid.cell:
            grid = closer
    if grid is not whole:
        site.notes.append(f"People can walk up to {OUTSKIRTS:.0f} m beyond the built-up part.")
    if grid.cell > FINE:
        site.notes.append(
            f"The scene is so large that floors were found on a grid of {grid.cell:.2f} m: "
            f"passages under {4 * grid.cell:.1f} m may be closed. Build interiors on their own."
        )
    return grid
