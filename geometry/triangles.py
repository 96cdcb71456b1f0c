"""Kernels on single triangles of a mesh. `corners` is (T, 3, 3): triangle, corner, x y z."""

from townsfolk.geometry.compiled import (
    Floats,
    Indices,
    Point,
    between,
    distance,
    nearest_on_segment,
    step,
    turn,
)

TOUCH = 1e-6  # m; things this close together touch


@step
def corner(corners: Floats, triangle: int, number: int) -> Point:
    """Corner 0, 1 or 2; counting goes on round the triangle up to 5."""
    if number > 2:
        number -= 3
    return corners[triangle, number, 0], corners[triangle, number, 1]


@step
def corners_of(corners: Floats, triangle: int) -> tuple[Point, Point, Point]:
    return corner(corners, triangle, 0), corner(corners, triangle, 1), corner(corners, triangle, 2)


@step
def edge_towards(neighbours: Indices, triangle: int, neighbour: int) -> int:
    if neighbours[triangle, 0] == neighbour:
        return 0
    return 1 if neighbours[triangle, 1] == neighbour else 2


@step
def holds(corners: Floats, triangle: int, point: Point) -> bool:
    a, b, c = corners_of(corners, triangle)
    return (turn(a, b, point) >= 0) & (turn(b, c, point) >= 0) & (turn(c, a, point) > 0)


@step
def nearest_in(corners: Floats, triangle: int, point: Point) -> Point:
    if holds(corners, triangle, point):
        return point
    best = corner(corners, triangle, 0)
    for edge in range(3):
        a, b = corner(corners, triangle, edge), corner(corners, triangle, edge + 1)
        found = nearest_on_segment(a, b, point)
        if distance(found, point) < distance(best, point):
            best = found
    return best


@step
def just_inside(corners: Floats, triangle: int, point: Point) -> Point:
    """Move a point off the triangle's edges, where left and right would be undecided."""
    a, b, c = corners_of(corners, triangle)
    return between(point, ((a[0] + b[0] + c[0]) / 3, (a[1] + b[1] + c[1]) / 3), 1e-7)


@step
def slope(corners: Floats, triangle: int) -> Point:
    """The rise for each metre east and north."""
    a, b, c = corners_of(corners, triangle)
    area = turn(a, b, c)
    if area < TOUCH**2:
        return 0.0, 0.0
    to_b = corners[triangle, 1, 2] - corners[triangle, 0, 2]
    to_c = corners[triangle, 2, 2] - corners[triangle, 0, 2]
    return (
        (to_b * (c[1] - a[1]) - to_c * (b[1] - a[1])) / area,
        (to_c * (b[0] - a[0]) - to_b * (c[0] - a[0])) / area,
    )


@step
def height_in(corners: Floats, triangle: int, point: Point) -> float:
    east, north = slope(corners, triangle)
    x, y = corner(corners, triangle, 0)
    return float(corners[triangle, 0, 2] + east * (point[0] - x) + north * (point[1] - y))
