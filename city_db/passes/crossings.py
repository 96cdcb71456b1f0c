"""Lays crossings: those on the map, and those without which the sidewalks would not be joined.

Invariant: each road can be crossed at each of its junctions, and wherever a path ends on it.
"""

from collections import defaultdict
from dataclasses import replace

import shapely
from shapely import LineString, Point, STRtree
from shapely.geometry.base import BaseGeometry

from townsfolk.city_db.model import Env, Properties
from townsfolk.city_db.passes.draft import LEAST_WIDTH, ON_FOOT, UNMARKED, Arm, Draft, Rank
from townsfolk.city_db.passes.junctions import is_junction, needs_corners
from townsfolk.city_db.passes.shapes import Index, across, frame_at, grown
from townsfolk.city_db.passes.sketch import Line
from townsfolk.city_db.passes.widen import leaf_of, strip

WIDTH = 3.0  # m
LONGEST_REACH = 22.0  # m from the centre line, over carriageways that lie side by side
WIDEST_MEDIAN = 7.0  # m between the halves of a dual carriageway that one crossing spans
LONGEST_INNER = 20.0  # m; a shorter stretch between two junctions may lie inside one big junction
SETBACKS = (0.0, 1.5, 3.0, 4.5, 6.0)  # m beyond the nearest spot, tried until the kerbs are free
AT_JUNCTION = 14.0  # m from a junction within which a mapped crossing serves its road
AT_DRIVEWAY = 20.0  # m; a driveway gets no crossing if the road has one this near
AT_PLACE = 35.0  # m; nor does a named place
PLACE_REACH = 30.0  # m from a named place to the road that it is on


def add_crossings(draft: Draft) -> None:
    """Lay the mapped crossings first, then infer the missing ones."""
    arms = draft.arms()
    crossings = _Crossings(draft, arms)
    crossings.follow_paths()
    crossings.mark_nodes()
    for node, meeting in arms.items():
        if is_junction(meeting) or needs_corners(meeting):
            crossings.surround(node, meeting)
    for node, meeting in arms.items():
        crossings.continue_ways(node, meeting)
    crossings.serve_places()


class _Crossings:
    def __init__(self, draft: Draft, arms: dict[int, list[Arm]]) -> None:
        self.draft, self.arms = draft, arms
        self.traffic = draft.coats_of(Rank.TRAFFIC)
        self.roads = Index(line for line in draft.sketch.lines if line.profile.is_traffic)
        self.laid: dict[str, list[float]] = defaultdict(list)  # distances along each road

    def follow_paths(self) -> None:
        """Where a mapped path meets a road's centre line, its part on the carriageway crosses."""
        for path in self.draft.sketch.lines:
            profile = path.profile
            if profile.is_road or profile.kind == "square" or not profile.is_walkable:
                continue
            if not (roads := self.roads.near(path.shape, path.level)):
                continue
            surface = strip(path, max(profile.width, LEAST_WIDTH) / 2)
            if profile.kind != "crossing":
                spots = [grown(path.shape & road.shape, road.profile.width) for road in roads]
                surface &= shapely.union_all(spots)
            nodes = self.draft.sketch.crossing_nodes
            mapped = next((nodes[node] for node in path.nodes if node in nodes), None)
            usual = {**UNMARKED, "marked": profile.kind == "crossing"}
            env = self._env(path.id, roads[0], surface, mapped or usual)
            self.draft.paint(Rank.CROSSING, replace(env, mobiles=profile.mobiles))
        for meeting in self.arms.values():
            if len(_paths(meeting)) > 1 and _is_crossed(meeting):
                self._note(meeting)

    def mark_nodes(self) -> None:
        """A crossing that is mapped as a point of a road goes straight across it."""
        nodes, done = self.draft.sketch.crossing_nodes, set()
        for road in self.roads.items:
            for node, position in zip(road.nodes, road.shape.coords, strict=True):
                meeting = self.arms.get(node, []) if node is not None else []
                if (
                    node not in nodes
                    or node in done
                    or _is_crossed(meeting)
                    or is_junction(meeting)
                ):
                    continue
                done.add(node)
                if self._lay(f"n{node}", road, road.shape.project(Point(position)), nodes[node]):
                    self._note(meeting)

    def surround(self, node: int, meeting: list[Arm]) -> None:
        """Cross each road of a junction, just clear of the others."""
        roads = [arm for arm in meeting if arm.line.profile.is_traffic]
        if sum(arm.line.profile.is_walkable for arm in meeting) < 2:
            return
        for count, arm in enumerate(roads):
            road, whole = arm.line, not needs_corners(meeting)
            if whole and self._has_crossing(road, arm.along(0), AT_JUNCTION):
                continue
            widest = max((a.line.profile.width for a in roads if a is not arm), default=0)
            nearest = widest / 2 + WIDTH / 2 + 0.3 if len(roads) > 2 else WIDTH / 2
            tries = [arm.along(min(nearest + more, road.shape.length / 2)) for more in SETBACKS]
            free = (distance for distance in tries if whole and self._has_kerbs(road, distance))
            mapped = self.draft.sketch.crossing_nodes.get(node)
            distance = next(free, None)
            if distance is None and whole and self._is_inside_junction(road):
                continue
            self._lay(f"n{node}-{count}", road, tries[0] if distance is None else distance, mapped)

    def continue_ways(self, node: int, meeting: list[Arm]) -> None:
        """A path or a lane that ends on a road leads on to the far sidewalk."""
        roads = [arm for arm in meeting if arm.line.profile.is_traffic]
        ways = [a for a in meeting if a.line.profile.is_walkable and not a.line.profile.is_traffic]
        if not roads or not ways or _is_crossed(meeting) or is_junction(meeting):
            return
        if needs_corners(meeting) or not any(arm.line.profile.is_walkable for arm in roads):
            return
        near = WIDTH if _paths(meeting) or len(ways) > 1 else AT_DRIVEWAY
        if any(self._has_crossing(arm.line, arm.along(0), near) for arm in roads):
            return
        if self._lay(f"n{node}", roads[0].line, roads[0].along(0), None):
            self._note(meeting)

    def serve_places(self) -> None:
        """Nobody walks to the next junction and back to reach the shop across the road."""
        roads = [road for road in self.roads.items if road.profile.left and road.profile.right]
        tree = STRtree([road.shape for road in roads])
        for place in self.draft.sketch.places:
            if not place.name or "street" in place.kinds:
                continue
            for number in tree.query_nearest(place.shape, PLACE_REACH, all_matches=False):
                road = roads[number]
                spot = shapely.shortest_line(road.shape, place.shape).coords[0]
                distance = road.shape.project(Point(spot))
                if not self._has_crossing(road, distance, AT_PLACE):
                    self._lay(place.id.partition("/")[2] + "-front", road, distance, None)

    def _note(self, meeting: list[Arm]) -> None:
        for arm in meeting:
            self.laid[arm.line.id].append(arm.along(0))

    def _has_crossing(self, road: Line, distance: float, within: float, hops: int = 4) -> bool:
        """Whether the road has a crossing nearby, on this side of the next junction."""
        if any(abs(other - distance) <= within for other in self.laid[road.id]):
            return True
        for node, gap in (
            (road.nodes[0], distance),
            (road.nodes[-1], road.shape.length - distance),
        ):
            meeting = self.arms.get(node, []) if node is not None else []
            onward = [a for a in meeting if a.line.profile.is_traffic and a.line is not road]
            if not hops or gap >= within or len(onward) != 1 or needs_corners(meeting):
                continue
            if self._has_crossing(onward[0].line, onward[0].along(0), within - gap, hops - 1):
                return True
        return False

    def _junction_ends(self, road: Line) -> list[float]:
        """The distances along a road of those of its ends that are at a junction."""
        ends = ((road.nodes[0], 0.0), (road.nodes[-1], road.shape.length))
        return [at for node, at in ends if node is not None and is_junction(self.arms[node])]

    def _is_at_junction(self, road: Line, distance: float) -> bool:
        return any(abs(distance - end) < AT_JUNCTION for end in self._junction_ends(road))

    def _is_inside_junction(self, road: Line) -> bool:
        """People go round a big junction, not through the middle where its lanes meet."""
        if road.shape.length > LONGEST_INNER or len(self._junction_ends(road)) < 2:
            return False
        reach = road.profile.width / 2 + LEAST_WIDTH
        kerbs = shapely.get_parts(across(road.shape, road.shape.length / 2, reach, reach).boundary)
        return all(self.traffic.near(kerb, road.level, 1.0) for kerb in kerbs)

    def _has_kerbs(self, road: Line, distance: float) -> bool:
        reach = road.profile.width / 2 + LEAST_WIDTH
        ends = across(road.shape, distance, reach, reach).boundary
        return not self.traffic.near(ends, road.level)

    def _span(self, road: Line, distance: float, *, at_junction: bool) -> LineString:
        """From kerb to kerb, over every carriageway that lies beside this one."""
        middle, normal = frame_at(road.shape, distance)
        median = WIDEST_MEDIAN if road.profile.oneway and not at_junction else LEAST_WIDTH
        ends = []
        for direction in (normal, -normal):
            ray = LineString([middle, middle + direction * LONGEST_REACH])
            spans = sorted(
                (
                    float(reaches.min()),
                    float(reaches.max()),
                    coat.env.properties.get("crossable", True),
                )
                for coat in self.traffic.near(ray, road.level)
                for part in shapely.get_parts(ray & coat.shape)
                if len(reaches := (shapely.get_coordinates(part) - middle) @ direction)
            )
            reach = 0.0
            for start, end, crossable in spans:
                if start > reach + median or (start > 0.1 and not crossable):
                    break
                reach = max(reach, end)
            if reach > LONGEST_REACH - 0.1:
                reach = road.profile.width / 2  # the ray runs along another road
            ends.append(middle + direction * (reach + 1))
        return LineString(ends)

    def _lay(self, identity: str, road: Line, distance: float, mapped: Properties | None) -> bool:
        if not road.profile.mobiles and not road.profile.is_walkable:
            return False
        span = self._span(road, distance, at_junction=self._is_at_junction(road, distance))
        env = self._env(identity, road, grown(span, WIDTH / 2, "flat"), mapped or UNMARKED)
        if mapped is None:
            env = replace(env, inferred=env.inferred | {"existence"})
            self.draft.sketch.inferred["crossings"] += 1
        self.draft.paint(Rank.CROSSING, env)
        # Between two carriageways the crossing may pass a strip that no sidewalk covers.
        island = replace(env, id=f"path/{identity}-kerb", kind="path", properties={})
        self.draft.paint(Rank.CORNER, island)
        self.laid[road.id].append(distance)
        return True

    def _env(self, identity: str, road: Line, shape: BaseGeometry, properties: Properties) -> Env:
        return replace(
            leaf_of(road),
            id=f"crossing/{identity}",
            kind="crossing",
            shape=shape,
            mobiles=ON_FOOT,
            inferred=frozenset({"width"}),
            properties=properties,
        )


def _paths(meeting: list[Arm]) -> list[Arm]:
    walkable = (arm for arm in meeting if arm.line.profile.is_walkable)
    return [arm for arm in walkable if arm.line.profile.kind not in ("carriageway", "square")]


def _is_crossed(meeting: list[Arm]) -> bool:
    """Whether mapped paths leave a node to both sides of its road."""
    road = next((arm for arm in meeting if arm.line.profile.is_traffic), None)
    if road is None:
        return False
    middle, normal = frame_at(road.line.shape, road.along(0))
    paths = _paths(meeting)
    sides = [float((frame_at(arm.line.shape, arm.along(1))[0] - middle) @ normal) for arm in paths]
    return min(sides, default=0) < -0.3 and max(sides, default=0) > 0.3
