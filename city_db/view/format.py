"""The format of a town view: gzipped MessagePack, with coordinates packed as arrays."""

import gzip

import msgspec
import numpy as np
import shapely
from numpy.typing import ArrayLike

VERSION = 1


class Shapes(msgspec.Struct, kw_only=True):
    """Points, lines or polygons, as little-endian int32 arrays."""

    steps: bytes  # x, y, z of each point in cm, less those of the point before
    rings: bytes  # the number of points in each line or ring; a ring's first is not repeated
    parts: bytes  # the number of rings in each shape; the outer one is first and anticlockwise


class Layer(msgspec.Struct, kw_only=True):
    """Shapes of one kind."""

    kind: str
    shapes: Shapes
    headings: list[int] = []  # degrees anticlockwise from east, for kinds that have a direction


class Buildings(msgspec.Struct, kw_only=True):
    """Footprints, and one row of each list for each. An empty word means that none is mapped."""

    shapes: Shapes
    heights: list[float]  # m, of the top
    min_heights: list[float]  # m, of the underside
    roof_heights: list[float]  # m of the height that the roof takes; 0 if that is not mapped
    uses: list[str]
    roofs: list[str]
    wall_colours: list[str]
    roof_colours: list[str]


class Label(msgspec.Struct, kw_only=True):
    """A name to show at a point."""

    text: str
    kind: str
    at: tuple[float, float, float]
    reach: int  # m from which it is worth showing


class Focus(msgspec.Struct, kw_only=True):
    """The circle to show first."""

    x: float
    y: float
    radius: float


class OwnScenery(msgspec.Struct, kw_only=True):
    """Where the page may cut a 3D scene open."""

    rooms: list[list[float]]  # the lowest and the highest x, y, z of each floor under a roof
    ground: float  # m, the usual height of level 0
    is_interior: bool  # most of its floors are under a roof


class TownView(msgspec.Struct, kw_only=True):
    version: int = VERSION
    scene: str
    credit: str
    focus: Focus
    surfaces: list[Layer]
    lines: list[Layer]
    buildings: Buildings
    props: list[Layer]
    labels: list[Label]  # the most important first
    scenery: OwnScenery | None = None  # if given, the asset `scenery` is drawn in place of a town


def encode(view: TownView) -> bytes:
    """The same view always gives the same bytes, so that they can be cached by their hash."""
    return gzip.compress(msgspec.msgpack.encode(view), compresslevel=5, mtime=0)


def pack_polygons(polygons: ArrayLike) -> Shapes:
    """Pack shapely polygons, none of them empty or of several parts."""
    oriented = shapely.orient_polygons(np.asarray(polygons, object))
    rings, owners = shapely.get_rings(oriented, return_index=True)
    sizes = shapely.get_num_coordinates(rings)
    points = shapely.get_coordinates(shapely.force_3d(rings), include_z=True)
    return _pack(np.delete(points, np.cumsum(sizes) - 1, axis=0), sizes - 1, np.bincount(owners))


def pack_lines(lines: ArrayLike) -> Shapes:
    """Pack shapely lines, none of them empty or of several parts."""
    raised = shapely.force_3d(np.asarray(lines, object))
    points = shapely.get_coordinates(raised, include_z=True)
    return _pack(points, shapely.get_num_coordinates(raised), np.ones(len(raised)))


def pack_arrays(shapes: ArrayLike) -> Shapes:
    """Pack a (shapes, points, 3) array: of single points, of segments or of triangles."""
    array = np.asarray(shapes, np.float64)
    count, size, _ = array.shape
    return _pack(array.reshape(-1, 3), np.full(count, size), np.ones(count))


def _pack(points: ArrayLike, rings: ArrayLike, parts: ArrayLike) -> Shapes:
    # Steps between neighbours are small numbers, which gzip stores in half the space.
    steps = np.diff(np.round(np.multiply(points, 100)), axis=0, prepend=0)
    return Shapes(steps=_int32(steps), rings=_int32(rings), parts=_int32(parts))


def _int32(values: ArrayLike) -> bytes:
    return np.asarray(values).astype("<i4").tobytes()
