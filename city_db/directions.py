"""Directions in words, as few as a person would give."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from townsfolk.city_db.wording import compass, roughly
from townsfolk.geometry.compiled import Floats

CLIMBS = ("steps", "lift")  # always worth a word
LEAST = 15.0  # m; a shorter stretch is not worth a word
LEAST_SHARE = 0.025  # of the whole; on a long way the shortest that is worth a word grows
MOST_LEAST = 60.0  # m, to which it grows
NAMELESS = 2.0  # times as long as that must be what has no name
LOOK = 40.0  # m before and after a turn over which it is judged
TURNS = ((25, "continue"), (55, "bear {}"), (140, "turn {}"), (180, "turn sharp {}"))  # degrees


@dataclass(frozen=True, slots=True, kw_only=True)
class Stretch:
    """A part of a route that has one name."""

    name: str
    kind: str  # "steps", "lift", "square", "park", "room", "road" or "path"
    points: Floats  # (N, 3)
    own: Floats | None = None  # the same without the slight stretches that it took in

    @property
    def core(self) -> Floats:
        return self.points if self.own is None else self.own

    @property
    def length(self) -> float:
        return float(np.linalg.norm(np.diff(self.points, axis=0), axis=1).sum())

    @property
    def topic(self) -> tuple[str, str]:
        """Neighbours that agree in this are told as one."""
        return self.name, "" if self.name and self.kind not in CLIMBS else self.kind


def directions(stretches: Sequence[Stretch], verb: str) -> list[str]:
    """One sentence for each stretch that matters. The first starts with `verb`."""
    told = _simplified(stretches)
    return [
        _sentence(before, stretch, verb)
        for before, stretch in zip([None, *told], told, strict=False)
    ]


def _simplified(stretches: Sequence[Stretch]) -> list[Stretch]:
    """Give the slightest stretch to a neighbour, until all that are left matter."""
    parts = _merged(stretches)
    least = min(max(LEAST, LEAST_SHARE * sum(part.length for part in parts)), MOST_LEAST)
    while len(parts) > 1:
        weights = [_weight(parts, row) for row in range(len(parts))]
        row = int(np.argmin(weights))
        if weights[row] >= least:
            break
        heir = max(_heirs(parts, row), key=lambda other: other.length)
        parts[row] = replace(heir, points=parts[row].points, own=np.empty((0, 3)))
        parts = _merged(parts)
    return parts


def _heirs(parts: Sequence[Stretch], row: int) -> list[Stretch]:
    """Steps take in only a landing, which has no other neighbour."""
    around = [parts[other] for other in (row - 1, row + 1) if 0 <= other < len(parts)]
    is_landing = parts[row].length < LEAST
    return [part for part in around if part.kind not in CLIMBS] or (around if is_landing else [])


def _weight(parts: Sequence[Stretch], row: int) -> float:
    part = parts[row]
    if not _heirs(parts, row) or (part.kind in CLIMBS and part.length > 2):
        return math.inf
    return part.length / (1 if part.name else NAMELESS)


def _merged(parts: Sequence[Stretch]) -> list[Stretch]:
    runs = [list(run) for _, run in groupby(parts, lambda part: part.topic)]
    return [
        replace(
            max(run, key=lambda part: len(part.points)),
            points=np.concatenate([part.points for part in run]),
            own=np.concatenate([part.core for part in run]),
        )
        for run in runs
    ]


def _sentence(before: Stretch | None, stretch: Stretch, verb: str) -> str:
    name, length = stretch.name, roughly(stretch.length)
    overall = compass(*(stretch.points[-1] - stretch.points[0])[:2])
    turn = _turn(before, stretch) if before else f"{verb} {overall}"
    lead = "" if turn == "continue" else f"{turn} and "
    if stretch.kind in CLIMBS:
        rise = stretch.points[-1, 2] - stretch.points[0, 2]
        slope = "" if abs(rise) < 0.5 else " up" if rise > 0 else " down"
        text = f"{lead}take {name or f'the {stretch.kind}'}{slope}"
    elif stretch.kind in ("square", "park", "room"):
        over = "across" if stretch.kind == "square" else "through"
        towards = f" {overall}" if before else ""
        text = f"{'head' if before else turn}{towards} {over} {name or 'the square'} for {length}"
    elif not name:
        onward = f"{lead}follow the {stretch.kind} {overall}"
        text = f"{onward if before else f'{turn} along the {stretch.kind}'} for {length}"
    elif before and turn != "continue":
        text = f"{turn} onto {name} and follow it for {length}"
    else:
        text = f"{turn} along {name} for {length}"
    return f"{text[0].upper()}{text[1:]}."


def _turn(before: Stretch, after: Stretch) -> str:
    change = _bearing(after.core) - _bearing(before.core[::-1]) - math.pi
    degrees = math.degrees(math.remainder(change, math.tau))
    words = next(words for most, words in TURNS if abs(degrees) <= most)
    return words.format("left" if degrees > 0 else "right")


def _bearing(points: Floats) -> float:
    """Of the first LOOK metres of a line."""
    along = np.cumsum(np.linalg.norm(np.diff(points, axis=0, prepend=points[:1]), axis=1))
    x, y = (np.interp(LOOK, along, points[:, axis]) - points[0, axis] for axis in (0, 1))
    return math.atan2(y, x)
