import runpy

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from support.needs import ROOT
from townsfolk.whd_client.animation import quaternions
from townsfolk.whd_client.animation.blend import blend

numpy_blend = runpy.run_path(str(ROOT / "benchmarks/poses.py"))["numpy_blend"]


@given(st.integers(0, 999), st.lists(st.booleans(), max_size=4), st.integers(1, 20))
def test_it_agrees_with_numpy_whatever_the_signs_of_the_quaternions(seed, ranks, joints):
    random, closes = np.random.default_rng(seed), np.array([*ranks, True])
    shape = (2, len(closes), joints)
    rotations = quaternions.normalised(random.normal(size=(*shape, 4)))
    shifts = random.normal(size=(*shape[:2], 3))
    weights = np.clip(random.uniform(-0.5, 1.5, shape), 0, 1)
    mixed, shifted = blend(
        (rotations * random.choice([-1, 1], (*shape, 1))).reshape(-1, joints, 4),
        shifts.reshape(-1, 3),
        weights.reshape(-1, joints),
        np.tile(closes, 2),
        np.arange(3) * len(closes),
    )
    expected, expected_shifts = numpy_blend(rotations, shifts, weights, closes)
    assert quaternions.angle(mixed, expected).max() < 1e-9
    np.testing.assert_allclose(np.linalg.norm(mixed, axis=-1), 1)
    np.testing.assert_allclose(shifted, expected_shifts, atol=1e-12)
