"""Rotations as unit quaternions x, y, z, w, in arrays of any leading shape."""

import numpy as np
from numpy.typing import ArrayLike

from townsfolk.formats.values import Floats

IDENTITY = np.array([0.0, 0.0, 0.0, 1.0])
IDENTITY.flags.writeable = False

# Hamilton's product as a table: component k of a * b is the sum of a[i] * b[j] * _PRODUCT[i, j, k].
# On the small arrays of one body, a single einsum is far quicker than sixteen array products.
_X, _Y, _Z, _W = np.eye(4)
_PRODUCT = np.array([[-_W, _Z, -_Y, _X], [-_Z, -_W, _X, _Y], [_Y, -_X, -_W, _Z], [_X, _Y, _Z, _W]])
_CONJUGATE = np.array([-1.0, -1.0, -1.0, 1.0])
_MATRIX = np.einsum("ivm,mjk,j->ijvk", _PRODUCT, _PRODUCT, _CONJUGATE)[:, :, :3, :3].reshape(16, 9)


def multiply(first: Floats, *others: Floats) -> Floats:
    """The product. The last rotation acts first, so a parent's comes before its child's."""
    for other in others:
        first = np.einsum("...i,...j,ijk->...k", first, other, _PRODUCT)
    return first


def inverse(rotation: Floats) -> Floats:
    return np.asarray(rotation * _CONJUGATE)


def rotate(rotation: Floats, vectors: Floats) -> Floats:
    """Turn (..., 3) vectors."""
    leading = rotation.shape[:-1]
    pairs = (rotation[..., :, None] * rotation[..., None, :]).reshape(*leading, 16)
    turned: Floats = (vectors[..., None, :] @ (pairs @ _MATRIX).reshape(*leading, 3, 3))[..., 0, :]
    return turned


def from_angles(angles: ArrayLike) -> Floats:
    """Turn (..., 3) radians about x, y and z into rotations that apply z, then x, then y.

    For the trunk or head these are: bend forward, turn left, and lean right.
    """
    half = 0.5 * np.asarray(angles, np.float64)
    turns = np.sin(half)[..., None] * (_X, _Y, _Z) + np.cos(half)[..., None] * _W
    return multiply(turns[..., 1, :], turns[..., 0, :], turns[..., 2, :])


def between(start: Floats, end: Floats) -> Floats:
    """The least rotation that turns the direction of `start` into that of `end`."""
    halfway = normalised(start) + normalised(end)
    opposed = np.abs(halfway).sum(axis=-1, keepdims=True) < 1e-7
    if opposed.any():  # any perpendicular will do
        across = np.cross(start, np.eye(3)[np.abs(start).argmin(axis=-1)])
        halfway = np.where(opposed, across, halfway)
    return normalised(np.einsum("...i,...j,ijk->...k", halfway, -start, _PRODUCT[:3, :3]))


def normalised(values: Floats) -> Floats:
    """Vectors or quaternions scaled to length 1."""
    unit: Floats = values / np.sqrt((values * values).sum(axis=-1, keepdims=True))
    return unit


def mirrored(rotation: Floats) -> Floats:
    """The same rotation with left and right exchanged."""
    return np.asarray(rotation * (1.0, -1.0, -1.0, 1.0))


def angle(first: Floats, second: Floats) -> Floats:
    """The radians, 0 to pi, between two rotations."""
    change = multiply(inverse(first), second)
    radians: Floats = 2 * np.arctan2(np.linalg.norm(change[..., :3], axis=-1), abs(change[..., 3]))
    return radians
