"""Bends whichever finger joints a hand has."""

from collections.abc import Sequence

from townsfolk.formats.values import Vector
from townsfolk.whd_client.animation.limbs import LEFTWARD
from townsfolk.whd_client.animation.skeleton import SIDES

# How far the thumb and each finger is curled: 0 is straight and 1 as in a fist.
OPEN = (0.0, 0.05, 0.05, 0.05, 0.05)
RELAXED = (0.1, 0.18, 0.2, 0.22, 0.25)
GRIP = (0.7, 0.55, 0.6, 0.62, 0.65)
POINTING = (0.9, 0.0, 0.95, 1.0, 1.0)

_FIST = {
    "metacarpophalangeal": 1.4,
    "carpal_proximal_interphalangeal": 1.65,
    "carpal_distal_interphalangeal": 1.0,
}  # rad
_THUMB = {
    "carpometacarpal_1": (0.1, -0.55, -0.3),
    "metacarpophalangeal_1": (0.45, 0.0, -0.25),
    "carpal_interphalangeal_1": (0.7, 0.0, -0.2),
}  # rad on a left fist
_SPREAD = (-0.12, -0.02, 0.08, 0.2)  # rad by which each finger fans out at a curl of -1


def curled(side: int, curls: Sequence[float]) -> dict[str, Vector]:
    """Angles for five curls, the thumb's first. Below 0 a digit is spread away from the rest."""
    prefix, sign = SIDES[side], LEFTWARD[side]
    thumb, spread = max(curls[0], 0), min(curls[0], 0)
    angles: dict[str, Vector] = {
        f"{prefix}_{joint}": (thumb * x + 0.4 * spread, sign * thumb * y, sign * thumb * z)
        for joint, (x, y, z) in _THUMB.items()
    }
    for finger, (curl, fan) in enumerate(zip(curls[1:], _SPREAD, strict=True), 2):
        for joint, fist in _FIST.items():
            fanned = -fan * min(curl, 0) if joint == "metacarpophalangeal" else 0.0
            angles[f"{prefix}_{joint}_{finger}"] = (fanned, 0.0, -sign * fist * max(curl, 0))
    return angles
