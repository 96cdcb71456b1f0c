"""The plugins on bodies that others made."""

import math

import pytest

from support.acting import Actor, body_in, in_city, joint, sunk_in_trunk
from support.needs import shared
from townsfolk.whd_client.plugins.aiming import Reach
from townsfolk.whd_client.plugins.gesturing import Gesture
from townsfolk.whd_client.plugins.sitting import Sit

FILES = (
    "BoxMan.x3d",
    "CesiumMan.glb",
    "DiamondManLOA-0.wrl",
    "JinLOA4.x3d",
    "JoeHAnimKick1a.x3dv",
    "JoeKick.x3d",
    "KoreanCharacter01Jin.x3d",
    "nancy.wrl",
)


@pytest.fixture(params=FILES)
def body(request):
    return body_in(shared(f"data/hanim/{request.param}"))


def test_it_waves_while_it_walks(body):
    film = Actor(body, Gesture("wave"), speed=1.3).film(1.7, fps=8)[5:]
    strides = [(joint(each, "l_talocrural") - joint(each, "r_talocrural"))[2] for each in film]
    assert min(strides) < -0.3 < 0.3 < max(strides)
    assert all(each.palm(1)[1] > joint(each, "r_shoulder")[1] + 0.1 for each in film)
    outward = [each.palm(1)[0] for each in film]
    assert max(outward) - min(outward) > 0.08


def test_it_sits_upright_with_its_hands_in_its_lap(body):
    seated = Actor(body, Sit()).after(9)
    hip, knee, ankle = (joint(seated, f"l_{name}") for name in ("hip", "knee", "talocrural"))
    assert 0.5 < hip[1] < 0.59
    assert -0.6 < hip[2] < -0.3
    assert abs(knee[1] - hip[1]) < 0.45 * math.dist(hip, knee)
    assert knee[1] - ankle[1] > 0.85 * math.dist(knee, ankle)
    assert abs(joint(seated, "l_shoulder")[2] - hip[2]) < 0.12
    assert math.dist(seated.palm(0), (hip + knee) / 2) < 0.15


def test_its_hands_meet_in_a_clap_and_arrive_where_it_reaches(body):
    clapping = Actor(body, Gesture("clap")).after(1.02)
    assert math.dist(clapping.palm(0), clapping.palm(1)) < 0.01
    spot = (0.2, 1.1 * body.leg_length, 0.45)
    reaching = Actor(body, Reach(in_city(spot))).after(1)
    assert math.dist(reaching.palm(0), spot) < 0.02
    assert not sunk_in_trunk(reaching)
