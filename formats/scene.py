"""A 3D scene, whatever file it came from: named nodes that carry triangles.

The frame is that of VRML, X3D and glTF: y up, and metres if the file keeps to its standard.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from townsfolk.formats import limits
from townsfolk.formats.body import Material
from townsfolk.formats.values import Floats, FormatError, Indices


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Shape:
    """Triangles of one material."""

    positions: Floats  # (V, 3)
    triangles: Indices  # (T, 3) anticlockwise from outside
    normals: Floats | None = None  # (V, 3) of unit length; without them the faces are flat
    colours: Floats | None = None  # (V, 3) sRGB, 0 to 1
    texture_coordinates: Floats | None = None  # (V, 2) from the image's lower left corner
    material: Material = field(default_factory=Material)
    sources: Indices | None = None  # (V,) the point of the X3D Coordinate that each vertex is


class Size(NamedTuple):
    """Of a node and all below it, counting a shared node each time that it is used."""

    nodes: int
    triangles: int
    depth: int


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class SceneNode:
    """A group. One node, or one shape, may be used in several places."""

    name: str = ""
    matrix: Floats = field(default_factory=lambda: np.eye(4))  # into its parent's frame
    shapes: tuple[Shape, ...] = ()
    children: tuple["SceneNode", ...] = ()
    properties: Mapping[str, Any] = field(default_factory=dict)  # glTF's extras, X3D's metadata
    animated: bool = False  # the file moves or turns it
    solid: bool = True  # False where the file lets visitors pass through it and its children
    viewpoint: bool = False  # a camera, looking along its -z
    size: Size = field(init=False)

    def __post_init__(self) -> None:
        below = [child.size for child in self.children]
        size = Size(
            nodes=1 + len(self.shapes) + sum(s.nodes for s in below),
            triangles=sum(len(s.triangles) for s in self.shapes) + sum(s.triangles for s in below),
            depth=1 + max((s.depth for s in below), default=0),
        )
        most = limits.MAX_NODES, limits.MAX_TRIANGLES, limits.MAX_DEPTH
        for count, limit, what in zip(size, most, ("nodes", "triangles", "levels"), strict=True):
            if count > limit:
                raise FormatError(f"the scene has more than {limit:,} {what}. Simplify it.")
        object.__setattr__(self, "size", size)


class Placed(NamedTuple):
    """One use of a node."""

    path: tuple[SceneNode, ...]  # from the root down to the node
    matrix: Floats  # from the node's frame into the scene's


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Scene:
    root: SceneNode
    title: str = ""  # only if the file gives one
    credit: str = ""
    notes: tuple[str, ...] = ()  # what the reader had to guess or leave out

    def walk(self) -> Iterator[Placed]:
        """Every use of every node, parents first, in the file's order."""
        waiting = [Placed((self.root,), self.root.matrix)]
        while waiting:
            yield (placed := waiting.pop())
            waiting += [
                Placed((*placed.path, child), placed.matrix @ child.matrix)
                for child in reversed(placed.path[-1].children)
            ]


def transformed(points: Floats, matrix: Floats) -> Floats:
    """(..., 3) points moved by a 4 x 4 matrix."""
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def unit(vectors: Floats) -> Floats:
    """(..., 3) vectors at length 1. Those of no length stay as they are."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.where(lengths > 0, lengths, 1))
