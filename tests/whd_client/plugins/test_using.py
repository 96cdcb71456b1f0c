import json
import math

import numpy as np
import pytest

from support.acting import BODIES, Actor, fastest_turn, in_city, joint, sunk_in_trunk
from support.figures import puppet
from townsfolk.protocols.errors import TownsfolkError
from townsfolk.scenes.bodies import make_body
from townsfolk.whd_client.animation import Hac
from townsfolk.whd_client.plugins.aiming import Grasp, Look, Point
from townsfolk.whd_client.plugins.catalogue import Catalogue
from townsfolk.whd_client.plugins.gesturing import Gesture
from townsfolk.whd_client.plugins.manual import Manual
from townsfolk.whd_client.plugins.phoning import Phone
from townsfolk.whd_client.plugins.sitting import Sit

JAMES = BODIES["james"]
bodies = pytest.mark.parametrize("body", BODIES.values(), ids=BODIES)


def path(film, name):
    return np.array([joint(posture, name) for posture in film])


@bodies
@pytest.mark.parametrize(("share", "behind"), [(0.35, 0.3), (0.5, 0.45), (0.5, 1.3)])
def test_hips_are_on_the_seat_feet_on_the_ground_and_hands_on_the_thighs(body, share, behind):
    height, standing = share * body.leg_length, Actor(body).after(0)
    seated = Actor(body, Sit(height=height, behind=behind)).after(9)
    _, y, z = joint(seated, "l_hip")
    assert 0.04 < y - height < 0.1
    assert -0.2 < z + behind < 0.1
    assert joint(seated, "l_knee")[2] > 0.225 - behind + 0.05  # beyond the seat's edge
    ankles = [joint(posture, "l_talocrural")[1] for posture in (seated, standing)]
    assert ankles[0] == pytest.approx(ankles[1], abs=0.005)
    thigh = (joint(seated, "l_hip") + joint(seated, "l_knee")) / 2
    assert math.dist(seated.palm(0), thigh) < 0.14 * body.leg_length


def test_on_a_bench_a_short_adult_has_her_feet_down_and_a_childs_dangle():
    assert joint(Actor(make_body("mei", "low"), Sit()).after(9), "l_talocrural")[1] < 0.075
    seated = Actor(BODIES["leo"], Sit()).after(9)
    assert joint(seated, "l_hip")[1] > 0.5
    assert joint(seated, "l_talocrural")[1] > 0.12


@pytest.mark.parametrize("stopped_at", [0.7, 2.2, 5])
def test_stopped_at_any_time_he_stands_up_smoothly_and_his_feet_never_slide(stopped_at):
    actor = Actor(JAMES, Sit(behind=0.9))
    film = actor.film(stopped_at)
    actor.hac.stop("sit")
    while not actor.endings:
        film += actor.film(0.05)
    assert actor.endings[0].outcome == "stopped"
    assert fastest_turn(film) < 6
    hips, ankles = path(film, "l_hip"), path(film, "r_talocrural")
    assert np.linalg.norm(np.diff(hips, axis=0), axis=1).max() < 0.05
    assert math.dist(hips[0], hips[-1]) < 0.05
    planted = np.maximum(ankles[1:, 1], ankles[:-1, 1]) < ankles[0, 1] + 0.002
    assert np.linalg.norm(np.diff(ankles, axis=0), axis=1)[planted].sum() < 0.03


def test_a_short_sit_still_goes_all_the_way_down_and_ends_by_itself():
    actor = Actor(JAMES, Sit(seconds=1))
    assert path(actor.film(3.3), "l_hip")[:, 1].min() < 0.58
    assert [ending.outcome for ending in actor.endings] == ["done"]


def test_whoever_walks_off_is_no_longer_seated():
    actor = Actor(JAMES, Sit())
    actor.after(5)
    actor.speed = 1.0
    assert joint(actor.film(0.5)[-1], "l_hip")[1] > 0.85


@pytest.mark.parametrize("name", ["walter", "leo"])
def test_the_receiver_is_taken_held_to_the_ear_and_put_back(name):
    body = BODIES[name]
    receiver = (0, 1.35 * body.leg_length, 0.45)
    actor = Actor(body, Phone(height=receiver[1]))
    film = actor.film(3)
    assert math.dist(film[19].palm(0), receiver) < 0.02
    assert math.dist(film[-1].palm(0), film[-1].landmark("ear")) < 0.1
    actor.hac.stop("phone")
    film += actor.film(2.5)
    assert math.dist(film[60 + 22].palm(0), receiver) < 0.02
    assert fastest_turn(film) < 8
    assert not any(map(sunk_in_trunk, film[::4]))
    assert not actor.hac.busy


def everything():
    target = in_city((1, 1, 1))
    return [Sit(), Phone(), Gesture("bow"), Look(target), Point(target), Grasp(target)]


def test_all_of_them_go_on_alike_after_saving_even_while_standing_up():
    actor, twin = Actor(JAMES, *everything(), Manual({"vl5": (0.1, 0, 0)})), Actor(JAMES)
    actor.film(1.5, fps=4)
    actor.hac.stop("sit")
    actor.after(0.2)
    state = json.loads(json.dumps(actor.hac.save(), allow_nan=False))
    twin.hac, twin.time = Hac.restore(actor.hac.skeleton, state, Catalogue().make), actor.time
    for ours, theirs in zip(actor.film(2, fps=4), twin.film(2, fps=4), strict=True):
        np.testing.assert_array_equal(ours.layer.rotations, theirs.layer.rotations)
        np.testing.assert_array_equal(ours.layer.shift, theirs.layer.shift)


def test_a_body_without_limbs_does_what_it_can():
    actor = Actor(puppet(), *everything())
    assert actor.film(3, fps=4)[-1].layer.shift[2] < -0.2
    assert {"sit", "phone", "look", "point", "grasp"} <= set(actor.hac.active)


def test_an_impossible_seat_is_refused():
    with pytest.raises(TownsfolkError, match=r"height must be from 0\.1 to 1\.2 m, not 45"):
        Catalogue().make("sit", {"height": 45})
