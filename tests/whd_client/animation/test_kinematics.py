import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from support.figures import stick_figure
from townsfolk.scenes.bodies import make_body
from townsfolk.whd_client.animation import Pose, Skeleton, quaternions

TRIPLES = st.tuples(*[st.floats(-3, 3)] * 3)


@given(TRIPLES, TRIPLES, TRIPLES)
def test_quaternions_agree_with_scipy(first, second, vector):
    a, b = (Rotation.from_euler("YXZ", (y, x, z)) for x, y, z in (first, second))
    product = quaternions.multiply(*quaternions.from_angles([first, second]))
    assert quaternions.angle(product, (a * b).as_quat()) < 1e-9
    assert quaternions.rotate(product, np.array(vector)) == pytest.approx((a * b).apply(vector))


@pytest.mark.parametrize("end", [(0, 3, 4), (1, 2, 2), (-1, -2, -2)])
def test_between_turns_one_direction_into_another(end):
    start, end = np.array([1.0, 2, 2]), np.array(end, float)
    turned = quaternions.rotate(quaternions.between(start, end), start)
    assert turned == pytest.approx(3 * quaternions.normalised(end))


def test_forward_kinematics_agrees_with_a_walk_down_the_tree():
    skeleton = Skeleton(make_body("james", "low"))
    local = Rotation.from_rotvec(np.random.default_rng(1).normal(size=(len(skeleton), 3)))
    positions, turns = [skeleton.centres[0] + 0.5], [local[0]]
    for joint, parent in enumerate(skeleton.parents[1:], 1):
        bone = skeleton.centres[joint] - skeleton.centres[parent]
        positions.append(positions[parent] + turns[parent].apply(bone))
        turns.append(turns[parent] * local[joint])
    placed, turned = skeleton.place(Pose(local.as_quat(), np.full(3, 0.5)))
    np.testing.assert_allclose(placed, positions, atol=1e-12)
    assert quaternions.angle(turned, Rotation.concatenate(turns).as_quat()).max() < 1e-9


def test_masks_follow_the_bodys_own_hierarchy():
    skeleton = Skeleton(stick_figure())

    def names(*parts):
        return set(np.array(skeleton.names)[skeleton.mask(parts)])

    assert names("left_arm", "r_knee") == {"l_shoulder", "l_elbow", "l_radiocarpal", "r_knee"}
    assert names("lower_body") == names("legs", "humanoid_root")
    assert names("upper_body") == names("arms", "head", "vl5")
