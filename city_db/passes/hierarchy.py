"""Groups the leaves: into streets, junctions and parcels, those into blocks, blocks into quarters.

Invariant: every ENV but the city has a parent of the next rank up, which comes before it.
"""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import shapely
from shapely import STRtree
from shapely.geometry.base import BaseGeometry

from townsfolk.city_db.model import Env
from townsfolk.city_db.passes.draft import Draft
from townsfolk.city_db.passes.partition import GRID, spot_id
from townsfolk.city_db.passes.shapes import Shapes, array_of, polygonal

CITY_ID = "city"
FOCUS_SHARE = 0.02  # of the buildings on each side lie outside the focus


def group_leaves(draft: Draft) -> None:
    """Build the tree of ENVs."""
    focus = _focus(draft)
    city = Env(
        id=CITY_ID,
        kind="city",
        name=_town_name(draft, focus),
        shape=draft.extent,
        properties={"focus": [round(side, 1) for side in focus.bounds]},
    )
    cells = _cells(draft)
    tree = STRtree(cells)
    names = [spot_id(cell) for cell in cells]
    groups = dict(draft.groups)

    leaves = []
    for leaf, cell in zip(draft.leaves, _cell_of(tree, draft.leaves), strict=True):
        if leaf.parent is None:
            leaf = replace(leaf, parent=f"parcel/{names[cell]}")
            parcel = Env(id=f"parcel/{names[cell]}", kind="parcel", shape=cells[cell])
            groups.setdefault(parcel.id, replace(parcel, parent=f"block/{names[cell]}"))
        leaves.append(leaf)
    middle = _around(groups, leaves)
    middle = [
        replace(group, parent=group.parent or f"block/{names[cell]}")
        for group, cell in zip(middle, _cell_of(tree, middle), strict=True)
    ]
    used = {group.parent for group in middle}
    blocks = [
        Env(id=f"block/{n}", kind="block", shape=c) for n, c in zip(names, cells, strict=True)
    ]
    quarters, blocks = _in_quarters(draft, [block for block in blocks if block.id in used], city)
    draft.envs = [city, *quarters, *blocks, *middle, *leaves]


def _focus(draft: Draft) -> BaseGeometry:
    """The box that a camera should show: the town without its outlying roads and farms."""
    sketch = draft.sketch
    buildings = [area.shape for area in sketch.areas if area.kind == "building"]
    if len(buildings) < 50:
        buildings += [line.shape for line in sketch.lines]
    points = shapely.get_coordinates(buildings or draft.extent)
    low, high = np.quantile(points, [FOCUS_SHARE, 1 - FOCUS_SHARE], axis=0)
    return shapely.LineString([low - 10, high + 10]).envelope


def _town_name(draft: Draft, focus: BaseGeometry) -> str:
    towns = [
        label.name for label in draft.sketch.labels if label.town and focus.contains(label.point)
    ]
    return towns[0] if len(towns) == 1 else draft.sketch.name


def _cells(draft: Draft) -> Shapes:
    """The land between the centre lines of the roads."""
    roads = [
        line.shape
        for line in draft.sketch.lines
        if line.profile.is_road and line.profile.properties.get("highway") != "service"
    ]
    edges = shapely.union_all([*roads, draft.extent.boundary], grid_size=GRID)
    return shapely.get_parts(shapely.polygonize([edges]))


def _cell_of(tree: STRtree, envs: list[Env]) -> list[int]:
    spots = shapely.point_on_surface(array_of(env.shape for env in envs))
    cells = np.full(len(envs), -1)
    cell, spot = STRtree(spots).query(tree.geometries, "intersects")
    cells[spot] = cell
    cells[cells < 0] = tree.nearest(spots[cells < 0])
    return list(cells.tolist())


def _around(groups: dict[str, Env], children: list[Env]) -> list[Env]:
    """Those of the groups that have children, each with their shape."""
    members = defaultdict(list)
    for child in children:
        members[child.parent].append(child)
    return [
        replace(group, shape=_outline(members[group.id]))
        for group in groups.values()
        if group.id in members
    ]


def _outline(children: list[Env]) -> BaseGeometry:
    levels = sorted({child.level for child in children})
    layers = [[child.shape for child in children if child.level == level] for level in levels]
    outlines = [shapely.make_valid(shapely.coverage_union_all(layer)) for layer in layers]
    return polygonal(outlines[0] if len(outlines) == 1 else shapely.union_all(outlines))


def _in_quarters(draft: Draft, blocks: list[Env], city: Env) -> tuple[list[Env], list[Env]]:
    """Each block joins the quarter whose name stands nearest on the map."""
    labels = [label for label in draft.sketch.labels if label.name != city.name]
    quarter = replace(
        city, id="quarter/all", kind="quarter", name="", parent=city.id, properties={}
    )
    quarters, nearest = [quarter], np.zeros(len(blocks), int)
    if labels:
        guessed = replace(quarter, inferred=frozenset({"extent"}))
        quarters = [replace(guessed, id=f"quarter/{label.id}", name=label.name) for label in labels]
        centres = shapely.centroid(array_of(block.shape for block in blocks))
        nearest = STRtree([label.point for label in labels]).nearest(centres)
    blocks = [replace(b, parent=quarters[n].id) for b, n in zip(blocks, nearest, strict=True)]
    return _around({quarter.id: quarter for quarter in quarters}, blocks), blocks
