"""Something to see of a skeleton that has no surfaces."""

from collections.abc import Sequence

import numpy as np

from townsfolk.formats.body import Material, Part
from townsfolk.formats.hanim import Joint
from townsfolk.formats.rigs import turns

_BONE = Material(colour=(0.85, 0.8, 0.7))
_WIDEST = 0.025  # m from a stick's axis
_CORNERS = np.array([(0, 0, 0), (0, 1, 0), (1, 0.2, 0), (0, 0.2, 1), (-1, 0.2, 0), (0, 0.2, -1)])
_FACES = [(tip, *(2 + n, 2 + (n + 1) % 4)[:: 1 - 2 * tip]) for tip in (0, 1) for n in range(4)]


def stick_parts(joints: Sequence[Joint]) -> tuple[Part, ...]:
    """An octahedron from each joint to each of its children."""
    parts = []
    for joint in joints[1:]:
        start = np.array(joints[joint.parent or 0].centre)
        if length := float(np.linalg.norm(bone := joint.centre - start)):
            width = min(0.2 * length, _WIDEST)
            corners = turns.turned(turns.between(turns.UP, bone), _CORNERS * (width, length, width))
            parts.append(
                Part(
                    name=f"{joint.name}_stick",
                    positions=start + corners,
                    triangles=np.array(_FACES),
                    material=_BONE,
                    joint=joint.parent,
                )
            )
    return tuple(parts)
