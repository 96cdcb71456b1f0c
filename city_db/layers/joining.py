"""Gives lines the nodes that they lack: a layer joins its roads only by where they lie."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from hashlib import blake2b
from itertools import groupby

import numpy as np
import shapely
from shapely import LineString, Point, STRtree

from townsfolk.city_db.osm.sketcher import Run
from townsfolk.city_db.passes.shapes import Vector, array_of, points_at

NEAR_MISS = 1.0  # m by which a line may stop short of another and still join it


def node_at(x: float, y: float) -> int:
    """The number of the node at a point, to the centimetre."""
    key = b"%d %d" % (round(x * 100), round(y * 100))
    return int.from_bytes(blake2b(key, digest_size=6).digest())


def runs_of(lines: Sequence[LineString]) -> list[Run]:
    """Lines with a node at each corner. One that has no length is left out."""
    runs = []
    for line in lines:
        corners = groupby(line.coords, key=lambda point: node_at(*point))
        nodes, points = zip(*((node, next(same)) for node, same in corners), strict=True)
        if len(nodes) > 1:
            runs.append(Run(nodes, LineString(points)))
    return runs


def joined(
    lines: Sequence[LineString], levels: Sequence[int], inferred: Counter[str]
) -> list[LineString]:
    """The lines, sharing a corner where two of one level cross or where one ends on another."""
    shapes = array_of(lines)
    tree = STRtree(shapes)
    corners = [shapely.get_coordinates(line) for line in lines]
    nodes = [{node_at(*point) for point in points.tolist()} for points in corners]
    uses = Counter(node for own in nodes for node in own)
    added: dict[int, list[Vector]] = defaultdict(list)

    def meet(point: Vector, *numbers: int) -> None:
        node = node_at(*point)
        lacking = [number for number in numbers if node not in nodes[number]]
        inferred["joins between lines"] += bool(lacking)
        uses[node] += len(lacking)
        for number in lacking:
            nodes[number].add(node)
            added[number].append(point)

    for one, other in tree.query(shapes, "crosses").T.tolist():
        if one < other and levels[one] == levels[other]:
            for point in shapely.get_coordinates(shapes[one] & shapes[other]):
                meet(point, one, other)
    for number, points in enumerate(corners):
        for end in (0, -1):
            if uses[node_at(*points[end])] > 1 or lines[number].is_closed:
                continue
            tip = Point(points[end])
            near = [n for n in sorted(tree.query(tip, "dwithin", NEAR_MISS)) if n != number]
            if near and not any(tip.distance(Point(p)) < NEAR_MISS for p in added[number]):
                other = min(
                    near, key=lambda n: (levels[n] != levels[number], tip.distance(lines[n]))
                )
                if levels[other] == levels[number] or tip.dwithin(lines[other].boundary, NEAR_MISS):
                    points[end] = _landing(tip, lines[other])
                    meet(points[end], other)
    return [_through(points, added[number]) for number, points in enumerate(corners)]


def _landing(tip: Point, line: LineString) -> Vector:
    """Where a loose end joins a line: at a corner if one is near, lest a junction be doubled."""
    corners = shapely.get_coordinates(line)
    gaps = shapely.distance(tip, points_at(corners))
    if gaps.min() <= NEAR_MISS:
        return np.asarray(corners[gaps.argmin()])
    return np.asarray(shapely.get_coordinates(shapely.shortest_line(line, tip))[0])


def _through(corners: Vector, more: list[Vector]) -> LineString:
    line = LineString(corners)
    if not more:
        return line
    own = np.append(0, np.cumsum(np.hypot(*np.diff(corners, axis=0).T)))
    stations = np.append(own, shapely.line_locate_point(line, points_at(np.array(more))))
    return LineString(np.vstack([corners, *more])[np.argsort(stations, kind="stable")])
