"""Live motion capture without its sockets: packets go in, and the latest pose comes out."""

import logging
import struct
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from pythonosc.osc_message import OscMessage, ParseError
from scipy.spatial.transform import Rotation

from townsfolk.formats import hanim
from townsfolk.formats.files import Files
from townsfolk.formats.hanim import Joint
from townsfolk.formats.motions.bvh import Hierarchy
from townsfolk.formats.motions.lines import Line, lines_of
from townsfolk.formats.rigs import vrm
from townsfolk.formats.rigs.figure import chained
from townsfolk.formats.rigs.mapping import JointMap
from townsfolk.formats.rigs.performer import Performer, fit_performer
from townsfolk.formats.rigs.rig import Rig, Take
from townsfolk.formats.text import decoded
from townsfolk.formats.values import Floats, FormatError

_log = logging.getLogger(__name__)
_LONGEST_HIERARCHY = 20_000  # lines
_BONE = b"/VMC/Ext/Bone/Pos\0\0\0,sfffffff\0"
_BUNDLE = b"#bundle\0"
_MIRROR = np.array([-1.0, 1.0, 1.0])  # Unity's x points to the right, and H-Anim's to the left
_FARTHEST = 1e3  # m

# From each joint's parent, for the left half of somebody in a T pose. Others lie on their parents.
_T_POSE = {
    "vl5": (0, 0.1, 0),
    "vt12": (0, 0.12, 0),
    "vt6": (0, 0.12, 0),
    "vc7": (0, 0.16, 0),
    hanim.HEAD: (0, 0.1, 0),
    "sternoclavicular": (0.03, 0.12, 0),
    "shoulder": (0.14, 0, 0),
    "elbow": (0.28, 0, 0),
    "radiocarpal": (0.25, 0, 0),
    "hip": (0.09, -0.04, 0),
    "knee": (0, -0.42, 0),
    "talocrural": (0, -0.4, 0),
    hanim.TOE: (0, -0.06, 0.12),
}


class Frame(NamedTuple):
    """One pose, with the meaning of a clip's."""

    performer: tuple[Joint, ...]
    joints: tuple[str, ...]
    rotations: Floats
    shift: Floats


# Many more frames may arrive than are shown, so a frame is worked out only when it is called for.
Latest = Callable[[], Frame]


class BvhStream:
    """The text of a BVH file, as it is being written. A new HIERARCHY may come at any time."""

    def __init__(self, hierarchy: str = "", joint_map: JointMap | None = None) -> None:
        """`hierarchy` is for senders that give frames alone. A faulty one raises FormatError."""
        self._joint_map = joint_map or {}
        self._hierarchy = _hierarchy(lines_of(hierarchy, "hierarchy")) if hierarchy else None
        self._heading: list[Line] = []
        self._fitted: tuple[Performer, tuple[Joint, ...], Floats] | None = None

    def feed(self, lines: bytes) -> Latest | None:
        """Take in whole lines. Gives the last frame among them."""
        latest = None
        for line in lines_of(decoded(lines), "the stream"):
            try:
                latest = self._read(line) or latest
            except FormatError as error:
                _log.info("%s", error)
        return latest

    def _read(self, line: Line) -> Latest | None:
        word = line.text.split(maxsplit=1)[0].upper()
        if word == "HIERARCHY":
            self._heading = [line]
        elif self._heading and word == "MOTION":
            heading, self._heading = self._heading, []
            self._hierarchy, self._fitted = _hierarchy(iter(heading)), None
        elif word[0] in "+-.0123456789":
            return self._frame(line)
        elif 0 < len(self._heading) < _LONGEST_HIERARCHY:
            self._heading.append(line._replace(position=len(self._heading) + 1))
        return None

    def _frame(self, line: Line) -> Latest:
        hierarchy, values = self._hierarchy, line.numbers()[None]
        if hierarchy is None or values.size != hierarchy.width:
            raise FormatError(f"A frame of {values.size} numbers fits no HIERARCHY that was sent.")
        if self._fitted is None:
            self._hierarchy = None  # if it is no humanoid, it is not tried again for every frame
            rig, take = hierarchy.motion(values, 1)
            performer = hierarchy.performer(rig, take, Files(), self._joint_map)
            self._hierarchy = hierarchy
            self._fitted = performer, performer.joints, performer.view(take, Files())
        return cache(partial(_bvh_frame, hierarchy, values, *self._fitted))


def _hierarchy(lines: Iterator[Line]) -> Hierarchy:
    return Hierarchy(lines, "the stream")


def _bvh_frame(
    hierarchy: Hierarchy,
    values: Floats,
    performer: Performer,
    joints: tuple[Joint, ...],
    view: Floats,
) -> Frame:
    rotations, shifts = performer.frames(hierarchy.motion(values, 1)[1], view)
    return Frame(joints, performer.arrangement.rig.names, rotations[0], shifts[0])


class VmcStream:
    """The bones of the Virtual Motion Capture protocol. Each stays as it was last sent."""

    def __init__(self) -> None:
        self._bones: dict[str, Floats] = {}

    def feed(self, packet: bytes) -> Latest | None:
        """Take in one OSC packet. Gives the pose, if it held a bone."""
        bones = dict(bone for message in _messages(packet) if (bone := _bone(message)))
        self._bones = self._bones | bones
        return cache(partial(_vmc_frame, self._bones)) if bones else None


def _messages(packet: bytes) -> Iterator[bytes]:
    """Bundles are opened here, because python-osc never returns from a negative size."""
    waiting = [packet]
    for element in waiting:
        if not element.startswith(_BUNDLE):
            yield element
            continue
        at = len(_BUNDLE) + 8  # after its time
        while at + 4 <= len(element):
            (size,) = struct.unpack_from(">I", element, at)
            waiting.append(element[at + 4 : (at := at + 4 + size)])


def _bone(message: bytes) -> tuple[str, Floats] | None:
    """Its joint, with the position and the quaternion within its parent."""
    if not message.startswith(_BONE):
        return None
    with suppress(ParseError, ValueError):
        name, *numbers = OscMessage(message).params
        values = np.array(numbers) * (*_MIRROR, *-_MIRROR, 1)
        sound = np.abs(values).max() < _FARTHEST and 0.5 < np.linalg.norm(values[3:]) < 2
        if sound and name.lower() in vrm.VRM_0:
            return vrm.VRM_0[name.lower()], values
    return None


@cache
def _vmc_performer() -> tuple[Rig, Floats, Performer, tuple[Joint, ...]]:
    """The rig that VMC's rotations are meant for, and its bones."""
    names = [name for name in (hanim.ROOT, *hanim.PARENTS) if name in vrm.VRM_0.values()]
    above = [[names.index(n) for n in hanim.lineage(name) if n in names] for name in names]
    bones = np.array(
        [_T_POSE.get(n.removeprefix("l_").removeprefix("r_"), (0, 0, 0)) for n in names]
    )
    bones[[name.startswith("r_") for name in names]] *= _MIRROR
    rig = Rig(
        names=tuple(names),
        parents=(None, *(joints[1] for joints in above[1:])),
        positions=np.array([bones[joints].sum(axis=0) for joints in above]),
    )
    at_rest = np.tile(np.eye(3), (1, len(names), 1, 1))
    take = Take(name="", fps=1, turns=at_rest, positions=rig.positions[None])
    performer = fit_performer(rig, {name: n for n, name in enumerate(names)}, take, Files())
    return rig, bones, performer, performer.joints


def _vmc_frame(sent: dict[str, Floats]) -> Frame:
    rig, bones, performer, joints = _vmc_performer()
    values = np.array([sent.get(name, (0, 0, 0, 0, 0, 0, 1)) for name in rig.names], np.float64)
    own = np.tile(np.eye(4), (len(bones), 1, 1))
    own[:, :3, :3], own[:, :3, 3] = Rotation.from_quat(values[:, 3:]).as_matrix(), bones
    own[0, :3, 3] = values[0, :3]
    whole = chained(rig.parents, own)[None]
    take = Take(name="", fps=1, turns=whole[..., :3, :3], positions=whole[..., :3, 3])
    rotations, shifts = performer.frames(take, np.eye(3))
    moved = [index for index, joint in enumerate(joints) if joint.name in sent]
    return Frame(
        joints, tuple(joints[index].name for index in moved), rotations[0, moved], shifts[0]
    )
