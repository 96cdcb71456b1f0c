import numpy as np
import pytest

from support.figures import pose_of
from support.glb import read_glb
from townsfolk.scenes.bodies import make_body
from townsfolk.whd_client.animation import Skeleton, quaternions
from townsfolk.whd_client.baking import bake_clips, bake_glb
from townsfolk.whd_client.plugins.catalogue import usual_hac
from townsfolk.whd_client.plugins.walking import cycle_length

BODY = make_body("ann", "low")


def test_the_walk_in_the_file_is_the_live_motors():
    document, rows = read_glb(bake_glb(BODY))
    clips = {clip["name"]: clip for clip in document["animations"]}
    assert list(clips) == ["stand", "walk", "run"]
    live = pose_of(usual_hac(Skeleton(BODY)), speed=1.34, phase=0.25)
    expected = {"rotation": live.rotations, "translation": [live.shift + BODY.joints[0].centre]}
    for channel, sampler in zip(clips["walk"]["channels"], clips["walk"]["samplers"], strict=True):
        times, values, target = rows(sampler["input"]), rows(sampler["output"]), channel["target"]
        assert 1.34 * times[-1] == pytest.approx(cycle_length(1.34, BODY.leg_length))
        wanted = expected[target["path"]][target["node"]]
        np.testing.assert_allclose(values[len(times) // 4], wanted, atol=1e-6)


def test_clips_move_in_place_and_loop_without_a_seam():
    clips = bake_clips(BODY)
    for clip in clips:
        assert quaternions.angle(clip.rotations[0], clip.rotations[-1]).max() < 1e-6
        assert quaternions.angle(clip.rotations[0], clip.rotations[12]).max() > 0.03
        assert clip.shifts[0] == pytest.approx(clip.shifts[-1])
        assert abs(clip.shifts).max() < 0.1
