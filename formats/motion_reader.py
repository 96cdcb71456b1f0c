"""Reads a motion file as a clip. The content tells its format, not the name."""

from dataclasses import replace

from townsfolk.formats.clip import Clip
from townsfolk.formats.files import Fetch, Files
from townsfolk.formats.motions.bap import is_bap, read_bap
from townsfolk.formats.motions.bvh import is_bvh, read_bvh
from townsfolk.formats.rigs.mapping import JointMap, joint_map_beside
from townsfolk.formats.text import decoded
from townsfolk.formats.values import FormatError


def read_motion(
    name: str, data: bytes, referred: Fetch | None = None, *, joint_map: JointMap | None = None
) -> Clip:
    """Read BVH or MPEG-4 BAP. Raises FormatError.

    `referred` gives the files beside it, such as its joint map.
    """
    files = Files(referred)
    text = decoded(files.unpack(data, name))
    if is_bvh(text):
        clip = read_bvh(text, name, files, joint_map or joint_map_beside(name, files))
    elif is_bap(text):
        clip = read_bap(text, name, files)
    else:
        raise FormatError(f"{name}, line 1: this is no motion. Give a BVH or BAP file.")
    return replace(clip, notes=files.notes)
