"""A rigged model as its file has it: what the glTF and X3D readers make, before it is fitted."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from townsfolk.formats.body import INFLUENCES, Displacer, Part, Site
from townsfolk.formats.rigs import turns
from townsfolk.formats.rigs.rig import Rig, Roles, Take
from townsfolk.formats.scene import Shape, unit
from townsfolk.formats.values import Floats, Indices


class Animation(NamedTuple):
    name: str
    take: Callable[[], Take]  # sampled only when it is wanted


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Figure:
    """Parts and sites are in the frame of the rig at rest, and refer to its joints."""

    name: str
    rig: Rig
    bones: frozenset[int]  # the joints that a body keeps even if they have no H-Anim name
    parts: tuple[Part, ...]
    sites: tuple[Site, ...] = ()
    animations: tuple[Animation, ...] = ()
    declared: Roles = field(default_factory=dict)  # what the file itself says of its joints
    is_hanim: bool = False  # so it is a humanoid, however few joints it has
    up: Floats | None = None  # in its animations, if not as at rest


def chained(parents: tuple[int | None, ...], matrices: Floats) -> Floats:
    """(..., joints, 4, 4) matrices into the file's frame, from those into each parent's."""
    whole = matrices.copy()
    for joint, parent in enumerate(parents):
        if parent is not None:
            whole[..., joint, :, :] = whole[..., parent, :, :] @ whole[..., joint, :, :]
    return whole


def stretch_of(matrix: Floats) -> Floats:
    """A 4 x 4 matrix without its rotation and translation."""
    stretch = np.eye(4)
    stretch[:3, :3] = turns.nearest_rotation(matrix[:3, :3]).T @ matrix[:3, :3]
    return stretch


def take_of(
    name: str, fps: float, posed: Floats, rest: Floats, displacements: dict[str, Floats]
) -> Take:
    """From (frames, joints, 4, 4) matrices and (joints, 4, 4) ones at rest."""
    change = posed[..., :3, :3] @ np.linalg.pinv(rest[:, :3, :3])
    return Take(
        name=name,
        fps=fps,
        turns=turns.nearest_rotation(change),
        positions=posed[..., :3, 3],
        displacements=displacements,
    )


def strongest(joints: Indices, weights: Floats) -> tuple[Indices, Floats]:
    """The INFLUENCES heaviest of each row, as shares of 1. A row without weight takes its first."""
    missing = ((0, 0), (0, max(INFLUENCES - joints.shape[1], 0)))
    joints, weights = np.pad(joints, missing), np.pad(np.maximum(weights, 0.0), missing)
    order = np.argsort(-weights, axis=1, kind="stable")[:, :INFLUENCES]
    joints, weights = np.take_along_axis(joints, order, 1), np.take_along_axis(weights, order, 1)
    weights[weights[:, 0] == 0, 0] = 1
    return np.where(weights > 0, joints, joints[:, :1]), weights / weights.sum(1, keepdims=True)


def placed_part(
    name: str,
    shape: Shape,
    matrices: Floats,
    binding: int | tuple[Indices, Floats],
    offsets: Mapping[str, Floats],
) -> Part:
    """A shape, moved by one 4 x 4 matrix or by one for each vertex, without its unused vertices.

    `binding` is a joint, or influences and weights. `offsets` are (V, 3) for each displacer.
    """
    used, triangles = np.unique(shape.triangles, return_inverse=True)
    matrices = matrices[used] if matrices.ndim == 3 else matrices
    linear, triangles = matrices[..., :3, :3], triangles.reshape(-1, 3)
    mirrored = np.median(np.linalg.det(linear)) < 0
    normals = None
    if shape.normals is not None:
        rows = np.cross(linear[..., [1, 2, 0], :], linear[..., [2, 0, 1], :])  # the cofactors
        normals = unit(turns.turned(rows, shape.normals[used])) * (-1 if mirrored else 1)
    displacers = [
        Displacer(name=key, vertices=vertices, offsets=turns.turned(linear, moves[used])[vertices])
        for key, moves in offsets.items()
        if len(vertices := np.flatnonzero(moves[used].any(axis=1)))
    ]
    mapping = shape.texture_coordinates
    return Part(
        name=name,
        positions=turns.turned(linear, shape.positions[used]) + matrices[..., :3, 3],
        triangles=triangles[:, ::-1] if mirrored else triangles,
        normals=normals,
        colours=None if shape.colours is None else shape.colours[used],
        texture_coordinates=None if mapping is None else mapping[used],
        material=shape.material,
        joint=binding if isinstance(binding, int) else None,
        influences=None if isinstance(binding, int) else binding[0][used],
        weights=None if isinstance(binding, int) else binding[1][used],
        displacers=tuple(displacers),
    )


def blended(matrices: Floats, joints: Indices, weights: Floats) -> Floats:
    """For each vertex, the weighted sum of its joints' matrices."""
    total = np.zeros((len(joints), *matrices.shape[1:]))
    for column in range(joints.shape[1]):
        total += weights[:, column, None, None] * matrices[joints[:, column]]
    return total
