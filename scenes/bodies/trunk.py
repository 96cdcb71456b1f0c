"""The trunk from neck to hips, with the openings from which the limbs grow, and the skirt."""

from typing import NamedTuple

import numpy as np

from townsfolk.formats.values import Floats
from townsfolk.scenes.bodies.cage import Binding, Cage, Ring
from townsfolk.scenes.bodies.figure import Figure
from townsfolk.scenes.bodies.tailoring import Cover, along, oval, profile, sections

SKIRT_HEM = 0.55
_AROUND = (0, 20, 60, 90, 120, 152, 180, 208, 240, 270, 300, 340)  # degrees
_ARMHOLE = (1.426, 1.38, 1.325, 1.27)  # the heights of the rings that it cuts
_ARMHOLE_FACES = (2, 3, 8, 9)
_SEAT = 0.87  # the lowest ring
_BONES = {
    1.56: "skullbase",
    1.51: "vc4",
    1.44: "vt1",
    1.35: "vt6",
    1.27: "vt10",
    1.19: "vl1",
    1.11: "vl3",
    1.04: "vl5",
    0.96: "sacroiliac",
}


class Openings(NamedTuple):
    """Where one side's limbs begin."""

    arm: Ring  # 10 points, from the top towards the front
    leg: Ring  # 8 points, from the crotch towards the front


def add_trunk(cage: Cage, *, fine: bool) -> tuple[Openings, Openings]:
    """Add it, and give the left and the right openings."""
    look, shape = cage.figure.look, _shape(cage.figure)
    outer = Cover(0.93, look.jacket, 0.011) if look.jacket else Cover(0.97, look.top, 0.007)
    if look.legwear == "skirt":
        outer = outer._replace(down_to=1.03)
    covers = [Cover(1.478, look.skin), outer, Cover(_SEAT, look.bottom)]
    rings: dict[float, Ring] = {}
    above: Ring = []
    for y, cover in sections(list(shape), covers, sharp=fine):
        across, front, back = profile(shape, y)
        extra = cover.thickness
        points = oval(_AROUND, y, across + extra, front + extra, back - extra)
        points[:, 1] -= np.interp(y, (1.44, 1.478, 1.53), (0, 0.28, 0)) * (points[:, 2] + 0.01)
        colours = [cover.colour] * len(_AROUND)
        if cover is outer and look.jacket:
            colours[0] = colours[-1] = look.top
            points[0, 2] -= 0.012
        rings[y] = cage.ring(points, _bindings(points, y))
        if above:
            cage.bridge(above, rings[y], colours, _ARMHOLE_FACES if y in _ARMHOLE[1:] else ())
        else:
            cage.cap(rings[y], look.skin)
        above = rings[y]
    [crotch] = cage.ring([(0, 0.815, -0.005)], {"sacroiliac": 0.6, "l_hip": 0.2, "r_hip": 0.2})

    def openings(sign: int) -> Openings:
        rows = [rings[y] for y in _ARMHOLE]
        front, back = [row[2 * sign] for row in rows], [row[4 * sign] for row in rows[::-1]]
        arm = [rows[0][3 * sign], *front, rows[-1][3 * sign], *back]
        return Openings(arm, [crotch, *(above[sign * point] for point in range(7))])

    return openings(1), openings(-1)


def add_skirt(cage: Cage) -> None:
    """A closed bell that follows the thighs."""
    figure = cage.figure
    shape = _shape(figure)
    ring: Ring = []
    flares = [(1.06, -0.01), (1.02, 0.004), (0.93, 0.014), (0.84, 0.026), (0.7, 0.042)]
    flares += [(SKIRT_HEM + 0.015, 0.058), (SKIRT_HEM, 0.058), (SKIRT_HEM, 0.045), (0.75, -0.03)]
    for y, flare in flares:
        across, front, back = profile(shape, max(y, 0.93))
        points = oval(
            range(0, 360, 30), y, across + 0.7 * flare, front + 1.25 * flare, back - flare
        )
        follows = float(np.interp(y, (0.74, 0.98), (0.95, 0)))
        lefts = np.clip(0.5 + points[:, 0] / 0.17, 0, 1).tolist()
        bindings = [
            {"sacroiliac": 1 - follows, "l_hip": follows * left, "r_hip": follows * (1 - left)}
            for left in lefts
        ]
        above, ring = ring, cage.ring(points, bindings)
        if above:
            cage.bridge(above, ring, figure.look.bottom)
        else:
            cage.cap(ring, figure.look.bottom)
    cage.cap(ring, figure.look.bottom)


def _shape(figure: Figure) -> dict[float, tuple[float, float, float]]:
    """Half the width, the front and the back, by height."""
    look, chest = figure.look, figure.chest
    full, belly = 0.012 * look.weight, 0.036 * max(look.weight, -0.2)
    bust = 0.03 * look.curves * (1 - figure.youth)
    neck = 0.047 * figure.limbs
    return {
        1.57: (neck, neck - 0.005, -neck - 0.008),
        1.52: (neck, neck - 0.008, -neck - 0.008),
        1.478: (neck + 0.004, neck - 0.004, -neck - 0.014),
        1.452: (0.58 * chest, 0.05, -0.074),
        _ARMHOLE[0]: (chest - 0.012, 0.058 + full, -0.08 - full),
        _ARMHOLE[1]: (chest, 0.079 + full, -0.096 - full),
        _ARMHOLE[2]: (chest - 0.004, 0.095 + full + 0.4 * bust, -0.1 - full),
        _ARMHOLE[3]: (chest - 0.012, 0.1 + full + bust, -0.098 - full),
        1.2: ((chest + figure.waist) / 2 - 0.008, 0.097 + 0.7 * belly, -0.088 - full),
        1.1: (figure.waist, 0.092 + belly - 0.2 * bust, -0.078 - full),
        1.0: ((figure.waist + 2 * figure.hips) / 3, 0.092 + 0.8 * belly, -0.095 - full),
        0.93: (figure.hips, 0.088 + full, -0.112 - full - 0.3 * bust),
        _SEAT: (figure.hips + 0.002, 0.078 + full, -0.104 - full - 0.3 * bust),
    }


def _bindings(points: Floats, y: float) -> list[Binding]:
    """Along the spine, with a share for the shoulder or hip that a point is close to."""
    spine = along(_BONES, y)
    bindings: list[Binding] = []
    for x in points[:, 0].tolist():
        side, outward = "l" if x > 0 else "r", min(abs(x) / 0.15, 1)
        if y > 1.2:
            blade = outward**2 * float(np.interp(y, (1.27, 1.39, 1.46, 1.48), (0, 0.7, 0.7, 0)))
            # The rim of the armhole goes some way with the arm, or a raised arm would pinch it.
            arm = outward**4 * float(np.interp(y, (1.21, 1.33, 1.42, 1.45), (0, 0.3, 0.3, 0)))
            limbs = {f"{side}_acromioclavicular": blade * (1 - arm), f"{side}_shoulder": arm}
        else:
            thigh = min(3 * outward, 1) * float(np.interp(y, (_SEAT, 0.98), (0.45, 0)))
            limbs = {f"{side}_hip": thigh}
        rest = 1 - sum(limbs.values())
        bindings.append({joint: share * rest for joint, share in spine.items()} | limbs)
    return bindings
