"""A scene in the city's frame and in metres, with its labels checked against its shapes."""

from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np

from townsfolk.city_db.generic_model import GenericModel
from townsfolk.city_db.model import PEDESTRIAN
from townsfolk.city_db.options import Options
from townsfolk.city_db.scene.labels import Label, Labels, Role
from townsfolk.city_db.scene.measures import find_sky, guess_scale, lies_on_its_back
from townsfolk.city_db.scene.parts import Layout, Part, lay_out
from townsfolk.formats.scene import Scene
from townsfolk.geometry.frames import to_z_up
from townsfolk.protocols.errors import TownsfolkError

LARGEST_OBJECT = 20.0  # m² in plan; "Car_park" is no car
THICKEST_DOOR = 2.0  # m; "Gate_house" is no gate
FARTHEST = 1e7  # m from the origin
LARGEST_SCENE = 50_000.0  # m across


@dataclass(slots=True, kw_only=True, eq=False)
class Site:
    name: str
    model: GenericModel
    layout: Layout
    notes: list[str]
    inferred: Counter[str] = field(default_factory=Counter)
    skipped: Counter[str] = field(default_factory=Counter)

    def is_surface(self, part: Part) -> bool:
        """Whether its label is that of a leaf ENV."""
        return part.label.role is Role.ENV and not self.model.is_group(part.label.kind)

    def is_door(self, part: Part) -> bool:
        return part.label.role is Role.ENV and part.label.kind == self.model.found.door

    def in_door(self, part: Part) -> bool:
        return any(map(self.is_door, part.lineage()))

    def is_open(self, kind: str) -> bool:
        return PEDESTRIAN in self.model.kinds[kind].mobiles

    def zone(self, part: Part) -> Part:
        """The part that a floor counts to: the nearest with a surface's label, or else its own."""
        return next(filter(self.is_surface, part.lineage()), part)


def survey(scene: Scene, name: str, options: Options) -> Site:
    """Turn and scale a scene, as told or else as guessed."""
    model, scale, up = options.model, options.scale, options.up
    labels, notes, frame = Labels(model), list(scene.notes), np.eye(4)
    if up != "z":
        frame[:3, :3] = to_z_up(np.eye(3)).T
    layout = lay_out(scene, labels, frame)
    if not layout.pieces:
        raise TownsfolkError(" ".join([f"{name} has no surfaces. Export its meshes too.", *notes]))
    if not np.isfinite(layout.corners).all():
        raise TownsfolkError(f"{name} has coordinates that are too large. Check its scales.")
    if up is None and lies_on_its_back(layout.corners):
        layout = lay_out(scene, labels, frame := np.eye(4))
        notes.append("The ground faces along z, so z was taken as up. If not, build with --up y.")
    if sky := find_sky(layout):
        layout = lay_out(scene, labels, frame, sky)
        notes.append("A shape that encloses the whole scene was taken for its sky and left out.")
    if scale is None:
        scale, reason = guess_scale(layout, model)
        if reason:
            notes.append(
                f"The scene seems not to be in metres. One unit was taken as {scale:g} m, because "
                f"{reason}. If that is wrong, build with --scale METRES."
            )
    if scale != 1:
        layout = lay_out(scene, labels, np.diag([scale, scale, scale, 1]) @ frame, sky)
    across = np.ptp(layout.corners, axis=(0, 1)).max()
    if not (across < LARGEST_SCENE and np.abs(layout.corners).max() < FARTHEST):
        raise TownsfolkError(
            f"{name} is {across / 1000:.3g} km across, or very far from its origin. A scene may "
            f"span {LARGEST_SCENE / 1000:.0f} km. Give its unit with --scale METRES."
        )
    site = Site(name=name, model=model, layout=layout, notes=notes)
    for part in layout.parts[1:]:
        _check_label(site, part, labels)
    return site


def _check_label(site: Site, part: Part, labels: Labels) -> None:
    """Take away a label that its shape belies, and give one to a door that shows itself."""
    label = part.label
    may_be_door = part.node.animated and label.role is Role.NONE and not site.in_door(part)
    if not (may_be_door or site.is_door(part) or label.role is Role.OBJECT):
        return
    thickness, width, height = site.layout.sides(part)
    if may_be_door:
        if thickness < 0.35 and 0.5 < width < 2.5 and 1.7 < height < 3:
            door = site.model.found.door
            part.label, part.is_guess = Label(Role.ENV, door, door, label.name), True
            site.inferred["doors"] += 1
    elif label.role is Role.OBJECT:
        if part.first == part.end:
            part.label = replace(label, role=Role.PLACE)
        elif label.kind != "object" and thickness * width > LARGEST_OBJECT:
            part.label = labels.plain(part.node.name)
    elif part.parent and site.in_door(part.parent):  # its handle or its frame
        part.label = Label()
    elif part.first == part.end:
        part.label = replace(label, role=Role.PLACE)
    elif thickness > THICKEST_DOOR:
        part.label = labels.plain(part.node.name)
