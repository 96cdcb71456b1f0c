"""A head with a simple, friendly face."""

import math
from collections.abc import Iterator

import numpy as np

from townsfolk.formats.values import Floats
from townsfolk.scenes.bodies.figure import Figure
from townsfolk.scenes.bodies.skull import Skull, ellipsoid
from townsfolk.scenes.bodies.surface import Piece, globe, rgb

_EYE_X, _EYE_Y = 0.037, -0.004
_DARK, _WHITE, _ROSE = rgb("#241a18"), rgb("#fbf8f3"), rgb("#d9605a")


def face(figure: Figure, skull: Skull, *, fine: bool) -> Iterator[Piece]:
    look, skin = figure.look, rgb(figure.look.skin)
    points = skull.surface(*skull.grid())
    cheeks = np.linalg.norm(np.abs(points) - (0.056, 0.04, 0.075), axis=-1, keepdims=True)
    blush = (0.16 + 0.12 * look.curves) * np.exp(-((cheeks / 0.026) ** 2)) * (points[..., 1:2] < 0)
    yield globe(points, skin + blush * (_ROSE - skin))

    columns = max(skull.columns // 3, 4)
    size = 1 - 0.16 * look.curves - 0.15 * figure.youth
    nose = ellipsoid((0, -0.029, 0.001), (0.015 * size, 0.019 * size, 0.016 * size), columns)
    nose[..., ::2] *= 1 - 20 * (nose[..., 1:2] + 0.029)  # narrow at the bridge
    yield globe(skull.onto_face(nose), skin + 0.1 * (_ROSE - skin))

    lips = 0.62 * skin + (0.2 + 0.2 * look.curves) * (_ROSE - skin)
    yield _patch(skull, (0, -0.07), (0.026, 0.0062 + 0.0012 * look.curves), lips, 1, bend=0.011)
    if look.beard:
        yield _patch(skull, (0, -0.0555), (0.034, 0.0055), rgb(look.hair), 3, bend=-0.005)
    if fine:
        yield _patch(skull, (0, -0.0685), (0.02, 0.0028), _WHITE, 2, bend=0.0062)
    for sign in (1, -1):
        yield from _eye(figure, skull, sign * _EYE_X, fine=fine)
        ear = ellipsoid((sign * 0.096, -0.016, -0.004), (0.01, 0.024, 0.015), columns)
        yield globe(ear, skin + 0.08 * (_ROSE - skin))
        if look.glasses and fine:
            yield from _glasses(skull, sign, rgb(look.glasses))


def _eye(figure: Figure, skull: Skull, x: float, *, fine: bool) -> Iterator[Piece]:
    look = figure.look
    brow = (0.019, 0.0042 - 0.0014 * look.curves)
    yield _patch(skull, (1.04 * x, _EYE_Y + 0.029), brow, 0.75 * rgb(look.hair), 1, bend=-0.005)
    if not fine:
        yield _patch(skull, (x, _EYE_Y), (0.012, 0.013), _DARK, 2)
        return
    lashes = 0.0018 + 0.001 * look.curves
    yield _patch(skull, (x, _EYE_Y + lashes), (0.0175, 0.0122), _DARK, 0)
    yield _patch(skull, (x, _EYE_Y), (0.0165, 0.0118), _WHITE, 1)
    yield _patch(skull, (0.98 * x, _EYE_Y + 0.001), (0.0102, 0.011), rgb(look.eyes), 2)
    yield _patch(skull, (0.98 * x, _EYE_Y + 0.001), (0.006, 0.0066), _DARK, 3)
    yield _patch(skull, (0.98 * x + 0.0035, _EYE_Y + 0.005), (0.0024, 0.0024), _WHITE, 4)


def _patch(
    skull: Skull,
    centre: tuple[float, float],
    radii: tuple[float, float],
    colour: Floats,
    layer: int,
    bend: float = 0.0,
) -> Piece:
    """A thin oval on the face, over those of lower layers, with its ends raised by `bend` m."""
    columns = max(skull.columns // 2, 6)
    angles = np.linspace(0, 2 * np.pi, columns, endpoint=False)
    lift = 0.0008 + 0.0006 * layer
    rings = [(0, lift), (1, lift), (1.02, -0.002), (0, -0.002)]
    if bend:  # a fan from the middle would cut across the curve, so it is a strip
        x = np.linspace(1, -1, columns // 2 + 2)[:, None] * np.ones(4)
        y = np.sqrt(1 - x**2) * (1, -1, -1, 1)
        z = np.ones_like(x) * (lift, lift, -0.002, -0.002)
        z[[0, -1]] = lift
    else:
        scale, z = np.array(rings).T[..., None] * np.ones(columns)
        x, y = scale * np.cos(angles), scale * np.sin(angles)
    points = np.stack([centre[0] + radii[0] * x, centre[1] + radii[1] * y + bend * x**2, z], -1)
    piece = globe(skull.onto_face(points), colour)
    # It is lit as the skin under it, like paint.
    return piece._replace(normals=np.tile(_facing(centre), (len(piece.positions), 1)))


def _facing(centre: tuple[float, float]) -> Floats:
    return np.array([*centre, 0.11]) / math.hypot(*centre, 0.11)


def _glasses(skull: Skull, sign: int, colour: Floats) -> Iterator[Piece]:
    turn = np.linspace(0, 2 * np.pi, skull.columns // 2 + 1)
    x, y = _EYE_X + 0.002 + 0.027 * np.cos(turn), _EYE_Y + 0.022 * np.sin(turn)
    rim = np.stack([x, y, 0.119 - 0.3 * x], axis=1)
    temple = np.array([rim[0], (0.088, 0.002, 0.07), (0.099, 0.006, 0.0)])
    bridge = np.array([(0.013, 0.001, 0.115), (0.006, 0.004, 0.116), (0, 0.005, 0.116)])
    for path in (rim, temple, bridge):
        yield globe(_wire(path * (sign, 1, 1), 0.0024), colour)


def _wire(path: Floats, radius: float) -> Floats:
    ahead = np.gradient(path, axis=0)
    ahead /= np.linalg.norm(ahead, axis=1, keepdims=True)
    across = np.cross(ahead, (0.0, 0.3, 1.0))
    across /= np.linalg.norm(across, axis=1, keepdims=True)
    up = np.cross(across, ahead)
    rings = path[:, None] + radius * np.stack([across, up, -across, -up], axis=1)
    return np.concatenate([rings[:1], rings, rings[-1:]])
