"""Cuts faces in space into triangles, and smooths their normals."""

import numpy as np
from scipy.sparse import csr_array

from townsfolk.formats import limits
from townsfolk.formats.scene import unit
from townsfolk.formats.values import Floats, FormatError, Indices

_MOST_PAIRS = 20_000_000  # of corners that share a point; beyond it, creases are not looked for


def triangulate(corners: Floats, starts: Indices, sizes: Indices) -> tuple[Indices, Indices]:
    """Triangles as indices into `corners`, and the face of each.

    Face `i` is `sizes[i]` corners from `starts[i]`. Each is tested for being convex, because files
    say so of faces that are not.
    """
    triangles, faces = [np.empty((0, 3), np.int64)], [np.empty(0, np.int64)]
    for size in np.unique(sizes[sizes >= 3]).tolist():
        chosen = np.flatnonzero(sizes == size)
        rings = corners[starts[chosen, None] + np.arange(size)]
        rings = rings - rings[:, :1]
        normals = np.cross(rings, np.roll(rings, -1, axis=1)).sum(axis=1)
        edges = np.roll(rings, -1, axis=1) - rings
        turns = np.einsum("fcx,fx->fc", np.cross(edges, np.roll(edges, -1, axis=1)), normals)
        fan = np.stack([np.zeros(size - 2, int), np.arange(1, size - 1), np.arange(2, size)], 1)
        cuts = np.tile(fan, (len(chosen), 1, 1))
        if size > 3:
            doubtful = (turns < 0).any(axis=1) | (np.abs(edges).max(axis=2).min(axis=1) == 0)
            for face in np.flatnonzero(doubtful & normals.any(axis=1)):
                cuts[face] = _clip_ears(rings[face], normals[face])
        triangles.append((cuts + starts[chosen, None, None]).reshape(-1, 3))
        faces.append(np.repeat(chosen, size - 2))
    return np.concatenate(triangles), np.concatenate(faces)


def _clip_ears(ring: Floats, normal: Floats) -> Indices:
    """Also right for a face that reaches a hole along a doubled edge, as walls with windows do."""
    if len(ring) > limits.MAX_CORNERS:
        raise FormatError(f"a concave face has more than {limits.MAX_CORNERS:,} corners. Split it.")
    axis = int(np.abs(normal).argmax())
    flat = ring[:, (axis + 1) % 3] + 1j * np.sign(normal[axis]) * ring[:, (axis + 2) % 3]
    slack = 1e-12 * abs(normal[axis])
    left, cuts = list(range(len(ring))), []
    at = misses = 0
    patience = 20 * len(ring)  # a face that crosses itself may have no ear
    while len(left) > 2:
        at %= len(left)
        cut = [left[at - 1], left[at], left[(at + 1) % len(left)]]
        if misses >= len(left) or patience < 0 or _is_ear(flat[cut], flat[left], slack):
            cuts.append(cut)
            del left[at]
            misses = 0
        else:
            at, misses, patience = at + 1, misses + 1, patience - 1
    return np.array(cuts)


def _is_ear(corners: np.ndarray, others: np.ndarray, slack: float) -> bool:
    """Points are complex numbers here."""
    edges = corners[[1, 2, 0]] - corners
    area = (edges[0].conjugate() * edges[1]).imag
    if area <= slack:
        return bool(area >= -slack)
    offsets = others[:, None] - corners
    inside = ((edges.conjugate() * offsets).imag >= -slack).all(axis=1)
    return not (inside & offsets.all(axis=1)).any()


def smooth_normals(points: Floats, triangles: Indices, crease: float) -> Floats:
    """(T * 3, 3): at each corner, the mean of the faces there that bend less than `crease` rad."""
    a, b, c = np.moveaxis(points[triangles], 1, 0)
    weighted = np.repeat(np.cross(b - a, c - a), 3, axis=0)
    own, at = unit(weighted), triangles.ravel()
    meets = csr_array((np.ones(len(at)), (np.arange(len(at)), at)), shape=(len(at), len(points)))
    if crease >= np.pi or (np.bincount(at) ** 2).sum() > _MOST_PAIRS:
        sums = meets @ (meets.T @ weighted)
    else:
        pairs = (meets @ meets.T).tocoo()
        cosines = np.einsum("px,px->p", own[pairs.row], own[pairs.col])
        pairs.data = (cosines >= np.cos(crease) - 1e-9).astype(np.float64)
        sums = pairs @ weighted
    return unit(np.asarray(sums))
