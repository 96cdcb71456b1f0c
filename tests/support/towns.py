"""Small cities made from polygons."""

import shapely

from townsfolk.city_db.model import PEDESTRIAN, CityModel, Entry, Env, Place
from townsfolk.geometry.frames import Origin
from townsfolk.geometry.polygons import Patch, mesh_from_polygons
from townsfolk.geometry.position import Position

SCENE = "Testville"
ORIGIN = Origin(longitude=7.0, latitude=46.0)


def at(x, y, level=0, z=0.0):
    return Position(SCENE, level, x, y, z)


def leaf(kind, shape, *, z=0.0, walkable=True, **fields):
    """A leaf ENV for `town`. Its id is its kind unless one is given."""
    mobiles = frozenset({PEDESTRIAN} if walkable else ())
    fields = {"id": kind, "parent": "city", "mobiles": mobiles, **fields}
    return Env(kind=kind, shape=shape, properties={"z": z}, **fields)


def place(name, kind, *doors, level=0, z=0.0, **fields):
    """A place with an entry at each of `doors`, which lies at the first unless given a shape."""
    entries = tuple(Entry(level=level, x=x, y=y, z=z, inferred=False) for x, y in doors)
    fields = {"id": f"{kind} {name} {doors}", "shape": shapely.Point(*doors[:1]), **fields}
    return Place(name=name, kinds=(kind,), level=level, entries=entries, **fields)


def town(*envs, places=()):
    outline = shapely.union_all([env.shape for env in envs]).envelope
    envs = (Env(id="city", kind="city", name=SCENE, shape=outline), *envs)
    patches = [
        Patch(env.shape, number, env.level, env.properties["z"])
        for number, env in enumerate(envs)
        if PEDESTRIAN in env.mobiles
    ]
    mesh = mesh_from_polygons(patches)
    return CityModel(scene=SCENE, origin=ORIGIN, envs=envs, places=tuple(places), mesh=mesh)
