"""Which ENVs hold a point, and how to say so."""

from functools import cached_property

import shapely
from shapely import STRtree

from townsfolk.city_db.model import CityModel, Env
from townsfolk.geometry.position import Position
from townsfolk.geometry.surface import Surface

# How to speak of a leaf: the preposition, the leaf without a name, and its tie to a named street.
PHRASES = {
    "sidewalk": ("on", "a sidewalk", "of"),
    "crossing": ("on", "a crossing", "of"),
    "carriageway": ("on", "the carriageway", "of"),
    "path": ("on", "a path", "of"),
    "steps": ("on", "steps", "of"),
    "square": ("on", "a square", "at"),
    "building": ("in", "a building", "in"),
    "water": ("on", "the water", "in"),
    "ground": ("on", "open ground", "in"),
}
_PARTS_OF_STREET = ("sidewalk", "crossing", "carriageway")


class Whereabouts:
    def __init__(self, model: CityModel, surface: Surface) -> None:
        self._model = model
        self._surface = surface
        self._by_id = {env.id: env for env in model.envs}
        self._groups = {env.parent for env in model.envs}

    def chain(self, position: Position) -> tuple[Env, ...]:
        """The ENVs round a position from the leaf up; just the city where there is no other."""
        chain = [self._innermost(position)]
        while (parent := chain[-1].parent) is not None:
            chain.append(self._by_id[parent])
        return tuple(chain)

    def address(self, position: Position) -> str:
        leaf, *groups = self.chain(position)
        if not groups:
            inside = shapely.intersects_xy(leaf.shape, position.x, position.y)
            return f"{'in' if inside else 'outside'} {leaf.name or self._model.scene}"
        preposition, nameless, tie = PHRASES.get(leaf.kind, ("in", f"a {leaf.kind}", "in"))
        names = list(dict.fromkeys(env.name for env in (leaf, *groups) if env.name))
        if leaf.name and leaf.kind not in _PARTS_OF_STREET:
            words = ", ".join(names)
        elif leaf.name or (groups[0].name and groups[0].kind == "street"):
            words = f"{nameless} {tie} {', '.join(names)}"
        elif names:
            tie = "at" if groups[0].name and groups[0].kind == "junction" else "in"
            words = f"{nameless} {tie} {', '.join(names)}"
        else:
            words = nameless
        return f"{preposition} {words}" + (f" (level {leaf.level})" if leaf.level else "")

    @cached_property
    def _tree(self) -> STRtree:
        return STRtree([env.shape for env in self._model.envs])

    def _innermost(self, position: Position) -> Env:
        envs = self._model.envs
        spot = self._surface.under(position)
        walked = envs[int(self._model.mesh.envs[spot.triangle])] if spot else None
        if spot and walked and abs(spot.x - position.x) + abs(spot.y - position.y) < 0.01:
            return walked
        around = self._tree.query(shapely.Point(position.x, position.y), "intersects").tolist()

        def fit(number: int) -> tuple[bool, bool, bool, int]:
            env = envs[number]  # children come after their parents
            return env.id not in self._groups, env.level == position.level, env.level == 0, number

        found: Env = envs[max(around, key=fit, default=0)]
        is_leaf_here = found.id not in self._groups and found.level == position.level
        return walked if walked and not is_leaf_here else found
