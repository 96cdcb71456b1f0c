"""The measures of a trunk, head and arms, taken from a body's joints and from its skin.

Where there is no skin to measure, the usual proportions stand in.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from townsfolk.formats.values import Floats
from townsfolk.whd_client.animation import quaternions
from townsfolk.whd_client.animation.limbs import LEFTWARD
from townsfolk.whd_client.animation.skeleton import REGIONS, SIDES, Skeleton

DOWN = np.array([0.0, -1.0, 0.0])
LEVELS = np.linspace(0, 1, 5)  # of the trunk, from the hips (0) to the shoulders (1)
_COARSE = 9000  # corners of triangles in one part


class Landmark(NamedTuple):
    """A point of the body at rest, and the joint that carries it."""

    joint: int
    point: Floats


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Arm:
    """One arm. Its lengths are in metres."""

    joints: tuple[int, int, int]  # shoulder, elbow and wrist
    collar: int | None  # the joint that lifts the shoulder
    upper: float
    fore: float
    hand: float  # from the wrist to the fingertips
    palm: Floats  # from the wrist to the middle of the palm's skin, on a hanging left hand
    slants: Floats  # (3, 4) how each bone at rest is turned from hanging straight

    @property
    def length(self) -> float:
        """From the shoulder to the wrist."""
        return self.upper + self.fore


class Anatomy:
    """Get one from `anatomy_of`."""

    def __init__(self, skeleton: Skeleton) -> None:
        skin, leg = _Skin(skeleton), skeleton.leg_length
        self.arms = tuple(_arm(skeleton, skin, side) for side in range(2))
        self.neck = sorted(skeleton.index[j] for j in REGIONS["head"] if j in skeleton.index)
        self.chest = _chest(skeleton)  # the joint from which the arms hang
        self.head = self.neck[-1] if self.neck else self.chest
        self.spine = [skeleton.index[j] for j in skeleton.spine if skeleton.index[j] <= self.chest]

        hips = _pair(skeleton, "hip", usual=(0.1 * leg, leg, 0))
        shoulders = _pair(skeleton, "shoulder", usual=(0.2 * leg, 1.53 * leg, 0))
        self.hips: Floats = hips.mean(axis=0)
        self.shoulders: Floats = shoulders.mean(axis=0)
        self.girths = _girths(skeleton, skin, self.hips, shoulders)
        self.haunch, self.lap = _thigh(skeleton, skin, self.hips)

        usual = self.shoulders + leg * np.array([(-0.09, 0.13, -0.11), (0.09, 0.4, 0.12)])
        low, high = _box(skin.of(skeleton.below([skeleton.names[self.head]])), usual)
        if not self.neck:
            low, high = usual
        self.skull: Floats = (low + high) / 2
        self.skull_radii: Floats = (high - low) / 2

    def landmark(self, name: str, side: int = 0) -> Landmark:
        """A place on the skin, such as "ear"; of a pair, the one on that side."""
        if name in _ON_HEAD:
            offset = self.skull_radii * _ON_HEAD[name] * (LEFTWARD[side], 1, 1)
            return Landmark(self.head, self.skull + offset)
        level, out, ahead = _ON_TRUNK[name]
        width, depth, middle = (np.interp(level, LEVELS, each) for each in self.girths)
        offset = np.array([LEFTWARD[side] * out * width, 0, middle + ahead * depth])
        axis = self.hips + level * (self.shoulders - self.hips)
        return Landmark(self.chest if level > 0.5 else 0, axis + offset)


_ON_HEAD = {
    "eyes": (0, 0, 0.8),
    "brow": (0.5, 0.3, 0.9),
    "chin": (0, -0.9, 0.85),
    "ear": (1, -0.15, 0),
}  # out, up and ahead, in the skull's radii
_ON_TRUNK = {
    "shoulder": (1, 1.1, 0),
    "chest": (0.8, 0, 1),
    "belly": (0.35, 0, 1),
    "waist": (0.25, 1, 0),
}  # the level, and out and ahead in the trunk's radii there

_measured: WeakKeyDictionary[Skeleton, Anatomy] = WeakKeyDictionary()


def anatomy_of(skeleton: Skeleton) -> Anatomy:
    if skeleton not in _measured:
        _measured[skeleton] = Anatomy(skeleton)
    return _measured[skeleton]


class _Skin:
    """Points on the surface of a body, each with the joint that moves it most."""

    def __init__(self, skeleton: Skeleton) -> None:
        points, owners = [np.empty((0, 3))], [np.empty(0, np.int64)]
        for part in skeleton.body.parts:
            joints, weights = part.binding()
            strongest = joints[np.arange(len(joints)), weights.argmax(axis=1)]
            corners, following = part.triangles.ravel(), np.roll(part.triangles, 1, axis=1).ravel()
            edges = part.positions[following] - part.positions[corners]
            # A coarse mesh may have no vertex at all at the height that is measured.
            for share in (0, 0.15, 0.3, 0.45) if len(corners) < _COARSE else (0,):
                points.append(part.positions[corners] + share * edges)
                owners.append(strongest[corners])
        self._points, self._owners = np.concatenate(points), np.concatenate(owners)

    def of(self, joints: NDArray[np.bool_]) -> Floats:
        return np.asarray(self._points[joints[self._owners]])


def _box(points: Floats, usual: Floats) -> Floats:
    """The lowest and the highest corner around some skin, if there is enough of it."""
    if len(points) < 4 or np.ptp(points, axis=0).min() < 1e-3:
        return usual
    return np.array([points.min(axis=0), points.max(axis=0)])


def _pair(skeleton: Skeleton, joint: str, usual: tuple[float, float, float]) -> Floats:
    found = [skeleton.index.get(f"{side}_{joint}") for side in SIDES]
    if None in found:
        return np.array([(1, 1, 1), (-1, 1, 1)]) * usual
    return np.asarray(skeleton.centres[np.array(found)])


def _above(skeleton: Skeleton, joint: int) -> Iterator[int]:
    while joint:
        joint = skeleton.parents[joint]
        yield joint


def _chest(skeleton: Skeleton) -> int:
    for side in SIDES:
        for joint in _above(skeleton, skeleton.index.get(f"{side}_shoulder", 0)):
            if not skeleton.names[joint].startswith(f"{side}_"):
                return joint
    return skeleton.index[skeleton.spine[-1]] if skeleton.spine else 0


def _girths(skeleton: Skeleton, skin: _Skin, hips: Floats, shoulders: Floats) -> Floats:
    """(3, LEVELS) m: the trunk's half width, its half depth, and how far ahead its middle is."""
    broad, axis = abs(shoulders[0, 0] - shoulders[1, 0]) / 2, shoulders.mean(axis=0) - hips
    points = skin.of(~skeleton.mask(("arms", "head", "legs"))) - hips
    levels = points[:, 1] / axis[1]
    points = points - levels[:, None] * axis * (1, 0, 1)
    whole = _box(points, broad * np.array([(-0.8, 0, -0.6), (0.8, 0, 0.6)]))
    low, high = np.stack([_box(points[abs(levels - at) < 0.15], whole) for at in LEVELS], axis=1)
    widths = (high - low)[:, 0] / 2
    widths[-2:] = np.minimum(widths[-2:], 0.85 * broad)  # the skin up there runs on into the arms
    return np.array([widths, (high - low)[:, 2] / 2, (high + low)[:, 2] / 2])


def _thigh(skeleton: Skeleton, skin: _Skin, hips: Floats) -> tuple[float, float]:
    """The metres of flesh behind the top of the thigh bones, and before their middle."""
    points = (skin.of(skeleton.mask(("legs",))) - hips) / skeleton.leg_length
    usual = np.array([(0, 0, -0.085), (0, 0, 0.075)])
    behind = -_box(points[abs(points[:, 1] + 0.1) < 0.08], usual)[0, 2]
    before = _box(points[abs(points[:, 1] + 0.27) < 0.06], usual)[1, 2]
    haunch, lap = skeleton.leg_length * np.clip((behind, before), 0.04, 0.11)
    return float(haunch), float(lap)


def _arm(skeleton: Skeleton, skin: _Skin, side: int) -> Arm | None:
    """None if it lacks a shoulder, elbow or wrist."""
    names = [f"{SIDES[side]}_{joint}" for joint in ("shoulder", "elbow", "radiocarpal")]
    if not all(name in skeleton.index for name in names):
        return None
    shoulder, elbow, wrist = (skeleton.index[name] for name in names)
    bones = np.diff(skeleton.centres[[shoulder, elbow, wrist]], axis=0)
    upper, fore = np.linalg.norm(bones, axis=1).tolist()
    if min(upper, fore) < 1e-3:
        return None
    slants = quaternions.between(np.tile(DOWN, (3, 1)), bones[[0, 1, 1]])

    points = skin.of(skeleton.below(names[2:])) - skeleton.centres[wrist]
    if len(points) >= 4:  # a hand need not be modelled in line with its forearm
        tips = points[(far := np.linalg.norm(points, axis=1)) > 0.6 * far.max()].mean(axis=0)
        slants[2] = quaternions.between(DOWN, tips * (1, 1, 0) + (0, 0, 0.5 * tips[2]))
    points = quaternions.rotate(quaternions.inverse(slants[2]), points) * (LEFTWARD[side], 1, 1)
    usual = fore * np.array([(-0.06, -0.7, -0.2), (0.06, 0, 0.2)])
    hand = float(-_box(points, usual)[0, 1])
    # The thumb lies ahead, and often stands proud of the palm.
    middle = points[(abs(points[:, 1] / hand + 0.45) < 0.2) & (points[:, 2] < 0.1 * hand)]
    collars = [j for j in _above(skeleton, shoulder) if skeleton.names[j][:2] == names[0][:2]]
    return Arm(
        joints=(shoulder, elbow, wrist),
        collar=collars[-1] if collars else None,
        upper=upper,
        fore=fore,
        hand=hand,
        palm=np.array([_box(middle, _box(points, usual))[0, 0], -0.45 * hand, 0]),
        slants=slants,
    )
