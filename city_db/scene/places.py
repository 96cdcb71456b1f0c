"""The places of a scene, each with a spot from which it is entered or used."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import shapely
from shapely import Point, STRtree

from townsfolk.city_db.model import Entry, Place
from townsfolk.city_db.scene.envs import leaf_ids
from townsfolk.city_db.scene.floors import HEAD_ROOM, STEP_HEIGHT
from townsfolk.city_db.scene.labels import Role
from townsfolk.city_db.scene.parts import Part
from townsfolk.city_db.scene.site import Site
from townsfolk.city_db.scene.walkable import Leaf
from townsfolk.geometry.mesh import Mesh
from townsfolk.geometry.surface import Surface

ELBOW_ROOM = 0.2  # m between an entry and the edge of the mesh
REACH = 5.0  # m from a thing to its entry
OVERHEAD = 2.5  # m; what begins higher above a floor is not on it
SMALLEST = 0.3  # m; a name alone does not make a place of anything smaller
FACTS = ("description", "address", "opening_hours", "capacity")  # kept of a node's properties
STOREY_NAMES = {-1: ("basement",), 0: ("ground floor", "downstairs"), 1: ("upstairs",)}


class Places:
    def __init__(self, site: Site, mesh: Mesh, leaves: Sequence[Leaf]) -> None:
        self._site, self._leaves, self._ids = site, leaves, leaf_ids(leaves)
        self._surface = Surface(mesh)
        self._main = set(mesh.envs[self._surface.pieces == 0].tolist())
        self._inner = [self._shrunk(leaf) for leaf in leaves]
        self._tree = STRtree(self._inner)
        self._own: dict[Part, list[Leaf]] = defaultdict(list)
        for leaf in leaves:
            for part in leaf.part.lineage():
                self._own[part].append(leaf)

    def labelled(self, role: Role) -> Iterator[Place]:
        for part in self._site.layout.parts:
            is_wanted = part.label.name or role is not Role.ENV or self._site.is_surface(part)
            if part.label.role is role and is_wanted and part.label.kind != self._site.model.root:
                yield self._place(part, self._entry(part))

    def named(self) -> Iterator[Place]:
        """The nodes that have only a name, as far as one can walk up to them."""
        site = self._site
        for part in site.layout.parts:
            if part.label.role is not Role.NONE or not part.label.name or site.in_door(part):
                continue
            is_small = 0 < np.ptp(site.layout.points(part), axis=0).max() < SMALLEST
            if is_small or any(map(part.inside, (Role.OBJECT, Role.DECOR))):
                continue
            if found := self._entry(part):
                yield self._place(part, found)
            else:
                site.skipped["named nodes out of reach"] += 1

    def storeys(self) -> Iterator[Place]:
        """A place for each level indoors, if there are several."""
        rooms = defaultdict(list)
        for leaf in self._leaves:
            if leaf.kind == self._site.model.found.indoors and leaf.number in self._main:
                rooms[leaf.level].append(leaf)
        for level in sorted(rooms) if len(rooms) > 1 else ():
            leaf, entry = self._middle(rooms[level])
            yield Place(
                id=f"storey/{level}",
                name=f"Level {level}",
                other_names=STOREY_NAMES.get(level, ()),
                kinds=(self._site.model.found.storey,),
                level=level,
                shape=leaf.shape,
                entries=(entry,),
            )

    def is_reached(self, place: Place) -> bool:
        spots = (self._surface.nearest(e.x, e.y, level=e.level) for e in place.entries)
        return any(spot and self._surface.pieces[spot.triangle] == 0 for spot in spots)

    def _place(self, part: Part, found: tuple[Leaf, Entry] | None) -> Place:
        label, layout = part.label, self._site.layout
        heights = layout.points(part)[:, 2]
        given = part.node.properties
        properties: dict[str, object] = {key: str(given[key]) for key in FACTS if key in given}
        properties |= {"min_height": float(heights.min()), "height": float(heights.max())}
        if found:
            properties["env"] = self._ids[found[0].number]
        if label.role is Role.OBJECT:  # glTF and X3D have the front of a thing on its +z
            properties["object"] = True
            properties["heading"] = float(np.arctan2(part.matrix[1, 2], part.matrix[0, 2]))
        return Place(
            id=f"node/{part.id}",
            name=label.name,
            other_names=(part.node.name,) if label.name not in ("", part.node.name) else (),
            kinds=tuple(dict.fromkeys(filter(None, (label.word, label.kind)))),
            level=found[1].level if found else 0,
            shape=layout.footprint(part, HEAD_ROOM if label.role is Role.OBJECT else np.inf),
            entries=(found[1],) if found else (),
            properties=properties,
        )

    def _entry(self, part: Part) -> tuple[Leaf, Entry] | None:
        """In the middle of its own floor, if it has one that counts; else beside it."""
        own = [leaf for leaf in self._own[part] if leaf.number in self._main]
        is_flat = np.ptp(self._site.layout.points(part)[:, 2]) < STEP_HEIGHT
        if part.label.role is Role.ENV or is_flat:  # a floor is where it is, even if cut off
            own = own or self._own[part]
        return self._middle(own, part.label.role is Role.ENV) if own else self._beside(part)

    def _middle(self, leaves: list[Leaf], is_labelled: bool = False) -> tuple[Leaf, Entry]:
        most = max(leaf.shape.area for leaf in leaves)
        large = [leaf for leaf in leaves if leaf.shape.area >= most / 3]
        leaf = min(large, key=lambda leaf: (abs(leaf.level), -leaf.shape.area))
        radius = shapely.maximum_inscribed_circle(leaf.shape)
        point, centre = Point(shapely.get_coordinates(radius)[0]), leaf.shape.centroid
        if leaf.shape.contains(centre.buffer(0.6 * radius.length)):
            point = centre
        return leaf, self._at(point, leaf, inferred=not is_labelled)

    def _beside(self, part: Part) -> tuple[Leaf, Entry] | None:
        points = self._site.layout.points(part)
        low, high = points.min(axis=0), points.max(axis=0)
        outline = self._site.layout.hull(part)
        front = part.matrix[:2, 2] / (np.linalg.norm(part.matrix[:2, 2]) or 1)
        aim = Point((low + high)[:2] / 2 + (0.3 * front if part.label.role is Role.OBJECT else 0))
        room = self._site.zone(part)
        reach = ELBOW_ROOM if part.node.viewpoint else REACH
        options = []
        for index in sorted(self._tree.query(outline, "dwithin", reach)):
            leaf, way = self._leaves[index], shapely.shortest_line(self._inner[index], aim)
            entry = self._at(Point(shapely.get_coordinates(way)[0]), leaf, inferred=True)
            if low[2] - OVERHEAD <= entry.z <= high[2] + STEP_HEIGHT:
                cost = way.length + abs(entry.z - low[2]) / 2
                elsewhere = room is not part and leaf.part is not room
                options.append(((elsewhere, leaf.number not in self._main, cost), leaf, entry))
        return min(options, key=lambda option: option[0])[1:] if options else None

    def _at(self, point: Point, leaf: Leaf, *, inferred: bool) -> Entry:
        spot = self._surface.nearest(point.x, point.y, level=leaf.level)
        assert spot is not None
        return Entry(level=spot.level, x=spot.x, y=spot.y, z=spot.z, inferred=inferred)

    @staticmethod
    def _shrunk(leaf: Leaf) -> shapely.Geometry:
        inner = leaf.shape.buffer(-ELBOW_ROOM, quad_segs=2)
        return leaf.shape.point_on_surface() if inner.is_empty else inner
