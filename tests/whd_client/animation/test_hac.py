import json
import subprocess
import sys
from itertools import permutations

import numpy as np
import pytest

from support.figures import Bend, bend, bend_of, pose_of, stick_figure
from support.walks import STEP, situations
from townsfolk.protocols.errors import TownsfolkError
from townsfolk.scenes.bodies import make_body
from townsfolk.whd_client.animation import Hac, Layer, Mix, Plugin, Situation, Skeleton, pose_all
from townsfolk.whd_client.plugins.catalogue import Catalogue, usual_hac

SKELETON = Skeleton(stick_figure())
BOTH = ("l_elbow", "r_elbow")


def mixed(*plugins):
    hac = Hac(SKELETON)
    for plugin, mix in plugins:
        hac.start(plugin, mix)
    hac.advance(1)
    return hac


def watch(hac, seconds):
    """The elbow's angle at each step, and the plugins that ended."""
    angles, endings = [], []
    for _ in range(round(seconds / STEP)):
        angles.append(bend_of(hac))
        endings += hac.advance(STEP)
    return np.array(angles), endings


@pytest.mark.parametrize(
    ("first", "second", "radians"),
    [
        (Mix(priority=1), Mix(priority=2), 1.0),
        (Mix(priority=2), Mix(priority=1), 0.4),
        (Mix(), Mix(), 0.7),
        (Mix(priority=1), Mix(priority=2, weight=0.5), 0.7),
        (Mix(weight=0), Mix(weight=0.5), 0.5),
        (Mix(exclusive=True, priority=1), Mix(priority=99), 0.4),
        (Mix(exclusive=True, weight=0.5), Mix(priority=1), 0.2),
        (Mix(exclusive=True), Mix(exclusive=True), 1.0),
        (Mix(priority=1), Mix(exclusive=True, mask=("right_arm", "legs")), 0.4),
        (Mix(priority=1), Mix(mask=("l_elbow",)), 1.0),
    ],
)
def test_how_two_plugins_share_a_joint(first, second, radians):
    hac = mixed((bend("a", 0.4), first), (bend("b", 1.0), second))
    assert bend_of(hac) == pytest.approx(radians)


def test_an_exclusive_plugin_leaves_the_joints_that_it_does_not_move():
    hac = mixed((bend("a", 0.4, BOTH), Mix()), (bend("b", 1.0), Mix(exclusive=True)))
    assert [bend_of(hac, joint) for joint in BOTH] == pytest.approx([1.0, 0.4])


def test_the_order_of_starting_does_not_matter():
    plugins = [
        (bend("a", 0.4, BOTH), Mix(weight=0.3)),
        (bend("b", -2.0, BOTH), Mix(weight=0.6)),
        (bend("c", 2.5, BOTH), Mix(weight=0.2)),
        (bend("d", 1.0), Mix(exclusive=True, weight=0.8)),
    ]
    assert len({pose_of(mixed(*each)).rotations.tobytes() for each in permutations(plugins)}) == 1


@pytest.mark.parametrize(
    ("change", "radians"),
    [
        (lambda hac: hac.start(bend("c", 2.0), Mix(priority=20)), 2.0),
        (lambda hac: hac.start(bend("b", 2.0)), 2.0),
        (lambda hac: hac.stop("b"), 0.0),
        (lambda hac: hac.remix("b", Mix(weight=0.5)), 0.5),
        (lambda hac: hac.remix("b", Mix(mask=("legs",))), 0.0),
        (lambda hac: hac.remix("b", Mix(priority=0)), 0.0),
        (lambda hac: hac.remix("a", Mix(exclusive=True)), 0.0),
    ],
)
def test_every_change_fades(change, radians):
    hac = mixed((bend("a", 0.0), Mix(priority=1)), (bend("b", 1.0), Mix()))
    assert bend_of(hac) == pytest.approx(1.0)
    change(hac)
    angles, _ = watch(hac, 0.5)
    assert angles[[0, -1]] == pytest.approx([1.0, radians])
    assert abs(np.diff(angles)).max() < 0.25


def test_a_plugin_ends_on_time_without_ever_being_posed():
    class Brief(Bend):
        def duration(self):
            return 1.0

    hac = usual_hac(SKELETON)
    assert not hac.busy
    hac.start(Brief())
    assert hac.busy
    ended = {step: end.outcome for step in range(1, 40) for end in hac.advance(0.05)}
    assert ended in ({19: "done"}, {20: "done"})
    assert not hac.busy


def test_idling_shows_again_when_what_hid_it_stops():
    hac, undisturbed = usual_hac(SKELETON), usual_hac(SKELETON)
    pose_of(hac)
    hac.start(bend("statue", 0.1, SKELETON.names), Mix(fade=0))
    assert bend_of(hac) == pytest.approx(0.1)
    hac.stop("statue")
    hac.advance(STEP)
    np.testing.assert_allclose(pose_of(hac, 5).rotations, pose_of(undisturbed, 5).rotations)


class Faulty(Bend):
    name = "faulty"

    fault: str = ""
    stops: int = 0

    def start(self, skeleton):
        if self.fault == "start":
            raise OSError("no camera")

    def pose(self, moment):
        layer = super().pose(moment)
        if self.fault == "shape":
            layer.rotations = layer.rotations[:2]
        if self.fault == "nan":
            layer.turn("l_elbow", (np.nan, 0, 0, 1))
        if self.fault == "weight":
            layer.weights[0] = -1
        if self.fault == "raise":
            raise OSError("no camera")
        return {} if self.fault == "type" else layer

    def stop(self):
        self.stops += 1
        raise RuntimeError("and again")


@pytest.mark.parametrize(
    ("fault", "told"),
    [
        ("raise", "OSError: no camera"),
        ("shape", "not for this skeleton"),
        ("nan", "unit quaternions"),
        ("weight", "from 0 to 1"),
        ("type", "not dict"),
    ],
)
def test_a_faulty_plugin_fades_out_and_is_reported_while_the_rest_go_on(fault, told):
    faulty = Faulty()
    hac = mixed((bend("sound", 0.4), Mix(priority=1)), (faulty, Mix()))
    assert bend_of(hac) == pytest.approx(1.0)
    faulty.fault = fault
    angles, [ending] = watch(hac, 0.5)
    assert (ending.plugin, ending.outcome, faulty.stops) == (faulty, "failed", 1)
    assert told in ending.error
    assert angles[-1] == pytest.approx(0.4)
    assert abs(np.diff(angles)).max() < 0.15
    assert list(hac.active) == ["sound"]


def test_a_plugin_that_cannot_start_is_reported():
    hac = Hac(SKELETON)
    hac.start(Faulty(fault="start"))
    assert bend_of(hac) == 0
    assert [ending.error for ending in hac.advance(STEP)] == ["OSError: no camera"]


def test_closing_stops_every_plugin():
    hac = Hac(SKELETON, [faulty := Faulty()])
    hac.close()
    assert (faulty.stops, hac.active) == (1, {})


def test_wrong_requests_say_what_to_try():
    hac = usual_hac(SKELETON)
    with pytest.raises(TownsfolkError, match=r"'left_arn'.*left_arm"):
        hac.start(Bend(), Mix(mask=("left_arn",)))
    with pytest.raises(TownsfolkError, match="Running: idle, walking"):
        hac.stop("bend")
    with pytest.raises(TownsfolkError, match="from 0 to 1"):
        Mix(weight=float("nan"))
    assert not hac.busy


@pytest.mark.parametrize("saved_at", [3, 14, 32])
def test_saved_in_mid_step_and_mid_fade_it_goes_on_identically(saved_at):
    catalogue = Catalogue()
    catalogue.add(Bend)
    hacs = [usual_hac(SKELETON)]
    hacs[0].start(Bend(np.float64(0.7)), Mix(weight=0.7, mask=("arms",), fade=0.4))
    steps = situations(0.9, 2, lambda time: np.float32(1.3 * (time < 1)), turning=0.3)
    for step, (time, where) in enumerate(steps):
        if step == saved_at:
            state = json.loads(json.dumps(hacs[0].save()))
            hacs.append(Hac.restore(SKELETON, state, catalogue.make))
        for hac in hacs:
            if step == 10:
                hac.remix("bend", Mix(exclusive=True))
            if step == 30:
                hac.stop("bend")
            hac.advance(STEP)
        poses = [pose_all([(hac, where)], time)[0] for hac in hacs]
        assert len({pose.rotations.tobytes() + pose.shift.tobytes() for pose in poses}) == 1
    assert hacs[0].save() == hacs[1].save()


def test_a_state_that_does_not_fit_is_refused():
    hac, make = usual_hac(SKELETON), Catalogue().make
    pose_of(hac)
    with pytest.raises(TownsfolkError, match="version 0"):
        Hac.restore(SKELETON, hac.save() | {"version": 0}, make)
    with pytest.raises(TownsfolkError, match="damaged"):
        Hac.restore(SKELETON, hac.save() | {"tracks": 3}, make)
    with pytest.raises(TownsfolkError, match="15 joints, not 71"):
        Hac.restore(Skeleton(make_body("james", "low")), hac.save(), make)


def test_a_field_that_cannot_be_saved_is_named():
    with pytest.raises(TownsfolkError, match=r"'bend' cannot be saved.*ndarray"):
        Hac(SKELETON, [Bend(np.zeros(2))]).save()


def test_a_batch_of_unlike_bodies_is_posed_as_each_would_be_alone():
    def humans():
        james = Skeleton(make_body("james", "low"))
        hacs = [usual_hac(james), Hac(SKELETON), usual_hac(SKELETON), Hac(james, [Bend()])]
        return [(hac, Situation(speed=0.7 * index)) for index, hac in enumerate(hacs)]

    for together, human in zip(pose_all(humans(), 1), humans(), strict=True):
        np.testing.assert_array_equal(together.rotations, pose_all([human], 1)[0].rotations)


class Onlooker(Plugin):
    name = "onlooker"

    def pose(self, moment):
        self.seen = moment.near()
        return Layer(moment.skeleton)


def test_a_plugin_is_told_of_those_near_it_nearest_first():
    onlooker = Onlooker()
    humans = [(Hac(SKELETON, [onlooker]), Situation())]
    humans += [(Hac(SKELETON), Situation(position=(x, 0, 0))) for x in (8, 30, -2)]
    pose_all(humans, 0)
    assert [other.situation.position[0] for other in onlooker.seen] == [-2, 8]


def test_neighbours_whom_nobody_watches_are_posed_on_demand():
    onlooker, bent = Onlooker(), Hac(SKELETON, [Bend()])
    pose_all([(Hac(SKELETON, [onlooker]), Situation())], 0, near=lambda _: [(bent, Situation())])
    [other] = onlooker.seen
    assert other.pose.rotations[SKELETON.index["l_elbow"], 0] == pytest.approx(np.sin(0.5))


def test_numba_is_not_loaded_before_a_pose_is_needed():
    code = "import sys, townsfolk.whd_client.baking; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
