"""Puts indoor places in their rooms, and indoor leaves under their floors and buildings.

Invariant: a place in a room that can be reached has its entry there, and floors are level.
"""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import shapely

from townsfolk.city_db.model import PEDESTRIAN, Entry, Env, Place
from townsfolk.city_db.passes.draft import Coat, Draft, Patch, Rank
from townsfolk.city_db.passes.heights import LEVEL_HEIGHT
from townsfolk.city_db.passes.shapes import Index, polygonal

NEAR_FLOOR = 0.3  # m by which a place on a wall may miss its room

_FLOORS = ("room", "corridor", "door", "lift")


def enter_rooms(draft: Draft) -> None:
    """Move the entries of what is in a room from the doors of its building into the room."""
    rooms = Index(c for c in draft.coats if c.rank == Rank.ROOM and PEDESTRIAN in c.env.mobiles)
    reached = Index(patch for patch in draft.patches if not patch.network)
    for number, place in enumerate(draft.sketch.places if rooms.items else ()):
        if not {"building", "street"} & {*place.kinds} and (entry := _entry(place, rooms, reached)):
            draft.sketch.places[number] = replace(place, entries=(entry,))


def _entry(place: Place, rooms: Index[Coat], reached: Index[Patch]) -> Entry | None:
    spot = place.shape.centroid
    spot = spot if spot.intersects(place.shape) else shapely.point_on_surface(place.shape)
    around = rooms.near(spot, place.level, NEAR_FLOOR)
    room = min(around, key=lambda coat: (coat.shape.distance(spot), coat.shape.area), default=None)
    if room is None or place.shape.area > 2 * room.shape.area:
        return None
    floor = reached.union_near(room.shape, place.level) & room.shape
    if room.env.kind in ("lift", "steps"):  # not on the seam
        floor -= spot.buffer(0.5)
    if floor.is_empty:
        return None
    x, y = shapely.shortest_line(floor, spot).coords[0]
    return Entry(level=place.level, x=x, y=y, z=0.0, inferred=False)


def group_floors(draft: Draft) -> None:
    """A building with rooms goes between its parcel and them, with a floor for each level."""
    members: dict[str, dict[int, list[Env]]] = defaultdict(lambda: defaultdict(list))
    others = []
    for env in draft.envs:
        if (hall := env.properties.get("building")) in draft.halls:
            members[hall][env.level].append(env)
        else:
            others.append(env)
    for identity, floors in members.items():
        largest = max(floors[min(floors, key=abs)], key=lambda leaf: leaf.shape.area)
        others.append(replace(draft.halls[identity], parent=largest.parent))
        for level, leaves in floors.items():
            floor = Env(
                id=f"floor/{identity.partition('/')[2]}@{level}",
                kind="floor",
                parent=identity,
                level=level,
                shape=polygonal(shapely.union_all([leaf.shape for leaf in leaves])),
            )
            others += [floor, *(replace(x, parent=floor.id, properties={}) for x in leaves)]
    draft.envs = others


def level_floors(draft: Draft) -> None:
    """Ramps and stairs nearby do not bend a floor: only its corners on a seam keep their height."""
    mesh = draft.mesh
    assert mesh is not None
    indoors = np.array([env.kind in _FLOORS for env in draft.envs])[mesh.envs]
    is_seam = (mesh.neighbours >= 0) & (mesh.levels[mesh.neighbours] != mesh.levels[:, None])
    pinned = np.union1d(mesh.triangles[is_seam], np.roll(mesh.triangles, -1, axis=1)[is_seam])
    for level in np.unique(mesh.levels[indoors]):
        corners = np.setdiff1d(mesh.triangles[indoors & (mesh.levels == level)], pinned)
        mesh.vertices[corners, 2] = level * LEVEL_HEIGHT
