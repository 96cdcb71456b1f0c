"""A scene laid out flat: all its triangles, and the named nodes that they belong to."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from townsfolk.city_db.scene.labels import Label, Labels, Role
from townsfolk.formats.scene import Scene, SceneNode, Shape, transformed
from townsfolk.geometry.compiled import Floats

MOST_TRACED = 2000  # triangles; the footprint of more is their convex hull
THINNEST = 0.01  # m; an upright sheet has a footprint twice as thick


@dataclass(slots=True, kw_only=True, eq=False)
class Part:
    """One use of a node that has a name or a label, or that moves. Part 0 is the whole scene."""

    number: int
    id: str  # the names from the root down
    node: SceneNode
    label: Label
    parent: "Part | None"
    matrix: Floats
    first: int  # its triangles, with those of its children, run from here
    end: int  # up to here
    is_guess: bool = False  # the label comes from its shape

    def lineage(self) -> Iterator["Part"]:
        """Itself, then its parents."""
        part: Part | None = self
        while part:
            yield part
            part = part.parent

    def inside(self, role: Role) -> bool:
        return any(part.label.role is role for part in self.lineage())


class Piece(NamedTuple):
    """One use of a shape."""

    shape: Shape
    node: SceneNode
    matrix: Floats
    part: Part  # the innermost
    solid: bool

    def corners(self) -> Floats:
        return transformed(self.shape.positions, self.matrix)[self.shape.triangles]


@dataclass(slots=True, eq=False)
class Layout:
    parts: list[Part]  # parents first
    pieces: list[Piece]
    corners: Floats = field(init=False)  # (T, 3, 3) of all pieces in turn

    def __post_init__(self) -> None:
        self.corners = np.concatenate([np.empty((0, 3, 3)), *(p.corners() for p in self.pieces)])

    def per_triangle(self, values: list[int] | list[bool]) -> np.ndarray:
        """Repeat one value for each piece."""
        return np.repeat(values, [len(piece.shape.triangles) for piece in self.pieces])

    def points(self, part: Part) -> Floats:
        """The corners of a part, or its origin if it is empty."""
        points = self.corners[part.first : part.end].reshape(-1, 3)
        return points if len(points) else part.matrix[None, :3, 3]

    def hull(self, part: Part) -> BaseGeometry:
        """The convex outline from above."""
        plan = self.points(part)[:, :2]
        return shapely.Point(plan[0]) if len(plan) == 1 else shapely.LineString(plan).convex_hull

    def footprint(self, part: Part, height: float = np.inf) -> BaseGeometry:
        """The outline from above of what begins within `height` m of the part's foot."""
        if part.first == part.end:
            return self.hull(part).buffer(THINNEST, quad_segs=1)
        corners = self.corners[part.first : part.end]
        feet = corners[..., 2].min(axis=1)
        corners = corners[feet <= feet.min() + height, :, :2]
        if len(corners) > MOST_TRACED:
            corners = corners.reshape(1, -1, 2)
        hulls = shapely.convex_hull(shapely.linestrings(corners))
        return shapely.union_all(shapely.buffer(hulls, THINNEST, quad_segs=1)).simplify(THINNEST)

    def sides(self, part: Part) -> tuple[float, float, float]:
        """The thickness, width and height of the smallest upright box round a part."""
        box = shapely.oriented_envelope(self.hull(part))
        edges = np.linalg.norm(np.diff(shapely.get_coordinates(box), axis=0), axis=1)
        thickness, width = sorted([*edges[:2].tolist(), 0.0, 0.0][:2])
        return thickness, width, float(np.ptp(self.points(part)[:, 2]))


def lay_out(scene: Scene, labels: Labels, frame: Floats, omit: SceneNode | None = None) -> Layout:
    """Place every node by the matrix `frame`, leaving out the shapes of the node `omit`."""
    parts: list[Part] = []
    pieces: list[Piece] = []
    holders: list[Part] = []  # for each node of the current path
    ids: Counter[str] = Counter()
    count = 0
    for path, own_matrix in scene.walk():
        node, matrix = path[-1], frame @ own_matrix
        del holders[len(path) - 1 :]
        part = holders[-1] if holders else None
        label = (
            labels.plain(node.name) if node.viewpoint else labels.read(node.name, node.properties)
        )
        if part is None or label != Label() or node.animated:
            name = f"{part.id}/{node.name or label.kind}".lstrip("/") if part else ""
            ids[name] += 1
            part = Part(
                number=len(parts),
                id=name if ids[name] == 1 else f"{name}~{ids[name]}",
                node=node,
                label=label,
                parent=part,
                matrix=matrix,
                first=count,
                end=count,
            )
            parts.append(part)
        holders.append(part)
        for shape in node.shapes if node is not omit else ():
            pieces.append(Piece(shape, node, matrix, part, all(above.solid for above in path)))
            count += len(shape.triangles)
        for holder in part.lineage():
            holder.end = count
    return Layout(parts, pieces)


def facing(corners: Floats) -> Floats:
    """The normal of each triangle, as long as its area."""
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) / 2
