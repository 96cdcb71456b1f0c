"""Finds the limbs of a rig by its shape, for when its names say nothing.

A human has two pairs of long, equal chains. The pair nearer the root is the legs, the two longest
bones in a row are a limb, and toes and knees point forward.
"""

from itertools import combinations, pairwise

import numpy as np

from townsfolk.formats import hanim
from townsfolk.formats.rigs.rig import Rig, Roles
from townsfolk.formats.rigs.turns import FORWARD
from townsfolk.formats.scene import unit
from townsfolk.formats.values import Floats

_UNEQUAL = 0.15  # share by which a limb's length may differ from that of its twin
_LOPSIDED = 2.0  # how many times longer one bone of a limb may be than the other
_SHORTEST_ARM = 0.35  # of a leg
_MOST_BRANCHES = 12  # of one joint that are compared, the longest first

Limb = list[int]  # three joints, and those beyond


def shaped_roles(rig: Rig, poses: Floats) -> Roles:
    """The joints of the limbs and toes, or none. `poses` is (frames, joints, 3) positions."""
    chains = _longest_chains(rig)
    pairs = [pair for branches in rig.children if (pair := _twins(rig, chains, branches))]
    pairs = sorted(pairs, key=lambda pair: -_length(rig, pair[0][:3]))[:2]
    if len(pairs) < 2:
        return {}
    legs, arms = sorted(pairs, key=lambda pair: len(rig.lineage(rig.fork(*_tops(pair)) or 0)))
    if _length(rig, arms[0][:3]) < _SHORTEST_ARM * _length(rig, legs[0][:3]):
        return {}
    left = _leftward(poses, legs, arms)
    roles: Roles = {}
    for pair, names in ((legs, (*hanim.LEG, hanim.TOE)), (arms, hanim.ARM)):
        pair.sort(key=lambda limb: -float((poses[:, limb[0]] * left).sum()))
        for side, limb in zip(hanim.SIDES, pair, strict=True):
            joints = [*limb[:3], *(joint for joint in limb[3:] if joint not in rig.tips)]
            roles |= zip((f"{side}_{name}" for name in names), joints, strict=False)
    return roles


def walks_backward(roles: Roles, poses: Floats) -> bool:
    """Whether the toes point behind, as they do when a file has left and right exchanged."""
    names = ("hip", "shoulder", "talocrural", hanim.TOE)
    wanted = [f"{side}_{name}" for name in names for side in hanim.SIDES]
    if not all(name in roles for name in wanted):
        return False
    hips, shoulders, ankles, toes = np.split(poses[:, [roles[name] for name in wanted]], 4, axis=1)
    forward = unit(np.cross(hips[:, 0] - hips[:, 1], (shoulders - hips).sum(axis=1)))
    return bool((unit(toes - ankles) * forward[:, None]).sum(axis=-1).mean(axis=0).max() < -0.4)


def _tops(pair: list[Limb]) -> tuple[int, int]:
    return pair[0][0], pair[1][0]


def _length(rig: Rig, chain: list[int]) -> float:
    return sum(rig.distance(*bone) for bone in pairwise(chain))


def _longest_chains(rig: Rig) -> dict[int, list[int]]:
    """For each joint the longest way down from it, without bones of no length."""
    chains: dict[int, list[int]] = {}
    reach = [0.0] * len(rig.names)
    for joint in reversed(range(len(rig.names))):
        ways = [(reach[child] + rig.distance(joint, child), child) for child in rig.children[joint]]
        reach[joint], child = max(ways, default=(0.0, joint))
        beyond = chains.get(child, [])
        if rig.distance(joint, child) > 1e-3 * reach[joint]:
            chains[joint] = [joint, *beyond]
        else:
            chains[joint] = beyond if beyond[1:] else [joint]
    return chains


def _limb(rig: Rig, chain: list[int]) -> Limb:
    bones = list(pairwise(rig.distance(*bone) for bone in pairwise(chain)))
    if not bones:
        return []
    start = max(range(len(bones)), key=lambda index: bones[index][0] * bones[index][1])
    return chain[start:] if max(bones[start]) < _LOPSIDED * min(bones[start]) else []


def _twins(rig: Rig, chains: dict[int, list[int]], branches: list[int]) -> list[Limb] | None:
    """The longest two of a joint's branches that are limbs, and alike."""
    if len(branches) < 2:
        return None
    limbs = [limb for branch in branches if (limb := _limb(rig, chains[branch]))]
    limbs.sort(key=lambda limb: -_length(rig, limb[:3]))
    for first, second in combinations(limbs[:_MOST_BRANCHES], 2):
        if _length(rig, second[:3]) > (1 - _UNEQUAL) * _length(rig, first[:3]) and len(
            rig.lineage(first[0])
        ) == len(rig.lineage(second[0])):
            return [first, second]
    return None


def _leftward(poses: Floats, legs: list[Limb], arms: list[Limb]) -> Floats:
    """(frames, 3) directions from the right hip to the left."""
    hips, shoulders = poses[:, _tops(legs)], poses[:, _tops(arms)]
    across = unit(hips[:, 0] - hips[:, 1])
    forward = np.cross(across, unit(shoulders.mean(axis=1) - hips.mean(axis=1)))
    ahead = 0.02 * FORWARD  # decides only where toes and knees do not
    for leg in legs:
        hip, knee, ankle, tip = (poses[:, joint] for joint in (*leg[:3], leg[-1]))
        ahead = ahead + unit(tip - ankle) + unit(knee - hip) - unit(ankle - knee)
    return across if (forward * ahead).sum() >= 0 else -across
