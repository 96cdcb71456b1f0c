"""The walking mesh: every surface open to pedestrians, as arrays of triangles."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

WALL = -1


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Mesh:
    """The triangles of all levels of one scene.

    Triangles of one level never overlap, and each lies in one leaf ENV. Edge `i` of a triangle runs
    from its corner `i` to corner `i + 1`. `neighbours` alone says where people can pass: two
    neighbours have the same edge in x and y, and may be on different levels (the foot of a bridge).
    """

    vertices: NDArray[np.float64]  # (V, 3) x, y, z
    triangles: NDArray[np.int32]  # (T, 3) vertices, anticlockwise from above
    neighbours: NDArray[np.int32]  # (T, 3) the triangle across each edge, or WALL
    levels: NDArray[np.int16]  # (T,)
    envs: NDArray[np.int32]  # (T,) index into the city's ENVs
    revision: int = 0  # rises with each change to the city
