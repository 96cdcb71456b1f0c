"""A skeleton and its motion as a file has them, in any unit, axes and rest pose."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from townsfolk.formats.values import Floats, FormatError

MAX_JOINTS = 2_000
MAX_SAMPLES = 3_000_000  # frames times joints of one motion

Roles = dict[str, int]  # the rig's joint for each H-Anim name


@dataclass(frozen=True, kw_only=True, eq=False)
class Rig:
    """One or more trees of joints. A joint without a name is called "#" and its number."""

    names: tuple[str, ...]
    parents: tuple[int | None, ...]  # each is an earlier joint
    positions: Floats  # (joints, 3) at rest, in the file's frame
    tips: frozenset[int] = frozenset()  # they only mark where a bone ends

    @cached_property
    def children(self) -> list[list[int]]:
        children: list[list[int]] = [[] for _ in self.names]
        for joint, parent in enumerate(self.parents):
            if parent is not None:
                children[parent].append(joint)
        return children

    def lineage(self, joint: int) -> list[int]:
        """A joint and those above it, nearest first."""
        joints = [joint]
        while (parent := self.parents[joints[-1]]) is not None:
            joints.append(parent)
        return joints

    def below(self, joint: int) -> list[int]:
        """A joint and all that hang from it, parents first."""
        joints = [joint]
        for each in joints:
            joints += self.children[each]
        return joints

    def fork(self, first: int, second: int) -> int | None:
        """The nearest joint that both are, or hang from."""
        above = set(self.lineage(second))
        return next((joint for joint in self.lineage(first) if joint in above), None)

    def distance(self, first: int, second: int) -> float:
        return float(np.linalg.norm(self.positions[first] - self.positions[second]))


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Take:
    """The motion of a rig, in the file's frame and not relative to parents."""

    name: str
    fps: float
    turns: Floats  # (frames, joints, 3, 3) from rest
    positions: Floats  # (frames, joints, 3)
    displacements: dict[str, Floats] = field(default_factory=dict)  # (frames,) by displacer


def check_size(where: str, joints: int, frames: int = 1) -> None:
    if joints > MAX_JOINTS:
        raise FormatError(f"{where}: there are more than {MAX_JOINTS:,} joints. Export fewer.")
    if joints * frames > MAX_SAMPLES:
        raise FormatError(
            f"{where}: {frames:,} frames of {joints} joints are too many; the most is "
            f"{MAX_SAMPLES // joints:,}. Cut the motion, or lower its frame rate."
        )
