"""What files often get wrong or leave unsaid: which way is up, the unit, and what is mere sky."""

import math

import numpy as np

from townsfolk.city_db.generic_model import GenericModel
from townsfolk.city_db.scene.parts import Layout, facing
from townsfolk.formats.scene import SceneNode
from townsfolk.geometry.compiled import Floats

DOOR_HEIGHT = 2.05  # m
CAR_LENGTH = 4.4  # m
UNITS = {"millimetres": 0.001, "centimetres": 0.01, "inches": 0.0254, "feet": 0.3048}
TALLEST_WALL = 150.0  # m; if the usual wall is higher, the unit is no metre
SMALLEST_SCENE = 2.0  # m across
SKY_RATIO = 4.0  # a sky is this many times as high as all that it holds
FEWEST_UNDER_SKY = 20  # shapes; fewer may be the furniture of a room


def find_sky(layout: Layout) -> SceneNode | None:
    """The dome or box round a whole scene. It would hide the scene from a camera outside it."""
    if len(layout.pieces) <= FEWEST_UNDER_SKY:
        return None
    owners = layout.per_triangle(list(range(len(layout.pieces))))
    highest = layout.pieces[owners[layout.corners[..., 2].max(axis=1).argmax()]].node
    is_sky = layout.per_triangle([piece.node is highest for piece in layout.pieces])
    if is_sky.all():
        return None
    size, held = (np.ptp(layout.corners[some], axis=(0, 1)) for some in (is_sky, ~is_sky))
    return highest if size[2] > SKY_RATIO * held[2] and (size[:2] > 0.9 * held[:2]).all() else None


def lies_on_its_back(corners: Floats) -> bool:
    """Whether a scene, read as y up, has its ground on the side where a file with z up has it."""
    normals = facing(corners)
    areas = np.linalg.norm(normals, axis=1)

    def ground(axis: int, way: int) -> float:
        heights = way * corners[..., axis]
        is_low = heights.max(axis=1) <= heights.min() + 0.15 * np.ptp(heights)
        return float(areas[is_low & (np.abs(normals[:, axis]) > 0.9 * areas)].sum())

    return ground(1, -1) > 5 * ground(2, 1)


def guess_scale(layout: Layout, model: GenericModel) -> tuple[float, str]:
    """Metres in one unit of the scene, and the reason if that is not 1."""
    for scales, what in _known_sizes(layout, model):
        scale = float(np.median(scales))
        if 0.5 < scale < 2:
            return 1.0, ""
        unit = next((u for u in UNITS.values() if abs(math.log(scale / u)) < 0.25), None)
        return unit or float(f"{scale:.2g}"), f"that gives its {what} their usual size"
    across = float(np.ptp(layout.corners, axis=(0, 1)).max())
    if 0 < across < SMALLEST_SCENE:
        return 10.0 ** math.ceil(math.log10(10 / across)), f"it is only {across:.2g} units across"
    if (height := _usual_wall(layout.corners)) > TALLEST_WALL:
        unit = UNITS["centimetres" if height < 10 * TALLEST_WALL else "millimetres"]
        return unit, f"its walls are about {height:,.0f} units high"
    return 1.0, ""


def _known_sizes(layout: Layout, model: GenericModel) -> list[tuple[list[float], str]]:
    """What the things that have a door's or a car's name, and its proportions, say of the scale."""
    doors, cars = [], []
    for part in layout.parts:
        if part.label.kind in (model.found.door, "car") and part.first < part.end:
            thickness, width, height = layout.sides(part)
            if part.label.kind != "car" and 3 * thickness < width < height / 1.5 < 2.5 * width:
                doors.append(DOOR_HEIGHT / height)
            elif part.label.kind == "car" and 1.5 * thickness < width < 6 * height < 6 * width:
                cars.append(CAR_LENGTH / width)
    return [found for found in ((doors, "doors"), (cars, "cars")) if len(found[0]) >= 2]


def _usual_wall(corners: Floats) -> float:
    """The height of the middle one of the upright faces, when they are sorted by height."""
    normals = facing(corners)
    areas = np.linalg.norm(normals, axis=1)
    upright = np.abs(normals[:, 2]) < 0.05 * areas
    if not upright.any():
        return 0.0
    heights = np.ptp(corners[upright, :, 2], axis=1)
    return float(np.quantile(heights, 0.5, weights=areas[upright], method="inverted_cdf"))
