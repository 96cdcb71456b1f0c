"""Sitting down on a seat behind, staying there, and standing up again."""

import math
from functools import lru_cache

import numpy as np

from townsfolk.whd_client.animation import Layer, Mix, Moment, Skeleton, fingers, limbs, quaternions
from townsfolk.whd_client.animation.anatomy import anatomy_of
from townsfolk.whd_client.animation.arm_solver import Goal
from townsfolk.whd_client.animation.easing import ease, through
from townsfolk.whd_client.animation.limbs import Foot
from townsfolk.whd_client.animation.posture import Posture
from townsfolk.whd_client.animation.skeleton import SIDES
from townsfolk.whd_client.plugins.parameters import check_range
from townsfolk.whd_client.plugins.using import Using
from townsfolk.whd_client.plugins.walking import STILL

_LOWERING = 1.6  # s from standing to seated
_STEP = 0.45  # s of one step back to the seat
_LONGEST_STEP = 0.45  # leg lengths
_NEAR_ENOUGH = 0.12  # leg lengths from their best place within which the feet stay put
_ON_SEAT = 0.68  # share of the thigh that rests on the seat
_SLOPE = 0.15  # share of its length that a thigh drops, lying on a seat
_STEEPEST = 0.4  # the most that it drops for the foot to reach the ground; beyond, the foot dangles
_LEAN = ((0, 0.55, 0.7, 1), (0, 0.68, 0.6, -0.06))  # rad forward over the lowering, for balance


class Sit(Using):
    """The person keeps their position, with their back to the seat; the root is shifted onto it.

    They first step back if it is far. Legs too short for the seat dangle.
    """

    name = "sit"
    mix = Mix(priority=5)

    height: float = 0.48  # m from the ground to the top of the seat
    behind: float = 0.45  # m from the person's position to the middle of the seat
    depth: float = 0.45  # m of the seat from front to back

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range("A seat's height", self.height, 0.1, 1.2, " m")
        check_range("The distance to a seat", self.behind, 0, 3, " m")
        check_range("A seat's depth", self.depth, 0.1, 3, " m")

    def start(self, skeleton: Skeleton) -> None:
        leg, legs = skeleton.leg_length, limbs.legs_of(skeleton)
        bones = np.array([legs.thighs[0], legs.shanks[0]]) if legs else np.eye(2) * 0.46 * leg
        thigh, shank = np.linalg.norm(bones, axis=1).tolist()
        anatomy, knee_high = anatomy_of(skeleton), leg - thigh  # on an upright shank
        hip_y = self.height + 0.88 * anatomy.haunch  # flesh gives
        sag = max(hip_y - knee_high, -0.7 * thigh)  # m that the knees are below the hips
        self._dangle = sag - _SLOPE * thigh if sag > _STEEPEST * thigh else 0.0
        sag -= self._dangle
        on_seat = _ON_SEAT * thigh - 1.3 * max(sag - _SLOPE * thigh, 0)  # steep thighs perch
        hip_z = self.depth / 2 - self.behind - min(on_seat, 0.65 * self.depth)
        self._seated = np.array([0, hip_y, hip_z]) - anatomy.hips * (0, 1, 1)  # the hips' shift

        stretched = math.sqrt(max(shank**2 - (shank - max(knee_high - hip_y + sag, 0)) ** 2, 0))
        self._ankles = float(legs.ankles[:, 2].mean()) if legs else 0.0
        self._feet = hip_z + math.sqrt(thigh**2 - sag**2) + stretched - self._ankles
        if abs(self._feet) < _NEAR_ENOUGH * leg:
            self._feet = 0.0
        self._strides = math.ceil(abs(self._feet) / (_LONGEST_STEP * leg))
        self._still = lru_cache(maxsize=1)(self._hold)  # people sit for long, so solve it once

    def way_in(self) -> float:
        return self._stepping() + _LOWERING

    def pose(self, moment: Moment) -> Layer | None:
        if moment.situation.speed >= STILL:  # whoever is moved on must not glide off seated
            return None
        where, skeleton = moment.situation, moment.skeleton
        still = self._still(skeleton, self.progress(moment.elapsed), where.slope, where.incline)
        layer, breathing = (
            Layer(skeleton),
            [*anatomy_of(skeleton).spine, *anatomy_of(skeleton).neck],
        )
        layer.rotations[:], layer.weights[:] = still.rotations, still.weights
        layer.shift[:] = still.shift
        below = moment.below().rotations[breathing]
        layer.rotations[breathing] = quaternions.multiply(still.rotations[breathing], below)
        return layer

    def _hold(self, skeleton: Skeleton, seconds: float, slope: float, incline: float) -> Layer:
        """The pose so far on the way in, without breath or glances."""
        down = max(seconds - self._stepping(), 0) / _LOWERING
        lean = float(through(*_LEAN, down))
        feet = self._step_back(limbs.stance(skeleton, incline), seconds, skeleton.leg_length)
        stood = sum(foot.position[2] for foot in feet) / 2 - self._ankles
        for side, foot in enumerate(feet):
            x, y, z = foot.position
            feet[side] = foot._replace(position=(x, y + slope * z + self._dangle * _slid(down), z))

        posture = Posture(skeleton, skeleton.rest)
        # Whoever cannot reach the ground first perches on the edge, and then slides back.
        slide = 0.45 * min(self._dangle / (0.1 * skeleton.leg_length), 1)
        back = (1 - slide) * ease(down / 0.75) + slide * _slid(down)
        hips = self._seated * (0, ease((down - 0.08) / 0.72), back) + (0, 0, (1 - back) * stood)
        tilt = (0.7 * lean - 0.08 * ease(down), 0.0, 0.0)
        arm = posture.anatomy.hips - skeleton.centres[0]
        shift = hips + arm - quaternions.rotate(quaternions.from_angles(tilt), arm)
        limbs.stand_on(posture.layer, feet, limbs.Carriage(tuple(shift), tilt))
        posture.bend_spine((0.3 * lean + 0.14 * ease(down), 0, 0))
        posture.bend_neck((-0.5 * lean, 0, 0))
        for side in range(2):
            _rest_hand(posture, side, ease((down - 0.1) / 0.55))
        return posture.layer

    def _stepping(self) -> float:
        return _STEP * (self._strides + 1) if self._strides else 0.0

    def _step_back(self, stance: list[Foot], seconds: float, leg: float) -> list[Foot]:
        """The feet take turns, each passing the other, and the last step brings them together."""
        if not self._strides:
            return stance
        step, within = divmod(min(seconds, self._stepping()) / _STEP, 1)
        feet = []
        for side, foot in enumerate(stance):
            swings = step % 2 == side and step <= self._strides
            start, end = np.clip((step - 1, step + 1) if swings else (step, step), 0, self._strides)
            ahead = self._feet * (start + ease(within) * (end - start)) / self._strides
            lift = 0.05 * leg * math.sin(math.pi * within) ** 2 * swings
            x, _, z = foot.position
            feet.append(foot._replace(position=(x, lift, z + ahead)))
        return feet


def _slid(down: float) -> float:
    return ease((down - 0.5) / 0.5)


def _rest_hand(posture: Posture, side: int, weight: float) -> None:
    """Lay a hand on its thigh."""
    index, arm = posture.skeleton.index, posture.anatomy.arms[side]
    hip, knee = (index.get(f"{SIDES[side]}_{joint}") for joint in ("hip", "knee"))
    if arm is None or hip is None or knee is None or not weight:
        return
    positions, rotations = posture.placed()
    along, top = positions[knee] - positions[hip], quaternions.rotate(rotations[hip], np.eye(3)[2])
    place = positions[hip] + 0.58 * along + (posture.anatomy.lap + 0.04 * arm.hand) * top
    way = quaternions.normalised(along) + posture.outward(side, (-0.25, 0, 0))
    posture.put_hand(side, Goal(place, -top, way, swivel=0.35), fingers.RELAXED, weight)
