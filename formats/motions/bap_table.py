"""What each of the 186 Body Animation Parameters of MPEG-4 (ISO/IEC 14496-2) moves."""

from typing import NamedTuple

from townsfolk.formats import hanim

X, Y, Z = range(3)


class Parameter(NamedTuple):
    joint: str  # its H-Anim 2.0 name
    axis: int
    sign: int  # 1 where a positive value turns anticlockwise about the axis


# The H-Anim 1.1 joint, the axis, and the signs on the left and on the right.
_Pair = tuple[str, int, int, int]

_LIMBS: tuple[_Pair, ...] = (
    *(("hip", axis, 1, 1) for axis in (X, Z, Y)),
    *((joint, axis, 1, 1) for joint in ("knee", "ankle") for axis in (X, Y)),
    ("subtalar", Z, 1, 1),
    ("midtarsal", Z, 1, 1),
    ("metatarsal", X, 1, 1),
    *((f"{bone}clavicular", axis, 1, 1) for bone in ("sterno", "acromio") for axis in (Z, Y)),
    ("shoulder", X, -1, -1),
    ("shoulder", Z, 1, 1),
    ("shoulder", Y, -1, -1),
    ("elbow", X, -1, -1),
    ("elbow", Y, -1, -1),
    ("wrist", Z, 1, -1),
    ("wrist", X, -1, 1),
    ("wrist", Y, -1, -1),
)
_FINGER = (
    (0, Z, 1, -1),
    (1, Z, 1, -1),
    (1, X, -1, 1),
    (1, Y, -1, -1),
    (2, Z, 1, -1),
    (3, Z, 1, -1),
)
_THUMB = ((1, X, -1, -1), (1, Y, -1, -1), (1, Z, -1, -1), (2, X, -1, -1), (3, X, -1, -1))
_HANDS: tuple[_Pair, ...] = tuple(
    (f"{finger}{joint}", axis, left, right)
    for finger in reversed(hanim.FINGERS)
    for joint, axis, left, right in (_THUMB if finger == "thumb" else _FINGER)
)
_SPINE = (hanim.HEAD, *reversed(hanim.NECK), *reversed(hanim.BACK))


def _both_sides(pairs: tuple[_Pair, ...]) -> list[Parameter]:
    return [
        Parameter(hanim.standard_name(f"{side}_{joint}") or "", axis, sign)
        for joint, axis, *signs in pairs
        for side, sign in zip(hanim.SIDES, signs, strict=True)
    ]


# BAP n is at n - 1.
PARAMETERS = (
    *(Parameter("sacroiliac", axis, 1) for axis in (X, Y, Z)),
    *_both_sides(_LIMBS),
    *(Parameter(joint, axis, 1) for joint in _SPINE for axis in (Z, Y, X)),
    *_both_sides(_HANDS),
    *(Parameter("", axis, 1) for axis in (Y, X, Z)),  # the root's shift
    *(Parameter(hanim.ROOT, axis, 1) for axis in (Y, Z, X)),
)
SHIFTS = [181, 180, 182]  # where those along x, y and z are
ELBOWS = [37, 38]  # where their flexions are
SIDE_BENDS = [n for n, each in enumerate(PARAMETERS) if each.joint in hanim.BACK and each.axis == Z]
