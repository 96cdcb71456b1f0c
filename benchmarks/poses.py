"""How fast bodies are blended and posed. Run it as `python benchmarks/poses.py [--json]`."""

import argparse
import json
import time
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from townsfolk.formats.values import Floats
from townsfolk.scenes.bodies import make_body
from townsfolk.whd_client.animation import Situation, Skeleton, pose_all, quaternions
from townsfolk.whd_client.animation.blend import blend
from townsfolk.whd_client.plugins.catalogue import usual_hac

BODIES, LAYERS, JOINTS = 1000, 3, 94
WALKERS = 100


def numpy_blend(
    rotations: Floats, shifts: Floats, weights: Floats, closes: NDArray[np.bool_]
) -> tuple[Floats, Floats]:
    """The kernel's result for (bodies, layers, ...) arrays, when all bodies' ranks are alike."""

    def dot(first: Floats, second: Floats) -> Floats:
        return np.einsum("bjq,bjq->bj", first, second)

    def towards(base: Floats, other: Floats, share: Floats) -> Floats:
        return np.copysign(share, dot(base, other))[..., None] * other

    def length(values: Floats) -> Floats:
        return np.sqrt(np.maximum(dot(values, values), 1e-30))

    mixed = np.tile(quaternions.IDENTITY, (len(rotations), rotations.shape[2], 1))
    shifted = np.zeros((len(rotations), 3))
    first = 0
    for end in np.flatnonzero(closes) + 1:
        rank, total = rotations[:, first], weights[:, first:end].sum(axis=1)
        if end - first > 1:  # a layer alone in its rank needs no averaging
            rank = rank * weights[:, first, :, None]
            for layer in range(first + 1, end):
                rank += towards(rank, rotations[:, layer], weights[:, layer])
            rank /= length(rank)[..., None]
        cover = np.minimum(total, 1)
        above = towards(mixed, rank, cover)
        mixed *= (1 - cover)[..., None]
        mixed += above
        mixed /= length(mixed)[..., None]
        moved = np.einsum("bl,blx->bx", weights[:, first:end, 0], shifts[:, first:end])
        shifted = (1 - cover[:, :1]) * shifted + moved / np.maximum(total[:, :1], 1)
        first = end
    return mixed, shifted


def least_seconds(*jobs: Callable[[], object], rounds: int) -> list[float]:
    """The least processor time of each job. They take turns, so that noise strikes all alike."""
    times = np.empty((rounds, len(jobs)))
    for round_ in range(rounds):
        for index, job in enumerate(jobs):
            start = time.thread_time()
            job()
            times[round_, index] = time.thread_time() - start
    return times.min(axis=0).tolist()


def measure_blend() -> dict[str, float]:
    """Three layers of rising priority, with every joint partly weighted in each."""
    random = np.random.default_rng(1)
    rotations = quaternions.normalised(random.normal(size=(BODIES, LAYERS, JOINTS, 4)))
    shifts = random.normal(size=(BODIES, LAYERS, 3))
    weights = random.random((BODIES, LAYERS, JOINTS))
    closes = np.ones(LAYERS, np.bool_)
    flat = (
        rotations.reshape(-1, JOINTS, 4),
        shifts.reshape(-1, 3),
        weights.reshape(-1, JOINTS),
        np.tile(closes, BODIES),
        np.arange(BODIES + 1) * LAYERS,
    )
    for ours, theirs in zip(
        blend(*flat), numpy_blend(rotations, shifts, weights, closes), strict=True
    ):
        np.testing.assert_allclose(ours, theirs, atol=1e-9)
    kernel, numpy = least_seconds(
        lambda: blend(*flat), lambda: numpy_blend(rotations, shifts, weights, closes), rounds=40
    )
    return {"blend_vs_numpy": numpy / kernel, "blend_ms": 1e3 * kernel, "numpy_ms": 1e3 * numpy}


def measure_walkers() -> dict[str, float]:
    """All of `pose_all`, with the walking motor and idling, and the making of a HAC."""
    skeleton = Skeleton(make_body("james", "low"))
    hacs = [usual_hac(skeleton) for _ in range(WALKERS)]
    times = iter(np.arange(0, 10, 0.05).tolist())

    def step() -> None:
        now = next(times)
        where = Situation(position=(1.34 * now, 0, 0), speed=1.34, phase=now % 1)
        pose_all([(hac, where) for hac in hacs], now)

    pose, make = least_seconds(step, lambda: [usual_hac(skeleton) for _ in hacs], rounds=10)
    return {"walker_pose_us": 1e6 * pose / WALKERS, "new_hac_us": 1e6 * make / WALKERS}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    as_json = parser.parse_args().json
    figures = {key: round(value, 2) for key, value in (measure_blend() | measure_walkers()).items()}
    print(json.dumps(figures) if as_json else "\n".join(f"{k:16}{v}" for k, v in figures.items()))


if __name__ == "__main__":
    main()
