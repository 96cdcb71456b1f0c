"""Gives bridges and tunnels their heights.

Each level has a height of its own. From each seam a ramp leads towards it, so a short bridge stays
low. The ground is flat.

Invariant: the two levels at a seam have the same height along it.
"""

import numpy as np
import shapely
from shapely import STRtree

from townsfolk.city_db.model import Feature
from townsfolk.city_db.passes.draft import Draft
from townsfolk.city_db.passes.ramps import RAMP_SLOPE
from townsfolk.city_db.passes.shapes import Vector, points_at
from townsfolk.city_db.passes.sketch import Line
from townsfolk.city_db.passes.triangulate import ON_SEAM, RAMP_STEP

LEVEL_HEIGHT = 4.5  # m from one level to the next


class Heights:
    """The height of any point of any level."""

    def __init__(self, draft: Draft) -> None:
        # A seam takes its height from the level nearer to the ground, and imposes it on the other.
        self._pins: dict[int, tuple[STRtree, Vector, Vector]] = {}
        every = draft.seams + draft.road_seams
        pairs = [sorted((s.behind, s.ahead), key=_from_the_ground) for s in every]
        for level in sorted({upper for _, upper in pairs}, key=_from_the_ground):
            seams = [(s, p[0]) for s, p in zip(every, pairs, strict=True) if p[1] == level]
            heights = [
                self.at(low, shapely.get_coordinates(s.shape.centroid))[0] for s, low in seams
            ]
            self._pins[level] = (
                STRtree([seam.shape for seam, _ in seams]),
                np.array(heights),
                np.array([seam.slope for seam, _ in seams]),
            )

    def at(self, level: int, points: Vector) -> Vector:
        """The heights in metres of (N, 2) points."""
        heights = np.full(len(points), level * LEVEL_HEIGHT)
        if level not in self._pins:
            return heights
        tree, pinned, slopes = self._pins[level]
        spots = points_at(points)
        reach = np.abs(pinned - level * LEVEL_HEIGHT).max() / RAMP_SLOPE
        spot, seam = tree.query(spots, "dwithin", reach)
        run = np.maximum(shapely.distance(spots[spot], tree.geometries[seam]) - ON_SEAM, 0)
        np.minimum.at(heights, spot, pinned[seam] + run * slopes[seam])
        np.maximum.at(heights, spot, pinned[seam] - run * slopes[seam])
        return heights


def _from_the_ground(level: int) -> tuple[int, int]:
    return abs(level), -level


def raise_levels(draft: Draft) -> None:
    """Lift the mesh's vertices, and add the centre lines with their heights as `way` features."""
    heights, mesh = Heights(draft), draft.mesh
    assert mesh is not None
    for level in np.unique(mesh.levels[mesh.levels != 0]):
        used = np.unique(mesh.triangles[mesh.levels == level])
        mesh.vertices[used, 2] = heights.at(int(level), mesh.vertices[used, :2])
    _weld_seams(draft)
    lines = [line for line in draft.sketch.lines if line.profile.kind != "square"]
    draft.sketch.features += [_way(line, heights) for line in lines]
    raised = {line.source for line in lines if line.level}
    draft.sketch.inferred["heights of bridges and tunnels"] += len(raised)


def _weld_seams(draft: Draft) -> None:
    """Where ramps disagree, the level nearer to the ground decides."""
    mesh = draft.mesh
    assert mesh is not None
    beyond = np.where(mesh.neighbours < 0, mesh.levels[:, None], mesh.levels[mesh.neighbours])
    edges = zip(*np.nonzero(beyond != mesh.levels[:, None]), strict=True)
    for triangle, side in sorted(edges, key=lambda edge: _from_the_ground(mesh.levels[edge[0]])):
        theirs = mesh.triangles[mesh.neighbours[triangle, side]]
        for vertex in mesh.triangles[triangle, [side, (side + 1) % 3]]:
            same = (mesh.vertices[theirs, :2] == mesh.vertices[vertex, :2]).all(axis=1)
            mesh.vertices[theirs[same], 2] = mesh.vertices[vertex, 2]


def _way(line: Line, heights: Heights) -> Feature:
    profile, shape = line.profile, line.shape
    if line.level:
        points = shapely.get_coordinates(shapely.segmentize(shape, RAMP_STEP))
        shape = shapely.LineString(np.column_stack([points, heights.at(line.level, points)]))
    properties = {
        **profile.properties,
        "kind": profile.kind,
        "name": profile.name,
        "nodes": [_end_id(line, 0), _end_id(line, -1)],
        "width": round(profile.width, 2),
        "sides": [name for name in ("left", "right") if getattr(profile, name)],
        "oneway": profile.oneway,
        "mobiles": sorted(profile.mobiles),
    }
    return Feature(
        id=f"way/{line.id}", kind="way", level=line.level, shape=shape, properties=properties
    )


def _end_id(line: Line, end: int) -> str:
    if line.nodes[end] is not None:
        return f"n{line.nodes[end]}"
    x, y = line.shape.coords[end]
    return f"{x:.2f},{y:.2f}"
