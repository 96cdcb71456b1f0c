"""Rotations as 3 x 3 matrices, in arrays of any leading shape."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from townsfolk.formats.hanim import Joint
from townsfolk.formats.scene import unit
from townsfolk.formats.values import Floats

LEFT, UP, FORWARD = np.eye(3)


def turned(turns: Floats, vectors: Floats) -> Floats:
    return np.asarray((turns @ vectors[..., None])[..., 0])


def about(axis: ArrayLike, radians: ArrayLike) -> Floats:
    """Rotations about axes of unit length."""
    vectors = np.asarray(axis) * np.asarray(radians)[..., None]
    matrices = Rotation.from_rotvec(vectors.reshape(-1, 3)).as_matrix()
    return np.asarray(matrices).reshape(*vectors.shape, 3)


def angle(first: Floats, second: Floats) -> Floats:
    """The radians between directions."""
    across = np.linalg.norm(np.cross(first, second), axis=-1)
    return np.asarray(np.arctan2(across, (first * second).sum(axis=-1)))


def between(start: Floats, end: Floats) -> Floats:
    """The least rotation from one direction to another."""
    axis = np.cross(unit(start), unit(end))
    any_across = np.cross(start, np.eye(3)[np.abs(start).argmin(axis=-1)])
    in_line = np.linalg.norm(axis, axis=-1, keepdims=True) < 1e-9
    return about(unit(np.where(in_line, any_across, axis)), angle(start, end))


def nearest_rotation(matrices: Floats) -> Floats:
    """What is left of 3 x 3 matrices without scale and shear. For a sum of rotations, the mean."""
    left, _, right = np.linalg.svd(matrices)
    left[..., 2] *= np.sign(np.linalg.det(left @ right))[..., None]
    return np.asarray(left @ right)


def quaternions(turns: Floats) -> Floats:
    values = Rotation.from_matrix(turns.reshape(-1, 3, 3)).as_quat(canonical=True)
    return np.asarray(values).reshape(*turns.shape[:-2], 4)


def nearest_axis(direction: Floats) -> Floats:
    axis = np.abs(direction).argmax()
    return np.asarray(np.eye(3)[axis] * (-1 if direction[axis] < 0 else 1))


def placed(joints: Sequence[Joint], rotations: Floats, shifts: Floats) -> Floats:
    """(frames, joints, 3) positions for (frames, joints, 4) quaternions within parents."""
    centres = np.array([joint.centre for joint in joints])
    whole = Rotation.from_quat(rotations.reshape(-1, 4)).as_matrix()
    whole = whole.reshape(*rotations.shape[:2], 3, 3)
    positions: Floats = centres + shifts[:, None]
    for joint, parent in enumerate(joint.parent for joint in joints):
        if parent is not None:
            bone = turned(whole[:, parent], centres[joint] - centres[parent])
            positions[:, joint] = positions[:, parent] + bone
            whole[:, joint] = whole[:, parent] @ whole[:, joint]
    return positions
