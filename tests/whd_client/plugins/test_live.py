import socket
import struct
import time
from contextlib import contextmanager

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pythonosc.osc_bundle_builder import IMMEDIATELY, OscBundleBuilder
from pythonosc.osc_message_builder import OscMessageBuilder

from support import mocap
from support.figures import pose_of, stick_figure
from support.sheets import played_pose
from townsfolk.formats.motion_reader import read_motion
from townsfolk.formats.motions.streams import BvhStream, VmcStream
from townsfolk.whd_client.animation import Hac, Mix, Skeleton, quaternions
from townsfolk.whd_client.plugins.catalogue import Catalogue
from townsfolk.whd_client.plugins.live import LiveBvh, LiveVmc

BODY = stick_figure()
SKELETON = Skeleton(BODY)
HEADING, FRAMES = mocap.bvh().split("0.1\n")
FRAME = FRAMES.splitlines(keepends=True)[3].encode()
HALF = 0.5**0.5
JUNK = [
    b"",
    b"\xff" * 999,
    b"1 2 nan\n",
    b"HIERARCHY\nROOT {\nMOTION\n",
    b"#bundle\0" + bytes(8) + struct.pack(">i", -4),
    b"/VMC/Ext/Bone/Pos\0\0\0,sfffffff\0\0\0\xff\xfe",
]


def bones(**rotations):
    bundle = OscBundleBuilder(IMMEDIATELY)
    for name, rotation in rotations.items():
        message = OscMessageBuilder("/VMC/Ext/Bone/Pos")
        for value in (name, 0.0, 0.0, 0.0, *map(float, rotation)):
            message.add_arg(value)
        bundle.add_content(message.build())
    return bundle.build().dgram


@contextmanager
def listening(plugin, kind=socket.SOCK_DGRAM):
    hac = Hac(SKELETON)
    hac.start(plugin, Mix(fade=0.1))
    try:
        with socket.socket(socket.AF_INET, kind) as sender:
            sender.connect(("127.0.0.1", plugin.port))
            yield hac, sender
    finally:
        hac.close()


def wait_for(hac, *, moved):
    for _ in range(2000):
        pose_of(hac)
        assert not hac.advance(1)
        pose = pose_of(hac)
        if pose.rotations[:, :3].any() == moved:
            return pose
        time.sleep(0.005)
    pytest.fail("the body did not follow the stream")


@pytest.mark.parametrize("transport", ["tcp", "udp"])
def test_bvh_frames_give_the_pose_that_the_file_does(transport):
    kind = socket.SOCK_STREAM if transport == "tcp" else socket.SOCK_DGRAM
    with listening(LiveBvh(port=0, transport=transport, timeout=60), kind) as (hac, sender):
        for data in (*JUNK, b"\n", HEADING.encode() + b"0.1\n", *JUNK[:3]):
            sender.send(data)
        for part in (FRAME[:50], FRAME[50:]) if transport == "tcp" else (FRAME,):
            sender.send(part)
        pose = wait_for(hac, moved=True)
    wanted = played_pose(BODY, read_motion("a.bvh", mocap.bvh().encode()), 0.3)
    assert quaternions.angle(pose.rotations, wanted.rotations).max() < 1e-3
    assert SKELETON.place(pose)[0][:, 1].min() == pytest.approx(0.063, abs=0.02)


def test_vmc_is_mirrored_from_unity_and_moves_only_what_is_sent():
    with listening(LiveVmc(port=0, timeout=60)) as (hac, sender):
        for data in (*JUNK, bones(Head=(np.nan, 0, 0, 1), Tail=(1, 0, 0, 0), Neck=(0, 0, 0, 0))):
            sender.send(data)
        # In Unity a positive turn about y is to the right, so it swings a left forearm forward.
        sender.send(bones(LeftUpperArm=(0, 0, 0, 1), LeftLowerArm=(0, HALF, 0, HALF)))
        pose = wait_for(hac, moved=True)
    joints = [SKELETON.index[f"l_{name}"] for name in ("shoulder", "elbow", "radiocarpal")]
    limb = np.diff(SKELETON.place(pose)[0][joints], axis=0)
    assert limb == pytest.approx(np.array([(0.27, 0, 0), (0, 0, 0.27)]), abs=1e-4)
    assert set(np.flatnonzero(np.abs(pose.rotations[:, :3]).max(axis=1) > 1e-6)) <= set(joints)


def test_a_stream_that_stops_fades_out_and_may_come_back():
    plugin = LiveBvh(port=0, transport="udp", hierarchy=HEADING, timeout=60)
    with listening(plugin) as (hac, sender):
        sender.send(FRAME)
        whole = wait_for(hac, moved=True).rotations
        plugin.timeout = 0.0
        pose_of(hac)
        hac.advance(0.05)
        left = quaternions.angle(pose_of(hac).rotations, quaternions.IDENTITY).max()
        assert 0.2 < left / quaternions.angle(whole, quaternions.IDENTITY).max() < 0.8
        wait_for(hac, moved=False)
        plugin.timeout = 60
        sender.send(FRAME)
        wait_for(hac, moved=True)


def test_a_port_in_use_is_reported_and_a_successor_gets_it():
    first = LiveVmc(port=0)
    with listening(first) as (hac, _):
        other = Hac(SKELETON, [LiveVmc(port=first.port)])
        assert "cannot be listened on" in other.advance(1)[0].error
        hac.start(LiveVmc(port=first.port))
        assert [ending.outcome for ending in hac.advance(1)] == ["stopped"]
        state = hac.save()
    restored = Hac.restore(SKELETON, state, Catalogue().make)
    assert (restored.advance(1), restored.plugin("vmc").host) == ([], "127.0.0.1")
    restored.close()


@given(st.integers(0, 500), st.binary(max_size=12))
def test_a_damaged_packet_gives_a_sound_frame_or_none(at, junk):
    for stream, packet in ((VmcStream(), bones(Hips=(0, 0, 0, 1))), (BvhStream(HEADING), FRAME)):
        cut = at % len(packet)
        if latest := stream.feed(packet[:cut] + junk + packet[cut + len(junk) :]):
            assert np.linalg.norm(latest().rotations, axis=1) == pytest.approx(1)
