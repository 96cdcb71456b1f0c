"""Where the walking motor puts the feet. A planted foot keeps its spot in the city.

Points on the ground are complex numbers: east + i north in the city, and ahead + i left for the
walker, so that turning is a product.
"""

import cmath
import math
from dataclasses import dataclass

import msgspec

from townsfolk.whd_client.animation import Situation
from townsfolk.whd_client.animation.easing import ease
from townsfolk.whd_client.animation.limbs import Foot
from townsfolk.whd_client.plugins.gait import Gait

_LEASH = 0.8  # leg lengths beyond which even a planted foot is dragged along
_SHARPEST_TURN = 0.7  # rad of turning that a step anticipates at the most
_AGILITY = 3.0  # leg lengths a cycle by which a swinging foot can change its aim
_AT_HOME = 0.008  # leg lengths, and tenths of a radian, within which a foot needs no further step


class Print(msgspec.Struct, frozen=True, array_like=True):
    """A footprint in the city."""

    east: float
    north: float
    up: float
    heading: float
    incline: float

    def distance(self, other: "Print") -> float:
        return math.hypot(other.east - self.east, other.north - self.north)

    def towards(self, other: "Print", share: float) -> "Print":
        return Print(
            self.east + share * (other.east - self.east),
            self.north + share * (other.north - self.north),
            self.up + share * (other.up - self.up),
            self.heading + share * math.remainder(other.heading - self.heading, math.tau),
            self.incline + share * (other.incline - self.incline),
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class Stride:
    """What one foot has to go by at one moment."""

    situation: Situation
    gait: Gait
    home: Foot  # its place when standing
    leg_length: float  # m
    length: float  # m that the coming cycle will cover; 0 when standing
    turn: float  # rad that it will turn to the left

    def print_at(self, cycles: float) -> Print:
        """The print of a step that lands in so many cycles, if the walk goes on as it is."""
        where, gait = self.situation, self.gait
        cycles += gait.duty * gait.ahead  # until the body passes over it
        turn = min(max(self.turn * cycles, -_SHARPEST_TURN), _SHARPEST_TURN)
        chord = self.length * cycles * (math.sin(turn / 2) / (turn / 2) if turn else 1)
        left, _, ahead = self.home.position
        spot = cmath.rect(chord, turn / 2) + complex(ahead, left * gait.width) * cmath.rect(1, turn)
        east, north, up = where.position
        offset = spot * cmath.rect(1, where.heading)
        return Print(
            east + offset.real,
            north + offset.imag,
            up + where.slope * spot.real,
            where.heading + turn + self.home.yaw,
            where.incline,
        )


class Step(msgspec.Struct):
    """The state of one foot. Its phase is 0 as its heel strikes."""

    planted: Print  # where it stands, or last stood
    target: Print  # where it will land
    swing: float | None = None  # 0 to 1 while it is in the air
    roll: float = 0.0  # rad, as it last was on the ground

    @classmethod
    def steady(cls, stride: Stride, phase: float) -> "Step":
        """The foot of someone who has long been moving like this."""
        gait = stride.gait
        step = cls(stride.print_at(-phase), stride.print_at(1 - phase))
        if stride.length:
            step.roll = _roll(gait, min(phase / gait.duty, 1))
            step.swing = (phase - gait.duty) / (1 - gait.duty) if phase > gait.duty else None
        return step

    def advance(self, stride: Stride, phase: float, cycles: float) -> None:
        """Move on from `phase` by `cycles`, fewer than one."""
        duty, end = stride.gait.duty, phase + cycles
        if self.swing is None and end > duty:
            self.swing, self.target = 0.0, stride.print_at(1 - end)
            if phase < duty:  # it left the ground within this interval, at the end of its roll
                phase, self.roll = duty, stride.gait.push
        if self.swing is not None:
            share = min((end - phase) / (1 - phase), 1.0)
            self.swing += share * (1 - self.swing)
            # It takes a new aim gradually: just before landing it is too late to change much.
            aim = stride.print_at(1 - end)
            allowed = _AGILITY * stride.leg_length * cycles / (aim.distance(self.target) + 1e-9)
            self.target = self.target.towards(aim, min(3 * share, allowed, 1.0))
            if end >= 1:
                self.planted, self.swing = self.target, None
        if self.swing is None:
            self.roll = _roll(stride.gait, min(end % 1 / duty, 1))

    def at_home(self, stride: Stride) -> bool:
        """Whether it is planted where a step would put it anyway."""
        home, planted = stride.print_at(0), self.planted
        distance = home.distance(planted)
        turn = abs(math.remainder(home.heading - planted.heading, math.tau))
        return self.swing is None and max(distance / stride.leg_length, turn / 10) < _AT_HOME

    def foot(self, stride: Stride) -> Foot:
        """The foot as it is now, in the body's frame."""
        where, gait = stride.situation, stride.gait
        spot, roll, lift, toes = self.planted, self.roll, 0.0, 1.0
        if (swing := self.swing) is not None:
            spot = spot.towards(self.target, ease(swing))
            roll += 0.3 * gait.push * math.sin(math.pi * min(2 * swing, 1)) * (1 - swing) ** 2
            roll += (-gait.strike - self.roll) * ease(swing)
            height = gait.lift * stride.leg_length + 0.25 * abs(self.target.up - self.planted.up)
            lift = height * _arc(swing)
            toes = 1 - ease(2 * swing - 0.4)
        east, north, up = where.position
        offset = complex(spot.east - east, spot.north - north) * cmath.rect(1, -where.heading)
        if swing is None and abs(offset) > (leash := _LEASH * stride.leg_length):
            offset *= leash / abs(offset)
        yaw = math.remainder(spot.heading - where.heading, math.tau)
        return Foot((offset.imag, spot.up - up + lift, offset.real), yaw, roll, spot.incline, toes)


def _roll(gait: Gait, stance: float) -> float:
    """From heel strike (`stance` 0) the foot comes down flat, and later rises to toe off (1)."""
    landing, leaving = max(1 - stance / 0.2, 0), max((stance - 0.45) / 0.55, 0)
    return gait.push * math.pow(leaving, 2.4) - gait.strike * landing**2


def _arc(swing: float) -> float:
    """The height of a swinging foot, 0 to 1: up quickly, highest at 0.4, and down softly."""
    return float(swing**1.2 * (1 - swing) ** 1.8 / (0.4**1.2 * 0.6**1.8))
