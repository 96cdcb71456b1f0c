"""Records the live animation into clips, with which the page draws those who only stand or walk."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from townsfolk.formats.body import Body
from townsfolk.formats.clip import Clip
from townsfolk.formats.gltf_writer import write_glb
from townsfolk.formats.merging import merged_parts
from townsfolk.whd_client.animation import Situation, Skeleton, pose_all
from townsfolk.whd_client.plugins import idle
from townsfolk.whd_client.plugins.catalogue import usual_hac
from townsfolk.whd_client.plugins.walking import cycle_length

CYCLE_SPEEDS = {"walk": 1.34, "run": 3.5}  # m/s
_INTERVALS = 48  # between the frames of a clip


def bake_glb(body: Body) -> bytes:
    """The body as a skinned GLB of `merged_parts`, whose clips are those of `bake_clips`."""
    return write_glb(replace(body, parts=merged_parts(body.parts), clips=bake_clips(body)))


def bake_clips(body: Body) -> tuple[Clip, ...]:
    """The loops "stand", "walk" and "run", in place. Gait phase p is at p times the duration."""
    skeleton = Skeleton(body)
    shares = np.linspace(0, 1, _INTERVALS + 1).tolist()
    clips = [_record("stand", skeleton, idle.PERIOD, [Situation()] * len(shares))]
    for name, speed in CYCLE_SPEEDS.items():
        duration = float(cycle_length(speed, skeleton.leg_length)) / speed
        situations = [Situation(speed=speed, phase=phase) for phase in shares]
        clips.append(_record(name, skeleton, duration, situations))
    return tuple(clips)


def _record(name: str, skeleton: Skeleton, duration: float, frames: Iterable[Situation]) -> Clip:
    # A new HAC for each frame has no past, and so gives the steady gait.
    poses = [
        pose_all([(usual_hac(skeleton), situation)], duration * frame / _INTERVALS)[0]
        for frame, situation in enumerate(frames)
    ]
    rotations = np.array([pose.rotations for pose in poses])
    moved = np.flatnonzero(np.abs(rotations[..., :3]).max(axis=(0, 2)) > 0)
    return Clip(
        name=name,
        fps=_INTERVALS / duration,
        joints=tuple(skeleton.names[joint] for joint in moved),
        rotations=rotations[:, moved],
        shifts=np.array([pose.shift for pose in poses]),
        loops=True,
    )
