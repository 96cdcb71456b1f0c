"""Joins the floors of lifts and stairwells, by a short seam in the middle of each.

Invariant: within a shaft, each of its levels is joined to the next.
"""

from itertools import pairwise

import numpy as np
import shapely
from shapely import LineString

from townsfolk.city_db.passes.draft import Draft, Seam
from townsfolk.city_db.passes.shapes import Index, frame_at
from townsfolk.city_db.passes.sketch import Space

SHAFT_SEAM = 0.7  # m long
SHAFT_GAP = 0.25  # m from the middle of a shaft to its seams
SHAFT_SLOPE = 100.0  # so that the floors round a shaft stay level
BAR = 0.12  # m closed behind the seam of a shaft, which makes it an edge
ELBOW_ROOM = 0.85  # m round the middle of a shaft


def add_shafts(draft: Draft, spaces: list[Space]) -> None:
    """A stairwell in which the flights are mapped as ways is joined by those."""
    flights = Index(line for line in draft.sketch.lines if line.profile.kind == "steps" and spaces)
    for space in spaces:
        near = flights.near(space.shape, None)
        has_flights = any(line.shape.centroid.within(space.shape) for line in near)
        if space.is_open and (space.kind == "lift" or (space.kind == "steps" and not has_flights)):
            draft.seams += _shaft(space)


def bar_shafts(draft: Draft) -> None:
    """Make edges of the seams. This waits until pinches are closed, as a cabin is all pinch."""
    for seam in draft.seams:
        if seam.slope == SHAFT_SLOPE:
            for level, sign in ((seam.behind, 1), (seam.ahead, -1)):
                draft.closed[level].append(seam.shape.buffer(sign * BAR, single_sided=True))


def _shaft(space: Space) -> list[Seam]:
    """A short seam from each level to the next. Two in a row lie apart and face away."""
    box = shapely.get_coordinates(shapely.oriented_envelope(space.shape))
    _, ahead = frame_at(max(LineString(box[:2]), LineString(box[1:3]), key=shapely.length), 0)
    left = np.array([-ahead[1], ahead[0]]) * SHAFT_SEAM / 2
    middle = shapely.get_coordinates(shapely.maximum_inscribed_circle([space.shape], 0.02))[0]
    if space.shape.centroid.buffer(ELBOW_ROOM).within(space.shape):
        middle = shapely.get_coordinates(space.shape.centroid)[0]
    seams = []
    for count, (low, high) in enumerate(pairwise(space.levels)):
        sign = (1, -1)[count % 2]
        at = middle + sign * SHAFT_GAP * ahead
        line = LineString([at + sign * left, at - sign * left])
        seams.append(Seam(shape=line, behind=low, ahead=high, slope=SHAFT_SLOPE))
    return seams
