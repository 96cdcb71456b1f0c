"""The city under construction: what the passes hand to each other.

Surfaces are laid like coats of paint. Each pass adds coats, which may overlap freely, and
`partition` gives every point to the uppermost one.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from enum import IntEnum, auto
from typing import NamedTuple

import shapely
from shapely import LineString, Point, Polygon
from shapely.geometry.base import BaseGeometry

from townsfolk.city_db.generic_model import GenericModel, urban_model
from townsfolk.city_db.model import PEDESTRIAN, Env, Properties
from townsfolk.city_db.passes.shapes import Index
from townsfolk.city_db.passes.sketch import Line, Sketch
from townsfolk.geometry.mesh import Mesh

ON_FOOT = frozenset({PEDESTRIAN})
UNMARKED: Properties = {"marked": False, "signals": False}  # of an inferred crossing

LEAST_WIDTH = 1.3  # m that a mapped way keeps, whatever overlaps it
PINCH_WIDTH = 0.9  # m; a surface narrower than this is closed


class Rank(IntEnum):
    """Which coat wins where several overlap: the first."""

    SOLID = auto()  # buildings and water, less the passages through them
    OBSTACLE = auto()  # fences and rails, less their gaps
    DOOR_CROSSING = auto()
    CROSSING = auto()
    STEPS = auto()
    ROOM = auto()  # and the other floors indoors
    DOORWAY = auto()
    PATH = auto()
    JUNCTION = auto()
    TRAFFIC = auto()  # carriageways closed to pedestrians
    SQUARE = auto()
    SIDEWALK = auto()
    CORNER = auto()  # what joins the sidewalks at a junction
    SHARED = auto()  # carriageways open to pedestrians
    INFILL = auto()  # cracks between walkable surfaces
    DOOR_PATH = auto()
    PRIVATE = auto()
    OVERHEAD = auto()  # parts of buildings above the ground
    GROUND = auto()


ONLY_ON_TRAFFIC = (Rank.DOOR_CROSSING, Rank.CROSSING, Rank.JUNCTION)


class Coat(NamedTuple):
    """A claim to a shape, for the leaf ENV `env`. Coats with one `env.id` make one leaf."""

    rank: Rank
    env: Env

    @property
    def shape(self) -> BaseGeometry:
        """What it claims."""
        return self.env.shape

    @property
    def level(self) -> int:
        """The level that it lies on."""
        return self.env.level


class Arm(NamedTuple):
    """A line, seen from one of its ends."""

    line: Line
    outward: bool  # the line starts at this end

    @property
    def position(self) -> Point:
        """Where this end is."""
        return shapely.get_point(self.line.shape, 0 if self.outward else -1)

    def along(self, metres: float) -> float:
        """Turn a distance from this end into one from the line's start."""
        return metres if self.outward else self.line.shape.length - metres


@dataclass(frozen=True, slots=True, kw_only=True)
class Seam:
    """Where a way passes from one level to another."""

    shape: LineString  # across the way, from its left to its right
    behind: int  # the level before it, looking along the way
    ahead: int
    slope: float  # m of height for each m, of the ramp that starts here


@dataclass(frozen=True, slots=True, kw_only=True)
class Patch:
    """A connected part of one level in which the centre of a walker can be."""

    level: int
    shape: Polygon
    network: int  # patches that are joined share it; 0 is the largest network


@dataclass(slots=True, kw_only=True)
class Draft:
    """The sketch, and all that has been made of it so far.

    `closed` holds, by level, the shapes that no walkable coat may claim.
    """

    sketch: Sketch
    model: GenericModel = field(default_factory=urban_model)
    extent: BaseGeometry = field(default_factory=Polygon)
    seams: list[Seam] = field(default_factory=list)
    road_seams: list[Seam] = field(default_factory=list)  # those that no walker passes
    coats: list[Coat] = field(default_factory=list)
    closed: dict[int, list[BaseGeometry]] = field(default_factory=lambda: defaultdict(list))
    groups: dict[str, Env] = field(default_factory=dict)  # streets and junctions, by id
    halls: dict[str, Env] = field(default_factory=dict)  # the buildings with rooms, by id
    leaves: list[Env] = field(default_factory=list)
    patches: list[Patch] = field(default_factory=list)
    envs: list[Env] = field(default_factory=list)
    mesh: Mesh | None = None
    unreachable: Counter[str] = field(default_factory=Counter)

    def paint(self, rank: Rank, env: Env, shape: BaseGeometry | None = None) -> None:
        """Claim `shape`, or else the ENV's own shape, for `env`."""
        env = env if shape is None else replace(env, shape=shape)
        if not env.shape.is_empty:
            self.coats.append(Coat(rank, env))

    def coats_of(self, *ranks: Rank) -> Index[Coat]:
        """The coats of some ranks, to be found by place."""
        return Index(coat for coat in self.coats if coat.rank in ranks)

    def arms(self) -> dict[int, list[Arm]]:
        """The lines that end at each node."""
        arms = defaultdict(list)
        for line in self.sketch.lines:
            for node, outward in ((line.nodes[0], True), (line.nodes[-1], False)):
                if node is not None:
                    arms[node].append(Arm(line, outward))
        return dict(arms)
