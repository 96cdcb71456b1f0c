"""How a gait changes with speed. Lengths are in leg lengths, so it holds for any body."""

import math
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

GRAVITY = 9.81  # m/s²


def cycle_length(speed: ArrayLike, leg_length: ArrayLike) -> NDArray[np.float64]:
    """The metres covered in one gait cycle (two steps) at `speed` m/s. Never zero.

    Legs of any length L take like strides at like Froude numbers F = speed² / (g L). This is
    2.4 L (F + 0.002)^0.3, which gives an adult 118 steps a minute at 1.34 m/s and 163 at 3 m/s.
    """
    leg = np.asarray(leg_length, np.float64)
    froude = np.square(np.asarray(speed, np.float64)) / (GRAVITY * leg)
    return 2.4 * leg * (froude + 0.002) ** 0.3


class Gait(NamedTuple):
    """The shape of a gait cycle."""

    duty: float  # share of the cycle for which a foot is on the ground
    ahead: float  # share of its time on the ground for which it is ahead of its place at rest
    width: float  # distance between the feet, as a share of that at rest
    lift: float  # leg lengths that the swinging foot is raised
    strike: float  # rad that the toes are up as the heel lands
    push: float  # rad that the heel is up as the toes leave
    crouch: float  # leg lengths that the pelvis is lowered on average
    bounce: float  # leg lengths that it is higher in mid-stance; a runner's is lower then
    sway: float  # leg lengths that it moves over the standing foot
    twist: float  # rad that it turns with the leading leg
    lean: float  # rad that the trunk leans forward
    arms: float  # rad that they swing each way
    elbow: float  # rad
    grip: float  # 1 is a relaxed hand, 3 a loose fist

    @classmethod
    def at(cls, speed: float, leg_length: float) -> Self:
        pace = min(speed / math.sqrt(GRAVITY * leg_length), _PACES[-1])
        row = max(int(np.searchsorted(_PACES, pace)), 1)
        share = (pace - _PACES[row - 1]) / (_PACES[row] - _PACES[row - 1])
        return cls(*((1 - share) * _GAITS[row - 1] + share * _GAITS[row]).tolist())

    def on_slope(self, slope: float, *, steps: bool) -> Self:
        """The gait on ground that rises by `slope` metres for each metre ahead."""
        if not slope:
            return self
        slope = min(max(slope, -0.8), 0.8)
        return self._replace(
            ahead=self.ahead + 0.2 * slope,  # keeps the lower foot closer, within reach
            strike=self.strike + (slope if slope < 0 else -self.strike) * steps,  # down: toes first
            crouch=self.crouch + 0.14 * abs(slope),
            bounce=self.bounce + 0.07 * abs(slope),
            lean=self.lean + 0.35 * max(slope, 0.2 * slope),
        )


# Pace is speed / sqrt(g L). For an adult the rows are: standing, a stroll at 0.6 m/s, a walk at
# 1.35, a fast walk at 2, a jog at 2.4, a run at 4 and a sprint at 7.
_PACES = (0.0, 0.2, 0.45, 0.66, 0.8, 1.33, 2.33)
# fmt: off
_GAITS = np.array([
    # duty ahead width lift  strike push crouch bounce  sway  twist lean  arms  elbow grip
    [0.66, 0.50, 1.00, 0.035, 0.00, 0.10, 0.000, 0.000, 0.020, 0.00, 0.00, 0.00, 0.20, 1.0],
    [0.65, 0.45, 0.85, 0.035, 0.18, 0.60, 0.005, 0.007, 0.026, 0.05, 0.02, 0.15, 0.24, 1.0],
    [0.61, 0.41, 0.75, 0.040, 0.32, 0.95, 0.015, 0.015, 0.020, 0.09, 0.04, 0.33, 0.36, 1.0],
    [0.56, 0.40, 0.70, 0.050, 0.38, 1.05, 0.026, 0.021, 0.015, 0.13, 0.08, 0.46, 0.65, 1.4],
    [0.40, 0.37, 0.60, 0.170, 0.16, 0.85, 0.045, -.028, 0.010, 0.09, 0.13, 0.48, 1.40, 2.6],
    [0.30, 0.36, 0.50, 0.320, 0.10, 0.95, 0.045, -.034, 0.008, 0.11, 0.19, 0.68, 1.50, 3.0],
    [0.22, 0.35, 0.45, 0.450, 0.00, 1.05, 0.052, -.026, 0.005, 0.13, 0.27, 0.95, 1.55, 3.0],
])
# fmt: on
