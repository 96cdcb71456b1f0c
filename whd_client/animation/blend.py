"""The kernel that mixes the layers of many bodies. Importing it loads numba.

The inner loops run along the joints of one layer, over flat arrays and without branches, so that
the compiler can handle several joints in each instruction.
"""

import numba
import numpy as np
from numpy.typing import NDArray

from townsfolk.formats.values import Floats, Indices

_inner = numba.njit(nogil=True, error_model="numpy", fastmath=True)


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
    layers = rotations.reshape(len(rotations), 4 * joints)
    mixed, shifted = np.empty((bodies, 4 * joints)), np.zeros((bodies, 3))
    below, mean, total = np.empty((4, joints)), np.empty(4 * joints), np.empty(joints)
    for body in range(bodies):
        _rest(below)
        first = firsts[body]
        for last in range(first, firsts[body + 1]):
            if not closes[last]:
                continue
            if first == last:
                _cover(below, layers[last], weights[last])
            else:
                _average(mean, total, layers[first : last + 1], weights[first : last + 1])
                _cover(below, mean, total)
            _cover_shift(shifted[body], shifts, weights, first, last + 1)
            first = last + 1
        _interleave(mixed[body], below)
    return mixed.reshape(bodies, joints, 4), shifted


@_inner
def _rest(below: Floats) -> None:
    for axis in range(4):
        for joint in range(below.shape[1]):
            below[axis, joint] = axis == 3


@_inner
def _cover(below: Floats, layer: Floats, weights: Floats) -> None:
    """Move `below` (4, joints) towards a layer, the short way round: q and -q are one rotation."""
    xs, ys, zs, ws = below[0], below[1], below[2], below[3]
    for j in range(len(weights)):
        x, y, z, w = layer[4 * j], layer[4 * j + 1], layer[4 * j + 2], layer[4 * j + 3]
        share = min(weights[j], 1.0)
        kept = 1 - share
        share = -share if xs[j] * x + ys[j] * y + zs[j] * z + ws[j] * w < 0 else share
        x, y = kept * xs[j] + share * x, kept * ys[j] + share * y
        z, w = kept * zs[j] + share * z, kept * ws[j] + share * w
        scale = 1 / np.sqrt(x * x + y * y + z * z + w * w)
        xs[j], ys[j], zs[j], ws[j] = scale * x, scale * y, scale * z, scale * w


@_inner
def _average(mean: Floats, total: Floats, layers: Floats, weights: Floats) -> None:
    for j in range(len(total)):
        x = y = z = w = total[j] = 0.0
        for layer in range(len(layers)):
            q, share = layers[layer, 4 * j : 4 * j + 4], weights[layer, j]
            total[j] += share
            share = -share if x * q[0] + y * q[1] + z * q[2] + w * q[3] < 0 else share
            x, y, z, w = x + share * q[0], y + share * q[1], z + share * q[2], w + share * q[3]
        scale = 1 / np.sqrt(max(x * x + y * y + z * z + w * w, 1e-30))
        mean[4 * j], mean[4 * j + 1] = scale * x, scale * y
        mean[4 * j + 2], mean[4 * j + 3] = scale * z, scale * w


@_inner
def _cover_shift(below: Floats, shifts: Floats, weights: Floats, first: int, end: int) -> None:
    """The root's shift goes by the weights of the root's rotation."""
    for axis in range(3):
        moved = total = 0.0
        for layer in range(first, end):
            moved += weights[layer, 0] * shifts[layer, axis]
            total += weights[layer, 0]
        below[axis] = (1 - min(total, 1.0)) * below[axis] + moved / max(total, 1.0)


@_inner
def _interleave(out: Floats, below: Floats) -> None:
    for j in range(below.shape[1]):
        for axis in range(4):
            out[4 * j + axis] = below[axis, j]
