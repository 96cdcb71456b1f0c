"""Plays plugins on a body, for tests and for contact sheets.

PYTHONPATH=tests python -m support.acting FOLDER [BODY]    draws gestures, aims, sitting and phoning
"""

import math
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from scipy.spatial import ConvexHull

from support.figures import stick_figure
from support.sheets import draw, png, skeleton_of
from townsfolk.formats.body import Material, Part
from townsfolk.formats.body_reader import read_body
from townsfolk.formats.files import Folder
from townsfolk.scenes import gestures
from townsfolk.scenes.bodies import make_body
from townsfolk.whd_client.animation import Pose, Situation, pose_all, quaternions
from townsfolk.whd_client.animation.posture import Posture
from townsfolk.whd_client.plugins.aiming import Grasp, Look, Point, Reach
from townsfolk.whd_client.plugins.catalogue import usual_hac
from townsfolk.whd_client.plugins.gait import cycle_length
from townsfolk.whd_client.plugins.gesturing import Gesture
from townsfolk.whd_client.plugins.phoning import Phone
from townsfolk.whd_client.plugins.sitting import Sit

HERE = Situation(heading=0.7, position=(30, -20, 2))
# An adult, a stout one, a child, and a figure of few joints and no skin whose arms stick out.
BODIES = {name: make_body(name, "low") for name in ("james", "walter", "leo")}
BODIES["stick"] = stick_figure()


@cache
def body_in(path):
    return read_body(path.name, path.read_bytes(), Folder(path.parent))


def in_city(point):
    """A point given as left, up and ahead of someone who stands HERE."""
    return tuple(HERE.to_city(point).tolist())


class Actor:
    """Someone who sets out from HERE with some plugins just started."""

    def __init__(self, body, *plugins, speed=0.0):
        self.hac = usual_hac(skeleton_of(body))
        self.speed, self.time, self.endings = speed, 0.0, []
        for plugin in plugins:
            self.hac.start(plugin)
        self.after(0)

    @property
    def situation(self):
        way = self.speed * self.time
        phase = way / cycle_length(self.speed, self.hac.skeleton.leg_length)
        return replace(HERE, position=in_city((0, 0, way)), speed=self.speed, phase=phase)

    def after(self, seconds, others=()):
        """The posture so much later."""
        self.time += seconds
        self.endings += self.hac.advance(seconds)
        assert not [ending.error for ending in self.endings if ending.error]
        pose = pose_all([(self.hac, self.situation), *others], self.time)[0]
        return Posture(self.hac.skeleton, pose)

    def film(self, seconds, fps=20):
        return [self.after(1 / fps) for _ in range(math.ceil(seconds * fps))]


def joint(posture, name):
    return posture.placed()[0][posture.skeleton.index[name]]


def fastest_turn(film, fps=20):
    """The most rad/s of any joint but the fingers."""
    skeleton = film[0].skeleton
    joints = ["carp" not in name or "radiocarpal" in name for name in skeleton.names]
    rotations = np.array([posture.layer.rotations[joints] for posture in film])
    return fps * quaternions.angle(rotations[:-1], rotations[1:]).max()


@cache
def trunk_skin(skeleton):
    """The skin between hips and armpits, with each vertex's joint; the spine if there is none."""
    trunk = ~skeleton.mask(("arms", "head", "legs"))
    points, joints = [skeleton.centres[trunk]], [np.flatnonzero(trunk)]
    for part in skeleton.body.parts:
        influences, weights = part.binding()
        strongest = influences[np.arange(len(weights)), weights.argmax(axis=1)]
        points.append(part.positions[trunk[strongest]])
        joints.append(strongest[trunk[strongest]])
    points, joints = np.vstack(points), np.concatenate(joints)
    shoulder = skeleton.centres[skeleton.index["l_shoulder"], 1]
    kept = (points[:, 1] > 0.9 * skeleton.leg_length) & (points[:, 1] < 0.96 * shoulder)
    return points[kept], joints[kept]


def sunk_in_trunk(posture):
    """Whether an elbow, forearm or palm is inside the hull of the trunk's real skin."""
    points, joints = trunk_skin(posture.skeleton)
    if len(points) < 20:
        return False
    pose = Pose(posture.layer.rotations, posture.layer.shift)
    skin, probes = posture.skeleton.carry(pose, joints, points), []
    for side, prefix in enumerate("lr"):
        elbow, wrist = (joint(posture, f"{prefix}_{name}") for name in ("elbow", "radiocarpal"))
        probes += [*np.linspace(elbow, wrist, 4), posture.palm(side)]
    # The hull of a bent trunk would fill the hollow before the belly, so each half has its own.
    lower = points[:, 1] < points[:, 1].min() + np.ptp(points[:, 1]) / 2
    planes = (ConvexHull(skin[half], qhull_options="QJ").equations for half in (lower, ~lower))
    return any(
        ((probes @ each[:, :3].T + each[:, 3]).max(axis=1) < -0.015).any() for each in planes
    )


def box_between(low, high):
    corners = np.where(np.array(list(np.ndindex(2, 2, 2))), high, low)
    sides = np.array(
        [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    )
    triangles = np.vstack([sides[:, :3], sides[:, [0, 2, 3]]])
    colour = Material(colour=(0.3, 0.45, 0.2))
    return Part(name="box", positions=corners, triangles=triangles, joint=0, material=colour)


def strip(body, plugins, times, turns=(0, 90), box=None, lowest=0.0, speed=0.0, size=(190, 250)):
    """One row of images: each time from each side."""
    actor, poses = Actor(body, *plugins, speed=speed), []
    for time in times:
        actor.after(time - actor.time)
        poses.append(actor.hac.pose)
    span = (lowest * body.height - 0.03, 1.14 * body.height)
    props = [box_between(*box)] if box else []
    return [
        draw(body, pose, turn=turn, size=size, span=span, props=props)
        for turn in turns
        for pose in poses
    ]


def gesture_sheet(body, names=gestures.NAMES):
    rows = []
    for name in names:
        times = gestures.load_gesture(name).seconds * np.array([0.13, 0.255, 0.4, 0.6, 0.85])
        rows.append(strip(body, [Gesture(name)], times, lowest=0.4, size=(200, 220)))
    return png(rows)


def aim_sheet(body):
    """Front and side of each target, which is drawn as a cube."""
    spots = [
        (0.1, 0.7, 0.3),
        (-0.35, 0.8, 0.1),
        (0.1, 1.1, 0.25),
        (-0.1, 0.08, 0.25),
        (0.2, 0.7, -0.2),
    ]
    rows = []
    for kind, hand in ((Look, {}), (Point, {}), (Reach, {}), (Grasp, {"hand": "right"})):
        rows.append([])
        for spot in body.height * np.array(spots):
            box = (spot - 0.025, spot + 0.025)
            rows[-1] += strip(body, [kind(in_city(spot), **hand)], [1.5], box=box, size=(200, 280))
    return png(rows)


def use_sheet(body):
    seat, hook = (
        ((-0.5, 0.42, -0.675), (0.5, 0.48, -0.225)),
        ((-0.03, 1.15, 0.45), (0.03, 1.35, 0.5)),
    )
    sitting, size = np.linspace(0.3, 2.7, 10), (200, 260)
    return png(
        [
            strip(body, [Sit()], sitting, [90], seat, size=size),
            strip(
                body,
                [Sit(), Gesture("wave", speed=0.3)],
                [1.2, 1.6, 3, 4, 10],
                (0, 50),
                seat,
                size=size,
            ),
            strip(body, [Phone()], [0.4, 1, 1.4, 1.7, 3], (-20, -90), hook, size=size),
            strip(body, [Gesture("wave")], np.linspace(0.3, 2.3, 5), speed=1.3, size=size),
        ]
    )


if __name__ == "__main__":
    folder, source = Path(sys.argv[1]), Path(sys.argv[2] if sys.argv[2:] else "james")
    body = body_in(source) if source.suffix else make_body(source.name)
    for sheet in (gesture_sheet, aim_sheet, use_sheet):
        (folder / f"{source.stem}_{sheet.__name__}.png").write_bytes(sheet(body))
