"""Small OpenStreetMap files, drawn in metres, and questions to ask of the cities built of them."""

from xml.sax.saxutils import quoteattr

import numpy as np
import shapely

from townsfolk.city_db.building import PASSES, build_city
from townsfolk.city_db.city import City
from townsfolk.city_db.osm.reader import read_osm
from townsfolk.city_db.passes.draft import Draft
from townsfolk.geometry.frames import Origin
from townsfolk.geometry.position import Position

ORIGIN = Origin(longitude=8.0, latitude=47.0)


class Map:
    """Ways that share a point share its node. In a tag's key, `__` stands for `:`."""

    def __init__(self):
        self.nodes = {}  # (x, y): [id, tags]
        self.ways = []  # (node ids, tags)
        self.relations = []  # ((way id, role), tags)
        self.missing = set()  # points whose nodes are left out of the file

    def node(self, point, **tags):
        node = self.nodes.setdefault(tuple(point), [len(self.nodes) + 1, {}])
        node[1].update(tags)
        return node[0]

    def way(self, *points, **tags):
        self.ways.append(([self.node(point) for point in points], tags))
        return len(self.ways)

    def box(self, west, south, east, north, **tags):
        corners = [(west, south), (east, south), (east, north), (west, north)]
        return self.way(*corners, corners[0], **tags)

    def multipolygon(self, outer, inner=(), **tags):
        members = [(way, "outer") for way in outer] + [(way, "inner") for way in inner]
        self.relations.append((members, {"type": "multipolygon", **tags}))

    def elements(self, sign=1):
        """The XML of each object. A sign of -1 gives the ids of an editor's new objects."""
        for point, (number, tags) in self.nodes.items():
            if point not in self.missing:
                lon, lat = ORIGIN.to_lon_lat(point)
                yield _element("node", sign * number, "", tags, f' lat="{lat:.7f}" lon="{lon:.7f}"')
        for number, (nodes, tags) in enumerate(self.ways, 1):
            refs = "".join(f'<nd ref="{sign * node}"/>' for node in nodes)
            yield _element("way", sign * number, refs, tags)
        for number, (members, tags) in enumerate(self.relations, 1):
            refs = "".join(f'<member type="way" ref="{sign * w}" role="{r}"/>' for w, r in members)
            yield _element("relation", sign * number, refs, tags)

    def write(self, folder):
        path = folder / "town.osm"
        path.write_text(document(self.elements()), "utf-8")
        return path

    def build(self, folder):
        return Town(build_city(self.write(folder)))

    def draft(self, folder, last_pass):
        """The state of a build just after one of its passes."""
        draft = Draft(sketch=read_osm(self.write(folder)))
        for step in PASSES:
            step.run(draft)
            if step.run is last_pass:
                return draft
        raise LookupError(last_pass)


def document(elements):
    body = "\n".join(elements)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<osm version="0.6">\n{body}\n</osm>\n'


def _element(name, number, children, tags, attributes=""):
    for key, value in tags.items():
        children += f"<tag k={quoteattr(key.replace('__', ':'))} v={quoteattr(str(value))}/>"
    return f'<{name} id="{number}" version="1"{attributes}>{children}</{name}>'


class Town:
    """A built Map, asked in the metres in which it was drawn."""

    def __init__(self, model):
        self.model = model
        self.city = City(model)
        self.envs = {env.id: env for env in model.envs}
        self.shift = model.origin.to_metres(ORIGIN.to_lon_lat((0, 0)))
        parents = {env.parent for env in model.envs}
        self.leaves = [env for env in model.envs if env.id not in parents]

    def placed(self, shape):
        return shapely.transform(shape, lambda points: points + self.shift)

    def leaf(self, x, y, level=0):
        point = self.placed(shapely.Point(x, y))
        found = [env for env in self.leaves if env.level == level and env.shape.intersects(point)]
        return found[0] if found else None

    def section(self, start, end):
        """The kinds of ENV met along a line on the ground."""
        kinds = [self.leaf(*point).kind for point in np.linspace(start, end, 160)]
        return [kind for n, kind in enumerate(kinds) if kind not in kinds[max(n - 1, 0) : n]]

    def position(self, x, y, level=0):
        return Position(self.model.scene, level, *(self.shift + np.array([x, y])), 0.0)

    def route(self, start, end):
        return self.city.route(self.position(*start), self.position(*end))

    def line(self, route):
        return shapely.LineString(route.points[:, :2] - self.shift)

    def kinds(self, route):
        return {self.envs[env].kind for env in route.envs}

    def place(self, name):
        return next(place for place in self.model.places if place.name == name)

    def entries(self, name):
        return [(e.x - self.shift[0], e.y - self.shift[1]) for e in self.place(name).entries]


def varied_town():
    """A little of everything: a grid of streets, a river with a bridge, a tunnel, a square."""
    town = Map()
    town.way((0, 0), (60, 0), (120, 0), highway="primary", name="High Street", sidewalk="both")
    town.way((0, 80), (60, 80), (120, 80), highway="residential", name="Back Lane")
    town.way((0, 0), (0, 40), (0, 80), highway="residential", sidewalk="left")
    town.way((60, 0), (60, 40), (60, 80), highway="residential", name="Middle Street")
    town.way((120, 0), (120, 80), highway="service")
    town.way((0, 40), (30, 43), (60, 40), highway="footway")
    town.way((60, 0), (60, -20), highway="secondary")
    town.way((60, -20), (60, -60), highway="secondary", bridge="yes", layer=1, name="Old Bridge")
    town.way((60, -60), (60, -80), highway="secondary")
    town.box(-20, -50, 140, -30, natural="water")
    town.way((30, 43), (30, 60), highway="steps", tunnel="yes")
    town.way((30, 60), (30, 100), highway="footway", tunnel="yes")
    town.way((30, 100), (30, 110), highway="footway")
    town.box(65, 44, 118, 76, highway="pedestrian", area="yes", name="Market Square")
    town.node((90, 60), amenity="fountain")
    town.box(10, 3, 40, 25, building="yes", amenity="theatre", name="Playhouse", height=14)
    town.box(80, 15, 100, 35, building="house")
    town.node((90, 20), amenity="cafe", name="Café Zoë")
    town.node((66, -75), amenity="bench")
    town.way((10, 30), (45, 30), (45, 60), barrier="fence")
    town.node((50, 50), place="village", name="Testwick")
    town.node((10, 10), place="neighbourhood", name="West End")
    town.node((100, 70), place="neighbourhood", name="East End")
    return town
