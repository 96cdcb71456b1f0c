"""Rebuilds a rig as one tree with H-Anim's names and order."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from townsfolk.formats import hanim
from townsfolk.formats.rigs.rig import Rig, Roles, Take
from townsfolk.formats.rigs.turns import turned
from townsfolk.formats.values import Floats

_ROOT_REACH = 0.6  # thighs from the hips, beyond which a root is no pelvis but a mark on the floor


@dataclass(frozen=True, slots=True, eq=False)
class Arrangement:
    """Motion is known apart from parents, so it survives any change of the hierarchy."""

    rig: Rig
    sources: list[int]  # the original joint of each
    root_offset: Floats  # from the original root, at rest

    def take(self, take: Take) -> Take:
        turns, positions = take.turns[:, self.sources], take.positions[:, self.sources]
        positions[:, 0] += turned(turns[:, 0], self.root_offset)
        return replace(take, turns=turns, positions=positions)


def arrange(rig: Rig, roles: Roles, extras: Collection[int] = ()) -> Arrangement:
    """Keep the joints that have roles, and the `extras` under their own names."""
    names = {joint: name for name, joint in roles.items()}
    root = roles[hanim.ROOT]
    names[root] = hanim.ROOT
    roles = {name: joint for joint, name in names.items()}
    for joint in sorted(set(extras) - set(names)):
        names[joint] = _free_name(rig.names[joint], set(names.values()))
    parents = {joint: _parent(rig, roles, names, joint) for joint in sorted(names) if joint != root}
    children: dict[int, list[int]] = {joint: [] for joint in names}
    for joint, parent in parents.items():
        children[parent].append(joint)
    order, waiting = [], [root]
    while waiting:
        order.append(waiting.pop())
        waiting += reversed(children[order[-1]])
    positions = rig.positions[order]
    offset = _root_offset(rig, roles)
    positions[0] += offset
    arranged = Rig(
        names=tuple(names[joint] for joint in order),
        parents=(None, *(order.index(parents[joint]) for joint in order[1:])),
        positions=positions,
    )
    return Arrangement(arranged, order, offset)


def _free_name(name: str, taken: set[str]) -> str:
    """A joint without a role must not pass for one that has."""
    wanted, number = name, 1
    while name in taken or name in hanim.PARENTS:
        number += 1
        name = f"{wanted}.{number}"
    return name


def _parent(rig: Rig, roles: Roles, names: dict[int, str], joint: int) -> int:
    above = [each for each in rig.lineage(joint)[1:] if each in names] + [roles[hanim.ROOT]]
    if names[joint] not in roles:
        return above[0]
    standard = next(roles[name] for name in hanim.lineage(names[joint])[1:] if name in roles)
    own = next(each for each in above if names[each] in roles)
    return above[0] if own == standard else standard


def _root_offset(rig: Rig, roles: Roles) -> Floats:
    if all(name in roles for name in ("l_hip", "r_hip", "l_knee")):
        hips = rig.positions[[roles["l_hip"], roles["r_hip"]]].mean(axis=0)
        offset: Floats = hips - rig.positions[roles[hanim.ROOT]]
        if np.linalg.norm(offset) > _ROOT_REACH * rig.distance(roles["l_hip"], roles["l_knee"]):
            return offset
    return np.zeros(3)
