"""Samples key frames at even times."""

import numpy as np

from townsfolk.formats.rigs.rig import check_size
from townsfolk.formats.scene import unit
from townsfolk.formats.values import Floats, Indices

_SLOWEST, _FASTEST = 30.0, 240.0  # frames a second at which uneven keys are sampled


def even_times(where: str, keys: Floats, joints: int) -> tuple[Floats, float]:
    """Times that span some keys, and their rate. Evenly spaced keys are kept as they are."""
    times = np.unique(keys.round(5))
    if len(times) < 2:
        return times, _SLOWEST
    duration, steps = times[-1] - times[0], np.diff(times)
    if len(times) > 8 and np.ptp(steps) < 0.05 * steps.mean():
        intervals = len(steps)
    else:
        intervals = max(round(duration * np.clip(1 / np.median(steps), _SLOWEST, _FASTEST)), 1)
    check_size(where, joints, intervals + 1)
    fps = float(intervals / duration)
    whole = abs(fps - round(fps)) < 1e-3 * fps
    return np.linspace(times[0], times[-1], intervals + 1), float(round(fps)) if whole else fps


def linear(keys: Floats, values: Floats, times: Floats) -> Floats:
    before, after, share = _between(keys, times)
    return np.asarray(values[before] + share * (values[after] - values[before]))


def stepped(keys: Floats, values: Floats, times: Floats) -> Floats:
    return values[_between(keys, times + 1e-5)[0]]


def spherical(keys: Floats, quaternions: Floats, times: Floats) -> Floats:
    """At an even rate, and the short way round."""
    before, after, share = _between(keys, times)
    first, second = unit(quaternions[before]), unit(quaternions[after])
    cosine = (first * second).sum(axis=1, keepdims=True)
    half_turns = np.arccos(np.minimum(np.abs(cosine), 1)) / np.pi
    second = np.where(cosine < 0, -second, second) * share * np.sinc(share * half_turns)
    return unit(first * (1 - share) * np.sinc((1 - share) * half_turns) + second)


def cubic(keys: Floats, triples: Floats, times: Floats) -> Floats:
    """Hermite splines. Each key has an incoming tangent, a value and an outgoing tangent."""
    before, after, t = _between(keys, times)
    incoming, values, outgoing = triples.reshape(len(keys), 3, -1).swapaxes(0, 1)
    span = (keys[after] - keys[before])[:, None]
    level = values[before] + t * t * (3 - 2 * t) * (values[after] - values[before])
    return np.asarray(
        level + span * t * (1 - t) * ((1 - t) * outgoing[before] - t * incoming[after])
    )


def _between(keys: Floats, times: Floats) -> tuple[Indices, Indices, Floats]:
    before = np.maximum(np.searchsorted(keys, times, "right") - 1, 0)
    after = np.minimum(before + 1, len(keys) - 1)
    span = keys[after] - keys[before]
    share = np.clip((times - keys[before]) / np.where(span > 0, span, np.inf), 0, 1)
    return before, after, share[:, None]
