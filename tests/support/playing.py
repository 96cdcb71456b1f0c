"""Where a clip puts a body's joints, by way of the real player."""

import numpy as np

from support.sheets import played_pose, skeleton_of
from townsfolk.formats import hanim


def played_joints(body, clip, frame):
    skeleton = skeleton_of(body)
    positions, _ = skeleton.place(played_pose(body, clip, frame / clip.fps))
    return dict(zip(skeleton.names, positions, strict=True))


def played_limbs(body, clip, frames):
    """(frames, limbs, 3 joints, 3) positions."""
    poses = [played_joints(body, clip, frame) for frame in frames]
    return limbs_of(poses, (*hanim.ARMS, *hanim.LEGS))


def limbs_of(poses, limbs):
    return np.array([[[pose[joint] for joint in limb] for limb in limbs] for pose in poses])
