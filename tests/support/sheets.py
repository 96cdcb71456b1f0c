"""Contact sheets of posed bodies, for what only the eye can judge.

python tests/support/sheets.py FOLDER    draws the town's people, and James's gaits
python tests/support/sheets.py FOLDER FILE...    draws each body file with all the motion files
"""

import struct
import sys
import zlib
from functools import cache
from io import BytesIO
from pathlib import Path

import numba
import numpy as np
from PIL import Image

from townsfolk.formats.body_reader import read_body
from townsfolk.formats.files import Folder
from townsfolk.formats.motion_reader import read_motion
from townsfolk.formats.scene import unit
from townsfolk.scenes.bodies import NAMES, make_body
from townsfolk.whd_client.animation import Mix, Situation, Skeleton, pose_all, quaternions
from townsfolk.whd_client.plugins.catalogue import usual_hac
from townsfolk.whd_client.plugins.player import Player

LIGHT = quaternions.normalised(np.array([0.4, 0.6, 0.8]))


skeleton_of = cache(Skeleton)


def skinned(body, part, pose):
    """The positions and normals of a part in a pose."""
    skeleton = skeleton_of(body)
    joints, weights = part.binding()
    positions = skeleton.carry(pose, joints, part.positions[:, None])
    normals = np.ones_like(part.positions) * LIGHT if part.normals is None else part.normals
    normals = quaternions.rotate(skeleton.place(pose)[1][joints], normals[:, None])
    return (weights[..., None] * positions).sum(1), (weights[..., None] * normals).sum(1)


def draw(body, pose=None, *, turn=0.0, size=(200, 400), span=(-0.05, 2.0), props=()):
    """An image of the heights in `span` (m), with the body turned to its left by `turn` degrees."""
    width, height = 2 * size[0], 2 * size[1]
    scale = height / (span[1] - span[0])
    image, depth = np.full((height, width, 3), 0.87), np.full((height, width), -np.inf)
    image[int(span[1] * scale) :] = 0.7
    view = quaternions.from_angles((0, np.radians(turn), 0))
    for part in (*body.parts, *props):  # props are parts that stay where they are
        posed = pose if pose and part not in props else skeleton_of(body).rest
        positions, normals = skinned(body, part, posed)
        positions, normals = quaternions.rotate(view, positions), quaternions.rotate(view, normals)
        triangles = part.triangles
        if part.material.double_sided:
            triangles = np.vstack([triangles, triangles[:, ::-1]])
        corners, normals = positions[triangles], normals[triangles]
        if part.normals is None:
            normals = unit(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
            normals = normals[:, None].repeat(3, axis=1)
        light = 0.45 + 0.1 * normals[..., 1:2] + 0.55 * np.maximum(normals @ LIGHT[:, None], 0)
        colours = 1 if part.colours is None else part.colours[triangles]
        colours = np.multiply(part.material.colour, colours) * light**0.6
        screen = corners * (scale, -scale, 1) + (width / 2, span[1] * scale, 0)
        _fill(image, depth, screen, colours, *_texture(part, triangles))
    return image.reshape(size[1], 2, size[0], 2, 3).mean(axis=(1, 3))


def _texture(part, triangles):
    """The image with its lowest row first, and where each corner is on it."""
    if not part.material.texture or part.texture_coordinates is None:
        return np.ones((1, 1, 3)), np.zeros((*triangles.shape, 2))
    return _pixels(part.material.texture.data), part.texture_coordinates[triangles]


@cache
def _pixels(data):
    return np.array(Image.open(BytesIO(data)).convert("RGB"))[::-1] / 255


@numba.njit(cache=True)
def _fill(image, depth, corners, colours, texture, mapping):
    for n, ((ax, ay, az), (bx, by, bz), (cx, cy, cz)) in enumerate(corners):
        area = (bx - ax) * (cy - ay) - (by - ay) * (cx - ax)
        if area >= 0:  # it faces away
            continue
        for y in range(max(int(min(ay, by, cy)), 0), min(int(max(ay, by, cy)) + 1, len(depth))):
            right = min(int(max(ax, bx, cx)) + 1, depth.shape[1])
            for x in range(max(int(min(ax, bx, cx)), 0), right):
                u = ((bx - x) * (cy - y) - (by - y) * (cx - x)) / area
                v = ((cx - x) * (ay - y) - (cy - y) * (ax - x)) / area
                w = 1 - u - v
                z = u * az + v * bz + w * cz
                if min(u, v, w) >= 0 and z > depth[y, x]:
                    depth[y, x] = z
                    s, t = (u * mapping[n, 0] + v * mapping[n, 1] + w * mapping[n, 2]) % 1
                    texel = texture[int(t * (len(texture) - 1)), int(s * (texture.shape[1] - 1))]
                    image[y, x] = texel * (
                        u * colours[n, 0] + v * colours[n, 1] + w * colours[n, 2]
                    )


def png(rows):
    """Rows of images, all of one size, as the bytes of a PNG file."""
    pixels = (255 * np.clip(np.vstack([np.hstack(row) for row in rows]), 0, 1)).astype(np.uint8)
    header = struct.pack(">IIBBBBB", pixels.shape[1], len(pixels), 8, 2, 0, 0, 0)
    data = zlib.compress(b"".join(b"\0" + line.tobytes() for line in pixels))
    chunks = (b"IHDR" + header, b"IDAT" + data, b"IEND")
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
    )


def steady_pose(body, **situation):
    return pose_all([(usual_hac(Skeleton(body)), Situation(**situation))], 0.0)[0]


def played_pose(body, clip, seconds):
    hac = usual_hac(skeleton_of(body))
    hac.start(Player.of(clip, hold=True), Mix(fade=0))
    hac.advance(seconds)
    return pose_all([(hac, Situation())], 0.0)[0]


def cast_sheet(detail="medium"):
    bodies = [make_body(name, detail) for name in NAMES]
    return png(
        [draw(body, steady_pose(body), turn=turn, size=(160, 400)) for body in bodies]
        for turn in (0, 90, 180)
    )


def gait_sheet(body, speeds=(0.6, 1.34, 3.5), turn=90):
    phases = np.arange(8) / 8
    poses = [[steady_pose(body, speed=speed, phase=phase) for phase in phases] for speed in speeds]
    return png([draw(body, pose, turn=turn, size=(240, 360)) for pose in row] for row in poses)


def motion_sheet(bodies, clips, size=(130, 230)):
    """For each body: at rest, standing, walking, and in each clip and its own last two."""

    def row(body):
        views = [(None, 0), (steady_pose(body), 30), (steady_pose(body, speed=1.34), 90)]
        played = (*clips, *body.clips[-2:])
        views += [(played_pose(body, clip, 0.6 * clip.duration), 50) for clip in played]
        images = [draw(body, pose, turn=turn, size=size) for pose, turn in views]
        return images + [np.ones_like(images[0])] * (5 + len(clips) - len(images))

    return png(map(row, bodies))


def main(folder, *paths):
    if not paths:
        (folder / "cast.png").write_bytes(cast_sheet())
        (folder / "gaits.png").write_bytes(gait_sheet(make_body("james")))
        return
    motions = [path for path in paths if path.suffix in (".bvh", ".bap")]
    clips = [read_motion(path.name, path.read_bytes()) for path in motions]
    bodies = [
        read_body(p.name, p.read_bytes(), Folder(p.parent)) for p in paths if p not in motions
    ]
    (folder / "motions.png").write_bytes(motion_sheet(bodies or [make_body("james")], clips))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
