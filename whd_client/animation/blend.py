"""The kernel that mixes the layers of many bodies. Importing it loads numba."""

import numba
import numpy as np
from numpy.typing import NDArray

from townsfolk.formats.values import Floats, Indices

_Quaternion = tuple[float, float, float, float]


@numba.njit(inline="always")
def _added(base: _Quaternion, kept: float, other: _Quaternion, share: float) -> _Quaternion:
    """kept * base + share * other, the short way round: q and -q are the same rotation."""
    if base[0] * other[0] + base[1] * other[1] + base[2] * other[2] + base[3] * other[3] < 0:
        share = -share
    return (
        kept * base[0] + share * other[0],
        kept * base[1] + share * other[1],
        kept * base[2] + share * other[2],
        kept * base[3] + share * other[3],
    )


@numba.njit(inline="always")
def _unit(q: _Quaternion) -> _Quaternion:
    scale = 1 / np.sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3])
    return (scale * q[0], scale * q[1], scale * q[2], scale * q[3])


@numba.njit(cache=True, nogil=True, error_model="numpy", fastmath=True)
def blend(
    rotations: Floats,  # (layers, joints, 4)
    shifts: Floats,  # (layers, 3)
    weights: Floats,  # (layers, joints)
    closes: NDArray[np.bool_],  # (layers,) is the last of its rank
    firsts: Indices,  # (bodies + 1,) where each body's layers begin
) -> tuple[Floats, Floats]:
    """The rotations (bodies, joints, 4) and shifts (bodies, 3) of bodies with as many joints.

    A body's layers come in rising rank, over the rest pose. Those of one rank are averaged by
    weight, and cover what is below by the sum of their weights, up to 1.
    """
    bodies, joints = len(firsts) - 1, rotations.shape[1]
    mixed, shifted = np.empty((bodies, joints, 4)), np.zeros((bodies, 3))
    for body in range(bodies):
        first, end = firsts[body], firsts[body + 1]
        for joint in range(joints):
            below = (0.0, 0.0, 0.0, 1.0)
            rank, total = (0.0, 0.0, 0.0, 0.0), 0.0
            for layer in range(first, end):
                q, weight = rotations[layer, joint], weights[layer, joint]
                rank = _added(rank, 1.0, (q[0], q[1], q[2], q[3]), weight)
                total += weight
                if closes[layer] and total > 1e-9:
                    cover = min(total, 1.0)
                    below = _unit(_added(below, 1 - cover, _unit(rank), cover))
                    rank, total = (0.0, 0.0, 0.0, 0.0), 0.0
            for axis in range(4):
                mixed[body, joint, axis] = below[axis]
        _blend_shift(shifts, weights, closes, first, end, shifted[body])
    return mixed, shifted


@numba.njit(inline="always")
def _blend_shift(
    shifts: Floats, weights: Floats, closes: NDArray[np.bool_], first: int, end: int, out: Floats
) -> None:
    for axis in range(3):
        rank, total = 0.0, 0.0
        for layer in range(first, end):
            rank += weights[layer, 0] * shifts[layer, axis]
            total += weights[layer, 0]
            if closes[layer]:
                out[axis] = (1 - min(total, 1.0)) * out[axis] + rank / max(total, 1.0)
                rank, total = 0.0, 0.0
