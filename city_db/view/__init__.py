"""What the page needs to draw a town. It says what things are; the page chooses their looks."""

from dataclasses import replace
from itertools import filterfalse

from townsfolk.city_db.edits.footprints import is_placed
from townsfolk.city_db.model import CityModel
from townsfolk.city_db.view.buildings import buildings
from townsfolk.city_db.view.focus import focus
from townsfolk.city_db.view.format import TownView, encode
from townsfolk.city_db.view.labels import labels
from townsfolk.city_db.view.lines import lines
from townsfolk.city_db.view.props import props
from townsfolk.city_db.view.scene import scene_view
from townsfolk.city_db.view.surfaces import surfaces
from townsfolk.city_db.view.survey import Survey


def town_view(model: CityModel) -> bytes:
    """The drawing data of a town, as docs/page.md describes it."""
    # The page draws placed objects by themselves, and follows them as they move.
    model = replace(model, places=tuple(filterfalse(is_placed, model.places)))
    if model.scenery:
        return encode(scene_view(model))
    survey = Survey(model)
    return encode(
        TownView(
            scene=model.scene,
            credit=model.credit,
            focus=focus(survey),
            surfaces=surfaces(survey),
            lines=lines(survey),
            buildings=buildings(survey),
            props=props(survey),
            labels=labels(survey),
        )
    )
