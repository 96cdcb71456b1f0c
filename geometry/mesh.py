"""The walking mesh: every surface open to pedestrians, as arrays of triangles."""

import struct
import zlib
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

WALL = -1

FORMAT_VERSION = 1
_MAGIC = b"TFMESH"
_HEADER = struct.Struct("<6sHQII")  # magic, format version, revision, vertices, triangles
_VERTEX = np.dtype(("<f8", 3))
_TRIANGLE = np.dtype(
    [("triangles", "<i4", 3), ("neighbours", "<i4", 3), ("levels", "<i2"), ("envs", "<i4")]
)


class MeshError(ValueError):
    """Bytes or polygons that make no mesh."""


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

    def to_bytes(self) -> bytes:
        """A header, then the vertices and one record for each triangle, compressed with zlib."""
        counts = len(self.vertices), len(self.triangles)
        records = np.empty(len(self.triangles), _TRIANGLE)
        for name in _TRIANGLE.names or ():
            records[name] = getattr(self, name)
        body = zlib.compress(self.vertices.astype("<f8").tobytes() + records.tobytes(), level=1)
        return _HEADER.pack(_MAGIC, FORMAT_VERSION, self.revision, *counts) + body

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """Read what `to_bytes` wrote, or raise MeshError."""
        if len(data) < _HEADER.size or not data.startswith(_MAGIC):
            raise MeshError("this is not a walking mesh")
        _, version, revision, vertices, triangles = _HEADER.unpack_from(data)
        if version != FORMAT_VERSION:
            raise MeshError(
                f"the walking mesh has format {version}, and this townsfolk reads format "
                f"{FORMAT_VERSION}; use the same version everywhere, or build the city again"
            )
        split = vertices * _VERTEX.itemsize
        body = _inflate(data[_HEADER.size :], split + triangles * _TRIANGLE.itemsize)
        records = np.frombuffer(body, _TRIANGLE, offset=split)
        mesh = cls(
            vertices=np.frombuffer(body[:split], "<f8").reshape(-1, 3).copy(),
            revision=revision,
            **{name: records[name].copy() for name in _TRIANGLE.names or ()},
        )
        mesh.check()
        return mesh

    def check(self) -> None:
        """Raise MeshError unless the arrays fit together: compiled kernels check no bounds."""
        count = len(self.triangles)
        if not np.isfinite(self.vertices).all():
            raise MeshError("the walking mesh has a vertex that is not a number")
        if ((self.triangles < 0) | (self.triangles >= len(self.vertices))).any():
            raise MeshError("the walking mesh has a triangle with a missing vertex")
        if ((self.neighbours < WALL) | (self.neighbours >= count)).any():
            raise MeshError("the walking mesh has a triangle with a missing neighbour")
        triangles, edges = np.nonzero(self.neighbours != WALL)
        beyond = self.neighbours[self.neighbours[triangles, edges]]
        if not (beyond == triangles[:, None]).any(axis=1).all():
            raise MeshError("the walking mesh has an edge that is open from one side only")


def _inflate(data: bytes, size: int) -> bytes:
    stream = zlib.decompressobj()
    try:
        body = stream.decompress(data, size + 1)
    except zlib.error as error:
        raise MeshError("the walking mesh is damaged; build the city again") from error
    if len(body) != size or not stream.eof:
        raise MeshError("the walking mesh is cut short or damaged; build the city again")
    return body
