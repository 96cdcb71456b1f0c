"""The centre lines of roads and paths, read from the model's `way` features."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import cast

from shapely import LineString, Point, STRtree

from townsfolk.city_db.model import Feature, Properties

SIDE_REACH = 9.0  # m from the kerb within which an unnamed walkable surface belongs to a road


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Way:
    """A stretch from one junction to the next."""

    id: str
    name: str
    kind: str  # of the ENV along its middle
    highway: str  # OpenStreetMap's class, without "_link"
    level: int
    line: LineString
    nodes: tuple[str, str]
    width: float  # m
    oneway: int  # 1 along the line, -1 against it, or 0
    mobiles: frozenset[str]
    tags: Properties

    @property
    def is_road(self) -> bool:
        return self.kind == "carriageway"

    @property
    def reach(self) -> float:
        """Metres from the centre line to the far side of its sidewalks."""
        return self.width / 2 + (SIDE_REACH if self.is_road else 0.5)


class Ways:
    def __init__(self, features: Iterable[Feature]) -> None:
        self.all = [_way(feature) for feature in features if feature.kind == "way"]
        self.named: dict[str, list[Way]] = defaultdict(list)
        self.at_node: dict[str, list[Way]] = defaultdict(list)
        for way in self.all:
            self.named[way.name].append(way)
            for node in way.nodes:
                self.at_node[node].append(way)

    def name_near(self, x: float, y: float, *, within: float) -> str:
        """The name of the nearest named way, or "" if none is within that many metres."""
        point = Point(x, y)
        near = [self.all[row] for row in self.tree.query(point, "dwithin", within).tolist()]
        return min(((w.line.distance(point), w.name) for w in near if w.name), default=(0, ""))[1]

    @cached_property
    def tree(self) -> STRtree:
        return STRtree([way.line for way in self.all])


def _way(feature: Feature) -> Way:
    tags = feature.properties
    return Way(
        id=feature.id,
        name=tags.get("name", ""),
        kind=tags["kind"],
        highway=tags.get("highway", "").removesuffix("_link"),
        level=feature.level,
        line=cast(LineString, feature.shape),
        nodes=(tags["nodes"][0], tags["nodes"][1]),
        width=tags["width"],
        oneway=tags["oneway"],
        mobiles=frozenset(tags["mobiles"]),
        tags=tags,
    )
