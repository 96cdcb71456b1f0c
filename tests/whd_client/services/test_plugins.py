"""Orders about the HAC and about single joints."""

import json

import numpy as np
import pytest

from support.programs import do
from townsfolk.whd_client.animation import Layer, Plugin, quaternions

FAULTY = """
from townsfolk.whd_client.animation import Layer, Plugin

class Faulty(Plugin):
    name = "faulty"
    after: float = 0.0

    def duration(self):
        return 5.0

    def pose(self, moment):
        if moment.elapsed > self.after:
            raise KeyError("elbow")
        return Layer(moment.skeleton)
"""


class Copy(Plugin):
    name = "copy"

    person: str

    def pose(self, moment):
        for other in moment.near():
            if other.situation.name == self.person:
                layer = Layer(moment.skeleton)
                layer.turn("l_elbow", other.pose.rotations[other.skeleton.index["l_elbow"]])
                return layer
        return None


def bend(eye, joint="l_elbow", above="l_shoulder", name="James"):
    return np.degrees(quaternions.angle(eye.rotation(above, name), eye.rotation(joint, name)))


def test_a_joint_is_set_saved_freed_and_loaded(town, eye, tmp_path):
    assert "no pose to save" in eye.order("have James save pose").text
    eye.done("have James set joint l_elbow to -90 0 0", "have James set joint R knee to 40 0 0")
    assert (bend(eye), bend(eye, "r_knee", "r_hip")) == pytest.approx((90, 40), abs=0.1)
    assert eye.done("list joints of James").data["degrees"]["r_knee"] == [40, 0, 0]
    saved = eye.done("have James save pose")
    assert json.loads(saved.text) == saved.data["pose"]
    (tmp_path / "my pose.json").write_text(saved.text)
    eye.done("have James free joint l_elbow")
    assert bend(eye) < 20
    eye.done("have James free joint r_knee")
    town.simulate(0.3)
    assert eye.poses == {}
    eye.done(f'have James load pose "{tmp_path}/my pose.json"')
    assert bend(eye) == pytest.approx(90, abs=0.1)
    assert "l_elbow" in eye.order("have James set joint l_elbo to 1 2 3").text


def test_weight_mask_priority_and_exclusiveness_change_the_pose(eye):
    eye.done('have James start plugin manual with angles={"l_elbow": [-2, 0, 0]} weight=0.5')
    assert 55 < bend(eye) < 70
    for settings, low, high in [
        ("weight=1 mask=head,legs", 5, 20),
        ("mask=left_arm", 114, 115),
        ("priority=-1", 5, 20),
        ("exclusive=yes, mask=all", 114, 115),
    ]:
        eye.done(f"have James mix plugin manual with {settings}")
        assert low < bend(eye) < high
    listed = eye.done("list plugins of James").data
    assert [plugin["name"] for plugin in listed["plugins"]] == ["walking", "idle", "manual"]
    assert listed["plugins"][-1]["exclusive"] is True
    eye.done("have James stop plugin manual")
    assert len(eye.done("list plugins of James").data["plugins"]) == 2


@pytest.mark.parametrize(
    ("order", "cause"),
    [
        ("start plugin gestur", "Did you mean gesture?"),
        ("start plugin gesture", "gesture`"),
        ("start plugin gesture with gesture=wave sped=2", "Did you mean speed?"),
        ("start plugin gesture with gesture=wave speed=fast", "speed cannot be fast"),
        ("start plugin gesture with wave", "NAME=VALUE"),
        ("stop plugin look", "idle, walking"),
        ("mix plugin idle with weight=2", "from 0 to 1"),
        ("mix plugin idle with mask=arm", "arms"),
    ],
)
def test_a_wrong_order_says_what_to_try(town, order, cause):
    ended = town.order(f"have James {order}")
    assert (ended.status, cause in ended.text) == ("failed", True), ended.text
    assert not town.whd.people["James"].hac.busy


@pytest.mark.parametrize("whds", [1, 2])
def test_a_plugin_is_told_the_pose_of_those_near(town, eye, whds):
    if whds == 2:
        eye.add_whd()
    town.whd.company.plugins.add(Copy)
    eye.done(
        "add James at Park", "add Ann Lee at Park", "have Ann Lee set joint l_elbow to -70 0 0"
    )
    eye.done("have James start plugin copy with person=Ann Lee")
    town.simulate(1)
    assert "Ann Lee" in eye.whds[-1].people
    assert bend(eye) == pytest.approx(70, abs=0.1)


def test_a_plugin_from_a_folder_that_raises_fails_only_its_own_order(tmp_path):
    (tmp_path / "faulty.py").write_text(FAULTY)
    orders = ["have James start plugin faulty with after=1.5", "at 1s: have James wave"]
    orders += ["add Ann at Park", "have Ann follow James"]
    faulty, *others = do("--plugins", tmp_path, *orders)
    assert faulty["text"] == "The plugin faulty of James failed: KeyError: 'elbow'"
    assert [each["ok"] for each in (faulty, *others)] == [False, True, True, True]
