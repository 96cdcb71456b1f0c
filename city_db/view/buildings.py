"""The buildings of a town view."""

import shapely
from shapely import GeometryType

from townsfolk.city_db.model import Env
from townsfolk.city_db.view.format import Buildings, pack_polygons
from townsfolk.city_db.view.survey import Survey, simple_parts

DEFAULT_HEIGHT = 8.0  # m
LEAST_CORNER = 0.2  # m; corners that stand out less are left out, as they only break up a wall


def buildings(survey: Survey) -> Buildings:
    footprints, owners = simple_parts(survey.buildings, GeometryType.POLYGON)
    envs = [survey.buildings[owner] for owner in owners]

    def words(name: str) -> list[str]:
        return [str(env.properties.get(name) or "") for env in envs]

    def metres(name: str) -> list[float]:
        return [round(float(env.properties.get(name, 0)), 1) for env in envs]

    return Buildings(
        shapes=pack_polygons(shapely.simplify(footprints, LEAST_CORNER)),
        heights=[height_of(env) for env in envs],
        min_heights=metres("min_height"),
        roof_heights=metres("roof_height"),
        uses=words("building"),
        roofs=words("roof_shape"),
        wall_colours=words("colour"),
        roof_colours=words("roof_colour"),
    )


def height_of(building: Env) -> float:
    return round(float(building.properties.get("height", DEFAULT_HEIGHT)), 1)
