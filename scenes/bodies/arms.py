"""An arm with its sleeve and hand, grown from an opening of the trunk."""

import numpy as np

from townsfolk.scenes.bodies.cage import Cage, Ring
from townsfolk.scenes.bodies.figure import ELBOW, FINGERS, KNUCKLES, PHALANGES, WRIST
from townsfolk.scenes.bodies.tailoring import Cover, along, oval, profile, sections

_AROUND = range(90, -270, -36)  # degrees: from the outside, by the front
# Radius, z of the middle, and how steeply the ring rises outward to turn the shoulder's corner.
_SHAPE = {
    1.356: (0.046, -0.01, 0.95),
    1.29: (0.046, -0.01, 0.4),
    1.22: (0.042, -0.012, 0.1),
    ELBOW + 0.04: (0.036, -0.014, 0),
    ELBOW: (0.034, -0.015, 0),
    ELBOW - 0.045: (0.037, -0.012, 0),
    0.98: (0.03, -0.005, 0),
    WRIST: (0.023, 0, 0),
}
# The palm faces the thigh. Its rings are flat, with an edge across between each two fingers.
_PALM = np.array(
    [(x, 0, z) for x, z in zip([1, 1, 1, -1, -1, -1, -1, -1, 1, 1],
                               [0, 0.5, 1, 1, 0.5, 0, -0.5, -1, -1, -0.5], strict=True)]
)  # fmt: skip
_FINGER_ROOTS = {2: (2, 3, 4, 1), 3: (1, 4, 5, 0), 4: (0, 5, 6, 9), 5: (9, 6, 7, 8)}
_SQUARE = np.array([(1, 0, 1), (-1, 0, 1), (-1, 0, -1), (1, 0, -1)])


def add_arm(cage: Cage, opening: Ring, side: str, *, fine: bool) -> None:
    figure, look = cage.figure, cage.figure.look
    mirror = (1 if side == "l" else -1, 1, 1)
    cuff = 1.215 if look.sleeves == "short" else WRIST + 0.03
    sleeve = Cover(cuff, look.jacket or look.top, 0.008 if look.jacket else 0.006)
    bones = {
        1.5: f"{side}_acromioclavicular",
        1.335: f"{side}_shoulder",
        ELBOW + 0.04: f"{side}_shoulder",
        ELBOW - 0.04: f"{side}_elbow",
        WRIST + 0.025: f"{side}_elbow",
        WRIST - 0.02: f"{side}_radiocarpal",
    }
    ring = opening
    for y, cover in sections(list(_SHAPE), [sleeve, Cover(WRIST, look.skin)], sharp=fine):
        radius, z, rise = profile(_SHAPE, y)
        radius = radius * figure.limbs + cover.thickness
        points = oval(_AROUND, y, radius / np.hypot(1, 0.6 * rise), z + radius, z - radius)
        points[:, 1] += rise * points[:, 0]
        points[:, 0] += figure.arm_x(y) + 0.004 * rise
        ring = cage.bridge(ring, cage.ring(points * mirror, along(bones, y)), cover.colour)
    _add_hand(cage, ring, side, fine=fine)


def _add_hand(cage: Cage, wrist: Ring, side: str, *, fine: bool) -> None:
    skin, x = cage.figure.look.skin, cage.figure.arm_x(WRIST)
    mirror = (1 if side == "l" else -1, 1, 1)

    def palm(y: float, thickness: float, width: float, joint: str = "radiocarpal") -> Ring:
        points = _PALM * (thickness, 0, width) + (x, y, 0)
        return cage.ring(points * mirror, {f"{side}_{joint}": 1})

    heel = cage.bridge(wrist, palm(WRIST - 0.022, 0.018, 0.033), skin)
    middle = cage.bridge(heel, palm(WRIST - 0.058, 0.017, 0.042), skin, gaps=[2])
    knuckles = cage.bridge(middle, palm(KNUCKLES, 0.013, 0.043), skin)

    thumb = [heel[2], heel[3], middle[3], middle[2]]
    for centre, half, joint in (
        ((x - 0.01, WRIST - 0.056, 0.051), 0.0135, "carpometacarpal_1"),
        ((x - 0.015, WRIST - 0.082, 0.059), 0.012, "metacarpophalangeal_1"),
        ((x - 0.018, WRIST - 0.108, 0.062), 0.01, "carpal_interphalangeal_1"),
    ):
        points = half * _SQUARE + centre
        points[:, 1] += 0.5 * half * _SQUARE[:, 2]
        thumb = cage.bridge(thumb, cage.ring(points * mirror, {f"{side}_{joint}": 1}), skin)
    cage.cap(thumb, skin)

    if not fine:  # a mitten
        tips = palm(KNUCKLES - 0.08, 0.011, 0.036, f"{PHALANGES[1]}_3")
        cage.cap(cage.bridge(knuckles, tips, skin), skin)
        return
    for finger, corners in _FINGER_ROOTS.items():
        z, length = FINGERS[finger]
        ring = [knuckles[corner] for corner in corners]
        for share, half, joints in (
            (0.35, 0.012, (0, 1)),
            (0.72, 0.0115, (1, 2)),
            (1.03, 0.01, (2,)),
        ):
            points = half * _SQUARE + (x, KNUCKLES - share * length, z)
            binding = {f"{side}_{PHALANGES[joint]}_{finger}": 1 / len(joints) for joint in joints}
            ring = cage.bridge(ring, cage.ring(points * mirror, binding), skin)
        cage.cap(ring, skin)
