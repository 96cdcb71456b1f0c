"""Shapes in metres from nodes, ways and multipolygons, however incomplete."""

from collections import Counter
from itertools import groupby

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely import LineString, Point, Polygon
from shapely.geometry.base import BaseGeometry

from townsfolk.city_db.osm.elements import Elements, Relation, Way
from townsfolk.city_db.passes.shapes import polygonal
from townsfolk.geometry.frames import Origin

_FARTHEST = 1e6  # m from the origin; the projection is of no use beyond


class Shapes:
    """Projects the nodes of a file and makes shapes of them, counting what it mends or drops."""

    def __init__(self, elements: Elements, inferred: Counter[str], skipped: Counter[str]) -> None:
        self._ways, self._inferred, self._skipped = elements.ways, inferred, skipped
        self.origin = _middle(elements)
        self._metres = self.origin.to_metres(list(elements.locations.values()))
        near = np.abs(self._metres).max(axis=1) < _FARTHEST
        self._rows = {node: row for row, node in enumerate(elements.locations) if near[row]}

    def point(self, node: int) -> Point | None:
        """Where a node is."""
        return Point(self._metres[self._rows[node]]) if node in self._rows else None

    def coordinates(self, nodes: list[int]) -> NDArray[np.float64]:
        """The (N, 2) metres of nodes that are all present."""
        return self._metres[[self._rows[node] for node in nodes]]

    def runs(self, way: Way) -> list[list[int]]:
        """The stretches of a way whose nodes are in the file. No line bridges a gap."""
        nodes = [node for node, _ in groupby(way.nodes)]
        runs = [list(run) for known, run in groupby(nodes, self._rows.__contains__) if known]
        return [run for run in runs if len(run) > 1]

    def line(self, run: list[int]) -> LineString:
        """The line through nodes that are all present."""
        return LineString(self.coordinates(run))

    def lines(self, way: Way) -> list[LineString]:
        """The runs of a way as lines."""
        return [self.line(run) for run in self.runs(way)]

    def way_area(self, way: Way) -> BaseGeometry | None:
        """The inside of a closed way."""
        if len(way.nodes) < 4 or not all(node in self._rows for node in way.nodes):
            self._skipped["areas with a part missing"] += 1
            return None
        return self._valid(Polygon(self.coordinates(way.nodes)))

    def relation_area(self, relation: Relation) -> BaseGeometry | None:
        """The inside of a multipolygon's closed rings; rings that stay open are left out."""
        outer, outer_whole = self._rings({ref for ref, role in relation.ways if role != "inner"})
        inner, inner_whole = self._rings({ref for ref, role in relation.ways if role == "inner"})
        if not outer:
            self._skipped["areas with a part missing"] += 1
            return None
        if not (outer_whole and inner_whole and shapely.is_valid(outer + inner).all()):
            self._inferred["repaired areas"] += 1
        # Larger rings first, so that an island in a lake in an island comes out right.
        area: BaseGeometry = Polygon()
        rings = [(ring, False) for ring in outer] + [(ring, True) for ring in inner]
        for ring, is_hole in sorted(rings, key=lambda pair: -pair[0].area):
            part = polygonal(shapely.make_valid(ring))
            area = area - part if is_hole or area.contains(part) else area | part
        return None if area.is_empty else area

    def _rings(self, members: set[int]) -> tuple[list[Polygon], bool]:
        ways = [self._ways[member] for member in sorted(members) if member in self._ways]
        lines = [line for way in ways for line in self.lines(way)]
        loose = shapely.MultiLineString([line for line in lines if not line.is_closed])
        joined = [line for line in lines if line.is_closed]
        joined += shapely.get_parts(shapely.line_merge(loose)).tolist()
        rings = [Polygon(line.coords) for line in joined if _is_loop(line)]
        return rings, len(ways) == len(members) and len(rings) == len(joined)

    def _valid(self, polygon: Polygon) -> BaseGeometry | None:
        if polygon.is_valid:
            return polygon
        repaired = polygonal(shapely.make_valid(polygon))
        if repaired.is_empty:
            self._skipped["areas without an inside"] += 1
            return None
        self._inferred["repaired areas"] += 1
        return repaired


def _is_loop(line: LineString) -> bool:
    return line.is_closed and len(line.coords) > 3


def _middle(elements: Elements) -> Origin:
    """The median of the built-up nodes, which strays and long routes do not move."""
    known = elements.locations
    built = (way for way in elements.ways.values() if {"building", "highway"} & way.tags.keys())
    locations = [known[node] for way in built for node in way.nodes if node in known]
    middle = np.quantile(locations or list(known.values()), 0.5, axis=0, method="lower")
    return Origin(longitude=round(float(middle[0]), 4), latitude=round(float(middle[1]), 4))
