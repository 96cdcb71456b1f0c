"""The middle of a town, where a newcomer starts."""

import numpy as np

from townsfolk.city_db.model import CityModel
from townsfolk.geometry.compiled import Floats
from townsfolk.geometry.surface import Spot, Surface

NEIGHBOURHOOD = 600.0  # m round a place, within which its fellows are counted
SAMPLE = 1000  # places are enough to find the busiest part
ELBOW_ROOM = 0.5  # m to the nearest edge
NO_PLACE_TO_STAND = ("carriageway", "crossing", "steps")


def find_centre(model: CityModel, surface: Surface) -> Spot:
    """A roomy spot of the largest piece, on the ground and out of the traffic if there is one."""
    corners = surface.corners
    facing = np.linalg.norm(corners[:, [1, 2, 0], :2] - corners[:, [2, 0, 1], :2], axis=2)
    perimeters = np.maximum(facing.sum(axis=1), 1e-9)
    incentres = np.einsum("tc,tcx->tx", facing, corners) / perimeters[:, None]
    is_calm = np.array([env.kind not in NO_PLACE_TO_STAND for env in model.envs])[model.mesh.envs]

    chosen = np.flatnonzero(surface.pieces == 0)
    doors = [(p.entries[0].x, p.entries[0].y) for p in model.places if p.name and p.entries]
    middle = _busiest(np.array(doors) if doors else incentres[chosen, :2])
    for wish in (surface.levels == 0, is_calm, 2 * surface.areas / perimeters >= ELBOW_ROOM):
        chosen = chosen[wish[chosen]] if wish[chosen].any() else chosen
    triangle = int(chosen[np.linalg.norm(incentres[chosen, :2] - middle, axis=1).argmin()])
    return Spot(triangle, int(surface.levels[triangle]), *incentres[triangle].tolist())


def _busiest(points: Floats) -> Floats:
    """The middle of the densest cluster: that of all points may lie in the fields between towns."""
    points = points[:: 1 + len(points) // SAMPLE]
    is_near = np.linalg.norm(points[:, None] - points, axis=2) < NEIGHBOURHOOD
    return np.asarray(np.median(points[is_near[is_near.sum(axis=1).argmax()]], axis=0))
