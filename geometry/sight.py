"""The straight walk over a mesh."""

from townsfolk.geometry.compiled import Floats, Indices, Point, distance, kernel, step, turn
from townsfolk.geometry.mesh import WALL
from townsfolk.geometry.triangles import TOUCH, corner


@step
def _straddles(a: Point, b: Point, c: Point, d: Point) -> bool:
    """Whether `c` and `d` do not both lie clear to one side of the line through `a` and `b`."""
    margin = TOUCH * distance(a, b)
    first, second = turn(a, b, c), turn(a, b, d)
    return min(first, second) <= margin and max(first, second) >= -margin


@step
def _touch(a: Point, b: Point, c: Point, d: Point) -> bool:
    """Whether the segments `a` to `b` and `c` to `d` have a point in common."""
    for axis in range(2):
        if min(a[axis], b[axis]) > max(c[axis], d[axis]) + TOUCH:
            return False
        if min(c[axis], d[axis]) > max(a[axis], b[axis]) + TOUCH:
            return False
    return _straddles(a, b, c, d) and _straddles(c, d, a, b)


@kernel
def in_sight(
    corners: Floats, neighbours: Indices, first: int, start: Point, last: int, end: Point
) -> bool:
    """Whether the straight line from `start` in triangle `first` leads to `end` in `last`.

    Every open edge that the line touches is followed, so it may graze a corner or run along a wall.
    """
    reached = [first]
    done = 0
    while done < len(reached):
        triangle = reached[done]
        done += 1
        if triangle == last:
            return True
        for edge in range(3):
            beyond = neighbours[triangle, edge]
            a, b = corner(corners, triangle, edge), corner(corners, triangle, edge + 1)
            if beyond != WALL and _touch(start, end, a, b) and beyond not in reached:
                reached.append(beyond)
    return False
