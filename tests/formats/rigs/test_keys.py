import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.interpolate import CubicHermiteSpline
from scipy.spatial.transform import Rotation, Slerp

from townsfolk.formats.rigs import keys

KEYS = np.array([0.0, 0.4, 1.5])
TIMES = np.linspace(0, 1.5, 7)


@given(st.integers(0, 1000))
def test_interpolation_agrees_with_scipy(seed):
    values, slopes = np.random.default_rng(seed).normal(size=(2, 3, 4))
    turns = Rotation.from_quat(keys.spherical(KEYS, values, TIMES))
    assert (turns * Slerp(KEYS, Rotation.from_quat(values))(TIMES).inv()).magnitude().max() < 1e-6
    spline = keys.cubic(KEYS, np.hstack([slopes, values, slopes]), TIMES)
    assert spline == pytest.approx(CubicHermiteSpline(KEYS, values, slopes)(TIMES))


def test_values_hold_beyond_the_keys_and_jump_at_a_double_one():
    double, values = np.array([0.0, 1, 1, 2]), np.array([[0.0], [1], [5], [6]])
    assert keys.linear(double, values, np.array([-1, 0.5, 1, 9])).ravel().tolist() == [0, 0.5, 5, 6]
    assert keys.stepped(double, values, np.array([0.9, 1.5])).ravel().tolist() == [0, 5]
