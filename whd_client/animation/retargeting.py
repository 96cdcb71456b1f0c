"""Carries poses over from one H-Anim skeleton to another.

Each segment is given the orientation that it has on the performer, so it does not matter which
joints either lacks. Limbs are aimed along the performer's, and feet lifted as high.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from townsfolk.formats import hanim
from townsfolk.formats.body import Body
from townsfolk.formats.hanim import Joint
from townsfolk.formats.values import Floats
from townsfolk.whd_client.animation import quaternions
from townsfolk.whd_client.animation.plugin import Layer
from townsfolk.whd_client.animation.skeleton import Pose, Skeleton

_NAMES = (hanim.ROOT, *hanim.PARENTS)
_ANYONE = tuple(
    Joint(name, _NAMES.index(hanim.PARENTS[name]) if name != hanim.ROOT else None, (0, 0, 0))
    for name in _NAMES
)
_LEGS = [name for leg in hanim.LEGS for name in leg]
_FRAME = [hanim.HEAD, *_LEGS, *(name for arm in hanim.ARMS for name in arm)]


class Retargeting:
    """For poses of the `joints` of a `performer`; without one, of any body at H-Anim's rest."""

    def __init__(
        self, skeleton: Skeleton, joints: Sequence[str], performer: Sequence[Joint] = ()
    ) -> None:
        self.skeleton = skeleton
        self._source = source = Skeleton(Body(name="", joints=tuple(performer) or _ANYONE))
        self._columns = [column for column, name in enumerate(joints) if name in source.index]
        self._joints = [source.index[joints[column]] for column in self._columns]
        self._parents = np.array(skeleton.parents)
        self._models = _models(skeleton, source)
        self._aims = _aims(skeleton, source)
        self._weights = self._driven().astype(np.float64)
        self._contacts = _contact_heights(skeleton)
        self._source_contacts = _contact_heights(source)
        self.scale = skeleton.leg_length / source.leg_length if source.leg_length > 0 else 1.0

    def layer(self, rotations: Floats, shift: Floats, *, clearance: float | None = None) -> Layer:
        """The pose of (joints, 4) rotations and a shift, both the performer's.

        A `clearance` overrules the shift's height: it is the metres between ground and performer.
        """
        _, whole = self._source.place(self._pose(rotations, shift))
        whole = quaternions.multiply(whole[self._models], self._aims)
        layer = Layer(self.skeleton)
        layer.rotations = quaternions.multiply(quaternions.inverse(whole[self._parents]), whole)
        layer.rotations[0] = whole[0]
        layer.weights = self._weights.copy()
        layer.shift = shift * self.scale
        if self._weights[0]:
            now = _clearance(self.skeleton, Pose(layer.rotations, layer.shift), self._contacts)
            layer.shift[1] += max(now if clearance is None else clearance * self.scale, 0) - now
        return layer

    def clearance(self, rotations: Floats, shift: Floats) -> float:
        """The metres between the ground and the performer."""
        return _clearance(self._source, self._pose(rotations, shift), self._source_contacts)

    def _pose(self, rotations: Floats, shift: Floats) -> Pose:
        all_joints = self._source.rest.rotations.copy()
        all_joints[self._joints] = rotations[self._columns]
        return Pose(all_joints, shift)

    def _driven(self) -> NDArray[np.bool_]:
        """The joints that the performer moves, and those that must keep still for it to show."""
        skeleton, source = self.skeleton, self._source
        movers = [set(self._joints) & set(_lineage(source, model)) for model in self._models]
        driven = np.array(
            [own != movers[up] for own, up in zip(movers, self._parents, strict=True)]
        )
        legs = [skeleton.index[name] for name in _LEGS if name in skeleton.index]
        driven[0] = bool(movers[0]) or driven[legs].any()
        held = [skeleton.index[name] for name in _FRAME if driven[0] and name in skeleton.index]
        for joint in [*held, *np.flatnonzero(driven).tolist()]:
            above = _lineage(skeleton, joint)
            driven[above[: np.flatnonzero(driven[above])[-1]]] = True
        return driven


def _lineage(skeleton: Skeleton, joint: int) -> list[int]:
    joints = [joint]
    while joints[-1]:
        joints.append(skeleton.parents[joints[-1]])
    return joints


def _models(skeleton: Skeleton, source: Skeleton) -> list[int]:
    """For each joint, the performer's whose orientation it takes."""
    stands_for = {}  # a vertebra also bends for the missing ones above it
    for column in (hanim.BACK, hanim.NECK):
        top = column[-1]
        for level in reversed(range(len(column))):
            if column[level] in skeleton.index:
                stands_for[column[level]], top = top, column[level - 1]
    models = [0]
    for name, parent in zip(skeleton.names[1:], skeleton.parents[1:], strict=True):
        above = hanim.lineage(stands_for.get(name, name))
        models.append(next((source.index[n] for n in above if n in source.index), models[parent]))
    return models


def _aims(skeleton: Skeleton, source: Skeleton) -> Floats:
    """For each joint, the rotation that lays its bone at rest along the performer's."""
    aims, ends = skeleton.rest.rotations.copy(), dict(hanim.LIMB_BONES)
    for joint, name in enumerate(skeleton.names):
        bones = [
            each.centres[each.index[ends[name]]] - each.centres[each.index[name]]
            for each in (skeleton, source)
            if name in each.index and ends.get(name) in each.index
        ]
        if len(bones) == 2 and all(bone.any() for bone in bones):
            aims[joint] = quaternions.between(*bones)
        elif not name.endswith("_talocrural"):  # a hand goes with its arm, but a foot stays flat
            aims[joint] = aims[skeleton.parents[joint]]
    return aims


def _contact_heights(skeleton: Skeleton) -> Floats:
    joints = list(map(Joint, skeleton.names, skeleton.parents, skeleton.centres.tolist()))
    heights = np.array(hanim.contact_heights(joints))
    return np.asarray(heights + _clearance(skeleton, skeleton.rest, heights))  # for lack of feet


def _clearance(skeleton: Skeleton, pose: Pose, contacts: Floats) -> float:
    return float((skeleton.place(pose)[0][:, 1] - contacts).min())
