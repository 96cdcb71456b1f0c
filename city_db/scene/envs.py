"""The tree of ENVs of a scene.

Invariant: the leaves of a level do not overlap, and on the ground they cover the scene. A room
holds its objects, and its walls lie outside it.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import shapely
from shapely import STRtree
from shapely.geometry.base import BaseGeometry

from townsfolk.city_db.model import Env, Place
from townsfolk.city_db.passes.shapes import Shapes, polygonal
from townsfolk.city_db.scene.labels import Role
from townsfolk.city_db.scene.parts import Part
from townsfolk.city_db.scene.site import Site
from townsfolk.city_db.scene.walkable import Leaf

ROOT_ID = "city"
WALL_THICKNESS = 0.4  # m round a room that count as its wall
OBJECT_GAP = 0.2  # m; the mesh keeps less than twice this from an object
GUESSED = frozenset({"kind"})


def leaf_ids(leaves: Sequence[Leaf]) -> dict[int, str]:
    """By the leaf's number. Of those of one node and kind, the largest has the plain id."""
    counts: Counter[str] = Counter()
    ids = {}
    for leaf in sorted(leaves, key=lambda leaf: -leaf.shape.area):
        name = f"{leaf.kind}/{leaf.part.id}"
        counts[name] += 1
        ids[leaf.number] = name if counts[name] == 1 else f"{name}#{counts[name]}"
    return ids


def make_envs(site: Site, leaves: Sequence[Leaf], objects: Sequence[Place]) -> list[Env]:
    """Parents come before their children. An object names its leaf in the property `env`."""
    tree, ids = _Tree(site, leaves), leaf_ids(leaves)
    for leaf in leaves:
        is_guess = not leaf.is_labelled or leaf.part.is_guess
        env = Env(
            id=ids[leaf.number],
            kind=leaf.kind,
            name=leaf.part.label.name,
            level=leaf.level,
            shape=leaf.shape,
            mobiles=frozenset(site.model.kinds[leaf.kind].mobiles),
            inferred=GUESSED if is_guess else frozenset(),
            properties={"roofed": leaf.roofed},
        )
        tree.add(env, leaf.part)
    tree.take_in(objects)
    tree.add_closed()
    tree.fill()
    return tree.envs()


class _Tree:
    def __init__(self, site: Site, leaves: Sequence[Leaf]) -> None:
        self._site, self._model = site, site.model
        plan = site.layout.corners[..., :2]
        walked = shapely.total_bounds([leaf.shape for leaf in leaves]).reshape(2, 2)
        extent = shapely.multipoints([plan.min(axis=(0, 1)), plan.max(axis=(0, 1)), *walked])
        self._root = Env(id=ROOT_ID, kind=self._model.root, name=site.name, shape=extent.envelope)
        self._groups: dict[str, Env] = {}
        self._leaves: dict[str, Env] = {}
        self._has_storeys = len({leaf.level for leaf in leaves if leaf.roofed}) > 1
        self._free: dict[int, tuple[Shapes, STRtree]] = {}

    def add(self, leaf: Env, part: Part) -> None:
        parent = self._parent(leaf.kind, part)
        storey = self._model.found.storey
        holder = self._groups.get(parent, self._root).kind
        if self._has_storeys and self._is_indoors(leaf) and self._fits(leaf.kind, storey, holder):
            group = Env(id=f"{parent}/{storey}/{leaf.level}", kind=storey, shape=leaf.shape)
            parent = self._group(replace(group, parent=parent, inferred=frozenset({"existence"})))
        self._leaves[leaf.id] = replace(leaf, parent=parent)

    def take_in(self, objects: Sequence[Place]) -> None:
        """Widen each leaf over the objects in it."""
        held = defaultdict(list)
        for place in objects:
            held[place.properties.get("env")].append(place.shape)
        for leaf in [leaf for leaf in self._leaves.values() if leaf.id in held]:
            things = shapely.union_all(held[leaf.id])
            closed = leaf.shape.union(things).buffer(OBJECT_GAP, join_style="mitre")
            closed = closed.buffer(-OBJECT_GAP, join_style="mitre")
            gained = self._claim(closed & things.buffer(2 * OBJECT_GAP), leaf.level)
            self._leaves[leaf.id] = replace(leaf, shape=polygonal(leaf.shape | gained))

    def add_closed(self) -> None:
        """Make a leaf of each labelled ENV in which nobody walks: water, a solid building."""
        for part in reversed(self._site.layout.parts):
            kind, identity = part.label.kind, f"{part.label.kind}/{part.id}"
            if part.label.role is not Role.ENV or identity in self._groups:
                continue
            if self._site.is_open(kind) or kind == self._model.root:
                self._site.skipped["labels with no floor to walk on"] += (
                    identity not in self._leaves
                )
            elif not (shape := self._claim(self._site.layout.footprint(part), 0)).is_empty:
                heights = self._site.layout.points(part)[:, 2]
                env = Env(
                    id=identity,
                    kind=kind,
                    name=part.label.name,
                    shape=shape,
                    mobiles=frozenset(self._model.kinds[kind].mobiles),
                    properties={"height": float(heights.max()), "min_height": float(heights.min())},
                )
                self.add(env, part)

    def fill(self) -> None:
        """Give what is left to walls, and on the ground to the rest."""
        found, whole = self._model.found, self._site.layout.parts[0]
        indoors = defaultdict(list)
        for leaf in self._leaves.values():
            if self._is_indoors(leaf):
                indoors[leaf.level].append(leaf.shape)
        wanted = [
            (found.wall, level, shapely.union_all(rooms).buffer(WALL_THICKNESS, join_style="mitre"))
            for level, rooms in sorted(indoors.items())
        ]
        for kind, level, area in [*wanted, (found.rest, 0, self._root.shape)]:
            if (shape := self._claim(area, level)).area > 1e-6:
                env = Env(id=f"{kind}#{level}", kind=kind, level=level, shape=shape)
                self.add(replace(env, inferred=frozenset({"extent"})), whole)

    def envs(self) -> list[Env]:
        children = defaultdict(list)
        for leaf in self._leaves.values():
            children[leaf.parent].append(leaf)
        for group in reversed(list(self._groups.values())):
            own = children[group.id]
            level = own[int(np.argmax([child.shape.area for child in own]))].level
            shape = polygonal(shapely.union_all([child.shape for child in own]))
            self._groups[group.id] = group = replace(group, level=level, shape=shape)
            children[group.parent].append(group)
        return [self._root, *self._groups.values(), *self._leaves.values()]

    def _is_indoors(self, leaf: Env) -> bool:
        only_in_storeys = self._model.kinds[leaf.kind].within == (self._model.found.storey,)
        return only_in_storeys or bool(leaf.properties.get("roofed"))

    def _fits(self, kind: str, middle: str, outer: str) -> bool:
        return middle in self._model.above(kind) and outer in self._model.above(middle)

    def _parent(self, kind: str, part: Part | None) -> str:
        """The nearest labelled node, from `part` upwards, that the model lets hold this kind."""
        allowed = self._model.above(kind) - {self._model.root}
        for holder in part.lineage() if part else ():
            label = holder.label
            if label.role is Role.ENV and label.kind in allowed:
                group = Env(
                    id=f"{label.kind}/{holder.id}",
                    kind=label.kind,
                    name=label.name,
                    parent=self._parent(label.kind, holder.parent),
                    shape=self._root.shape,  # until its children are known
                )
                return self._group(group)
        return ROOT_ID

    def _group(self, group: Env) -> str:
        return self._groups.setdefault(group.id, group).id

    def _claim(self, shape: BaseGeometry, level: int) -> BaseGeometry:
        """The part of a shape that no leaf of the level has yet."""
        if level not in self._free:
            taken = [leaf.shape for leaf in self._leaves.values() if leaf.level == level]
            rest = self._root.shape - shapely.union_all([shapely.Polygon(), *taken])
            self._free[level] = shapely.get_parts(rest), STRtree(shapely.get_parts(rest))
        gaps, tree = self._free[level]  # gaps only shrink, so the tree stays true
        near = tree.query(shape)
        won = [polygonal(gap & shape) for gap in gaps[near]]
        gaps[near] = [polygonal(gap - shape) for gap in gaps[near]]
        return polygonal(shapely.union_all([shapely.Polygon(), *won]))
