"""A leg with its clothes and shoe, grown from an opening of the trunk."""

import numpy as np

from townsfolk.scenes.bodies.cage import Cage, Ring
from townsfolk.scenes.bodies.figure import ANKLE, BALL, KNEE
from townsfolk.scenes.bodies.looks import Look
from townsfolk.scenes.bodies.tailoring import Cover, along, oval, profile, sections
from townsfolk.scenes.bodies.trunk import SKIRT_HEM

_AROUND = range(-90, 270, 45)  # degrees: from the inside, by the front
_SHOE_TOP = ANKLE + 0.005
# Half the width, the front and the back of a bare leg, and how loosely trousers hang there.
_SHAPE = {
    0.79: (0.075, 0.076, -0.086, 0.3),
    0.68: (0.068, 0.071, -0.07, 0.5),
    KNEE + 0.055: (0.053, 0.057, -0.052, 0.9),
    KNEE: (0.049, 0.055, -0.048, 1.1),
    KNEE - 0.055: (0.048, 0.044, -0.056, 1.1),
    0.35: (0.05, 0.038, -0.069, 0.8),
    0.2: (0.034, 0.023, -0.049, 1.9),
    _SHOE_TOP: (0.029, 0.019, -0.046, 2.1),
}


def add_leg(cage: Cage, opening: Ring, side: str, *, fine: bool) -> None:
    figure = cage.figure
    mirror = (1 if side == "l" else -1, 1, 1)
    bones = {
        1.1: "sacroiliac",
        0.76: f"{side}_hip",
        KNEE + 0.06: f"{side}_hip",
        KNEE - 0.06: f"{side}_knee",
        ANKLE + 0.05: f"{side}_knee",
        ANKLE - 0.03: f"{side}_talocrural",
    }
    ring = opening
    for y, cover in sections(list(_SHAPE), _covers(figure.look), sharp=fine):
        across, front, back, loose = profile(_SHAPE, y)
        extra = cover.thickness * loose + across * (figure.hips / 0.162 - 1) * min(y / KNEE, 1)
        points = oval(_AROUND, y, across + extra, front + extra, back - extra)
        points[:, 0] = np.maximum(points[:, 0] + figure.leg_x, 0.002)
        ring = cage.bridge(ring, cage.ring(points * mirror, along(bones, y)), cover.colour)
    _add_shoe(cage, ring, side)


def _covers(look: Look) -> list[Cover]:
    if look.legwear == "trousers":
        return [Cover(_SHOE_TOP, look.bottom, 0.008)]
    # A thigh that pushes through the skirt in a long stride must not show as a hole in it.
    upper = Cover(SKIRT_HEM + 0.04, look.bottom, 0.014 if look.legwear == "shorts" else 0)
    return [upper, Cover(_SHOE_TOP, look.tights or look.skin)]


def _add_shoe(cage: Cage, ankle: Ring, side: str) -> None:
    """The heel is a stack of rings down to the ground. The forefoot grows from its front."""
    look, x = cage.figure.look, cage.figure.leg_x
    sign = 1 if side == "l" else -1
    foot, toes = f"{side}_talocrural", f"{side}_metatarsophalangeal_2"

    def heel(y: float, across: float, front: float, back: float) -> Ring:
        points = (oval(_AROUND, y, across, front, back) + (x, 0, 0)) * (sign, 1, 1)  # noqa: RUF005
        return cage.ring(points, {foot: 1})

    collar = cage.bridge(ankle, heel(_SHOE_TOP - 0.002, 0.035, 0.03, -0.054), look.shoes)
    instep = cage.bridge(collar, heel(0.072, 0.037, 0.04, -0.058), look.shoes)
    welt = cage.bridge(instep, heel(0.018, 0.043, 0.04, -0.07), look.shoes, gaps=(1, 2))
    sole = cage.bridge(welt, heel(0, 0.043, 0.04, -0.07), look.soles, gaps=(1, 2))
    cage.cap(sole, look.soles)

    ring = [*instep[1:4], welt[3], *sole[3:0:-1], welt[1]]
    colours = [look.shoes] * 3 + [look.soles] * 4 + [look.shoes]
    for z, half, top, bent in (
        (BALL - 0.03, 0.047, 0.06, 0.0),
        (BALL + 0.015, 0.05, 0.048, 0.9),
        (0.172, 0.039, 0.043, 1.0),
        (0.19, 0.022, 0.03, 1.0),
    ):
        outline = [(-0.8, 0.9 * top), (0, top), (0.8, 0.9 * top), (1, 0.018)]
        outline += [(1, 0), (0, 0), (-1, 0), (-1, 0.018)]
        points = [(sign * (x + half * across), y, z) for across, y in outline]
        ring = cage.bridge(ring, cage.ring(points, {foot: 1 - bent, toes: bent}), colours)
    cage.cap(ring, look.shoes)
