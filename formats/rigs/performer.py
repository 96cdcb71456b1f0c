"""Turns the takes of a foreign rig into clips of an H-Anim skeleton."""

import math
from dataclasses import dataclass

import numpy as np

from townsfolk.formats import hanim
from townsfolk.formats.clip import Clip
from townsfolk.formats.files import Files
from townsfolk.formats.hanim import Joint
from townsfolk.formats.rigs import turns
from townsfolk.formats.rigs.hierarchy import Arrangement, arrange
from townsfolk.formats.rigs.rig import Rig, Roles, Take
from townsfolk.formats.rigs.stance import Stance
from townsfolk.formats.rigs.turns import UP, turned
from townsfolk.formats.scene import unit
from townsfolk.formats.values import Floats

_LEG = 0.9  # m from the ground to the hips, which every performer without a mesh is given
_ANKLE = 0.08  # m from the ground
_OPENING = 0.3  # s at the start of a motion that tell where the performer faces
_ABOUT_AHEAD = math.radians(30)  # from an axis, within which a performer is facing along it
_ABOUT_FLAT = math.radians(30)  # beyond which a foot is not standing
_AT_REST = math.radians(12)  # a limb that hangs so nearly is left, or it would seem to be moved
_STILL = 1e-6  # in a quaternion or in metres
_SEAMLESS = 0.01  # between the quaternions at the two ends of a loop


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Performer:
    """A rig that has been fitted to H-Anim."""

    arrangement: Arrangement
    stance: Stance
    scale: float  # m in the file's unit
    root: Floats  # m; where the root is when the soles are on the ground
    up: Floats  # the axis that is up in its takes, unless they show otherwise

    @property
    def joints(self) -> tuple[Joint, ...]:
        rig = self.arrangement.rig
        centres = map(tuple, (self.stance.positions * self.scale + self.root).tolist())
        return tuple(map(Joint, rig.names, rig.parents, centres))

    def clip(self, take: Take, files: Files) -> Clip:
        """The take, set on the ground at the origin and facing ahead."""
        rotations, shifts = self.frames(take, self.view(take, files))
        joints = self.joints
        shifts[:, 1] -= np.percentile(self._clearances(rotations, shifts), 10)
        shifts -= shifts[0] * (1, 0, 1)
        moved = np.abs(rotations[..., :3]).max(axis=(0, 2)) > _STILL
        seam = np.abs(rotations[0] - rotations[-1]).max()
        return Clip(
            name=take.name,
            fps=take.fps,
            joints=tuple(joint.name for joint, moves in zip(joints, moved, strict=True) if moves),
            rotations=rotations[:, moved],
            shifts=shifts if np.ptp(shifts, axis=0).max() > _STILL else None,
            displacers=tuple(take.displacements),
            displacements=np.transpose([*take.displacements.values()])
            if take.displacements
            else None,
            loops=bool(len(rotations) > 2 and seam < _SEAMLESS),
            performer=joints,
        )

    def view(self, take: Take, files: Files) -> Floats:
        """The rotation from the frame of a take into one with y up, in which it begins along +z."""
        take = self.arrangement.take(take)
        pelvis = take.turns[:, 0] @ self.stance.turns[0].T
        up = self._upward(take, pelvis[..., 1])
        if up[1] != 1:
            files.note(f"The axis {'-' * int(up.sum() < 0)}{'xyz'[up.nonzero()[0][0]]} is up.")
        upright = turns.between(up, UP)
        x, _, z = np.median(upright @ pelvis[: int(_OPENING * take.fps) + 1], axis=0)[:, 0]
        heading = math.atan2(-z, x)
        if abs(aside := math.remainder(heading, math.pi / 2)) < _ABOUT_AHEAD:
            heading -= aside  # so that a motion does not depend on its first step
        return turns.about(UP, -heading) @ upright

    def frames(self, take: Take, view: Floats) -> tuple[Floats, Floats]:
        """(frames, joints, 4) rotations within parents, and (frames, 3) shifts of the root."""
        take, stance = self.arrangement.take(take), self.stance
        whole = take.turns @ stance.turns.mT
        for bone in hanim.LIMB_BONES:  # joints left out, or sliding ones, may have aimed it too
            if stance.has(*bone):
                start, end = (stance.index[name] for name in bone)
                aim = take.positions[:, end] - take.positions[:, start]
                now = turned(whole[:, start], stance.bone(*bone))
                whole[:, start] = turns.between(now, aim) @ whole[:, start]
        own = whole[:, stance.parents].mT @ whole
        own[:, 0] = view @ whole[:, 0]
        return turns.quaternions(own), turned(view, take.positions[:, 0]) * self.scale - self.root

    def _upward(self, take: Take, trunks: Floats) -> Floats:
        """Exporters often stand a rig up by a quarter turn of its root in every frame."""
        usual = unit(trunks.mean(axis=0))
        lowest = np.median((take.positions @ self.up).min(axis=1)) * self.scale
        lying = 0 <= lowest < 0.2 and np.ptp(take.positions[:, 0] @ self.up) * self.scale < 0.3
        if lying or (trunks @ self.up > 0.7).mean() > 0.1 or np.abs(usual).max() < 0.8:
            return self.up
        return turns.nearest_axis(usual)

    def _clearances(self, rotations: Floats, shifts: Floats) -> Floats:
        joints = self.joints
        positions = turns.placed(joints, rotations, shifts)
        return np.asarray((positions[..., 1] - hanim.contact_heights(joints)).min(axis=1))


def fit_performer(
    rig: Rig, roles: Roles, take: Take, files: Files, up: Floats | None = None
) -> Performer:
    """Fit a rig that has no mesh. Without `up`, its rest pose tells which way that is."""
    arrangement = arrange(rig, roles)
    stance = Stance(arrangement.rig)
    at_rest = stance.stands()
    if at_rest:
        stance.settle(_AT_REST)
    else:
        files.note("The rest pose is not that of a human, so the mean pose was used to find one.")
        stance.learn(arrangement.take(take))
    heights = stance.positions[:, 1]
    if stance.has(*hanim.LEGS[0]):
        hip, _, ankle = (heights[stance.index[name]] for name in hanim.LEGS[0])
    else:
        hip, ankle = 0.0, -np.ptp(heights)
    scale = (_LEG - _ANKLE) / ((hip - ankle) or 1)
    if up is None:
        up = turns.nearest_axis(stance.turns[0, 1]) if at_rest else UP
    root = UP * (_LEG - hip * scale)
    performer = Performer(arrangement=arrangement, stance=stance, scale=scale, root=root, up=up)
    if not at_rest:
        _level_feet(performer, take)
    return performer


def _level_feet(performer: Performer, take: Take) -> None:
    """A foot is flat while it is lowest."""
    stance, up = performer.stance, performer.view(take, Files())[1]
    take = performer.arrangement.take(take)
    for *_, name in hanim.LEGS:
        ankle = stance.index[name]
        heights = take.positions[:, ankle] @ up
        planted = take.turns[heights <= np.percentile(heights, 30), ankle]
        sole = np.median(turned(stance.turns[ankle] @ planted.mT, up), axis=0)
        if turns.angle(sole, UP) < _ABOUT_FLAT:
            stance.turn(name, turns.between(sole, UP))
