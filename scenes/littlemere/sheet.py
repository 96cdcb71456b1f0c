"""A sheet to draw a town on, in metres, that writes itself as OpenStreetMap XML."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from xml.sax.saxutils import quoteattr

from shapely import Geometry, LineString, Point, Polygon

from townsfolk.geometry.frames import Origin
from townsfolk.scenes.littlemere.curves import XY

Tags = dict[str, str]

STRIDE = 1.0  # m
TOUCH = 0.02  # m; a node this near to a highway is a part of it


class Sheet:
    """Nodes and ways. Points drawn at one spot are one node, and highways join where they touch.

    Tags are keywords, with `__` for the colon: `roof__shape="gabled"`.
    """

    def __init__(self, origin: Origin) -> None:
        self._origin = origin
        self._nodes: dict[XY, Tags] = {}
        self._ways: list[tuple[list[XY], Tags]] = []
        self._taken: list[tuple[Geometry, float]] = []

    def node(self, spot: XY, /, **tags: str) -> XY:
        """Draw a node, or add tags to the one that is there."""
        spot = round(spot[0], 2), round(spot[1], 2)
        self._nodes.setdefault(spot, {}).update(tags)
        return spot

    def way(self, points: Iterable[XY], /, **tags: str) -> None:
        """Draw a line."""
        self._ways.append(([self.node(point) for point in points], tags))

    def area(self, corners: Sequence[XY], /, **tags: str) -> None:
        """Draw a closed way."""
        self.way([*corners, corners[0]], **tags)

    def snapped(self, spot: XY) -> XY:
        """The end of a crossing that lies within a stride of the spot, or else the spot itself."""
        crossings = (points for points, tags in self._ways if tags.get("footway") == "crossing")
        ends = (end for points in crossings for end in (points[0], points[-1]))
        return next((end for end in ends if math.dist(end, spot) < STRIDE), spot)

    def take(self, shape: Geometry, margin: float = 0.0) -> None:
        """Keep the ground under a shape, and `margin` metres round it, clear of later things."""
        self._taken.append((shape, margin))

    def is_free(self, shape: Point | Polygon, margin: float = 0.0) -> bool:
        """Whether a shape stays `margin` metres off all ground that is taken."""
        return all(shape.distance(other) > margin + kept for other, kept in self._taken)

    def to_xml(self) -> str:
        """The sheet as an `.osm` file, one object on each line."""
        ids = {spot: number for number, spot in enumerate(self._nodes, 1)}
        lines = [
            '<?xml version="1.0" encoding="UTF-8"?>',
            '<osm version="0.6" generator="townsfolk.scenes.littlemere" upload="never">',
        ]
        for spot, tags in self._nodes.items():
            lon, lat = self._origin.to_lon_lat(spot)
            start = f'<node id="{ids[spot]}" version="1" lat="{lat:.7f}" lon="{lon:.7f}"'
            lines.append(f"{start}>{_tag_elements(tags)}</node>" if tags else f"{start}/>")
        for number, (points, tags) in enumerate(self._ways, 1):
            spots = self._with_joins(points) if "highway" in tags else points
            refs = "".join(f'<nd ref="{ids[spot]}"/>' for spot in spots)
            lines.append(f'<way id="{number}" version="1">{refs}{_tag_elements(tags)}</way>')
        return "\n".join([*lines, "</osm>", ""])

    def _with_joins(self, points: list[XY]) -> Iterator[XY]:
        line = LineString(points)
        touching = [spot for spot in self._nodes if line.distance(Point(spot)) < TOUCH]
        for start, end in pairwise(points):
            edge = LineString([start, end])
            inner = [s for s in touching if s != end and edge.distance(Point(s)) < TOUCH]
            yield from sorted(inner, key=lambda spot: edge.project(Point(spot)))
        yield points[-1]


def _tag_elements(tags: Tags) -> str:
    return "".join(
        f'<tag k="{key.replace("__", ":")}" v={quoteattr(value)}/>' for key, value in tags.items()
    )
