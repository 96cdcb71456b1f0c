"""Rotations as unit quaternions x, y, z, w, in arrays of any leading shape."""

import numpy as np
from numpy.typing import ArrayLike

from townsfolk.formats.values import Floats

IDENTITY = np.array([0.0, 0.0, 0.0, 1.0])
IDENTITY.flags.writeable = False

# Hamilton's product as a table: component k of a * b is the sum of a[i] * b[j] * _PRODUCT[i, j, k].
# On the small arrays of one body, one matrix product is far quicker than sixteen terms.
_X, _Y, _Z, _W = np.eye(4)
_PRODUCT = np.array([[-_W, _Z, -_Y, _X], [-_Z, -_W, _X, _Y], [_Y, -_X, -_W, _Z], [_X, _Y, _Z, _W]])
_CONJUGATE = np.array([-1.0, -1.0, -1.0, 1.0])
_MATRIX = np.einsum("ivm,mjk,j->ijvk", _PRODUCT, _PRODUCT, _CONJUGATE)[:, :, :3, :3].reshape(16, 9)


def multiply(first: Floats, *others: Floats) -> Floats:
    """The product. The last rotation acts first, so a parent's comes before its child's."""
    for other in others:
        first = _pairs(first, other) @ _PRODUCT.reshape(16, 4)
    return first


def _pairs(first: Floats, second: Floats) -> Floats:
    products = first[..., :, None] * second[..., None, :]
    return products.reshape(*products.shape[:-2], 16)


_YXZ = np.array([multiply(y, x, z) for y in (_W, _Y) for x in (_W, _X) for z in (_W, _Z)])


def inverse(rotation: Floats) -> Floats:
    return np.asarray(rotation * _CONJUGATE)


def rotate(rotation: Floats, vectors: Floats) -> Floats:
    """Turn (..., 3) vectors."""
    matrices = (_pairs(rotation, rotation) @ _MATRIX).reshape(*rotation.shape[:-1], 3, 3)
    return np.asarray(vectors[..., None, :] @ matrices)[..., 0, :]


def from_angles(angles: ArrayLike) -> Floats:
    """Turn (..., 3) radians about x, y and z into rotations that apply z, then x, then y.

    For the trunk or head these are: bend forward, turn left, and lean right.
    """
    half = 0.5 * np.ascontiguousarray(angles, np.float64)
    pairs = np.exp(1j * half).view(np.float64)  # cosine and sine about x, about y and about z
    terms = pairs[..., 2:4, None, None] * pairs[..., None, 0:2, None] * pairs[..., None, None, 4:6]
    return np.asarray(terms.reshape(*half.shape[:-1], 8) @ _YXZ)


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


def mixed(first: Floats, second: Floats, share: float) -> Floats:
    """Part of the way from one rotation to another, the short way round."""
    near = np.where((first * second).sum(axis=-1, keepdims=True) < 0, -second, second)
    return normalised(share * near + (1 - share) * first)


def mirrored(rotation: Floats) -> Floats:
    """The same rotation with left and right exchanged."""
    return np.asarray(rotation * (1.0, -1.0, -1.0, 1.0))


def angle(first: Floats, second: Floats) -> Floats:
    """The radians, 0 to pi, between two rotations."""
    change = multiply(inverse(first), second)
    radians: Floats = 2 * np.arctan2(np.linalg.norm(change[..., :3], axis=-1), abs(change[..., 3]))
    return radians
