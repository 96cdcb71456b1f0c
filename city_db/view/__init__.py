"""What the page needs to draw a town. It says what things are; the page chooses their looks."""

import numpy as np
import shapely

from townsfolk.city_db.model import CityModel
from townsfolk.city_db.view.buildings import buildings
from townsfolk.city_db.view.format import Focus, TownView, encode
from townsfolk.city_db.view.labels import labels
from townsfolk.city_db.view.lines import lines
from townsfolk.city_db.view.props import props
from townsfolk.city_db.view.surfaces import surfaces
from townsfolk.city_db.view.survey import Survey

SMALLEST_RADIUS = 30.0  # m


def town_view(model: CityModel) -> bytes:
    """The drawing data of a town, as docs/page.md describes it."""
    survey = Survey(model)
    return encode(
        TownView(
            scene=model.scene,
            credit=model.credit,
            focus=_focus(survey),
            surfaces=surfaces(survey),
            lines=lines(survey),
            buildings=buildings(survey),
            props=props(survey),
            labels=labels(survey),
        )
    )


def _focus(survey: Survey) -> Focus:
    """Where most of the town is, so that a few stray objects do not pull the camera away."""
    points = shapely.get_coordinates(shapely.centroid([env.shape for env in survey.buildings]))
    if len(points) < 3:
        points = np.concatenate([points, survey.model.mesh.vertices[:, :2]])
    if not len(points):
        return Focus(x=0.0, y=0.0, radius=SMALLEST_RADIUS)
    centre = np.median(points, axis=0)
    radius = np.percentile(np.linalg.norm(points - centre, axis=1), 90)
    return Focus(x=float(centre[0]), y=float(centre[1]), radius=max(float(radius), SMALLEST_RADIUS))
