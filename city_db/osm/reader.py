"""Turns an OpenStreetMap file into a sketch."""

from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import networkx as nx
import shapely
from shapely import LineString, STRtree
from shapely.geometry.base import BaseGeometry

from townsfolk.city_db.model import PEDESTRIAN, Env, Feature, Place
from townsfolk.city_db.osm import land
from townsfolk.city_db.osm.elements import Elements, Relation, Tags, Way, read_elements
from townsfolk.city_db.osm.places import names_of, place_of
from townsfolk.city_db.osm.shapes import Shapes
from townsfolk.city_db.osm.ways import is_closed_gate, level_of, profile_of
from townsfolk.city_db.passes.sketch import Door, Label, Line, Obstacle, Profile, Sketch
from townsfolk.protocols.errors import TownsfolkError

CREDIT = "© OpenStreetMap contributors"

_TOWNS = ("city", "town", "village")
_QUARTERS = (*_TOWNS, "suburb", "quarter", "neighbourhood", "hamlet")
_CLOSED_DOORS = ("no", "emergency", "exit", "service", "garage")
_CROSSING_TAGS = ("crossing", "crossing:markings")
_STREET_GAP = 200.0  # m between two ways of one name that are still one street
_VALUES_SHOWN = 8


def read_osm(path: Path) -> Sketch:
    """Read a `.osm`, `.osm.pbf`, `.osm.gz` or `.osm.bz2` file."""
    elements = read_elements(path)
    if not elements.locations:
        raise TownsfolkError(f"{path} holds no map data. Export an area that has streets in it.")
    stem = path.name
    for suffix in (".gz", ".bz2", ".pbf", ".xml", ".osm"):
        stem = stem[: -len(suffix)] if stem.lower().endswith(suffix) else stem
    return _Reader(elements, Sketch(source=str(path), name=stem or "town", credit=CREDIT)).read()


class _Reader:
    def __init__(self, elements: Elements, sketch: Sketch) -> None:
        self.elements, self.sketch = elements, sketch
        self.shapes = Shapes(elements, sketch.inferred, sketch.skipped)
        self.unread: Counter[str] = Counter()
        self.streets: dict[str, list[tuple[int, Tags, BaseGeometry]]] = defaultdict(list)

    def read(self) -> Sketch:
        self.sketch.origin = self.shapes.origin
        for number, tags in sorted(self.elements.node_tags.items()):
            self.add_node(number, tags)
        for number, way in sorted(self.elements.ways.items()):
            if way.tags:
                self.add_way(number, way)
        for number, relation in sorted(self.elements.relations.items()):
            if relation.tags.get("type") == "multipolygon":
                self.add_multipolygon(number, relation)
        self.add_streets()
        if self.unread:
            self.sketch.skipped["unreadable values"] = self.unread.total()
            values = ", ".join(sorted(self.unread)[:_VALUES_SHOWN])
            self.sketch.notes.append(f"Defaults stand in for values that make no sense: {values}.")
        return self.sketch

    def add_node(self, number: int, tags: Tags) -> None:
        sketch, identity = self.sketch, f"n{number}"
        if (point := self.shapes.point(number)) is None:
            return
        if is_closed_gate(tags):
            sketch.closed_nodes.add(number)
        elif "entrance" in tags and _is_open_door(tags):
            sketch.doors.append(Door(point=point, level=level_of(tags)))
        if _is_crossing(tags):
            sketch.crossing_nodes[number] = _crossing_properties(tags)
        if tags.get("place") in _QUARTERS and "name" in tags:
            is_town = tags["place"] in _TOWNS
            sketch.labels.append(Label(id=identity, name=tags["name"], point=point, town=is_town))
        if found := land.match(land.POINT_KINDS, tags):
            sketch.features.append(Feature(id=f"{found[0]}/{identity}", kind=found[0], shape=point))
        if tags.get("amenity") == "fountain":
            self.add_cover(identity, tags, point.buffer(land.FOUNTAIN_RADIUS, quad_segs=3))
        self.add_place(identity, tags, point)

    def add_way(self, number: int, way: Way) -> None:
        identity, tags = f"w{number}", way.tags
        closed = len(way.nodes) > 2 and way.nodes[0] == way.nodes[-1]
        profile = profile_of(tags, self.unread)
        if closed and (land.is_square(tags) or not profile) and self.is_area(tags):
            if area := self.shapes.way_area(way):
                self.add_area(identity, tags, area, [way])
                profile = None
        elif not profile and (lines := self.shapes.lines(way)):
            self.add_place(identity, tags, shapely.multilinestrings(lines))
        if profile:
            self.add_lines(identity, way, profile, level_of(tags))
            if profile.name and (lines := self.shapes.lines(way)):
                self.streets[profile.name].append((number, tags, shapely.multilinestrings(lines)))
        elif found := land.match(land.LINE_KINDS, tags):
            self.add_obstacle(identity, way, *found)

    def add_multipolygon(self, number: int, relation: Relation) -> None:
        if self.is_area(relation.tags) and (area := self.shapes.relation_area(relation)):
            ways = [
                self.elements.ways[ref] for ref, _ in relation.ways if ref in self.elements.ways
            ]
            self.add_area(f"r{number}", relation.tags, area, ways)

    def is_area(self, tags: Tags) -> bool:
        return bool(
            "building" in tags
            or land.is_square(tags)
            or land.match(land.AREA_KINDS, tags)
            or place_of("", tags, shapely.Point())
        )

    def add_area(self, identity: str, tags: Tags, area: BaseGeometry, rings: list[Way]) -> None:
        also = ""
        if land.is_building(tags):
            also = "building"
            self.add_building(identity, tags, area)
        elif land.is_square(tags) and (profile := profile_of(tags, self.unread)):
            also = "square" if "highway" in tags else ""
            # A road that is mapped as an area has no sides: people walk all over it.
            mobiles = profile.mobiles | ({PEDESTRIAN} if profile.is_walkable else set())
            profile = replace(profile, kind="square", mobiles=mobiles)
            self.add_square(identity, profile, level_of(tags), area, rings)
        else:
            self.add_cover(identity, tags, area)
        self.add_place(identity, tags, area, also)

    def add_building(self, identity: str, tags: Tags, area: BaseGeometry) -> None:
        properties, inferred = land.building_properties(tags, area.area, self.unread)
        raised = properties["min_height"] > 0 or level_of(tags) > 0
        self.sketch.areas.append(
            Env(
                id=f"building/{identity}",
                kind="building",
                name=tags.get("name", ""),
                level=int(raised),
                shape=area,
                inferred=inferred,
                properties=properties,
            )
        )

    def add_square(
        self, identity: str, profile: Profile, level: int, area: BaseGeometry, rings: list[Way]
    ) -> None:
        self.sketch.areas.append(
            Env(
                id=f"square/{identity}",
                kind="square",
                name=profile.name,
                level=level,
                shape=area,
                mobiles=profile.mobiles,
                properties=profile.properties,
            )
        )
        rim = replace(profile, width=0.0, left=None, right=None)
        for count, ring in enumerate(rings):
            self.add_lines(identity, ring, rim, level, suffix=f"+{count}")

    def add_cover(self, identity: str, tags: Tags, area: BaseGeometry) -> None:
        if not (found := land.match(land.AREA_KINDS, tags)) or land.is_hidden(tags):
            return
        kind, name = found[0], tags.get("name", "")
        if kind == "water":
            self.sketch.areas.append(Env(id=f"water/{identity}", kind=kind, name=name, shape=area))
        self.sketch.features.append(
            Feature(id=f"{kind}/{identity}", kind=kind, shape=area, properties={"type": found[1]})
        )

    def add_lines(
        self, identity: str, way: Way, profile: Profile, level: int, suffix: str = ""
    ) -> None:
        runs = self.shapes.runs(way)
        if sum(map(len, runs)) < len(set(way.nodes)):
            self.sketch.skipped["parts of ways outside the map"] += 1
        for count, run in enumerate(runs):
            self.sketch.lines.append(
                Line(
                    id=f"{identity}{suffix}" + (f"~{count}" if count else ""),
                    source=identity,
                    nodes=tuple(run),
                    shape=LineString(self.shapes.coordinates(run)),
                    level=level,
                    profile=profile,
                )
            )

    def add_obstacle(self, identity: str, way: Way, kind: str, value: str) -> None:
        if land.is_hidden(way.tags) or not (lines := self.shapes.lines(way)):
            return
        self.sketch.obstacles.append(
            Obstacle(
                id=f"{kind}/{identity}",
                kind=kind,
                level=0 if kind == "water" else level_of(way.tags),
                shape=shapely.multilinestrings(lines),
                width=land.OBSTACLE_WIDTHS.get(value, land.USUAL_OBSTACLE_WIDTHS[kind]),
                properties={"barrier" if kind == "barrier" else "type": value},
            )
        )

    def add_place(self, identity: str, tags: Tags, shape: BaseGeometry, also: str = "") -> None:
        if place := place_of(identity, tags, shape, also=also):
            self.sketch.places.append(place)

    def add_streets(self) -> None:
        """One place for each cluster of ways of one name: two villages may each have the name."""
        for name, ways in self.streets.items():
            shapes = [shape for _, _, shape in ways]
            pairs = STRtree(shapes).query(shapes, "dwithin", _STREET_GAP)
            for cluster in nx.connected_components(nx.Graph(pairs.T.tolist())):
                numbers, tags, parts = zip(*(ways[row] for row in sorted(cluster)), strict=True)
                place = Place(
                    id=f"place/w{numbers[0]}",
                    name=name,
                    other_names=tuple(sorted({n for each in tags for n in names_of(each)[1:]})),
                    kinds=("street",),
                    level=min(map(level_of, tags), key=abs),
                    shape=shapely.MultiLineString(shapely.get_parts(parts).tolist()),
                )
                self.sketch.places.append(place)


def _is_open_door(tags: Tags) -> bool:
    return tags["entrance"] not in _CLOSED_DOORS and tags.get("access") != "no"


def _is_crossing(tags: Tags) -> bool:
    return tags.get("crossing", "yes" if tags.get("highway") == "crossing" else "no") != "no"


def _crossing_properties(tags: Tags) -> dict[str, bool]:
    signals = "traffic_signals" in (tags.get("crossing"), tags.get("highway"))
    unmarked = any(tags.get(key) in ("unmarked", "no", "informal") for key in _CROSSING_TAGS)
    return {"signals": signals or tags.get("crossing:signals") == "yes", "marked": not unmarked}
