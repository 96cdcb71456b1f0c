"""Turns GeoJSON and CityJSON files, alone or together, into one sketch."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import networkx as nx
import numpy as np
import shapely
from shapely import LineString, Point

from townsfolk.city_db.cityjson.reader import read_cityjson
from townsfolk.city_db.geojson.reader import read_geojson
from townsfolk.city_db.layers.files import layer_files, read_values
from townsfolk.city_db.layers.ground import open_ground
from townsfolk.city_db.layers.joining import NEAR_MISS, joined, node_at, runs_of
from townsfolk.city_db.layers.layer import Layer, Thing
from townsfolk.city_db.layers.reference import place_layers
from townsfolk.city_db.layers.stand_ins import stand_ins
from townsfolk.city_db.model import PEDESTRIAN, Env
from townsfolk.city_db.osm import land
from townsfolk.city_db.osm.elements import Tags
from townsfolk.city_db.osm.sketcher import Sketcher
from townsfolk.city_db.osm.ways import is_way, level_of, profile_of
from townsfolk.city_db.passes.doors import REACH
from townsfolk.city_db.passes.shapes import Shapes, array_of, polygonal
from townsfolk.city_db.passes.sketch import Sketch, name_after
from townsfolk.protocols.errors import TownsfolkError

ENOUGH_NAMES = 2  # with fewer named places there is no walk to order
REMOTE_SHARE = 0.05  # of the buildings may be out of reach of any way before the ground is opened

_Things = list[tuple[str, Thing]]  # each with its identity


def read_layers(sources: Sequence[Path], crs: str = "") -> Sketch:
    """Read files and folders of them. `crs` is the reference system of those that name none."""
    layers = [_read(path) for path in layer_files(sources)]
    filled = [layer for layer in layers if layer.things]
    source = " with ".join(map(str, sources))
    if not filled:
        raise TownsfolkError(f"{source} holds no map data. Export buildings or streets.")
    sketch = Sketch(
        source=source,
        name=next((x.name for x in layers if x.name), name_after(sources[0].resolve())),
        credit="; ".join(dict.fromkeys(layer.credit for layer in layers if layer.credit)),
        origin=place_layers(filled, crs),
    )
    for layer in layers:
        sketch.inferred += layer.inferred
        sketch.skipped += layer.skipped
        sketch.notes += layer.notes
    things = [(name, _mended(thing, sketch)) for name, thing in _identified(filled)]
    _draw(things, Sketcher(sketch))
    _add_stand_ins(things, sketch)
    _add_ground(sketch)
    return sketch


def _read(path: Path) -> Layer:
    values = read_values(path)
    if isinstance(values[0], dict) and values[0].get("type") == "CityJSON":
        return read_cityjson(path, values)
    return read_geojson(path, values)


def _identified(layers: list[Layer]) -> _Things:
    """Two layers may use one id, and so may the pieces of a feature."""
    uses: Counter[str] = Counter()
    things = []
    for layer in layers:
        prefix = f"{layer.path.name.partition('.')[0]}:" if len(layers) > 1 else ""
        for thing in layer.things:
            identity = prefix + thing.id
            things.append((identity + (f"#{uses[identity]}" if uses[identity] else ""), thing))
            uses[identity] += 1
    return things


def _draw(things: _Things, sketcher: Sketcher) -> None:
    ways = [
        (identity, thing, line)
        for identity, thing in things
        if shapely.get_dimensions(thing.shape) == 1 and is_way(thing.tags)
        for line in shapely.get_parts(thing.shape)
    ]
    levels = [level_of(thing.tags) for _, thing, _ in ways]
    noded: dict[str, list[LineString]] = {}
    lines = joined([line for *_, line in ways], levels, sketcher.sketch.inferred)
    for (identity, *_), line in zip(ways, lines, strict=True):
        noded.setdefault(identity, []).append(line)
    for identity, thing in things:
        if thing.shape.is_empty:
            sketcher.sketch.skipped["areas without an inside"] += 1
        elif isinstance(point := thing.shape, Point):
            sketcher.add_point(identity, thing.tags, point, node_at(point.x, point.y))
        elif shapely.get_dimensions(thing.shape) == 1:
            lines = noded.get(identity) or shapely.get_parts(thing.shape).tolist()
            sketcher.add_way(identity, thing.tags, runs_of(lines))
        else:
            _draw_area(identity, thing, sketcher)
    sketcher.finish()


def _draw_area(identity: str, thing: Thing, sketcher: Sketcher) -> None:
    tags, area = _with_address(thing.tags), thing.shape
    if thing.parts:
        for part in thing.parts:
            sketcher.add_building(part.id, part.tags, part.shape)
        sketcher.add_place(identity, tags, area, "building")
    elif "area:highway" in tags:
        _draw_surface(identity, thing, sketcher)
    else:
        rings = shapely.get_rings(shapely.get_parts(area)).tolist() if land.is_square(tags) else []
        sketcher.add_area(identity, tags, area, [runs_of([ring]) for ring in rings])
        sketcher.add_obstacle(identity, tags, area if "area" in tags else area.boundary)


def _with_address(tags: Tags) -> Tags:
    """A building's address is its name, or one more of them."""
    street, number = tags.get("addr:street"), tags.get("addr:housenumber")
    forms = [f"{street} {number}", f"{number} {street}"] if street and number else []
    names = [*filter(None, (tags.get("name"), tags.get("addr:full"), *forms, tags.get("alt_name")))]
    if "building" not in tags or not names:
        return tags
    return {**tags, "name": names[0], "alt_name": ";".join(names[1:])}


def _mended(thing: Thing, sketch: Sketch) -> Thing:
    shape = thing.shape
    if shapely.get_dimensions(shape) == 2 and not shape.is_valid:
        sketch.inferred["repaired areas"] += 1
        shape = polygonal(shapely.make_valid(shape, method="structure"))
    return replace(thing, shape=shape, parts=tuple(_mended(part, sketch) for part in thing.parts))


def _draw_surface(identity: str, thing: Thing, sketcher: Sketcher) -> None:
    """A road or path that is given by its outline. With no crossings to go by, people share it."""
    tags = {**thing.tags, "highway": thing.tags["area:highway"]}
    if (profile := profile_of(tags, sketcher.unread)) is None:
        return
    sketcher.sketch.areas.append(
        Env(
            id=f"{profile.kind}/{identity}",
            kind=profile.kind,
            name=profile.name,
            shape=thing.shape,
            mobiles=profile.mobiles | ({PEDESTRIAN} if profile.is_walkable else set()),
            properties={**profile.properties, "marked": profile.kind == "crossing"},
        )
    )
    sketcher.add_place(identity, thing.tags, thing.shape, "street")


def _add_stand_ins(things: _Things, sketch: Sketch) -> None:
    taken = {place.id: number for number, place in enumerate(sketch.places)}
    for identity, thing in things:
        if (number := taken.get(f"place/{identity}")) is not None and "building" in thing.tags:
            place = sketch.places[number]
            sketch.places[number] = replace(place, other_names=(*place.other_names, thing.id))
    free = [(i, t) for i, t in things if f"place/{i}" not in taken]
    buildings = [(i, t) for i, t in free if land.is_building(t.tags) and t.shape.area]
    roads = [(i, t) for i, t in free if "area:highway" in t.tags or is_way(t.tags)]
    if sum(bool(place.name) for place in sketch.places) >= ENOUGH_NAMES:
        sketch.places += stand_ins(
            [(i, t) for i, t in buildings if t.sought], "building", named=False
        )
        return
    places = stand_ins(buildings, "building", named=True)
    if len(places) < ENOUGH_NAMES:
        places += stand_ins(roads, "street", named=True)
    if places:
        sketch.places += places
        sketch.inferred["names of places"] += len(places)
        sketch.notes.append(
            f'Hardly anything has a name, so places are called by their ids: "{places[0].name}", '
            f'"{places[-1].name}".'
        )


def _add_ground(sketch: Sketch) -> None:
    ways = array_of(line.shape for line in sketch.lines if line.profile.is_walkable)
    ways = np.append(ways, array_of(a.shape for a in sketch.areas if PEDESTRIAN in a.mobiles))
    ways = _main_network(ways)
    buildings = array_of(area.shape for area in sketch.areas if area.kind == "building")
    remote = np.delete(buildings, shapely.STRtree(buildings).query(ways, "dwithin", REACH - 5)[1])
    if len(remote) > REMOTE_SHARE * len(buildings):
        sketch.areas += open_ground(remote, ways)
        cause = (
            f"{len(remote):,} buildings are far from the main network of streets"
            if len(ways)
            else "There are no streets"
        )
        sketch.notes.append(f"{cause}, so people walk on the ground between the buildings.")


def _main_network(ways: Shapes) -> Shapes:
    """The longest group of ways that touch. The edge of a layer cuts others off from it."""
    graph: nx.Graph[int] = nx.Graph(
        shapely.STRtree(ways).query(ways, "dwithin", NEAR_MISS).T.tolist()
    )
    groups = (ways[sorted(group)] for group in nx.connected_components(graph))
    return max(groups, key=lambda group: shapely.length(group).sum(), default=ways)
