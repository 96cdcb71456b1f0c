"""Joins a walker to a new way, which starts where they were when it was asked for."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import takewhile

import numpy as np

from townsfolk.geometry.position import Position
from townsfolk.protocols.errors import TownsfolkError

MERGING = 2.0  # m along the new way in which the walker merges with it


def join(
    trail: Iterable[Position],
    way: Sequence[Position],
    in_sight: Callable[[Position, Position], bool],
) -> list[Position]:
    """The way from where the walker is now. `trail` begins there, and goes back in time.

    They walk straight onto the new way if they can. If they have meanwhile gone round a corner,
    they retrace their steps until they can.
    """
    retraced: list[Position] = []
    for here in trail:
        if retraced:  # walked backwards, a stretch has the level of the point that it leads to
            retraced[-1] = retraced[-1]._replace(level=here.level)
        retraced.append(here)
        for rest in _ways_on(here, way):
            if in_sight(here, rest[0]):
                return retraced + rest
    raise TownsfolkError("The walker has gone too far from the start of that way. Send them again.")


def _ways_on(here: Position, way: Sequence[Position]) -> Iterator[list[Position]]:
    """The ends of the way that someone might walk onto, the shortest first."""
    points = np.array([p[2:] for p in takewhile(lambda p: p.scene == here.scene, way)])
    if len(points) > 1:
        stretches = np.diff(points, axis=0)
        squares = np.maximum(np.square(stretches).sum(axis=1), 1e-12)
        shares = np.clip(((here[2:] - points[:-1]) * stretches).sum(axis=1) / squares, 0, 1)
        nearest = points[:-1] + stretches * shares[:, None]
        best = int(np.square(nearest - here[2:]).sum(axis=1).argmin())
        for share in (shares[best] + MERGING / math.sqrt(squares[best]), shares[best]):
            if share >= 1:
                yield list(way[best + 1 :])
            else:
                point = (points[best] + stretches[best] * share).tolist()
                yield [Position(here.scene, way[best].level, *point), *way[best + 1 :]]
    yield list(way)
