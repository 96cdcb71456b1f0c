"""The walking motor."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

GRAVITY = 9.81  # m/s²


def cycle_length(speed: ArrayLike, leg_length: ArrayLike) -> NDArray[np.float64]:
    """The metres covered in one gait cycle (two steps), at `speed` m/s. Never zero."""
    leg = np.asarray(leg_length, np.float64)
    froude = np.square(np.asarray(speed, np.float64)) / (GRAVITY * leg)
    return 2.4 * leg * (froude + 0.002) ** 0.3
