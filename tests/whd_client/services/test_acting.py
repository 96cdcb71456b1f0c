"""Gestures, motions and aiming, judged by the poses that a viewer is sent."""

import math
import socket
import time

import numpy as np
import pytest
from pythonosc.osc_message_builder import OscMessageBuilder

from support import mocap
from support.needs import shared
from support.onlooker import Onlooker
from townsfolk.scenes import gestures
from townsfolk.whd_client.animation import quaternions


def degrees_between(first, second):
    return math.degrees(math.acos(quaternions.normalised(first) @ quaternions.normalised(second)))


def test_james_waves_while_he_walks_and_is_then_a_plain_walker_again(town, eye):
    walk = town.begin("send James to Theatre")
    town.simulate(5)
    assert eye.poses == {}
    ended, (wrist, shoulder, ankle) = eye.film(
        "have James wave", "r_radiocarpal", "r_shoulder", "l_talocrural"
    )
    assert (ended.status, ended.time) == (
        "done",
        pytest.approx(5 + gestures.load_gesture("wave").seconds, abs=0.3),
    )
    assert (wrist[:, 1] - shoulder[:, 1]).max() > 0.05
    assert np.ptp(ankle[:, 2]) > 0.5
    town.simulate(0.3)
    assert (eye.poses, walk, town.whd.company.acts.busy) == ({}, [], {})


def test_every_gesture_of_the_library_is_an_order(town):
    assert tuple(town.order("list gestures").data["gestures"]) == gestures.NAMES
    for gesture in (*gestures.NAMES, "shake his head", "Wave with the left hand slowly"):
        assert town.order(f"have James {gesture}").status == "done"
    assert "Did you mean wave?" in town.order("have James wvae").text


def test_nobody_is_posed_at_every_step_unless_somebody_is_near(town):
    james = town.whd.people["James"]

    def poses_in_a_wave():
        ends, seen = town.begin("have James wave"), set()
        while not ends:
            town.simulate(0.1)
            seen.add(james.hac.pose)
        return len(seen)

    assert poses_in_a_wave() <= 5
    afar = Onlooker(town, reach=50)
    assert poses_in_a_wave() <= 5
    afar.done("have James look at Theatre")
    assert "James" in afar.poses
    Onlooker(town)
    assert poses_in_a_wave() > 20


@pytest.mark.parametrize(
    ("ending", "status"),
    [("stop James", "cancelled"), ("remove James", "cancelled"), ("have James nod", "superseded")],
)
def test_other_orders_end_a_gesture(town, eye, ending, status):
    ends = town.begin("have James wave")
    town.simulate(1)
    eye.done(ending)
    town.simulate(0.7)
    assert (ends[0].status, eye.poses) == (status, {})


def test_a_cancelled_order_fades_its_gesture_out(town, eye):
    wave = town.console.order("have James wave slowly")
    town.simulate(1)
    wave.addErrback(lambda _: None).cancel()
    town.simulate(0.7)
    assert eye.poses == {}


@pytest.mark.parametrize("file", ["motion/hi.bap", "motion/bandai_wave_right_hand.bvh"])
def test_a_named_file_is_played_to_its_end(eye, file):
    ended, wrists = eye.film(
        f'have James play "{shared(f"data/{file}")}"', "l_radiocarpal", "r_radiocarpal"
    )
    assert ended.time == pytest.approx(ended.data["frames"] / ended.data["fps"], abs=0.4)
    assert wrists[..., 1].max() > 1.25


def test_a_motion_that_cannot_be_played_is_named(eye, tmp_path):
    (tmp_path / "notes.bvh").write_text("milk, eggs")
    assert "notes.bvh, line 1" in eye.order(f'have James play "{tmp_path}/notes.bvh"').text
    assert "no file" in eye.order(f'have James play "{tmp_path}/absent.bap"').text
    assert "no animation" in eye.order("have James play tennis").text


@pytest.mark.parametrize("whds", [1, 2])
def test_the_head_follows_somebody_far_away(town, eye, whds):
    if whds == 2:
        eye.add_whd()
    eye.done("add Ann at Station", "have James look at ann", "have James turn to Ann")
    eye.done("have James turn left 50 degrees")
    town.simulate(1)
    ann = eye.situation().to_body(eye.situation("Ann").position) * (1, 0, 1)
    face = quaternions.rotate(eye.rotation("skullbase"), np.eye(3)[2]) * (1, 0, 1)
    assert degrees_between(ann, np.eye(3)[2]) > 45
    assert degrees_between(face, ann) < 15


@pytest.mark.parametrize("verb", ["point at", "reach for", "grasp"])
def test_the_arm_goes_towards_a_place_even_one_behind(town, eye, verb):
    eye.done("have James turn to Theatre", "have James turn round")
    eye.done(f"have James {verb} the theatre with the left hand")
    theatre = eye.situation().to_body(town.city.find("Theatre").position[2:])
    assert degrees_between(eye.joint("l_radiocarpal") - eye.joint("l_shoulder"), theatre) < 15
    assert "Atlantis" in eye.order(f"have James {verb} Atlantis").text


def vmc_packet():
    message = OscMessageBuilder("/VMC/Ext/Bone/Pos")
    for value in ("LeftLowerArm", 0.0, 0.0, 0.0, 0.0, 0.6, 0.0, 0.8):
        message.add_arg(value)
    return message.build().dgram


@pytest.mark.parametrize(
    ("kind", "transport", "data"),
    [("VMC", socket.SOCK_DGRAM, vmc_packet()), ("bvh", socket.SOCK_STREAM, mocap.bvh().encode())],
    ids=["VMC", "BVH"],
)
def test_live_capture_moves_the_body_until_it_is_stopped(town, eye, kind, transport, data):
    port = eye.done("add Ann at Park", f"have James listen for {kind} on port 0").data["port"]
    assert "Choose another" in eye.order(f"have Ann listen for {kind} on port {port}").text
    rest = eye.joint("l_radiocarpal")
    with socket.socket(socket.AF_INET, transport) as sender:
        sender.connect(("127.0.0.1", port))
        for _ in range(100):
            sender.sendall(data)
            time.sleep(0.005)
            town.simulate(0.1)
            if moved := math.dist(eye.joint("l_radiocarpal"), rest) > 0.15:
                break
    assert moved
    eye.done("stop James", f"have Ann listen for {kind} on port {port}", "remove Ann")


def test_a_viewer_who_comes_during_a_pause_sees_the_pose(town):
    for order in ("have James look at Theatre", "pause"):
        town.order(order)
    assert list(Onlooker(town).poses) == ["James"]
