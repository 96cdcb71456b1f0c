"""Where the page looks first."""

import numpy as np
import shapely

from townsfolk.city_db.view.format import Focus
from townsfolk.city_db.view.survey import Floats, Survey

SMALLEST_RADIUS = 30.0  # m
LARGEST_RADIUS = 900.0  # m; from farther off, houses are specks


def focus(survey: Survey) -> Focus:
    """The circle round most of a town's buildings. Of a whole region, its most built-up part."""
    footprints = np.array([env.shape for env in survey.buildings], object)
    footprints = footprints[~shapely.is_empty(footprints)]
    points = shapely.get_coordinates(shapely.centroid(footprints))
    if len(points) < 3:
        return _around(np.concatenate([points, survey.model.mesh.vertices[:, :2]]))
    whole = _around(points)
    if whole.radius <= LARGEST_RADIUS:
        return whole
    _, cell = np.unique(points // LARGEST_RADIUS, axis=0, return_inverse=True)
    densest = np.bincount(cell, weights=shapely.area(footprints)).argmax()
    distances = np.linalg.norm(points - points[cell == densest].mean(axis=0), axis=1)
    return _around(points[distances < LARGEST_RADIUS])


def _around(points: Floats) -> Focus:
    """A few stray points do not move this circle."""
    if not len(points):
        return Focus(x=0.0, y=0.0, radius=SMALLEST_RADIUS)
    centre = np.median(points, axis=0)
    radius = np.percentile(np.linalg.norm(points - centre, axis=1), 90)
    return Focus(x=float(centre[0]), y=float(centre[1]), radius=max(float(radius), SMALLEST_RADIUS))
