"""Makes an H-Anim body of a figure: upright, in metres, on the ground, with its arms hanging."""

import math
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from townsfolk.formats import hanim
from townsfolk.formats.body import Body, Part, Site
from townsfolk.formats.clip import Clip
from townsfolk.formats.files import Files
from townsfolk.formats.rigs import turns
from townsfolk.formats.rigs.figure import Figure
from townsfolk.formats.rigs.hierarchy import arrange
from townsfolk.formats.rigs.performer import Performer
from townsfolk.formats.rigs.rig import MAX_SAMPLES, Roles
from townsfolk.formats.rigs.stance import Stance
from townsfolk.formats.rigs.sticks import stick_parts
from townsfolk.formats.rigs.turns import UP, turned
from townsfolk.formats.values import Floats, FormatError, Indices

_HANGING = math.radians(20)  # a limb that is nearer than this to H-Anim's rest is left as it is
_BARE = 0.1  # share of a skeleton's height that its surfaces must span to be a body
_HEIGHTS = (0.5, 2.6)  # m that a file is believed
_GROWN = (1.0, 2.2)  # m that a guessed unit must give
_USUAL_HEIGHT = 1.72  # m
_UNITS = {"centimetres": 0.01, "millimetres": 0.001, "inches": 0.0254, "decimetres": 0.1}


def fit_body(figure: Figure, roles: Roles, file: str, files: Files) -> Body:
    arrangement = arrange(figure.rig, roles, figure.bones)
    stance = Stance(arrangement.rig)
    if moved := stance.settle(_HANGING):
        files.note(f"It was brought into H-Anim's rest pose at {', '.join(moved)}.")
    if missing := [name for leg in hanim.LEGS for name in leg if not stance.has(name)]:
        files.note(f"It has no {', '.join(missing)}, so its legs keep still as it walks.")
    owners = _owners(figure, arrangement.sources)
    parts = [_posed(own, stance) for part in figure.parts if (own := _rebound(part, owners))]
    if len(parts) < len(figure.parts):
        files.note("Meshes that do not hang from its skeleton are left out.")
    if _height(parts) <= _BARE * np.ptp(stance.positions[:, 1]):
        files.note("It has next to no surfaces, so it is drawn as sticks.")
        parts = []
    low, high = _extent(stance, parts)
    if not high > low:
        raise FormatError(f"{file}: the body has no height. Export it with its meshes and joints.")
    scale = _scale(high - low, files)
    root = -scale * (_between_hips(stance) * (1, 0, 1) + UP * low)
    up = turns.nearest_axis(stance.turns[0, 1]) if figure.up is None else figure.up
    performer = Performer(arrangement=arrangement, stance=stance, scale=scale, root=root, up=up)
    return Body(
        name=figure.name,
        joints=performer.joints,
        parts=tuple(_scaled(part, scale, root) for part in parts) or stick_parts(performer.joints),
        sites=tuple(
            _site(site, max(int(owners[site.joint]), 0), performer) for site in figure.sites
        ),
        clips=_clips(figure, performer, files),
        notes=files.notes,
    )


def _owners(figure: Figure, kept: list[int]) -> Indices:
    """For each joint of the figure, the body's joint that carries it, or -1."""
    owners = np.full(len(figure.rig.names), -1)
    owners[kept] = range(len(kept))
    for joint, parent in enumerate(figure.rig.parents):
        if owners[joint] < 0 and parent is not None:
            owners[joint] = owners[parent]
    return owners


def _rebound(part: Part, owners: Indices) -> Part | None:
    joints = owners[part.binding()[0] if part.joint is None else part.joint]
    if joints.max() < 0:
        return None
    if part.joint is None:
        return replace(part, influences=np.maximum(joints, 0))
    return replace(part, joint=int(joints))


def _posed(part: Part, stance: Stance) -> Part:
    """By dual quaternions: blended matrices would leave a lowered shoulder shrunken for good."""
    joints, weights = part.binding()
    real = turns.quaternions(stance.turns)
    moves = stance.positions - turned(stance.turns, stance.rig.positions)
    dual = real[:, 3:] * moves + np.cross(moves, real[:, :3])
    dual = np.column_stack([dual, -(moves * real[:, :3]).sum(axis=1)])
    heaviest = joints[np.arange(len(joints)), weights.argmax(axis=1)]
    weights = np.where((real @ real.T)[joints, heaviest[:, None]] < 0, -weights, weights)
    real, dual = (np.einsum("vi,vik->vk", weights, each[joints]) for each in (real, dual))
    shifts = real[:, 3:] * dual[:, :3] - dual[:, 3:] * real[:, :3]
    shifts = (shifts + np.cross(real[:, :3], dual[:, :3])) / (real * real).sum(1, keepdims=True)
    turn = Rotation.from_quat(real).as_matrix()
    return replace(
        part,
        positions=turned(turn, part.positions) + shifts,
        normals=None if part.normals is None else turned(turn, part.normals),
        displacers=tuple(
            replace(each, offsets=turned(turn[each.vertices], each.offsets))
            for each in part.displacers
        ),
    )


def _height(parts: list[Part]) -> float:
    return float(np.ptp(np.concatenate([part.positions[:, 1] for part in parts] or [np.zeros(1)])))


def _extent(stance: Stance, parts: list[Part]) -> tuple[float, float]:
    """The heights of the soles and of the crown. A sword or a shadow may reach below the soles."""
    joints = stance.positions[:, 1]
    if not parts:
        return joints.min() - 0.03 * np.ptp(joints), joints.max() + 0.07 * np.ptp(joints)
    heights = np.concatenate([part.positions[:, 1] for part in parts])
    knees = [stance.index[leg[1]] for leg in hanim.LEGS if stance.has(leg[1])]
    shins = [joint for knee in knees for joint in stance.rig.below(knee)]
    on_legs = np.concatenate([np.isin(part.binding()[0][:, 0], shins) for part in parts])
    soles = heights[on_legs].min() if on_legs.any() else heights.min()
    ankles = [joints[stance.index[leg[2]]] for leg in hanim.LEGS if stance.has(leg[2])]
    return min([soles, *ankles]), heights.max()


def _scale(height: float, files: Files) -> float:
    if _HEIGHTS[0] <= height <= _HEIGHTS[1]:
        return 1.0
    for name, metres in _UNITS.items():
        if _GROWN[0] <= height * metres <= _GROWN[1]:
            files.note(f"It is {height:.4g} units tall, which are taken for {name}.")
            return metres
    files.note(f"It is {height:.4g} units tall, and was scaled to {_USUAL_HEIGHT} m.")
    return _USUAL_HEIGHT / height


def _between_hips(stance: Stance) -> Floats:
    return stance.middle("hip") if stance.has("l_hip", "r_hip") else np.zeros(3)


def _scaled(part: Part, scale: float, shift: Floats) -> Part:
    displacers = tuple(replace(each, offsets=each.offsets * scale) for each in part.displacers)
    return replace(part, positions=part.positions * scale + shift, displacers=displacers)


def _site(site: Site, joint: int, performer: Performer) -> Site:
    stance = performer.stance
    offset = stance.turns[joint] @ (site.position - stance.rig.positions[joint])
    x, y, z = ((stance.positions[joint] + offset) * performer.scale + performer.root).tolist()
    return Site(site.name, joint, (x, y, z))


def _clips(figure: Figure, performer: Performer, files: Files) -> tuple[Clip, ...]:
    """A body is of use without its animations, so one that cannot be read is only noted."""
    clips: list[Clip] = []
    for animation in figure.animations:
        if sum(clip.frames for clip in clips) * len(figure.rig.names) > MAX_SAMPLES:
            files.note(
                f'Its animations are too long: those from "{animation.name}" on are left out.'
            )
            break
        try:
            clips.append(performer.clip(animation.take(), Files()))
        except FormatError as error:
            files.note(f'The animation "{animation.name}" is left out. {error}')
    return tuple(clips)
