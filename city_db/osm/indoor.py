"""What Simple Indoor Tagging means: rooms, corridors, walls, doors, stairs and lifts."""

from collections import defaultdict
from dataclasses import replace

import shapely
from shapely import Point
from shapely.geometry.base import BaseGeometry

from townsfolk.city_db.osm.elements import Tags
from townsfolk.city_db.osm.values import parse_levels
from townsfolk.city_db.osm.ways import is_open
from townsfolk.city_db.passes.sketch import Door, Line, Sketch, Space

CABIN = 2.0  # m, the least side of a lift
WALL = 0.2  # m, the thickness of a wall that is mapped as a line
TOUCH = 0.3  # m from a space within which a node belongs to it

_KINDS = {"room": "room", "area": "room", "corridor": "corridor", "wall": "wall", "column": "wall"}
_STAIRS = ("stairs", "staircase", "stairwell", "steps", "escalator")
_ROOM_KINDS = {"class": "classroom", "toilet": "toilets", "waiting": "waiting room"}
_LEVEL_BIT = 50  # above those of any node's number


def space_kind(tags: Tags) -> str:
    """The kind of ENV that an area is indoors, or nothing."""
    room = tags.get("room", "")
    if "elevator" in (tags.get("highway"), room, tags.get("indoor")):
        return "lift"
    kind = _KINDS.get(tags.get("indoor", "room" if room else ""), "")
    if kind in ("room", "corridor") and (room in _STAIRS or tags.get("stairs", "no") != "no"):
        return "steps"
    is_hall = tags.get("indoor") == "area" and not {"name", "ref", "room"} & tags.keys()
    return "corridor" if is_hall or (kind and room == "corridor") else kind


def levels_of(tags: Tags) -> tuple[int, ...]:
    """All levels that a thing is on, from the lowest; none if the tags do not say."""
    return tuple(
        sorted({n for key in ("level", "repeat_on") for n in parse_levels(tags.get(key, ""))})
    )


def room_kinds(tags: Tags) -> tuple[str, ...]:
    """What a space is as a place, the most telling first."""
    room, kind = tags.get("room", "yes").replace("_", " "), space_kind(tags)
    if kind in ("lift", "steps"):
        return ("lift", "elevator") if kind == "lift" else ("stairs",)
    return (kind,) if room in ("yes", kind) else (_ROOM_KINDS.get(room, room), kind)


class Indoors:
    """Gathers what is indoors into a sketch."""

    def __init__(self, sketch: Sketch) -> None:
        self.sketch = sketch
        self._lifts: dict[int, Space] = {}  # those that are mapped as a node, by its number
        self.shared: set[int] = set()  # nodes that stand for one on each level
        self._flights: dict[str, tuple[tuple[int, ...], str]] = {}  # levels and incline, by way

    def add_point(self, identity: str, tags: Tags, point: Point, number: int) -> None:
        """Note a door or a lift."""
        levels = levels_of(tags)
        if tags.get("highway") == "elevator":
            if is_open(tags):
                cabin = point.buffer(CABIN / 2, cap_style="square")
                self._lifts[number] = Space(id=identity, kind="lift", levels=levels, shape=cabin)
        elif {"door", "entrance"} & tags.keys() or tags.get("indoor") == "door":
            if len(levels) > 1:
                self.shared.add(number)
            if is_open(tags) and tags.get("entrance") not in ("no", "emergency"):
                self.sketch.doorways += [Door(point=point, level=n) for n in levels or (0,)]

    def add_way(self, identity: str, tags: Tags, shape: BaseGeometry) -> None:
        """Note a wall, or a way between levels."""
        if space_kind(tags) == "wall":
            self.add_area(identity, tags, shape.buffer(WALL / 2, cap_style="square", quad_segs=1))
        elif len(levels := parse_levels(tags.get("level", ""))) > 1:
            self._flights[identity] = levels, tags.get("incline", "")

    def add_area(self, identity: str, tags: Tags, area: BaseGeometry) -> None:
        """Add a space. Only a room has walls of its own."""
        kind = space_kind(tags)
        if kind == "lift" and area.buffer(0.1 - CABIN / 2).is_empty:
            area = _widened(area)
        self.sketch.spaces.append(
            Space(
                id=identity,
                kind=kind,
                name=tags.get("name", tags.get("ref", "")),
                levels=levels_of(tags) or (0,),
                shape=area,
                walled=tags.get("indoor", "room" if "room" in tags else "") == "room",
                is_open=kind != "wall" and is_open(tags),
            )
        )

    def finish(self) -> None:
        """Let lifts, and not the nodes in them, join the levels of their ways."""
        sketch = self.sketch
        levels_at, points = defaultdict(set), {}
        for line in sketch.lines if sketch.spaces or self._lifts else ():
            for node, point in zip(line.nodes, line.shape.coords, strict=True):
                if line.profile.is_walkable and node is not None:
                    levels_at[node].add(line.level)
                    points[node] = point
        nodes, tree = list(points), shapely.STRtree(shapely.points([*points.values()] or [(0, 0)]))
        for number, space in enumerate(sketch.spaces if points else ()):
            if space.kind == "lift" and space.is_open:
                inside = [nodes[n] for n in tree.query(space.shape, "dwithin", TOUCH)]
                met = {n for node in inside if node in self._lifts for n in levels_at[node]}
                sketch.spaces[number] = replace(space, levels=tuple(sorted({*space.levels, *met})))
                self.shared.update(inside)
        for node, lift in self._lifts.items():
            self._add_lift(node, lift, levels_at[node])
        sketch.lines = [self._on_its_level(line) for line in sketch.lines]
        for line in sketch.lines if sketch.spaces else ():
            if line.source in self._flights:
                self._land(line, *self._flights[line.source])

    def _add_lift(self, node: int, lift: Space, levels: set[int]) -> None:
        around = [s for s in self.sketch.spaces if s.shape.dwithin(lift.shape.centroid, TOUCH)]
        levels = levels | {n for space in around for n in space.levels if n in lift.levels}
        if len(levels) > 1 and not any(space.kind == "lift" for space in around):
            self.sketch.spaces.append(replace(lift, levels=tuple(sorted(levels))))
            self.shared.add(node)

    def _on_its_level(self, line: Line) -> Line:
        if not line.level or self.shared.isdisjoint(line.nodes):
            return line
        offset = line.level << _LEVEL_BIT
        nodes = (n + offset if n is not None and n in self.shared else n for n in line.nodes)
        return replace(line, nodes=tuple(nodes))

    def _land(self, line: Line, levels: tuple[int, ...], incline: str) -> None:
        """Stairs may end on a floor, with no way there to say on which level."""
        first, last = (self._levels_at(line, end) for end in (0, -1))
        usual = (levels[0], levels[-1])[:: -1 if incline.startswith(("down", "-")) else 1]
        fit = max(usual, usual[::-1], key=lambda pair: (pair[0] in first) + (pair[1] in last))
        for end, level, there in zip((0, -1), fit, (first, last), strict=True):
            node = line.nodes[end]
            if node is not None and level in there and not self._ways_at(line, node):
                self.sketch.node_levels[node] = level

    def _ways_at(self, line: Line, node: int | None) -> set[int]:
        return {x.level for x in self.sketch.lines if node in x.nodes and x.source != line.source}

    def _levels_at(self, line: Line, end: int) -> set[int]:
        node, point = line.nodes[end], Point(line.shape.coords[end])
        floors = (s for s in self.sketch.spaces if s.is_open and s.shape.dwithin(point, TOUCH))
        return self._ways_at(line, node) or {level for space in floors for level in space.levels}


def _widened(cabin: BaseGeometry) -> BaseGeometry:
    """A cabin in which one can turn round."""
    inset = shapely.maximum_inscribed_circle([cabin], 0.02)[0].length
    return cabin.buffer(CABIN / 2 - inset, join_style="mitre")
