"""Standing at ease: breathing, shifts of weight, and a glance around."""

import math
import zlib

from townsfolk.whd_client.animation import Layer, Mix, Moment, Plugin, limbs

PERIOD = 12.0  # s after which it repeats: three breaths, and the weight once on each leg


class Idle(Plugin):
    """Lies below every other plugin, and shows where none of them moves a joint."""

    name = "idle"
    mix = Mix(priority=0)
    baked = True

    def pose(self, moment: Moment) -> Layer:
        skeleton = moment.skeleton
        own_start = zlib.crc32(moment.situation.name.encode()) / 2**32  # or all would sway as one
        cycle = math.tau * (moment.time / PERIOD + own_start)
        breath = math.sin(3 * cycle)
        lean = math.tanh(2 * math.sin(cycle))  # rests on a leg, then changes over
        glance = math.sin(cycle + 1) ** 3

        layer = Layer(skeleton)
        shift = (0.022 * skeleton.leg_length * lean, 0.0, 0.0)
        limbs.stand_on(layer, limbs.stance(skeleton), shift, (0, 0.02 * lean, 0.025 * lean))
        angles = limbs.trunk(
            skeleton,
            chest=(-0.014 * breath, -0.02 * lean, -0.035 * lean),
            head=(0.012 * breath, 0.2 * glance, 0.015 * lean),
        )
        for side in range(2):
            elbow = 0.2 + 0.015 * breath
            angles |= limbs.arm(skeleton, side, swing=-0.04, elbow=elbow, out=0.008 * breath)
        layer.bend(angles)
        return layer
