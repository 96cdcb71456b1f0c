"""Looking at, pointing at, reaching for and grasping a point of the city or a person."""

import math
from typing import ClassVar, Literal

import msgspec
import numpy as np

from townsfolk.formats.values import Floats, Vector
from townsfolk.protocols.errors import TownsfolkError
from townsfolk.whd_client.animation import Layer, Mix, Moment, Plugin, fingers, quaternions, ranges
from townsfolk.whd_client.animation.anatomy import DOWN, Arm
from townsfolk.whd_client.animation.arm_solver import Goal
from townsfolk.whd_client.animation.easing import ease, through
from townsfolk.whd_client.animation.posture import Posture
from townsfolk.whd_client.plugins.parameters import HANDS, check_seconds

_WIDEST = 2.3  # rad to either side that a target is followed
_BEHIND = 2.7  # rad from which it is so far behind that the side already taken is kept
_SWEEP = 4.0  # rad/s at which the aim follows a target round, at the most
_ACROSS = 0.5  # rad that a target must be over on the other side for the other hand to take over
_CHANGE_OVER = 0.7  # s that this takes


class Attention(msgspec.Struct):
    """What is remembered from one pose to the next, so that nothing jumps."""

    elapsed: float  # s
    bearing: float  # rad to the left of the heading
    side: int  # of the hand that is wanted
    right: float  # the right hand's share, 0 to 1


class _Aiming(Plugin):
    """Follows a target. While a person is not among those near, it fades out and waits."""

    landmark: ClassVar[str]  # what is meant of a person

    target: Vector | str  # m east, north and up in the city, or a person's name
    seconds: float | None = None  # from start to end; None holds until stopped
    attention: Attention | None = None

    def __post_init__(self) -> None:
        check_seconds(self.seconds)
        if not isinstance(self.target, str) and not np.abs(self.target).max() < 1e9:
            raise TownsfolkError(f"The target {self.target} is no place. Give metres or a name.")

    def duration(self) -> float:
        return self.seconds or math.inf

    def pose(self, moment: Moment) -> Layer | None:
        if (point := self._find(moment)) is None:
            return None
        posture = Posture(moment.skeleton, moment.below())
        hips = posture.carry(0, posture.anatomy.hips)
        x, y, z = (point - hips).tolist()
        attention = self.attention = self._attend(math.atan2(x, z), moment.elapsed)
        level, bearing = math.hypot(x, z), attention.bearing
        offset = np.array([level * math.sin(bearing), y, level * math.cos(bearing)])
        self.aim(posture, hips + offset, attention)
        return posture.layer

    def aim(self, posture: Posture, point: Floats, attention: Attention) -> None:
        raise NotImplementedError

    def _find(self, moment: Moment) -> Floats | None:
        """The target in the body's frame."""
        here = moment.situation
        if not isinstance(self.target, str):
            return here.to_body(self.target)
        for other in moment.near():
            if other.situation.name == self.target:
                them = Posture(other.skeleton, other.pose)
                side = int(other.situation.to_body(here.position)[0] < 0)  # the nearer to us
                return here.to_body(other.situation.to_city(them.landmark(self.landmark, side)))
        return None

    def _attend(self, bearing: float, elapsed: float) -> Attention:
        last = self.attention
        if last and abs(bearing) > _BEHIND:
            bearing = math.copysign(bearing, last.bearing)
        bearing = min(max(bearing, -_WIDEST), _WIDEST)
        if last is None:
            side = int(bearing < 0.05)  # straight ahead is for the right hand
            return Attention(elapsed, bearing, side, float(side))
        seconds = elapsed - last.elapsed
        bearing = _towards(last.bearing, bearing, _SWEEP * seconds)
        side = last.side if abs(bearing) < _ACROSS else int(bearing < 0)
        return Attention(elapsed, bearing, side, _towards(last.right, side, seconds / _CHANGE_OVER))


class Look(_Aiming):
    """Turns the head and eyes to the target. It leaves the trunk, and so the arms, alone."""

    name = "look"
    mix = Mix(priority=25, fade=0.5)
    landmark = "eyes"

    def aim(self, posture: Posture, point: Floats, attention: Attention) -> None:
        _look(posture, point, attention)


class _WithHand(_Aiming):
    hand: Literal["nearer", "left", "right"] = "nearer"

    def aim(self, posture: Posture, point: Floats, attention: Attention) -> None:
        right = ease(attention.right) if self.hand == "nearer" else HANDS.index(self.hand)
        self.lean(posture, point, attention.bearing, right)
        _look(posture, point, attention)
        for side, share in enumerate((1 - right, right)):
            if share and (arm := posture.anatomy.arms[side]):
                goal = self.goal(posture, side, arm, point)
                posture.put_hand(side, goal, self.curls(attention.elapsed), share)

    def lean(self, posture: Posture, point: Floats, bearing: float, right: float) -> None:
        """Move the trunk. `right` is the right hand's share."""
        posture.bend_spine((0, twist_towards(bearing, right), 0))

    def goal(self, posture: Posture, side: int, arm: Arm, point: Floats) -> Goal:
        raise NotImplementedError

    def curls(self, elapsed: float) -> tuple[float, ...]:
        raise NotImplementedError


class Point(_WithHand):
    """Holds arm and forefinger out on the line from the shoulder to the target."""

    name = "point"
    mix = Mix(priority=20, fade=0.6)
    landmark = "chest"

    def goal(self, posture: Posture, side: int, arm: Arm, point: Floats) -> Goal:
        shoulder = posture.placed()[0][arm.joints[0]]
        distance = max(math.dist(point, shoulder), 1e-6)
        way = (point - shoulder) / distance
        stretch = min(0.96 * arm.length + 0.45 * arm.hand, distance - arm.hand)
        place = shoulder + way * max(stretch, 0.6 * arm.length)
        return Goal(place, _easy_palm(posture, side, way, turned_down=0.9), way)

    def curls(self, elapsed: float) -> tuple[float, ...]:
        return fingers.POINTING


class Reach(_WithHand):
    """Lays an open palm on the target, leaning for it; if it is too far, stretches towards it."""

    name = "reach"
    mix = Mix(priority=21, fade=0.7)
    landmark = "shoulder"

    def lean(self, posture: Posture, point: Floats, bearing: float, right: float) -> None:
        super().lean(posture, point, bearing, right)
        lean_for(posture, point, right)

    def goal(self, posture: Posture, side: int, arm: Arm, point: Floats) -> Goal:
        return touching(posture, side, arm, point)

    def curls(self, elapsed: float) -> tuple[float, ...]:
        return fingers.OPEN


class Grasp(Reach):
    """Reaches with a hand that opens on the way, and closes once it is there."""

    name = "grasp"
    mix = Mix(priority=22, fade=0.7)

    def curls(self, elapsed: float) -> tuple[float, ...]:
        shapes = (fingers.RELAXED, (-0.6, -0.3, -0.3, -0.3, -0.3), fingers.GRIP)
        return tuple(through((0, 0.6, 1.0), shapes, elapsed))


def twist_towards(bearing: float, right: float) -> float:
    """How far the chest turns left for a hand to work at a bearing: more across than outward."""
    easiest = 0.45 * (1 - 2 * right)
    return float(ranges.limited(0.45 * (bearing - easiest), "spine left")[0])


def lean_for(posture: Posture, point: Floats, right: float, share: float = 1.0) -> None:
    """Bend forward from hips and spine as far as it takes, and helps, to reach a point."""
    if not (arms := [arm for arm in posture.anatomy.arms if arm]):
        return
    hips = posture.carry(0, posture.anatomy.hips)
    ends = posture.placed()[0][[arms[0].joints[0], arms[-1].joints[0]]]
    shoulder, target = (1 - right) * ends[0] + right * ends[1] - hips, point - hips
    reach = 0.93 * arms[0].length + 0.4 * arms[0].hand
    # The shoulder moves on a circle about the hips. Where on it is the target within reach?
    radius, level = math.hypot(*shoulder[1:]), max(math.hypot(*target[1:]), 1e-6)
    in_plane = max(reach**2 - (target[0] - shoulder[0]) ** 2, (0.5 * reach) ** 2)
    cosine = (radius**2 + level**2 - in_plane) / (2 * radius * level)
    apart = math.atan2(abs(target[2]), target[1]) - math.atan2(shoulder[2], shoulder[1])
    lean = max(apart - math.acos(min(max(cosine, -1), 0.9)), 0)
    lean *= ease((target[2] / reach + 0.1) / 0.4)  # it does not help with what is behind
    lean *= 1 - 0.85 * ease((math.dist(point, hips) - radius - reach) / reach)  # nor if hopeless
    hinge, spine = ranges.limited((0.65 * lean, 0.5 * lean), "hips forward", "spine forward")
    posture.hinge(share * hinge)
    posture.bend_spine((share * spine, 0, 0))


def touching(posture: Posture, side: int, arm: Arm, point: Floats) -> Goal:
    """A palm on a point, with the hand about in line with the forearm."""
    span = point - posture.placed()[0][arm.joints[0]]
    slack = max(1 - float(span @ span) / (arm.length + 0.45 * arm.hand) ** 2, 0)
    elbow = arm.upper * slack * posture.outward(side, (0.35, -0.9, -0.1))
    way = quaternions.normalised(span - elbow + 1e-9 * DOWN)
    return Goal(point, _easy_palm(posture, side, way, turned_down=0.4), way)


def _easy_palm(posture: Posture, side: int, way: Floats, turned_down: float) -> Floats:
    """The way that a palm faces at ease, when its fingers point `way`."""
    ahead, palm = posture.outward(side, [(0, 0, 1), (-1, -turned_down, 0)])
    return quaternions.rotate(quaternions.between(ahead, way), palm)


def _look(posture: Posture, point: Floats, attention: Attention) -> None:
    for _ in range(2):  # the head moves as it turns
        down, left = posture.bearing(point)
        left = attention.bearing + math.remainder(left - attention.bearing, math.tau)
        posture.face(down, left)


def _towards(value: float, wanted: float, most: float) -> float:
    return value + min(max(wanted - value, -most), most)
