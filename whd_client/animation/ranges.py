"""How far the joints may be moved by inverse kinematics."""

import numpy as np
from numpy.typing import ArrayLike

from townsfolk.formats.values import Floats

# The least and the most degrees of each movement. An arm's are counted from hanging straight with
# the palm to the thigh. Each name tells which way is positive.
RANGES = {
    "shoulder forward": (-55, 170),
    "shoulder out": (-55, 170),
    "shoulder turned out": (-95, 110),
    "elbow bent": (0, 150),
    "forearm turned palm up": (-105, 105),
    "wrist to the little finger": (-30, 40),
    "wrist back": (-75, 75),
    "hips forward": (0, 50),
    "spine forward": (-15, 40),
    "spine left": (-40, 40),
    "neck forward": (-50, 55),
    "neck left": (-80, 80),
    "eyes down": (-25, 30),
    "eyes left": (-35, 35),
}


def limits(*movements: str) -> Floats:
    """(2, movements) radians: the least of each, and the most."""
    return np.radians([RANGES[movement] for movement in movements]).T


def limited(radians: ArrayLike, *movements: str) -> Floats:
    """The nearest angles, one for each movement, that are within range."""
    return np.asarray(np.clip(np.asarray(radians), *limits(*movements)))
