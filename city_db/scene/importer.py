"""Builds the city of a VRML97, X3D or glTF scene."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from townsfolk.city_db.generic_model import GenericModel
from townsfolk.city_db.model import CityModel, Place, Report
from townsfolk.city_db.options import Options
from townsfolk.city_db.scene.envs import leaf_ids, make_envs
from townsfolk.city_db.scene.labels import Role
from townsfolk.city_db.scene.places import Places
from townsfolk.city_db.scene.scenery import make_scenery
from townsfolk.city_db.scene.site import Site, survey
from townsfolk.city_db.scene.walkable import Leaf, find_walkable
from townsfolk.formats.scene_reader import read_scene
from townsfolk.formats.values import FormatError
from townsfolk.protocols.errors import TownsfolkError

MOST_NOTES = 20


def build_scene(
    source: Path, options: Options, progress: Callable[[str, float], None]
) -> CityModel:
    progress("Reading the scene", 0.0)
    try:
        scene = read_scene(source)
    except FormatError as error:
        raise TownsfolkError(str(error)) from error
    if len(scene.notes) > MOST_NOTES:
        more = f"There are {len(scene.notes) - MOST_NOTES} more notes on the file."
        scene = replace(scene, notes=(*scene.notes[:MOST_NOTES], more))
    site = survey(scene, source.name, options)

    progress("Finding floors", 0.2)
    mesh, leaves = find_walkable(site)
    site.name = _title(site) or scene.title.strip() or Path(source.name.removesuffix(".gz")).stem

    progress("Finding places", 0.8)
    finder = Places(site, mesh, leaves)
    objects = list(finder.labelled(Role.OBJECT))
    places = [*finder.labelled(Role.ENV), *finder.labelled(Role.PLACE), *objects]
    if not _is_labelled(leaves):
        places += [*finder.named(), *finder.storeys()]
        site.notes.append(_how_to_label(options.model))
    envs = make_envs(site, leaves, objects)
    rows, ids = {env.id: row for row, env in enumerate(envs)}, leaf_ids(leaves)
    mesh = replace(mesh, envs=np.array([rows[ids[n]] for n in mesh.envs.tolist()], np.int32))

    report = _report(site, leaves, places, finder)
    scenery = make_scenery(site)
    progress("Built", 1.0)
    return CityModel(
        scene=site.name,
        origin=None,
        credit=scene.credit,
        envs=tuple(envs),
        places=tuple(places),
        mesh=mesh,
        scenery=scenery,
        report=report,
    )


def _report(site: Site, leaves: Sequence[Leaf], places: Sequence[Place], finder: Places) -> Report:
    found = Counter(
        {
            "triangles": len(site.layout.corners),
            "labelled surfaces": len({leaf.part for leaf in leaves if _has_label(leaf)}),
            "objects": sum(part.label.role is Role.OBJECT for part in site.layout.parts),
            "places": len(places),
            "named places": sum(bool(place.name) for place in places),
        }
    )
    site.inferred["surfaces"] = sum(not leaf.is_labelled for leaf in leaves)
    site.inferred["entries"] = sum(e.inferred for place in places for e in place.entries)
    unreachable = Counter(places=sum(not finder.is_reached(place) for place in places))
    return Report(
        found=dict(+found),
        inferred=dict(+site.inferred),
        skipped=dict(+site.skipped),
        unreachable=dict(+unreachable),
        notes=tuple(site.notes),
    )


def _title(site: Site) -> str:
    """The name in a label of the topmost kind, such as City_Ys."""
    labels = (part.label for part in site.layout.parts if part.label.role is Role.ENV)
    return next((label.name for label in labels if label.kind == site.model.root), "")


def _has_label(leaf: Leaf) -> bool:
    return leaf.is_labelled and not leaf.part.is_guess


def _is_labelled(leaves: Sequence[Leaf]) -> bool:
    """A node or two may be called "Stairs" by chance; labels count if they cover most floors."""
    areas = [leaf.shape.area * (1 if _has_label(leaf) else -1) for leaf in leaves]
    return sum(areas) > 0


def _how_to_label(model: GenericModel) -> str:
    found = model.found
    surfaces = [model.kinds[kind].labels for kind in (found.indoors, found.steps, found.door)]
    labels = [*surfaces, *list(model.objects.values())[:1], model.marks.place]
    examples = ", ".join(f"{words[0].capitalize()}_NAME" for words in labels if words)
    return (
        "Most floors have no label, so they were found from the geometry, and node names became "
        f"places. To say what things are, name nodes {examples}; docs/scenes.md lists all labels."
    )
