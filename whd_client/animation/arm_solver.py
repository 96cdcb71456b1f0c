"""Inverse kinematics of one arm, within the ranges of its joints and clear of trunk and head.

All of it is for a left arm, in the chest's frame from the shoulder: x out, y up and z ahead.

The law of cosines bends the elbow, which leaves it free to swivel on a circle. It takes the place
on that circle that is nearest to a comfortable one while it keeps the shoulder in range and the arm
out of the body. If no place does, the arm gives way towards the side until it is clear.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from townsfolk.formats.values import Floats
from townsfolk.whd_client.animation import quaternions, ranges
from townsfolk.whd_client.animation.anatomy import DOWN, LEVELS, Arm

MOVEMENTS = (
    "shoulder forward",
    "shoulder out",
    "shoulder turned out",
    "elbow bent",
    "forearm turned palm up",
    "wrist to the little finger",
    "wrist back",
)  # the order of an arm's angles
EASY_SWIVEL = 0.45  # rad that a relaxed elbow is held out from below the arm

_LEAST, _MOST = ranges.limits(*MOVEMENTS)
_SWIVELS = np.linspace(-0.9, 2.1, 61)  # rad
_AHEAD = quaternions.normalised(np.array([0.25, 0.0, 1.0]))  # the middle of where a hand can go
_ASIDE = np.radians([25, 70, 40, 15, 0, 0, 0])  # an arm that is clear of any body
_GIVING = np.linspace(0, 1, 41)[:, None]  # shares of the way to _ASIDE
_SOFT = 0.02  # share of its length over which an arm comes straight; a locking elbow would snap
_FLESH = 0.045  # arm lengths that its bones keep from the trunk's skin
_ROUNDS = 4  # of moving the wrist to make up for a hand that cannot turn as asked
# The points that are kept clear, as shares of the upper arm, the forearm and the hand.
_PROBES = np.array(
    [(0.7, 0, 0), (1, 0, 0), (1, 0.25, 0), (1, 0.5, 0), (1, 0.75, 0), (1, 1, 0), (1, 1, 0.5)]
)
_PADDED = np.array([0.5, 1, 1, 1, 0.7, 0.4, 0.25])  # shares of _FLESH; a hand is thin


class Goal(NamedTuple):
    """What is wanted of a hand."""

    place: Floats  # of the middle of the palm
    palm: Floats  # the way it faces; made square to the fingers
    fingers: Floats  # the way they would point if straight
    swivel: float = EASY_SWIVEL  # rad that the elbow would like to be lifted outward


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Bulk:
    """What an arm must keep out of: a trunk of oval sections, and an oval head."""

    hips: Floats
    shoulders: Floats
    girths: Floats  # as in `Anatomy`
    skull: Floats
    skull_radii: Floats

    def clearance(self, points: Floats, padding: Floats | float = 0.0) -> Floats:
        """For (..., 3) points: 0 on the skin, -1 at the core, and above 0 outside."""
        axis, offsets = self.shoulders - self.hips, points - self.hips
        levels = offsets @ axis / (axis @ axis)
        up = quaternions.normalised(axis)
        across = offsets - levels[..., None] * axis
        ahead = across @ quaternions.normalised(np.array([0, -up[2], up[1]]))
        width, depth, middle = (np.interp(levels, LEVELS, each) for each in self.girths)
        beyond = np.maximum(abs(levels - 0.35) - 0.6, 0) / 0.2  # rounds off both ends
        trunk = (across[..., 0] / (width + padding)) ** 2 + beyond**2
        trunk += ((ahead - middle) / (depth + padding)) ** 2
        head = np.square((points - self.skull) / (0.9 * self.skull_radii)).sum(axis=-1)
        return np.asarray(np.sqrt(np.minimum(trunk, head)) - 1)


def solve(arm: Arm, goal: Goal, bulk: Bulk) -> Floats:
    """The angles, as in MOVEMENTS, that bring the hand as near to its goal as they can."""
    hand = _hand_axes(goal)
    wrist = goal.place - arm.palm @ hand
    swivel = _best_swivel(arm, wrist, goal.swivel, bulk)
    for _ in range(_ROUNDS):
        angles = np.clip(_place_wrist(arm, wrist, np.array([swivel]))[0], _LEAST, _MOST)
        wanted = _turn_hand(angles, hand)
        angles[4:] = np.clip(wanted, _LEAST[4:], _MOST[4:])
        if (angles[4:] == wanted).all():
            break
        wrist = goal.place - quaternions.rotate(bones(angles)[2], arm.palm)
    return _give_way(arm, angles, bulk)


def bones(angles: Floats) -> Floats:
    """(3, ..., 4): how (..., 7) angles turn the upper arm, forearm and hand from hanging."""
    forward, out, twist, bent, roll, sideways, back = np.moveaxis(angles, -1, 0)
    turns = np.zeros((4, *forward.shape, 3))
    turns[0, ..., 1], turns[1, ..., 0] = twist, -bent
    # Half of the roll is left to the wrist, so that the skin is wrung at neither end.
    turns[2, ..., 1] = roll / 2
    turns[3] = np.stack([sideways, roll / 2, back], axis=-1)
    twisted, hinged, rolled, flexed = quaternions.from_angles(turns)
    upper = quaternions.multiply(_swing(forward, out), twisted)
    fore = quaternions.multiply(upper, hinged, rolled)
    return np.array([upper, fore, quaternions.multiply(fore, flexed)])


def _swing(forward: Floats, out: Floats) -> Floats:
    half = np.hypot(forward, out) / 2
    scale = np.sinc(half / math.pi) / 2
    return np.stack([-scale * forward, 0 * half, scale * out, np.cos(half)], axis=-1)


def _hand_axes(goal: Goal) -> Floats:
    """Rows: the back of the hand, the way to the wrist, and the thumb's side."""
    up = -_direction(goal.fingers, DOWN)
    anyhow = np.cross(up, np.eye(3)[abs(up).argmin()])
    back = _direction((goal.palm @ up) * up - goal.palm, anyhow)
    return np.array([back, up, np.cross(back, up)])


def _direction(vector: Floats, otherwise: Floats) -> Floats:
    return quaternions.normalised(vector if vector @ vector > 1e-12 else otherwise)


def _place_wrist(arm: Arm, wrist: Floats, swivels: Floats) -> Floats:
    """(swivels, 7) angles, in range or not, with a straight hand."""
    upper, fore, way = arm.upper, arm.fore, _direction(wrist, _AHEAD)
    span, soft = math.hypot(*wrist), _SOFT * arm.length
    if (over := span - arm.length + soft) > 0:
        span = arm.length - soft * math.exp(-over / soft)
    cosine = (span**2 - upper**2 - fore**2) / (2 * upper * fore)
    bent = min(math.acos(min(max(cosine, -1), 1)), _MOST[3])
    off_line = math.atan2(fore * math.sin(bent), upper + fore * math.cos(bent))

    poles = np.array([DOWN, np.cross(_AHEAD, DOWN)])
    poles = quaternions.rotate(quaternions.between(_AHEAD, way), poles)
    elbows = np.stack([np.cos(swivels), np.sin(swivels)], axis=-1) @ poles
    x, y, z = (math.cos(off_line) * way + math.sin(off_line) * elbows).T
    creases = math.sin(off_line) * way - math.cos(off_line) * elbows
    raised = np.arccos(np.clip(-y, -1, 1)) / np.maximum(np.hypot(x, z), 1e-9)
    angles = np.zeros((len(swivels), len(MOVEMENTS)))
    angles[:, 0], angles[:, 1], angles[:, 3] = raised * z, raised * x, bent
    creases = quaternions.rotate(quaternions.inverse(_swing(angles[:, 0], angles[:, 1])), creases)
    angles[:, 2] = np.arctan2(creases[:, 0], creases[:, 2])
    return angles


def _best_swivel(arm: Arm, wrist: Floats, liked: float, bulk: Bulk) -> float:
    """A mean in which the cheapest count most. The very cheapest would jump from frame to frame."""
    angles = _place_wrist(arm, wrist, _SWIVELS)
    strain = np.square(angles - np.clip(angles, _LEAST + 0.06, _MOST - 0.06))[:, :3].sum(axis=1)
    sunk = np.square(np.minimum(_clearances(arm, angles, bulk)[:, :5] - 0.08, 0)).sum(axis=1)
    costs = np.square(_SWIVELS - liked) + 60 * strain + 150 * sunk
    shares = np.exp((costs.min() - costs) / 0.04)
    return float(shares @ _SWIVELS / shares.sum())


def _turn_hand(angles: Floats, hand: Floats) -> Floats:
    """The last three angles that give the hand these axes, while they are still 0 in `angles`."""
    back, up, thumb = quaternions.rotate(quaternions.inverse(bones(angles)[1]), hand).tolist()
    sideways = -math.asin(min(max(thumb[1], -1), 1))
    return np.array([math.atan2(thumb[0], thumb[2]), sideways, math.atan2(back[1], up[1])])


def _clearances(arm: Arm, angles: Floats, bulk: Bulk) -> Floats:
    """(N, probes) for (N, 7) angles."""
    lengths = np.array([arm.upper, arm.fore, arm.hand])[:, None, None]
    spans = lengths * quaternions.rotate(bones(angles), DOWN)
    return bulk.clearance(_PROBES @ spans.swapaxes(0, 1), _FLESH * arm.length * _PADDED)


def _give_way(arm: Arm, angles: Floats, bulk: Bulk) -> Floats:
    if _clearances(arm, angles[None], bulk).min() >= 0:
        return angles
    tries = angles + _GIVING * (_ASIDE - angles)
    room = _clearances(arm, tries, bulk).min(axis=1)
    if (first := int(np.argmax(room >= 0))) == 0:
        return np.asarray(tries[room.argmax()])
    share = room[first] / (room[first] - room[first - 1])
    return np.asarray(tries[first] + share * (tries[first - 1] - tries[first]))
