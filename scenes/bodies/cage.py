"""A coarse closed mesh of quadrilaterals, built ring by ring and smoothed by subdivision."""

from collections import defaultdict
from collections.abc import Container, Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, diags_array, vstack

from townsfolk.formats.values import Floats, Indices
from townsfolk.scenes.bodies.figure import Figure
from townsfolk.scenes.bodies.looks import Colour
from townsfolk.scenes.bodies.surface import Piece, rgb, smooth_normals, split_quads

Ring = list[int]
Binding = Mapping[str, float]  # each joint's share


class Cage:
    """Faces may be added in either winding: they are all turned outward at the end."""

    def __init__(self, figure: Figure) -> None:
        self.figure = figure
        self.points: list[list[float]] = []
        self._bindings: list[Binding] = []
        self._quads: list[list[int]] = []
        self._colours: list[Colour] = []

    def ring(self, points: ArrayLike, binding: Binding | Sequence[Binding]) -> Ring:
        """Add points that share a binding, or have one each."""
        added = np.asarray(points, np.float64).tolist()
        self._bindings += [binding] * len(added) if isinstance(binding, Mapping) else binding
        self.points += added
        return list(range(len(self.points) - len(added), len(self.points)))

    def face(self, corners: Ring, colour: Colour) -> None:
        self._quads.append(corners)
        self._colours.append(colour)

    def bridge(
        self, start: Ring, end: Ring, colour: Colour | list[Colour], gaps: Container[int] = ()
    ) -> Ring:
        """Join two rings with faces, except after the points in `gaps`. Gives the second."""
        for this in range(len(start)):
            after = (this + 1) % len(start)
            if this not in gaps:
                tint = colour[this] if isinstance(colour, list) else colour
                self.face([start[this], start[after], end[after], end[this]], tint)
        return end

    def cap(self, ring: Ring, colour: Colour) -> None:
        """Close a ring of an even number of points."""
        if len(ring) == 4:
            self.face(ring, colour)
            return
        centre = np.mean([self.points[point] for point in ring], axis=0)
        [middle] = self.ring([centre], self._bindings[ring[0]])
        for point in range(0, len(ring), 2):
            self.face([middle, ring[point - 2], ring[point - 1], ring[point]], colour)

    def smooth(self, subdivisions: int) -> tuple[Piece, Floats]:
        """The person's surface, and each joint's share of each vertex."""
        used, quads = np.unique(self._quads, return_inverse=True)
        positions = self.figure.fit(self.points)[used]
        quads = _outward(quads.reshape(-1, 4), positions)
        values = np.hstack([positions, self._shares()[used]])
        palette, tints = np.unique(self._colours, return_inverse=True)
        for _ in range(subdivisions):
            matrix, quads = _subdivide(quads, len(values))
            values, tints = matrix @ values, np.repeat(tints, 4)
        if not subdivisions:  # draw it in towards the smooth surface, so that all levels match
            values = _subdivide(quads, len(values))[0][: len(values)] @ values
        normals = smooth_normals(values[:, :3], split_quads(quads))
        # A vertex is repeated where colours meet, so that hems are sharp.
        keys, corners = np.unique(quads * len(palette) + tints[:, None], return_inverse=True)
        vertices, tints = np.divmod(keys, len(palette))
        colours = np.array([rgb(colour) for colour in palette])[tints]
        triangles = split_quads(corners.reshape(-1, 4))
        piece = Piece(values[vertices, :3], triangles, normals[vertices], colours)
        return piece, values[vertices, 3:]

    def _shares(self) -> Floats:
        shares = np.zeros((len(self.points), len(self.figure.index)))
        for point, binding in enumerate(self._bindings):
            for joint, share in binding.items():
                shares[point, self.figure.index[joint]] = share
        return shares


def _outward(quads: Indices, positions: Floats) -> Indices:
    """Wind the faces of each closed shell alike, and so that its volume is positive."""
    faces: list[list[int]] = quads.tolist()
    sharing = defaultdict(list)
    for index, face in enumerate(faces):
        for edge in _edges(face):
            sharing[frozenset(edge)].append(index)
    unseen = set(range(len(faces)))
    shells = []
    while unseen:
        shell = [min(unseen)]
        unseen.remove(shell[0])
        for index in shell:
            for edge in _edges(faces[index]):
                for other in unseen.intersection(sharing[frozenset(edge)]):
                    if edge in _edges(faces[other]):
                        faces[other].reverse()
                    unseen.remove(other)
                    shell.append(other)
        shells.append(shell)
    wound = np.array(faces)
    for shell in shells:
        if np.linalg.det(positions[split_quads(wound[shell])]).sum() < 0:
            wound[shell] = wound[shell, ::-1]
    return wound


def _edges(face: list[int]) -> list[tuple[int, int]]:
    return list(zip(face, face[1:] + face[:1], strict=True))


def _subdivide(quads: Indices, count: int) -> tuple[csr_array, Indices]:
    """One step of Catmull and Clark: the matrix from old to new vertices, and the new faces."""
    ends = np.sort(np.stack([quads, np.roll(quads, -1, axis=1)], axis=-1), axis=-1)
    keys, sides = np.unique(ends[..., 0] * count + ends[..., 1], return_inverse=True)
    sides = sides.reshape(-1, 4)
    corners = _incidence(quads, count)
    edge_ends = _incidence(np.stack(np.divmod(keys, count), axis=1), count)
    face_points = corners / 4
    edge_points = (edge_ends + _incidence(sides, len(keys)).T @ face_points) / 4
    valence = np.bincount(quads.ravel(), minlength=count)
    around = corners.T @ face_points + edge_ends.T @ edge_ends
    kept = diags_array(valence * (valence - 3.0))
    vertex_points = diags_array(1.0 / valence**2) @ (around + kept)

    edges = count + sides
    middles = np.broadcast_to(count + len(keys) + np.arange(len(quads))[:, None], quads.shape)
    finer = np.stack([quads, edges, middles, np.roll(edges, 1, axis=1)], axis=-1).reshape(-1, 4)
    return csr_array(vstack([vertex_points, edge_points, face_points])), finer


def _incidence(members: Indices, count: int) -> csr_array:
    rows, each = members.shape
    starts = np.arange(rows + 1) * each
    return csr_array((np.ones(members.size), members.ravel().copy(), starts), shape=(rows, count))
