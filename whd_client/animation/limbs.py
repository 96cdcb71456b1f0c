"""Fits legs, trunk and arms to any skeleton, for the plugins that keep a person upright."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from townsfolk.formats.values import Floats, Vector
from townsfolk.whd_client.animation import quaternions
from townsfolk.whd_client.animation.plugin import Layer
from townsfolk.whd_client.animation.skeleton import SIDES, Skeleton

LEFTWARD = (1.0, -1.0)  # the sign of x on each of SIDES
TOE_OUT = 0.09  # rad that a foot points outward
_STRAIGHTEST = 0.9995  # of a leg's full length; a knee that locks would snap
_SOFTNESS = 0.002  # leg lengths over which a leg's reach begins to pull the pelvis down
_FINGER_CURL = {
    "metacarpophalangeal": 0.25,
    "carpal_proximal_interphalangeal": 0.4,
    "carpal_distal_interphalangeal": 0.25,
}  # rad in a relaxed hand
_FINGERS = [
    [(f"{side}_{joint}_{n}", curl) for joint, curl in _FINGER_CURL.items() for n in range(2, 6)]
    for side in SIDES
]


class Foot(NamedTuple):
    """Where a foot is wanted, in the body's frame."""

    position: Vector  # of the sole below the ankle, were the foot flat
    yaw: float  # rad to the left
    roll: float = 0.0  # rad: below 0 it rocks back on the heel, above 0 it rises on the ball
    incline: float = 0.0  # rad that the ground under it rises towards the toes
    toes: float = 1.0  # 1 keeps the toes on the ground as the heel rises, 0 in line with the foot


class Carriage(NamedTuple):
    """Where the pelvis is wanted."""

    shift: Vector  # m from rest
    tilt: Vector  # rad forward, to the left, and down on the right

    def towards(self, other: "Carriage", share: float) -> "Carriage":
        return Carriage(*((1 - share) * np.array(self) + share * np.array(other)).tolist())


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Legs:
    """The measures of a pair of legs at rest. Arrays have a row for each of SIDES."""

    hips: Floats  # from the root
    thighs: Floats  # from hip to knee
    shanks: Floats  # from knee to ankle
    ankles: Floats
    heels: Floats  # from the sole below the ankle
    balls: Floats  # likewise
    reach: Floats  # (2,) m from hip to ankle at the most
    toe_joints: tuple[tuple[str, ...], ...]


_measured: WeakKeyDictionary[Skeleton, Legs | None] = WeakKeyDictionary()


def legs_of(skeleton: Skeleton) -> Legs | None:
    """Its legs, or None if it lacks a hip, knee or ankle."""
    if skeleton not in _measured:
        _measured[skeleton] = _measure(skeleton)
    return _measured[skeleton]


def _measure(skeleton: Skeleton) -> Legs | None:
    def centres(joint: str) -> Floats:
        return skeleton.centres[[skeleton.index[f"{side}_{joint}"] for side in SIDES]]

    try:
        hips, knees, ankles = centres("hip"), centres("knee"), centres("talocrural")
    except KeyError:
        return None
    thighs, shanks = knees - hips, ankles - knees
    try:
        balls = centres("metatarsophalangeal_2") - ankles * (1, 0, 1)
    except KeyError:
        balls = np.tile([0, 0, 0.14 * skeleton.leg_length], (2, 1))
    in_plane = np.hypot(*thighs.T[1:]) + np.hypot(*shanks.T[1:])  # the knee bends only about x
    return Legs(
        hips=hips - skeleton.centres[0],
        thighs=thighs,
        shanks=shanks,
        ankles=ankles,
        heels=np.tile([0, 0, -0.055 * skeleton.leg_length], (2, 1)),
        balls=balls,
        reach=_STRAIGHTEST * np.hypot(in_plane, (thighs + shanks)[:, 0]),
        toe_joints=tuple(
            tuple(name for name in skeleton.names if name.startswith(f"{side}_metatarsophalangeal"))
            for side in SIDES
        ),
    )


def stance(skeleton: Skeleton, incline: float = 0.0) -> list[Foot]:
    """The feet of someone who stands."""
    legs = legs_of(skeleton)
    spots = legs.ankles.tolist() if legs else [(0.0, 0.0, 0.0)] * 2
    return [
        Foot((x, 0.0, z), sign * TOE_OUT, incline=incline)
        for (x, _, z), sign in zip(spots, LEFTWARD, strict=True)
    ]


def stand_on(layer: Layer, feet: Sequence[Foot], carriage: Carriage) -> None:
    """Shift and tilt the pelvis, lower it until both feet can be reached, and bend the legs."""
    skeleton, (shift, tilt) = layer.skeleton, carriage
    turns = quaternions.from_angles(
        [tilt]
        + [(-foot.incline, foot.yaw, 0) for foot in feet]
        + [(foot.roll, 0, 0) for foot in feet]
        + [(-max(foot.roll, 0) * foot.toes, 0, 0) for foot in feet]
        + [(0, 0.7 * foot.yaw - tilt[1], 0) for foot in feet]
    )
    pelvis, flat, rolled, toes, swivel = turns[0], *turns[1:].reshape(4, 2, 4)
    layer.turn(skeleton.names[0], pelvis)
    layer.shift[:] = shift
    if (legs := legs_of(skeleton)) is None:
        return
    pivots = np.where([[foot.roll > 0] for foot in feet], legs.balls, legs.heels)
    raised = pivots + quaternions.rotate(rolled, legs.ankles * (0, 1, 0) - pivots)
    ankles = np.array([foot.position for foot in feet]) + quaternions.rotate(flat, raised)
    spans = ankles - (skeleton.centres[0] + shift + quaternions.rotate(pelvis, legs.hips))
    drop = _drop(spans, legs.reach, _SOFTNESS * skeleton.leg_length)
    layer.shift[1] -= drop
    spans[:, 1] += drop
    hips, knees = reach_ankles(legs, quaternions.rotate(quaternions.inverse(pelvis), spans), swivel)
    shanks = quaternions.multiply(pelvis, hips, knees)
    soles = quaternions.multiply(quaternions.inverse(shanks), flat, rolled)
    for index, side in enumerate(SIDES):
        layer.turn(f"{side}_hip", hips[index])
        layer.turn(f"{side}_knee", knees[index])
        layer.turn(f"{side}_talocrural", soles[index])
        for joint in legs.toe_joints[index]:
            layer.turn(joint, toes[index])


def _drop(spans: Floats, reach: Floats, softness: float) -> float:
    """How far the hips must sink: a smooth maximum of 0 and what each leg needs."""
    drop = 0.0
    for (x, y, z), length in zip(spans.tolist(), reach.tolist(), strict=True):
        need = -y - math.sqrt(max(length**2 - x * x - z * z, (0.5 * length) ** 2))
        overlap = max(1 - abs(need - drop) / (4 * softness), 0.0)
        drop = max(drop, need) + softness * overlap**2
    return drop


def reach_ankles(legs: Legs, spans: Floats, swivel: Floats) -> tuple[Floats, Floats]:
    """Two-bone inverse kinematics: the law of cosines bends the knee, then the hip aims the leg."""
    knees = np.zeros((2, 4))
    for side in range(2):
        thigh_x, thigh_y, thigh_z = legs.thighs[side].tolist()
        shank_x, shank_y, shank_z = legs.shanks[side].tolist()
        thigh, shank = math.hypot(thigh_y, thigh_z), math.hypot(shank_y, shank_z)
        span_squared = float(spans[side] @ spans[side]) - (thigh_x + shank_x) ** 2
        cosine = (span_squared - thigh**2 - shank**2) / (2 * thigh * shank)
        at_rest = math.atan2(thigh_z, -thigh_y) - math.atan2(shank_z, -shank_y)
        bend = math.acos(min(max(cosine, -0.9), 1.0)) - at_rest
        knees[side, 0], knees[side, 3] = math.sin(bend / 2), math.cos(bend / 2)
    hanging = quaternions.rotate(swivel, legs.thighs + quaternions.rotate(knees, legs.shanks))
    return quaternions.multiply(quaternions.between(hanging, spans), swivel), knees


def trunk(skeleton: Skeleton, chest: Vector, head: Vector) -> dict[str, Vector]:
    """Angles that turn the chest on the pelvis, spread along the spine, and the head on it."""
    share = 1 / max(len(skeleton.spine), 1)
    each = (share * chest[0], share * chest[1], share * chest[2])
    return dict.fromkeys(skeleton.spine, each) | {"skullbase": head}


def arm(
    skeleton: Skeleton, side: int, *, swing: float, elbow: float, out: float = 0.0, grip: float = 1
) -> dict[str, Vector]:
    """Angles of an arm swung forward, bent, and held out (rad); a `grip` of 3 is a loose fist."""
    prefix, sign = SIDES[side], LEFTWARD[side]
    shoulder, wrist = (skeleton.index.get(f"{prefix}_{j}") for j in ("shoulder", "radiocarpal"))
    if shoulder is not None and wrist is not None:  # bodies are made with arms at various angles
        x, y, _ = (skeleton.centres[wrist] - skeleton.centres[shoulder]).tolist()
        at_rest = math.atan2(sign * x, -y)
        out += min(max(at_rest, 0.1), 0.2) - at_rest
    angles: dict[str, Vector] = {
        f"{prefix}_shoulder": (-swing, 0, sign * out),
        f"{prefix}_elbow": (-elbow, -sign * 0.2 * elbow, 0),
    }
    return angles | {joint: (0.0, 0.0, -sign * grip * curl) for joint, curl in _FINGERS[side]}
