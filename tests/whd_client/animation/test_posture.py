import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.interpolate import PchipInterpolator

from support.acting import BODIES, HERE
from support.figures import Bend, bend, bend_of
from support.sheets import skeleton_of
from townsfolk.whd_client.animation import Hac, Layer, Mix, Plugin, Situation, arm_solver, ranges
from townsfolk.whd_client.animation.anatomy import anatomy_of
from townsfolk.whd_client.animation.easing import through

SKELETON = skeleton_of(BODIES["james"])
vectors = st.tuples(*[st.floats(-1, 1)] * 3).map(np.array)


@given(vectors, vectors, vectors, st.floats(-1, 2))
def test_an_arm_stays_within_the_table_of_ranges_whatever_is_asked(place, palm, fingers, swivel):
    anatomy = anatomy_of(SKELETON)
    origin = SKELETON.centres[SKELETON.index["l_shoulder"]]
    bulk = arm_solver.Bulk(
        hips=anatomy.hips - origin,
        shoulders=anatomy.shoulders - origin,
        girths=anatomy.girths,
        skull=anatomy.skull - origin,
        skull_radii=anatomy.skull_radii,
    )
    angles = arm_solver.solve(anatomy.arms[0], arm_solver.Goal(place, palm, fingers, swivel), bulk)
    np.testing.assert_allclose(angles, ranges.limited(angles, *arm_solver.MOVEMENTS))
    assert np.isfinite(angles).all()


def test_the_curve_through_keys_is_scipys_between_inner_keys_and_holds_outside():
    times, values = [0, 1, 2, 3, 4, 5], [0, 2, 3, 7, 1, 1.5]
    for time in np.linspace(1, 4, 13):
        assert through(times, values, time) == pytest.approx(PchipInterpolator(times, values)(time))
    assert (through(times, values, -1), through(times, values, 9)) == (0, 1.5)


def test_the_city_and_a_persons_frame():
    north = Situation(position=(1, 2, 3), heading=np.pi / 2)
    np.testing.assert_allclose(north.to_body((0, 5, 5)), (1, 2, 3))  # west is on their left
    np.testing.assert_allclose(HERE.to_body(HERE.to_city((1, 2, 3))), (1, 2, 3))


class Doubling(Plugin):
    name = "doubling"
    mix = Mix(priority=11)

    def pose(self, moment):
        layer = Layer(moment.skeleton)
        x, _, _, w = moment.below().rotations[moment.skeleton.index["l_elbow"]]
        layer.bend({"r_elbow": (4 * np.arctan(x / w), 0, 0)})
        return layer


def test_a_plugin_sees_what_is_below_it_and_not_what_is_above():
    hac = Hac(SKELETON, [Doubling(), bend("under", 0.3)])
    hac.start(bend("over", 1.0), Mix(priority=12, fade=0))
    assert bend_of(hac, "r_elbow") == pytest.approx(0.6)
    assert bend_of(hac, "l_elbow") == pytest.approx(1.0)


def test_a_stopped_plugin_fades_only_after_winding_down():
    class Slow(Bend):
        def wind_down(self, elapsed):
            return 1.0

    hac = Hac(SKELETON, [Slow()])
    hac.stop("bend")
    assert not hac.advance(0.9)
    assert bend_of(hac) == pytest.approx(1.0)
    assert [ending.outcome for ending in hac.advance(0.5)] == ["stopped"]
