import math

import numpy as np
import pytest

from support.acting import BODIES, Actor, fastest_turn, joint, sunk_in_trunk
from townsfolk.protocols.errors import TownsfolkError
from townsfolk.scenes.gestures import NAMES, load_gesture, read_gesture
from townsfolk.whd_client.animation import quaternions
from townsfolk.whd_client.plugins.gesturing import Gesture
from townsfolk.whd_client.plugins.sitting import Sit

JAMES = BODIES["james"]


@pytest.mark.parametrize("name", NAMES)
def test_each_gesture_moves_smoothly_outside_the_trunk_and_ends_at_ease(name):
    actor = Actor(BODIES["walter"], Gesture(name))
    film = actor.film(load_gesture(name).seconds + 0.1, fps=15)
    assert 0.4 < fastest_turn(film, fps=15) < 13
    assert not any(map(sunk_in_trunk, film))
    assert [ending.outcome for ending in actor.endings] == ["done"]


@pytest.mark.parametrize("body", BODIES.values(), ids=BODIES)
def test_the_palms_meet_in_each_clap_and_part_between(body):
    actor = Actor(body, Gesture("clap"))
    for time, (_, out, _, _) in zip(*load_gesture("clap").channel("hand"), strict=True):
        posture = actor.after(time - actor.time)
        gap = math.dist(posture.palm(0), posture.palm(1))
        assert gap < 0.005 if out == 0 else gap > 0.05


def test_a_wave_leaves_the_legs_and_the_other_arm_to_the_walk():
    waving = Actor(JAMES, Gesture("wave"), speed=1.3).film(1)[-1]
    walking = Actor(JAMES, speed=1.3).film(1)[-1]
    kept = waving.skeleton.mask(("lower_body", "left_arm"))
    np.testing.assert_allclose(waving.layer.rotations[kept], walking.layer.rotations[kept])
    assert waving.palm(1)[1] > joint(waving, "r_shoulder")[1] + 0.1


def test_the_left_hand_mirrors_the_right():
    left, right = (Actor(JAMES, Gesture("wave", hand)).after(1) for hand in ("left", "right"))
    assert math.dist(left.palm(0) * (-1, 1, 1), right.palm(1)) < 0.04  # he stands on one leg


def test_speed_shortens_and_intensity_deepens():
    def bowed(time, **manner):
        posture = Actor(JAMES, Gesture("bow", **manner)).after(time)
        return quaternions.angle(posture.placed()[1][posture.anatomy.chest], quaternions.IDENTITY)

    assert bowed(0.75, speed=2) == pytest.approx(bowed(1.5), abs=0.03)
    assert bowed(1.5, intensity=0.5) == pytest.approx(bowed(1.5) / 2, abs=0.03)


def test_someone_seated_bows_and_stays_on_the_seat():
    actor = Actor(JAMES, Sit())
    upright = actor.after(5)
    actor.hac.start(Gesture("bow"))
    bowed = actor.film(1.5)[-1]
    assert bowed.landmark("eyes")[2] > upright.landmark("eyes")[2] + 0.3
    for name in ("l_hip", "r_knee", "l_talocrural"):
        assert math.dist(joint(bowed, name), joint(upright, name)) < 0.005


def test_an_unknown_gesture_lists_the_known():
    with pytest.raises(TownsfolkError, match=r"no gesture 'wav'.*shake head"):
        Gesture("wav")


@pytest.mark.parametrize(
    ("version", "keys", "cause"),
    [
        (2, "", "version = 1"),
        (1, "{", "line"),
        (1, "{time = 3}", "must rise"),
        (1, "{time = 1, haed = [0, 0, 0]}", "haed"),
        (1, '{time = 1, hand = ["ear", 0, 0, 0]}', "palm and fingers"),
    ],
)
def test_a_bad_gesture_file_is_explained(version, keys, cause):
    text = f'version = {version}\nabout = ""\nseconds = 2\nkeys = [{keys}]\n'
    with pytest.raises(TownsfolkError, match=f"mine.toml.*{cause}"):
        read_gesture(text, "mine.toml")
