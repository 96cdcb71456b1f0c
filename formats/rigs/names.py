"""Finds limbs, fingers and the head by the words in their names.

One word means different joints in different rigs: "LeftShoulder" is a collar bone in Mixamo and an
upper arm in 3ds Max. So a limb is three joints, each below the last, with the likeliest words.
"""

import re
from typing import NamedTuple

from townsfolk.formats import hanim
from townsfolk.formats.rigs.rig import Rig, Roles

_SIDES = {"l": "l", "left": "l", "lf": "l", "r": "r", "right": "r", "rt": "r"}
_FILLERS = {"joint", "jnt", "bone", "bind", "bend", "def", "fk", "sh"}

# The likeliest word is first.
_WORDS = {
    "shoulder": ("upperarm", "uparm", "armupper", "humerus", "shldr", "arm", "shoulder"),
    "elbow": ("forearm", "lowerarm", "lowarm", "armlower", "elbow", "radius"),
    "radiocarpal": ("wrist", "hand"),
    "hip": ("upleg", "upperleg", "legupper", "thigh", "femur", "leg", "hip"),
    "knee": ("lowerleg", "lowleg", "leglower", "knee", "shin", "calf", "tibia", "leg"),
    "talocrural": ("ankle", "foot"),
    hanim.TOE: ("toebase", "toes", "toe", "ball", "foot"),
    hanim.HEAD: ("head",),
}
_FINGERS = {word: number for number, word in enumerate(hanim.FINGERS, 1)} | {"mid": 3, "little": 5}
_GIRDLES = ("hip", "shoulder")  # of two such joints the lower is the limb; of others, the upper
_KNOWN = {word for words in _WORDS.values() for word in words}


class _Name(NamedTuple):
    side: str  # "l", "r" or ""
    word: str  # the longest known word that it ends with, or ""
    finger: int  # 1 to 5, or 0


def named_roles(rig: Rig) -> Roles:
    """The joints of the limbs, the toes, the fingers and the head, as far as names tell."""
    names = [_parsed(name) for name in rig.names]

    def called(side: str, role: str, among: list[int]) -> list[int]:
        words = _WORDS[role]
        found = [j for j in among if names[j].side == side and names[j].word in words]
        found.sort(key=lambda joint: -joint if names[joint].word in _GIRDLES else joint)
        return sorted(found, key=lambda joint: words.index(names[joint].word))

    everywhere = list(range(len(names)))
    roles = dict(zip([hanim.HEAD], called("", hanim.HEAD, everywhere), strict=False))
    for side in hanim.SIDES:
        for limb in (hanim.ARM, hanim.LEG):
            chains = (
                (top, middle, end)
                for end in called(side, limb[2], everywhere)
                for middle in called(side, limb[1], rig.lineage(end)[1:])
                for top in called(side, limb[0], rig.lineage(middle)[1:])
            )
            roles |= zip((f"{side}_{role}" for role in limb), next(chains, ()), strict=False)
        if (ankle := roles.get(f"{side}_talocrural")) is not None:
            toes = called(side, hanim.TOE, rig.below(ankle)[1:])
            roles |= {f"{side}_{hanim.TOE}": joint for joint in toes[:1]}
        if (wrist := roles.get(f"{side}_radiocarpal")) is not None:
            roles |= _fingers(rig, names, side, wrist)
    return roles


def _fingers(rig: Rig, names: list[_Name], side: str, wrist: int) -> Roles:
    roles: Roles = {}
    for number in range(1, 6):
        joints = [joint for joint in rig.below(wrist)[1:] if names[joint].finger == number]
        if len(joints) < 2:  # one joint stands for the whole hand, and is mostly noise
            continue
        in_palm = re.search("carpal|inhand|palm", rig.names[joints[0]], re.IGNORECASE)
        standard = hanim.finger(number)[0 if number == 1 or in_palm else 1 :]
        roles |= zip((f"{side}_{role}" for role in standard), joints, strict=False)
    return roles


def _parsed(name: str) -> _Name:
    own = re.split("[:|]", name)[-1]  # without a namespace
    words = [word.lower() for word in re.findall("[A-Z]?[a-z]+|[A-Z]+(?![a-z])", own)]
    words = [part for word in words for part in _without_side(word) if part not in _FILLERS]
    side = next((_SIDES[word] for word in reversed(words) if word in _SIDES), "")
    words = [word for word in words if word not in _SIDES]
    endings = ("".join(words[start:]) for start in range(max(len(words) - 2, 0), len(words)))
    finger = next((_FINGERS[word] for word in words if word in _FINGERS), 0)
    if not finger and (biped := re.search("finger([0-4])", own, re.IGNORECASE)):
        finger = int(biped[1]) + 1
    return _Name(side, next((ending for ending in endings if ending in _KNOWN), ""), finger)


def _without_side(word: str) -> tuple[str, ...]:
    """Splits a side off a word that is written in one case, such as "lfemur"."""
    for side in _SIDES:
        if word not in _KNOWN and word.startswith(side) and word[len(side) :] in _KNOWN:
            return side, word[len(side) :]
    return (word,)
