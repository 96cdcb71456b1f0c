"""Using a telephone: taking the receiver, talking, and hanging up."""

import math

import numpy as np

from townsfolk.whd_client.animation import Layer, Mix, Moment, fingers
from townsfolk.whd_client.animation.arm_solver import Goal
from townsfolk.whd_client.animation.easing import ease, through
from townsfolk.whd_client.animation.limbs import LEFTWARD
from townsfolk.whd_client.animation.posture import Posture
from townsfolk.whd_client.plugins import aiming
from townsfolk.whd_client.plugins.parameters import HANDS, Hand, check_range
from townsfolk.whd_client.plugins.using import Using

_TOUCHES, _HOLDS, _LISTENS = 0.8, 1.1, 2.1  # s at which the hand is there, closed, and at the ear
_TURN = 7.0  # s in which they speak once and listen once


class Phone(Using):
    """The person faces the telephone. The other hand stays free for gestures."""

    name = "phone"
    mix = Mix(priority=35)

    height: float = 1.25  # m from the ground to the receiver
    ahead: float = 0.45  # m from the person's position to the receiver
    hand: Hand = "left"

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range("A receiver's height", self.height, 0.2, 2.5, " m")
        check_range("The distance to a receiver", self.ahead, 0.1, 3, " m")

    def way_in(self) -> float:
        return _LISTENS

    def pose(self, moment: Moment) -> Layer:
        side, seconds = HANDS.index(self.hand), self.progress(moment.elapsed)
        out, lifted = ease(seconds / _TOUCHES), ease((seconds - _HOLDS) / (_LISTENS - _HOLDS))
        receiver = np.array([0, self.height, self.ahead])
        posture = Posture(moment.skeleton, moment.below())
        posture.stoop(*out * (1 - lifted) * aiming.stoop_for(posture, receiver, right=side))
        glance = 0.6 * out * (1 - lifted) * posture.bearing(receiver)[0]
        nod, turn = _talk(moment.elapsed)
        posture.bend_neck((glance + lifted * nod, lifted * turn, -0.12 * lifted * LEFTWARD[side]))
        if arm := posture.anatomy.arms[side]:
            # The hand holds the receiver's middle, between ear and mouth.
            cheek = posture.landmark("ear", side)
            cheek = cheek + posture.outward(side, arm.hand * np.array([0.12, -0.3, 0.2]))
            palm, way, bulge = posture.outward(side, [(-1, 0, 0), (-0.1, 1, -0.2), (0.3, 0, 0.2)])
            hook = aiming.touching(posture, side, arm, receiver)
            place, palm, way = (1 - lifted) * np.array(hook[:3]) + lifted * np.array(
                [cheek, palm, way]
            )
            place += 0.3 * arm.length * math.sin(math.pi * lifted) * bulge  # round the face
            curls = through((_TOUCHES, _HOLDS), (fingers.OPEN, fingers.GRIP), seconds)
            goal = Goal(place, palm, way, hook.swivel * (1 - lifted))
            posture.put_hand(side, goal, tuple(curls), out)
        return posture.layer


def _talk(elapsed: float) -> tuple[float, float]:
    """The head's nod and turn: quick beats while speaking, slow nods while listening."""
    speaking = ease(0.5 + 1.5 * math.sin(math.tau * elapsed / _TURN))
    beats = 0.03 * math.sin(11 * elapsed) + 0.025 * math.sin(6.3 * elapsed)
    agreeing = 0.06 + 0.09 * max(math.sin(3.1 * elapsed), 0) ** 2
    return speaking * beats + (1 - speaking) * agreeing, 0.1 * speaking * math.sin(1.3 * elapsed)
