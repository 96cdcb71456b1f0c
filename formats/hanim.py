"""The joints of H-Anim 2.0 (ISO/IEC 19774)."""

from collections.abc import Sequence
from dataclasses import dataclass

from townsfolk.formats.values import FormatError, Vector

ROOT = "humanoid_root"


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
