import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.acting import BODIES, HERE, Actor, fastest_turn, in_city, joint, sunk_in_trunk
from support.sheets import skeleton_of
from townsfolk.protocols.errors import TownsfolkError
from townsfolk.whd_client.animation import Hac, quaternions, ranges
from townsfolk.whd_client.animation.anatomy import anatomy_of
from townsfolk.whd_client.plugins.aiming import Grasp, Look, Point, Reach
from townsfolk.whd_client.plugins.catalogue import Catalogue
from townsfolk.whd_client.plugins.sitting import Sit

JAMES = BODIES["james"]
bodies = pytest.mark.parametrize("body", BODIES.values(), ids=BODIES)


def degrees_between(first, second):
    cosine = quaternions.normalised(first) @ quaternions.normalised(second)
    return math.degrees(math.acos(min(cosine, 1)))


def gaze_error(posture, point):
    head = posture.anatomy.head
    facing = quaternions.rotate(posture.placed()[1][head], np.array([0.0, 0, 1]))
    return degrees_between(facing, point - posture.carry(head, posture.anatomy.skull))


def pointing_error(posture, side, point):
    shoulder = joint(posture, f"{'lr'[side]}_shoulder")
    return degrees_between(posture.palm(side) - shoulder, point - shoulder)


@bodies
@pytest.mark.parametrize("spot", [(2, 1.5, 3), (-4, 0, 3), (0, 4, 6)])
def test_head_and_nearer_arm_aim_at_the_target(body, spot):
    assert gaze_error(Actor(body, Look(in_city(spot))).after(1), spot) < 1
    posture, side = Actor(body, Point(in_city(spot))).after(1), int(spot[0] <= 0)
    assert pointing_error(posture, side, spot) < 2
    assert pointing_error(posture, 1 - side, spot) > 45


@bodies
def test_a_palm_arrives_on_whatever_is_in_reach(body):
    random, leg = np.random.default_rng(1), body.leg_length
    for spot in leg * random.uniform((-0.45, 0.2, 0.36), (0.45, 1.75, 0.55), (10, 3)):
        actor = Actor(body, Reach(in_city(spot)))
        feet = [joint(actor.after(0), f"{side}_talocrural") for side in "lr"]
        posture = actor.after(1)
        assert min(math.dist(posture.palm(side), spot) for side in range(2)) < 0.02, spot
        assert math.dist(joint(posture, "l_talocrural"), feet[0]) < 0.005


@settings(max_examples=60)
@given(
    st.sampled_from(list(BODIES)),
    st.sampled_from([Point, Reach]),
    st.sampled_from(["nearer", "left", "right"]),
    st.tuples(st.floats(-1, 1), st.floats(-0.2, 2.5), st.floats(-1, 1)),
    st.sampled_from([0.3, 1, 30]),
)
def test_no_target_bends_an_elbow_back_or_puts_an_arm_in_the_trunk(name, kind, hand, spot, far):
    body = BODIES[name]
    target = in_city(body.leg_length * np.multiply(spot, (far, 1, far)))
    posture = Actor(body, plugin := kind(target, hand=hand)).after(1)
    assert not sunk_in_trunk(posture)
    for side, arm in enumerate(posture.anatomy.arms):
        upper, fore, palm = quaternions.multiply(posture.placed()[1][list(arm.joints)], arm.slants)
        x, y, z = quaternions.rotate(
            quaternions.multiply(quaternions.inverse(upper), fore), np.array([0.0, -1, 0])
        )
        if side == {"left": 0, "right": 1}.get(hand, plugin.attention.side):
            assert abs(x) < 0.15  # it is a hinge
            assert -5 < math.degrees(math.atan2(z, -y)) < ranges.RANGES["elbow bent"][1] + 0.1
        assert quaternions.angle(fore, palm) < 1.9


@pytest.mark.parametrize("kind", [Look, Point, Reach])
def test_it_follows_without_a_jump_someone_who_circles_round(kind):
    actor, other = Actor(JAMES, kind("Ann")), Hac(skeleton_of(BODIES["leo"]))
    film, radius = [], 0.9 if kind is Reach else 3
    for turn in np.linspace(0, math.tau, 100):
        spot = radius * np.array([math.sin(turn), 0, math.cos(turn)])
        ann = replace(HERE, name="Ann", position=in_city(spot))
        film.append(actor.after(1 / 20, [(other, ann)]))
    assert fastest_turn(film) < 12
    assert not any(map(sunk_in_trunk, film[::2]))
    face = anatomy_of(other.skeleton).landmark("eyes").point + spot
    assert kind is not Look or gaze_error(film[-1], face) < 2
    assert quaternions.angle(actor.after(0).layer.rotations, film[-1].layer.rotations).max() < 0.01
    np.testing.assert_allclose(  # with Ann gone, he is at ease again
        actor.after(1).layer.rotations, Actor(JAMES).after(actor.time).layer.rotations, atol=1e-9
    )


def test_pointing_holds_its_target_while_the_legs_walk_on():
    target = in_city((-4, 2, 8))
    actor, plain = Actor(JAMES, Point(target), speed=1.3), Actor(JAMES, speed=1.3)
    actor.film(1), plain.film(1)
    for _ in range(20):
        posture, walking = actor.after(0.1), plain.after(0.1)
        assert pointing_error(posture, 1, actor.situation.to_body(target)) < 2
        np.testing.assert_allclose(joint(posture, "l_knee"), joint(walking, "l_knee"), atol=1e-9)


def test_someone_seated_reaches_without_leaving_the_seat():
    spot, actor = (0.2, 0.7, 0.15), Actor(JAMES, Sit())
    hip = joint(actor.after(5), "l_hip")
    actor.hac.start(Reach(in_city(spot)))
    posture = actor.film(1)[-1]
    assert math.dist(posture.palm(0), spot) < 0.02
    assert math.dist(joint(posture, "l_hip"), hip) < 0.005


def test_a_grasp_closes_the_fingers_once_there_and_ends_on_time():
    actor = Actor(JAMES, Grasp(in_city((-0.2, 1.2, 0.45)), seconds=3))

    def span(posture):
        return math.dist(joint(posture, "r_carpal_distal_interphalangeal_3"), posture.palm(1))

    assert span(actor.after(0.65)) > 1.3 * span(actor.after(0.6))
    actor.film(1.6)
    assert not actor.endings
    actor.film(0.2)
    assert [ending.outcome for ending in actor.endings] == ["done"]
    assert not actor.hac.busy


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"target": [1, 2]}, "length 3"),
        ({"target": [1, 2, math.nan]}, "no place"),
        ({"target": "Ann", "seconds": 0}, "above 0"),
        ({"target": "Ann", "hand": "foot"}, "foot"),
    ],
)
def test_bad_parameters_are_explained(fields, cause):
    with pytest.raises(TownsfolkError, match=cause):
        Catalogue().make("point", fields)
