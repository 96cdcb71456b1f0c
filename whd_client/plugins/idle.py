"""Standing at ease: breathing, shifts of weight, and a glance around."""

import math
import zlib

from townsfolk.whd_client.animation import Layer, Mix, Moment, Plugin, limbs

PERIOD = 12.0  # s after which it repeats: three breaths, and the weight once on each leg


class Idle(Plugin):
    """Lies below every other plugin, and shows where none of them moves a joint."""

    name = "idle"
    mix = Mix(priority=0)
    same_joints = True
    baked = True

    def pose(self, moment: Moment) -> Layer:
        skeleton = moment.skeleton
        cycle = _cycle(moment)
        breath, lean, glance = math.sin(3 * cycle), _lean(cycle), math.sin(cycle + 1) ** 3

        layer = Layer(skeleton)
        limbs.stand_on(layer, limbs.stance(skeleton, moment.situation.incline), carriage(moment))
        angles = limbs.trunk(
            skeleton,
            chest=(-0.014 * breath, -0.02 * lean, -0.025 * lean),
            head=(0.012 * breath, 0.2 * glance, 0.015 * lean),
        )
        for side in range(2):
            elbow = 0.2 + 0.015 * breath
            angles |= limbs.arm(skeleton, side, swing=-0.04, elbow=elbow, out=0.008 * breath)
        layer.bend(angles)
        return layer


def carriage(moment: Moment) -> limbs.Carriage:
    """Where the pelvis of someone who stands is. A walk sets out from here."""
    lean = _lean(_cycle(moment))
    shift = (0.022 * moment.skeleton.leg_length * lean, 0, 0)
    return limbs.Carriage(shift, (0, 0.02 * lean, 0.012 * lean))


def _cycle(moment: Moment) -> float:
    own_start = zlib.crc32(moment.situation.name.encode()) / 2**32  # or all would sway as one
    return math.tau * (moment.time / PERIOD + own_start)


def _lean(cycle: float) -> float:
    """Rests on the left leg (1), then changes over to the right (-1)."""
    return math.tanh(2 * math.sin(cycle))
