"""Brings an arranged rig into H-Anim's rest pose: upright, facing +z, with its arms hanging."""

import math
from itertools import pairwise

import numpy as np

from townsfolk.formats import hanim
from townsfolk.formats.rigs import turns
from townsfolk.formats.rigs.rig import Rig, Take
from townsfolk.formats.rigs.turns import FORWARD, LEFT, UP, turned
from townsfolk.formats.scene import unit
from townsfolk.formats.values import Floats

_ARM_OUT = 0.14  # rad from the vertical, so that a hanging arm clears the hip
_LEANING = math.radians(25)  # up to which a figure is taken to stand along an axis
_ASKEW = math.radians(6)  # and to face along one
_SPLAYED = math.radians(12)  # from which the feet are taken to be tilted with their legs
_LOPSIDED = 0.5  # how far the direction of a bone may be from the mirror image of its twin's
_BENT = 0.1  # the mean sine from which an elbow or a knee shows the axis of its hinge


class Stance:
    """A pose of a rig, with its root at the origin. It begins as the rig's own rest pose."""

    def __init__(self, rig: Rig) -> None:
        self.rig = rig
        self.index = {name: joint for joint, name in enumerate(rig.names)}
        self.parents = [parent or 0 for parent in rig.parents]
        self.turns: Floats = np.tile(np.eye(3), (len(rig.names), 1, 1))  # from the rig's rest
        self._offsets = rig.positions - rig.positions[self.parents]

    @property
    def positions(self) -> Floats:
        positions = turned(self.turns[self.parents], self._offsets)
        for joint, parent in enumerate(self.parents[1:], 1):
            positions[joint] += positions[parent]
        return positions

    def has(self, *names: str) -> bool:
        return all(name in self.index for name in names)

    def bone(self, start: str, end: str) -> Floats:
        positions = self.positions
        return np.asarray(positions[self.index[end]] - positions[self.index[start]])

    def turn(self, joint: str, turn: Floats) -> None:
        """Turn a joint with all that hangs from it."""
        below = self.rig.below(self.index[joint])
        self.turns[below] = turn @ self.turns[below]

    def face_forward(self) -> None:
        """Turn the whole figure, which stands in some direction, upright and towards +z."""
        pairs = [pair for pair in ("shoulder", "hip") if self.has(f"l_{pair}", f"r_{pair}")]
        if not pairs:
            return
        column = [n for n in ("talocrural", "hip", "shoulder") if self.has(f"l_{n}", f"r_{n}")]
        up = self.middle(column[-1]) - self.middle(column[0]) if column[1:] else UP
        left = np.sum([self.bone(f"r_{pair}", f"l_{pair}") for pair in pairs], axis=0)
        self._orient(_snapped(left, _ASKEW), _snapped(up, _LEANING))

    def hang_limbs(self, tolerance: float = 0.0) -> list[str]:
        """Straighten the limbs that are more than `tolerance` radians off. Tells which were."""
        moved = []
        for limb in (*hanim.ARMS, *hanim.LEGS):
            sign = 1 if limb[0].startswith("l") else -1
            down = turned(turns.about(FORWARD, sign * _ARM_OUT * (limb in hanim.ARMS)), -UP)
            bones = [bone for bone in pairwise(limb) if self.has(*bone)]
            if any(turns.angle(self.bone(*bone), down) > tolerance for bone in bones):
                moved.append(limb[0])
                for bone in bones:
                    self.turn(bone[0], turns.between(self.bone(*bone), down))
        return moved

    def settle(self, tolerance: float) -> list[str]:
        """From a standing rest pose, such as a T or an A. Tells which limbs it moved."""
        self.face_forward()
        flat = self.turns[0].copy()
        legs = {leg[2]: self.bone(leg[0], leg[2]) for leg in hanim.LEGS if self.has(*leg)}
        moved = self.hang_limbs(tolerance)
        for ankle, (x, y, _) in legs.items():
            splay = math.atan2(x, -y)
            roll = turns.about(FORWARD, -splay if abs(splay) > max(_SPLAYED, tolerance) else 0)
            self.turn(ankle, roll @ flat @ self.turns[self.index[ankle]].T)
        return moved

    def stands(self) -> bool:
        """Whether this is a pose of a human: legs below the trunk, and left mirroring right."""
        if not all(self.has(*bone) for bone in hanim.LIMB_BONES):
            return True
        left = unit(self.bone("r_hip", "l_hip"))
        up = unit(self.middle("shoulder") - self.middle("hip"))
        bones = unit(np.array([self.bone(*bone) for bone in hanim.LIMB_BONES])).reshape(2, 2, 2, 3)
        mirrored = bones[:, 1] - 2 * (bones[:, 1] @ left)[..., None] * left
        return bool(
            np.linalg.norm(bones[:, 0] - mirrored, axis=-1).max() < _LOPSIDED
            and (bones[0] @ up).max() < 0.7
            and (bones[1] @ up).max() < -0.7
            and unit(self.bone("r_shoulder", "l_shoulder")) @ left > 0.9
        )

    def learn(self, take: Take) -> None:
        """From the mean pose of a motion, where the rest pose only lays bones along an axis."""
        to_parent = take.turns[:, self.parents].mT
        offsets = take.positions - take.positions[:, self.parents]
        self._offsets = turned(to_parent, offsets).mean(axis=0)
        within_parent = turns.nearest_rotation((to_parent @ take.turns).sum(axis=0))
        for joint, parent in enumerate(self.parents[1:], 1):
            self.turns[joint] = self.turns[parent] @ within_parent[joint]
        column = [name for name in (*hanim.BACK, *hanim.NECK, hanim.HEAD) if self.has(name)]
        thigh = np.linalg.norm(self.bone("l_hip", "l_knee"))
        rises = [self.positions[self.index[name]] - self.middle("hip") for name in column]
        trunk = self.middle("shoulder") - self.middle("hip")
        up = next((rise for rise in rises if np.linalg.norm(rise) > 0.35 * thigh), trunk)
        self._orient(self.bone("r_hip", "l_hip"), up)
        for bone in pairwise(column):
            if np.linalg.norm(self.bone(*bone)) > 0.05 * thigh:
                self.turn(bone[0], turns.between(self.bone(*bone), UP))
        self.hang_limbs()
        for limb in (*hanim.ARMS, *hanim.LEGS):
            self._untwist(take, limb, hinge=LEFT if limb in hanim.LEGS else -LEFT)

    def _untwist(self, take: Take, limb: tuple[str, ...], hinge: Floats) -> None:
        """Turn a straight limb about itself until it bends the way that such a limb does."""
        joints = [self.index[name] for name in limb]
        upper, lower = unit(np.diff(take.positions[:, joints], axis=1)).swapaxes(0, 1)
        own = turned(take.turns[:, joints[0]].mT, np.cross(upper, lower)).mean(axis=0)
        if np.linalg.norm(own) > _BENT:
            along, seen = unit(self.bone(*limb[:2])), self.turns[joints[0]] @ own
            twist = math.atan2(np.cross(seen, hinge) @ along, seen @ hinge)
            self.turn(limb[0], turns.about(along, twist))

    def middle(self, pair: str) -> Floats:
        joints = [self.index[f"{side}_{pair}"] for side in hanim.SIDES]
        return np.asarray(self.positions[joints].mean(axis=0))

    def _orient(self, left: Floats, up: Floats) -> None:
        forward = unit(np.cross(left, up))
        if forward.any():
            self.turn(hanim.ROOT, np.array([np.cross(unit(up), forward), unit(up), forward]))


def _snapped(direction: Floats, tolerance: float) -> Floats:
    axis = turns.nearest_axis(direction)
    return axis if turns.angle(direction, axis) < tolerance else direction
