"""Groups the leaves: into streets, junctions and parcels, those into blocks, blocks into quarters.

Invariant: every ENV but the city has a parent of the next rank up, which comes before it.
"""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import shapely
from shapely import MultiPolygon, STRtree
from shapely.geometry.base import BaseGeometry

from townsfolk.city_db.model import Env
from townsfolk.city_db.passes.draft import Draft
from townsfolk.city_db.passes.noding import GRID
from townsfolk.city_db.passes.partition import spot_id
from townsfolk.city_db.passes.shapes import Shapes, array_of, polygonal
from townsfolk.city_db.passes.threads import for_each, unions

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
            leaf = replace(leaf, parent=(parcel := f"parcel/{names[cell]}"))
            if parcel not in groups:
                block = f"block/{names[cell]}"
                groups[parcel] = Env(id=parcel, kind="parcel", parent=block, shape=cells[cell])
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
        members[child.parent, child.level].append(child.shape)
    outlines = unions(list(members.values()), shapely.coverage_union_all)
    layers = defaultdict(list)
    for (parent, _), outline in zip(members, for_each(shapely.make_valid, outlines), strict=True):
        layers[parent].append(outline)
    parents = [group for group in groups.values() if group.id in layers]
    shapes = unions([layers[group.id] for group in parents])
    return [
        replace(group, shape=shape if isinstance(shape, MultiPolygon) else polygonal(shape))
        for group, shape in zip(parents, shapes, strict=True)
    ]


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
