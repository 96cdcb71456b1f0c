"""Which ENVs hold a point, and how to say so."""

import shapely

from townsfolk.city_db.model import CityModel, Env
from townsfolk.city_db.surroundings import Surroundings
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
PARTS_OF_STREET = ("sidewalk", "crossing", "carriageway")
ON_THE_STREET = frozenset({*PARTS_OF_STREET, "path", "steps", "square"})


class Whereabouts:
    def __init__(self, model: CityModel, surface: Surface, surroundings: Surroundings) -> None:
        self._model = model
        self._surface = surface
        self._surroundings = surroundings

    def chain(self, position: Position) -> tuple[Env, ...]:
        """The ENVs round a position from the leaf up; just the city where there is no other."""
        chain = [self._innermost(position)]
        while (parent := chain[-1].parent) is not None:
            chain.append(self._surroundings.envs[parent])
        return tuple(chain)

    def address(self, position: Position) -> str:
        leaf, *groups = self.chain(position)
        if not groups:
            inside = shapely.intersects_xy(leaf.shape, position.x, position.y)
            return f"{'in' if inside else 'outside'} {leaf.name or self._model.scene}"
        preposition, nameless, tie = PHRASES.get(leaf.kind, ("in", f"a {leaf.kind}", "in"))
        names = list(dict.fromkeys(env.name for env in (leaf, *groups) if env.name))
        if leaf.name and leaf.kind not in PARTS_OF_STREET:
            words = ", ".join(names)
        elif leaf.name or (groups[0].name and groups[0].kind == "street"):
            words = f"{nameless} {tie} {', '.join(names)}"
        elif names:
            tie = "at" if groups[0].name and groups[0].kind == "junction" else "in"
            words = f"{nameless} {tie} {', '.join(names)}"
        else:
            words = nameless
        return f"{preposition} {words}" + (f" (level {leaf.level})" if leaf.level else "")

    def _innermost(self, position: Position) -> Env:
        envs, groups = self._model.envs, self._surroundings.groups
        spot = self._surface.under(position)
        walked = envs[int(self._model.mesh.envs[spot.triangle])] if spot else None
        if spot and walked and abs(spot.x - position.x) + abs(spot.y - position.y) < 0.01:
            return walked
        around = self._surroundings.env_rows(shapely.Point(position.x, position.y))

        def fit(number: int) -> tuple[bool, bool, bool, int]:
            env = envs[number]  # children come after their parents
            return env.id not in groups, env.level == position.level, env.level == 0, number

        found: Env = envs[max(around, key=fit, default=0)]
        is_leaf_here = found.id not in groups and found.level == position.level
        return walked if walked and not is_leaf_here else found
