"""What trunk, arms and legs have in common: rings along a limb, with hems where clothes end."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from townsfolk.formats.values import Floats
from townsfolk.scenes.bodies.looks import Colour

_HEM = 0.014  # m from a hem to the rings that keep it sharp


class Cover(NamedTuple):
    """Cloth or skin, from the cover above it down to a height."""

    down_to: float
    colour: Colour
    thickness: float = 0.0  # m


def sections(
    heights: Sequence[float], covers: Sequence[Cover], *, sharp: bool
) -> Iterator[tuple[float, Cover]]:
    """The heights of rings from top to bottom, each with the cover that leads down to it."""
    top = np.inf
    for cover in covers:
        inner = [y for y in heights if cover.down_to + 1.5 * _HEM < y < top - 1.5 * _HEM]
        if top < np.inf:
            inner.insert(0, top - 0.002)
        if sharp:
            inner.append(cover.down_to + _HEM)
        for y in (*inner, cover.down_to):
            yield y, cover
        top = cover.down_to


def profile(table: Mapping[float, Sequence[float]], y: float) -> list[float]:
    """Interpolate the rows of a table whose keys are falling heights."""
    heights, rows = list(table)[::-1], list(table.values())[::-1]
    return [float(np.interp(y, heights, column)) for column in zip(*rows, strict=True)]


def along(bones: Mapping[float, str], y: float) -> dict[str, float]:
    """The binding at a height, between falling heights that each belong wholly to one joint."""
    heights = list(bones)[::-1]
    place = float(np.interp(y, heights, range(len(heights))))
    below = min(int(place), len(heights) - 2)
    binding = {bones[heights[below]]: below + 1 - place}
    above = bones[heights[below + 1]]
    return binding | {above: binding.get(above, 0) + place - below}


def oval(degrees: ArrayLike, y: float, across: float, front: float, back: float) -> Floats:
    """Points of a level, slightly square ring, at angles from the front towards the left."""
    angles = np.radians(degrees)
    sine, cosine = np.sin(angles), np.cos(angles)
    # Subdivision shrinks a ring, the more so the fewer its points.
    swell = (
        3
        / (2 + np.cos(2 * np.pi / len(angles)))
        / (abs(sine) ** 2.2 + abs(cosine) ** 2.2) ** (1 / 2.2)
    )
    z = (front + back) / 2 + swell * cosine * (front - back) / 2
    return np.stack([swell * sine * across, np.full_like(z, y), z], axis=1)
