"""One step of everybody's movement, on arrays."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from townsfolk.whd_client.plugins.walking import cycle_length

ACCELERATION = 1.6  # m/s², 1 to 2.5; also for braking at the goal
TURNING_RATE = 4.0  # rad/s
CREEP = 0.2  # m/s; braking never goes below this, so that the goal is reached

STATE = np.dtype(
    [
        ("id", "u4"),
        ("level", "i4"),
        ("at", "f8", 3),
        ("heading", "f8"),  # rad anticlockwise from east
        ("speed", "f8"),  # m/s
        ("phase", "f8"),  # of the gait cycle, 0 to 1
        ("free_speed", "f8"),  # m/s when nothing is in the way
        ("pace", "f8"),  # m/s wanted on this walk
        ("leg_length", "f8"),  # m
        ("walking", "?"),
        ("target", "f8", 3),  # the next point of the way
        ("to_go", "f8"),  # m to the way's end
        ("walked", "f8"),  # m in all
    ]
)


def step(state: NDArray[np.void], dt: float, pass_target: Callable[[int, float], None]) -> None:
    """Move everybody towards their target.

    Those who would reach it are left to `pass_target`, with their row and the metres to move.
    """
    walking = state["walking"]
    gap = state["target"] - state["at"]
    distance = np.sqrt(np.einsum("ij,ij->i", gap, gap))

    bearing = np.arctan2(gap[:, 1], gap[:, 0])
    askew = (bearing - state["heading"] + math.pi) % math.tau - math.pi
    askew *= walking & (distance > 1e-6)
    turn = np.minimum(np.maximum(askew, -TURNING_RATE * dt), TURNING_RATE * dt)
    state["heading"] = (state["heading"] + turn + math.pi) % math.tau - math.pi

    # Nobody speeds up while facing away, so someone who stands turns round before setting off.
    push = ACCELERATION * dt * np.maximum(np.cos(askew - turn), 0)
    braking = np.sqrt(CREEP**2 + ACCELERATION * np.maximum(state["to_go"], 0))
    allowed = np.maximum(state["pace"], state["speed"] - 2 * ACCELERATION * dt)
    speed = np.minimum(state["speed"] + push, np.minimum(allowed, braking)) * walking
    metres = speed * dt
    state["speed"] = speed
    state["phase"] = (state["phase"] + metres / cycle_length(speed, state["leg_length"])) % 1
    state["to_go"] -= metres
    state["walked"] += metres

    short = metres < distance
    state["at"] += gap * (short * metres / np.maximum(distance, 1e-12))[:, None]
    for row in np.flatnonzero(walking & ~short).tolist():
        pass_target(row, float(metres[row]))
