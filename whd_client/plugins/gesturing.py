"""Plays a gesture of the library on any body, on top of whatever else it does."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from townsfolk.formats.values import Floats
from townsfolk.scenes.gestures import Key, Score, load_gesture
from townsfolk.whd_client.animation import Layer, Mix, Moment, Plugin, fingers
from townsfolk.whd_client.animation.arm_solver import EASY_SWIVEL, Goal
from townsfolk.whd_client.animation.easing import ease, through
from townsfolk.whd_client.animation.limbs import LEFTWARD
from townsfolk.whd_client.animation.posture import Posture
from townsfolk.whd_client.plugins.parameters import HANDS, Hand, check_range


class Gesture(Plugin):
    """Moves only the joints that the gesture needs. Trunk and head add to the pose below."""

    name = "gesture"
    mix = Mix(priority=30, fade=0.35)

    gesture: str  # one of `scenes.gestures.NAMES`
    hand: Hand = "right"  # the one that leads
    speed: float = 1.0  # times the usual, 0.2 to 5
    intensity: float = 1.0  # times the usual movement of trunk, head and shoulders, 0 to 1.5

    def __post_init__(self) -> None:
        load_gesture(self.gesture)
        check_range("A gesture's speed", self.speed, 0.2, 5)
        check_range("A gesture's intensity", self.intensity, 0, 1.5)

    def duration(self) -> float:
        return load_gesture(self.gesture).seconds / self.speed

    def pose(self, moment: Moment) -> Layer:
        score, time = load_gesture(self.gesture), moment.elapsed * self.speed
        posture, lead = Posture(moment.skeleton, moment.below()), HANDS.index(self.hand)

        def swell(channel: str) -> Floats | None:
            """Radians that rise from nothing and return to it."""
            times, values = score.channel(channel)
            if not times:
                return None
            rest = np.zeros_like(values[0])
            degrees = through([0, *times, score.seconds], [rest, *values, rest], time)
            return self.intensity * np.radians(degrees)

        outward = (1, LEFTWARD[lead], -LEFTWARD[lead])
        if (hips := swell("hips")) is not None:
            posture.stoop(float(hips))
        if (chest := swell("chest")) is not None:
            posture.bend_spine(chest * outward)
        if (head := swell("head")) is not None:
            posture.bend_neck(head * outward)
        if (shoulders := swell("shoulders")) is not None:
            for side in range(2):
                posture.lift_shoulder(side, float(shoulders))
        for side in (lead, 1 - lead) if score.both_hands else (lead,):
            _move_hand(posture, side, score, time)
        return posture.layer


def _move_hand(posture: Posture, side: int, score: Score, time: float) -> None:
    """The arm swings from the pose below to its first key, and back there from its last."""
    times, _ = score.channel("hand")
    if not times or (arm := posture.anatomy.arms[side]) is None:
        return

    def now(channel: str, read: Callable[[Any], ArrayLike], usual: ArrayLike = 0) -> Floats:
        times, values = score.channel(channel)
        keys = np.array([read(value) for value in values])
        return through(times, keys, time) if times else np.asarray(usual)

    def place(spot: tuple[str, float, float, float]) -> Floats:
        return posture.landmark(spot[0], side) + arm.length * posture.outward(side, spot[1:])

    goal = Goal(
        now("hand", place),
        posture.outward(side, now("palm", Key.direction)),
        posture.outward(side, now("fingers", Key.direction)),
        float(now("elbow", math.radians, EASY_SWIVEL)),
    )
    left = [score.seconds - each for each in reversed(times)]
    weight = min(_risen(time, times), _risen(score.seconds - time, left))
    posture.put_hand(side, goal, tuple(now("curl", Key.curls, fingers.RELAXED)), weight)


def _risen(time: float, keys: list[float]) -> float:
    """Rises to 1 a little after the first key, so that the arm does not halt there."""
    return ease(time / min(1.3 * keys[0], sum(keys[:2]) / len(keys[:2])))
