import json

import numpy as np
import pytest

from support import mocap
from support.figures import pose_of, stick_figure
from support.playing import played_joints
from townsfolk.formats.clip import Clip
from townsfolk.formats.motion_reader import read_motion
from townsfolk.protocols.errors import TownsfolkError
from townsfolk.whd_client.animation import Hac, Mix, Skeleton, quaternions
from townsfolk.whd_client.plugins.catalogue import Catalogue, usual_hac
from townsfolk.whd_client.plugins.player import LEASH, Player

SKELETON = Skeleton(stick_figure())
DANCE = read_motion("dance.bvh", mocap.bvh(travel=3.0).encode())


def playing(clip=DANCE, **options):
    hac = usual_hac(SKELETON)
    hac.start(Player.of(clip, **options), Mix(fade=0))
    return hac


def poses(hac, steps, seconds=0.05, **situation):
    return [hac.advance(seconds) or pose_of(hac, **situation) for _ in range(steps)]


def test_it_ends_with_its_clip_unless_it_loops_or_holds():
    assert [ending.outcome for ending in playing(speed=2).advance(0.56)] == ["done"]
    assert not playing().advance(0.56)
    assert not playing(loop=True).advance(100) + playing(hold=True).advance(100)


def test_travel_does_not_carry_the_body_away():
    assert DANCE.shifts[-1, 2] == pytest.approx(3, abs=0.1)
    assert max(np.hypot(*pose.shift[::2]) for pose in poses(playing(), 20)) < 0.1 * LEASH


def test_a_step_on_the_spot_is_kept():
    clip = read_motion("step.bvh", mocap.bvh(travel=0.3).encode())
    assert poses(playing(clip, hold=True), 1, 5)[0].shift[2] == pytest.approx(0.3, abs=0.01)


@pytest.mark.parametrize("leg", [0.5, 1.1])
def test_feet_of_any_leg_stay_on_the_ground(leg):
    body = stick_figure(leg)
    for frame in range(0, 12, 3):
        joints = played_joints(body, DANCE, frame)
        lower = min(joints[f"{side}_talocrural"][1] for side in "lr")
        assert 0.069 * leg < lower < 0.12 * leg


def test_a_loop_has_no_jump():
    nod = Clip(
        name="nod",
        fps=10,
        joints=("skullbase",),
        rotations=quaternions.from_angles(np.outer(np.linspace(0, 1, 11), (1, 0, 0)))[:, None],
    )
    head = np.array([pose.rotations[2] for pose in poses(playing(nod, loop=True), 100, 0.02)])
    assert quaternions.angle(head[1:], head[:-1]).max() < 0.1


def test_it_leaves_other_joints_alone_and_the_legs_to_a_walk():
    walking = {"speed": 1.3, "phase": 0.3}
    legs, plain = SKELETON.mask(("lower_body",)), pose_of(usual_hac(SKELETON), **walking).rotations
    same = quaternions.angle(pose_of(playing(), **walking).rotations, plain) < 1e-6
    assert same[legs].all()
    assert not same[SKELETON.index["l_shoulder"]]
    elbow = Clip(name="elbow", fps=1, joints=("l_elbow",), rotations=[[(0.6, 0, 0, 0.8)]])
    moved = quaternions.angle(pose_of(playing(elbow), **walking).rotations, plain) > 1e-6
    assert np.array(SKELETON.names)[moved].tolist() == ["l_elbow"]


def test_it_goes_on_from_its_saved_state():
    hac = playing(loop=True)
    poses(hac, 5)
    twin = Hac.restore(SKELETON, json.loads(json.dumps(hac.save())), Catalogue().make)
    for first, second in zip(poses(hac, 30), poses(twin, 30), strict=True):
        assert np.array_equal(first.rotations, second.rotations)


def test_bad_parameters_are_refused():
    with pytest.raises(TownsfolkError, match="speed"):
        Player.of(DANCE, speed=0)
    with pytest.raises(TownsfolkError, match="stored clip"):
        Catalogue().make("player", {"clip": "anVuaw=="})
