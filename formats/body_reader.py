"""Reads a body from VRML97, X3D, glTF or VRM. The content tells the format, not the name."""

from townsfolk.formats.body import Body
from townsfolk.formats.files import Fetch, Files
from townsfolk.formats.gltf.document import is_gltf, parse_gltf
from townsfolk.formats.gltf.figure import gltf_figure
from townsfolk.formats.rigs.figure import Figure
from townsfolk.formats.rigs.fitting import fit_body
from townsfolk.formats.rigs.mapping import JointMap, find_roles, joint_map_beside
from townsfolk.formats.rigs.rig import Roles
from townsfolk.formats.x3d.document import parse_x3d
from townsfolk.formats.x3d.figure import x3d_figure


def read_body(
    name: str, data: bytes, referred: Fetch | None = None, *, joint_map: JointMap | None = None
) -> Body:
    """The body with the animations that it carries. Raises FormatError.

    `referred` gives the files beside it: textures, buffers, Inlines and its joint map.
    """
    files = Files(referred)
    figure, roles = read_figure(name, files.unpack(data, name), files, joint_map)
    return fit_body(figure, roles, name, files)


def read_figure(
    name: str, data: bytes, files: Files, joint_map: JointMap | None, *, meshes: bool = True
) -> tuple[Figure, Roles]:
    """The model as its file has it, and which of its joints is which."""
    if is_gltf(data):
        figure = gltf_figure(parse_gltf(data, name, files), meshes=meshes)
    else:
        figure = x3d_figure(parse_x3d(data, name, files), meshes=meshes)
    joint_map = joint_map or joint_map_beside(name, files)
    return figure, find_roles(
        figure.rig, name, files, joint_map, declared=figure.declared, partial=figure.is_hanim
    )
