"""Sitting down on a seat behind, staying there, and standing up again."""

import math

import numpy as np

from townsfolk.whd_client.animation import Layer, Mix, Moment, Skeleton, fingers, limbs, quaternions
from townsfolk.whd_client.animation.anatomy import anatomy_of
from townsfolk.whd_client.animation.arm_solver import Goal
from townsfolk.whd_client.animation.easing import ease, through
from townsfolk.whd_client.animation.posture import Posture
from townsfolk.whd_client.animation.skeleton import SIDES
from townsfolk.whd_client.plugins.parameters import check_range
from townsfolk.whd_client.plugins.using import Using
from townsfolk.whd_client.plugins.walking import STILL

_LOWERING = 1.6  # s from standing to seated
_STEP = 0.45  # s of one step back to the seat
_LONGEST_STEP = 0.45  # leg lengths
_NEAR_ENOUGH = 0.12  # leg lengths from their best place within which the feet stay put
_FLESH = 0.095  # leg lengths from a hip joint down to the seat
_ON_SEAT = 0.68  # share of the thigh that rests on the seat
_SAG = 0.2  # rad that the thighs may slope down, for the feet to reach the ground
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
        standing = anatomy_of(skeleton).hips
        hip_y = self.height + _FLESH * leg
        hip_z = self.depth / 2 - self.behind - min(_ON_SEAT * thigh, 0.65 * self.depth)
        self._seated = np.array([0, hip_y, hip_z]) - standing * (0, 1, 1)  # the hips' shift

        knee_high = leg - thigh  # on an upright shank
        sag = min(max(hip_y - knee_high, -0.7 * thigh), math.sin(_SAG) * thigh)
        self._dangle = max(hip_y - sag - knee_high, 0.0)
        stretched = math.sqrt(max(shank**2 - (shank - max(knee_high - hip_y + sag, 0)) ** 2, 0))
        ankle_z = float(legs.ankles[:, 2].mean()) if legs else 0.0
        self._feet = hip_z + math.sqrt(thigh**2 - sag**2) + stretched - ankle_z
        if abs(self._feet) < _NEAR_ENOUGH * leg:
            self._feet = 0.0
        self._strides = math.ceil(abs(self._feet) / (_LONGEST_STEP * leg))

    def way_in(self) -> float:
        return self._stepping() + _LOWERING

    def pose(self, moment: Moment) -> Layer | None:
        if moment.situation.speed >= STILL:  # whoever is moved on must not glide off seated
            return None
        skeleton, seconds = moment.skeleton, self.progress(moment.elapsed)
        down = max(seconds - self._stepping(), 0) / _LOWERING
        lean = float(through(*_LEAN, down))
        feet, stood = self._place_feet(moment, seconds, down)

        posture = Posture(skeleton, moment.below())
        hips = (1 - ease(down / 0.75)) * np.array([0, 0, stood])
        hips += self._seated * (0, ease((down - 0.08) / 0.72), ease(down / 0.75))
        hips[1] += 0.6 * self._dangle * math.sin(math.pi * ease(down / 0.8))  # a hop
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

    def _place_feet(
        self, moment: Moment, seconds: float, down: float
    ) -> tuple[list[limbs.Foot], float]:
        """The feet, and how far ahead their middle is. They step in turn; the last step closes."""
        step, within = divmod(min(seconds, self._stepping()) / _STEP, 1)
        strides, feet, middle = max(self._strides, 1), [], 0.0
        for side, foot in enumerate(limbs.stance(moment.skeleton, moment.situation.incline)):
            swings = step % 2 == side and step <= self._strides
            start = max(step - 1, 0) if step % 2 == side else step
            end = step + 1 if swings else start
            start, end = min(start, strides), min(end, strides)
            ahead = self._feet * (start + ease(within) * (end - start)) / strides
            lift = 0.05 * moment.skeleton.leg_length * math.sin(math.pi * within) ** 2 * swings
            hanging = self._dangle * ease((down - 0.15) / 0.5)
            x, _, z = foot.position
            y = lift + hanging + moment.situation.slope * ahead * (not moment.situation.on_steps)
            feet.append(foot._replace(position=(x, y, z + ahead)))
            middle += ahead / 2
        return feet, middle


def _rest_hand(posture: Posture, side: int, weight: float) -> None:
    """Lay a hand on its thigh."""
    index, arm = posture.skeleton.index, posture.anatomy.arms[side]
    hip, knee = (index.get(f"{SIDES[side]}_{joint}") for joint in ("hip", "knee"))
    if arm is None or hip is None or knee is None or not weight:
        return
    positions, rotations = posture.placed()
    along, top = positions[knee] - positions[hip], quaternions.rotate(rotations[hip], np.eye(3)[2])
    place = positions[hip] + 0.58 * along + 0.085 * posture.skeleton.leg_length * top
    way = quaternions.normalised(along) + posture.outward(side, (-0.25, 0, 0))
    posture.put_hand(side, Goal(place, -top, way, swivel=0.35), fingers.RELAXED, weight)
