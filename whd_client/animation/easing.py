"""The curves of fades and of keyed motion."""

from bisect import bisect_right
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from townsfolk.formats.values import Floats


def ease(share: float) -> float:
    """From 0 to 1 as `share` goes from 0 to 1, starting and ending gently."""
    share = min(max(share, 0.0), 1.0)
    return share * share * (3 - 2 * share)


def through(times: Sequence[float], values: ArrayLike, time: float) -> Floats:
    """The value at `time` of a smooth curve through keys, which holds before and after them.

    It comes to rest wherever it turns back, and never overshoots a key (Fritsch and Butland).
    """
    keys = np.asarray(values, np.float64)
    if not times[0] < time < times[-1]:
        return np.asarray(keys[0 if time <= times[0] else -1])
    last = bisect_right(times, time)

    def slope(key: int) -> Floats | float:
        if not 0 < key < len(times) - 1:
            return 0.0
        before = (keys[key] - keys[key - 1]) / (times[key] - times[key - 1])
        after = (keys[key + 1] - keys[key]) / (times[key + 1] - times[key])
        agree = before * after > 0
        return np.asarray(agree * 2 * before * after / np.where(agree, before + after, 1))

    span = times[last] - times[last - 1]
    share = (time - times[last - 1]) / span
    bends = span * share * (1 - share) * ((1 - share) * slope(last - 1) - share * slope(last))
    return np.asarray(keys[last - 1] + ease(share) * (keys[last] - keys[last - 1]) + bends)
