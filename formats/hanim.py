"""The joints of H-Anim 2.0 (ISO/IEC 19774)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from townsfolk.formats.values import FormatError, Vector

ROOT = "humanoid_root"
HEAD = "skullbase"
SIDES = ("l", "r")
BACK = (*(f"vl{n}" for n in range(5, 0, -1)), *(f"vt{n}" for n in range(12, 0, -1)))  # upward
NECK = tuple(f"vc{n}" for n in range(7, 0, -1))
ARM = ("shoulder", "elbow", "radiocarpal")
LEG = ("hip", "knee", "talocrural")
TOE = "metatarsophalangeal_2"
ARMS = tuple(tuple(f"{side}_{joint}" for joint in ARM) for side in SIDES)
LEGS = tuple(tuple(f"{side}_{joint}" for joint in LEG) for side in SIDES)
LIMB_BONES = tuple(bone for limb in (*ARMS, *LEGS) for bone in pairwise(limb))


@dataclass(frozen=True, slots=True)
class Joint:
    """One articulation. At rest no joint is rotated, so all share the body's axes."""

    name: str
    parent: int | None  # the index of an earlier joint; None for the root alone
    centre: Vector  # m, in the body's frame at rest


def check_hierarchy(joints: Sequence[Joint], owner: str) -> None:
    """Raise FormatError unless the joints are one tree, parents first, with no name twice."""
    if not joints or joints[0].parent is not None:
        raise FormatError(f"The joints of {owner!r} must begin with a root, which has no parent.")
    seen = {joints[0].name}
    for index, joint in enumerate(joints[1:], 1):
        if joint.parent is None or not 0 <= joint.parent < index:
            raise FormatError(f"Joint {joint.name!r} of {owner!r} must come after its parent.")
        if joint.name in seen:
            raise FormatError(f"{owner!r} has two joints named {joint.name!r}; rename one.")
        seen.add(joint.name)


def finger(number: int) -> tuple[str, ...]:
    """The joints of the thumb (1) to the little finger (5) from the wrist on, without a side."""
    middle = ("proximal_", "distal_") if number > 1 else ("",)
    joints = ("carpometacarpal", "metacarpophalangeal")
    joints_beyond = (f"carpal_{which}interphalangeal" for which in middle)
    return tuple(f"{joint}_{number}" for joint in (*joints, *joints_beyond))


def _chains_of_one_side() -> list[tuple[str, ...]]:
    chains = [("sacroiliac", *LEG), ("vt1", "sternoclavicular", "acromioclavicular", *ARM)]
    chains += [(HEAD, f"{part}_joint") for part in ("eyeball", "eyelid", "eyebrow")]
    for n in range(1, 6):
        chains.append(("radiocarpal", f"midcarpal_{n if n < 4 else '4_5'}", *finger(n)))
        inner = ("talocalcaneonavicular", f"cuneonavicular_{n}")
        tarsus = inner if n < 4 else ("calcaneocuboid", "transversetarsal")
        middle = ("proximal_", "distal_") if n > 1 else ("",)
        toe = [f"tarsal_{which}interphalangeal_{n}" for which in middle]
        chains.append(
            ("talocrural", *tarsus, f"tarsometatarsal_{n}", f"metatarsophalangeal_{n}", *toe)
        )
    return chains


def _hierarchy() -> dict[str, str]:
    chains = [(ROOT, "sacroiliac"), (ROOT, *BACK, *NECK, HEAD, "temporomandibular")]
    central = {name for chain in chains for name in chain}
    chains += [
        tuple(name if name in central else f"{side}_{name}" for name in chain)
        for side in SIDES
        for chain in _chains_of_one_side()
    ]
    return {child: parent for chain in chains for parent, child in pairwise(chain)}


PARENTS = _hierarchy()  # of every joint of LOA 4 but the root; a parent comes before its children

FINGERS = ("thumb", "index", "middle", "ring", "pinky")
_RENAMED = {
    "ankle": "talocrural",
    "subtalar": "tarsometatarsal_2",
    "midtarsal": TOE,
    "metatarsal": "tarsal_distal_interphalangeal_2",
    "wrist": "radiocarpal",
    **{
        f"{word}{index}": joint
        for number, word in enumerate(FINGERS, 1)
        for index, joint in enumerate(finger(number), int(number == 1))
    },
}  # by H-Anim 2.0
_SPELLINGS = (
    {name: name for name in (ROOT, *PARENTS)}
    | {"humanoidroot": ROOT}
    | {f"{side}_{old}": f"{side}_{new}" for side in SIDES for old, new in _RENAMED.items()}
)


def standard_name(name: str) -> str | None:
    """The H-Anim 2.0 name for one of any version, with or without a prefix such as "hanim_"."""
    words = name.strip().lower().split("_")[-6:]
    endings = ("_".join(words[start:]) for start in range(len(words)))
    return next((_SPELLINGS[ending] for ending in endings if ending in _SPELLINGS), None)


def lineage(name: str) -> list[str]:
    """A joint and those above it in the standard's hierarchy, nearest first."""
    return [name, *lineage(PARENTS[name])] if name in PARENTS else [name]


def contact_heights(joints: Sequence[Joint]) -> list[float]:
    """How high each joint is when what it carries touches the ground.

    Joints that not every skeleton has get minus infinity, so that all are judged alike.
    """
    feet = {f"{side}_{name}" for side in SIDES for name in ("talocrural", TOE)}
    others = {ROOT, HEAD, *(name for limb in (*ARMS, *LEGS) for name in limb)}
    flesh = _FLESH * joints[0].centre[1]
    return [
        joint.centre[1] if joint.name in feet else flesh if joint.name in others else -math.inf
        for joint in joints
    ]


_FLESH = 0.07  # around a joint, as a share of the root's height
_CENTRAL_SEGMENTS = {
    ROOT: "sacrum",
    "sacroiliac": "pelvis",
    "skullbase": "skull",
    "temporomandibular": "jaw",
}
_PAIRED_SEGMENTS = {
    "hip": "thigh",
    "knee": "calf",
    "talocrural": "talus",
    "sternoclavicular": "clavicle",
    "acromioclavicular": "scapula",
    "shoulder": "upperarm",
    "elbow": "forearm",
    "radiocarpal": "carpal",
    "eyeball_joint": "eyeball",
    "eyelid_joint": "eyelid",
    "eyebrow_joint": "eyebrow",
    "talocalcaneonavicular": "navicular",
    "calcaneocuboid": "calcaneus",
    "transversetarsal": "cuboid",
    "midcarpal_1": "trapezium",
    "midcarpal_2": "trapezoid",
    "midcarpal_3": "capitate",
    "midcarpal_4_5": "hamate",
}
_NUMBERED_SEGMENTS = {
    "cuneonavicular": "cuneiform",
    "tarsometatarsal": "metatarsal",
    "metatarsophalangeal": "tarsal_proximal_phalanx",
    "tarsal_proximal_interphalangeal": "tarsal_middle_phalanx",
    "tarsal_distal_interphalangeal": "tarsal_distal_phalanx",
    "tarsal_interphalangeal": "tarsal_distal_phalanx",
    "carpometacarpal": "metacarpal",
    "metacarpophalangeal": "carpal_proximal_phalanx",
    "carpal_proximal_interphalangeal": "carpal_middle_phalanx",
    "carpal_distal_interphalangeal": "carpal_distal_phalanx",
    "carpal_interphalangeal": "carpal_distal_phalanx",
}


def segment_name(joint: str) -> str:
    """The standard name of the segment below a joint; for an unknown joint, a made-up one."""
    if joint[:2] in ("vl", "vt", "vc") and joint[2:].isdigit():
        return joint[1:]
    if joint[:2] in ("l_", "r_") and joint[2:] in _PAIRED_SEGMENTS:
        return joint[:2] + _PAIRED_SEGMENTS[joint[2:]]
    if joint[:2] in ("l_", "r_") and joint[2:-2] in _NUMBERED_SEGMENTS:
        return joint[:2] + _NUMBERED_SEGMENTS[joint[2:-2]] + joint[-2:]
    return _CENTRAL_SEGMENTS.get(joint, f"{joint}_segment")
