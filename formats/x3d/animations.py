"""Samples what moves a humanoid: TimeSensors routed through interpolators, and HAnimMotions."""

import re
from collections import defaultdict
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from townsfolk.formats import hanim
from townsfolk.formats.motions.bvh import apply_channels
from townsfolk.formats.rigs import keys
from townsfolk.formats.rigs.figure import Animation, take_of
from townsfolk.formats.rigs.rig import Take, check_size
from townsfolk.formats.values import Floats
from townsfolk.formats.x3d.document import Document
from townsfolk.formats.x3d.nodes import Node, Route
from townsfolk.formats.x3d.skeleton import Joints, name_of

_INTERPOLATORS = {
    "rotation": "OrientationInterpolator",
    "translation": "PositionInterpolator",
    "weight": "ScalarInterpolator",
}
_CHANNELS = re.compile(r"\d+((?:[\s,]+[XYZ](?:position|rotation))*)", re.IGNORECASE)


class _Track(NamedTuple):
    target: Node
    field: str
    keys: Floats  # shares of the cycle
    values: Floats


class Animations:
    def __init__(self, document: Document, joints: Joints) -> None:
        self._document = document
        self._joints = joints

    def all(self) -> tuple[Animation, ...]:
        routes_from: dict[Node, list[Route]] = defaultdict(list)
        for route in self._document.routes:
            routes_from[route.source].append(route)
        found = []
        for timer in [node for node in routes_from if node.type == "TimeSensor"]:
            driven = [route.target for route in routes_from[timer] if route.output == "fraction"]
            routes = [r for node in (timer, *driven) for r in routes_from[node] if self._moves(r)]
            name = timer.string("description") or re.sub(
                "(?<=.)_?(time(r|_?sensor)?|clock)$", "", timer.name, flags=re.IGNORECASE
            )
            found += [Animation(name, partial(self._timed, name, timer, routes))] if routes else []
        for motion in self._joints.humanoid.nodes("motions"):
            name = name_of(motion) or "motion"
            found.append(Animation(name, partial(self._captured, name, motion)))
        return tuple(found)

    def _moves(self, route: Route) -> bool:
        if route.input == "weight" and route.target.type == "HAnimDisplacer":
            return route.source.type == "ScalarInterpolator" or route.output == "fraction"
        kind = _INTERPOLATORS.get(route.input)
        return route.target in self._joints.index and route.source.type == kind

    def _timed(self, name: str, timer: Node, routes: list[Route]) -> Take:
        tracks = [track for route in routes if len((track := _track(route)).keys)]
        seconds = max(timer.number("cycleInterval", 1), 1e-3)
        every_key = np.concatenate([(0, 1), *(track.keys.clip(0, 1) for track in tracks)])
        times, fps = keys.even_times(timer.where, every_key * seconds, len(self._joints.index))
        turns, shifts, displacements = {}, {}, {}
        for target, field, shares, values in tracks:
            if field == "rotation":
                quaternions = keys.spherical(shares, values, times / seconds)
                turns[target] = Rotation.from_quat(quaternions).as_matrix()
            elif field == "translation":
                shifts[target] = keys.linear(shares, values, times / seconds)
            else:
                displacements[name_of(target)] = keys.linear(shares, values, times / seconds)[:, 0]
        posed = self._posed(len(times), turns, shifts)
        return take_of(name, fps, posed, self._joints.rest, displacements)

    def _captured(self, name: str, motion: Node) -> Take:
        """An HAnimMotion is the frames of a BVH file, for joints that it lists by name."""
        names = " ".join(motion.strings("joints")).replace(",", " ").split()
        groups = _CHANNELS.findall(" ".join(motion.strings("channels")))
        channels = [group.replace(",", " ").split() for group in groups]
        if len(names) != len(channels) or not any(channels):
            raise motion.error(f"it has {len(names)} joints, but channels for {len(channels)}.")
        values = motion.rows("values", sum(map(len, channels)))
        if not len(values):
            raise motion.error("it has no values.")
        check_size(motion.where, len(self._joints.index), len(values))
        nodes = {_key(name_of(node)): node for node in self._joints.index}
        turns, shifts, columns = {}, dict[Node, Floats](), iter(values.T)
        for joint, own in zip(names, channels, strict=True):
            turn, shift = apply_channels(own, columns, np.zeros((len(values), 3)))
            if node := nodes.get(_key(joint)):
                turns[node] = turn
                shifts |= {node: shift} if shift.any() else {}
        fps = 1 / max(motion.number("frameDuration", 0.1), 1e-4)
        return take_of(name, fps, self._posed(len(values), turns, shifts), self._joints.rest, {})

    def _posed(self, frames: int, turns: dict[Node, Floats], shifts: dict[Node, Floats]) -> Floats:
        """The joints' frames when these replace their rotations and translations."""
        own = np.empty((frames, len(self._joints.index), 4, 4))
        for node, joint in self._joints.index.items():
            own[:, joint] = matrix = node.matrix()
            linear, centre = matrix[:3, :3], self._joints.centres[joint]
            if node in turns:
                linear = turns[node] @ node.rotations("rotation").as_matrix()[0].T @ linear
            shift = shifts.get(node, node.vector("translation", 0, 0, 0))
            own[:, joint, :3, :3], own[:, joint, :3, 3] = linear, shift + centre - linear @ centre
        return self._joints.posed(own)


def _key(name: str) -> str:
    return hanim.standard_name(name) or name


def _track(route: Route) -> _Track:
    source = route.source
    if source.type == "TimeSensor":
        return _Track(route.target, route.input, np.array([0.0, 1.0]), np.array([[0.0], [1.0]]))
    if route.input == "rotation":
        values = source.rotations("keyValue").as_quat()
    else:
        values = source.rows("keyValue", 3 if route.input == "translation" else 1)
    shares = np.maximum.accumulate(source.numbers("key")[: len(values)])
    return _Track(route.target, route.input, shares, values)
