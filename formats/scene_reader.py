"""Reads a VRML97, X3D or glTF file as a scene. The content tells which it is, not the name."""

from pathlib import Path

from townsfolk.formats.files import Fetch, Files, Folder, read_file
from townsfolk.formats.gltf.document import is_gltf, parse_gltf
from townsfolk.formats.gltf.scene import gltf_scene
from townsfolk.formats.scene import Scene
from townsfolk.formats.x3d.document import parse_x3d
from townsfolk.formats.x3d.scene import x3d_scene

SUFFIXES = (
    *(".wrl", ".wrz", ".vrml", ".x3d", ".x3dz", ".x3dv", ".x3dvz", ".gltf", ".glb"),
    *(".wrl.gz", ".x3d.gz", ".x3dv.gz"),
)


def read_scene(path: Path) -> Scene:
    """Read a file, and those that it refers to in its own folder or below. Raises FormatError."""
    return parse_scene(read_file(path), path.name, Folder(path.parent))


def parse_scene(data: bytes, name: str, fetch: Fetch | None = None) -> Scene:
    """The same from bytes. `name` is for messages; only `fetch` can supply other files."""
    files = Files(fetch)
    data = files.unpack(data, name)
    if is_gltf(data):
        return gltf_scene(parse_gltf(data, name, files))
    return x3d_scene(parse_x3d(data, name, files))


def referred_files(path: Path) -> dict[str, bytes]:
    """The other files that reading `path` uses. Their `get` is a `fetch` for another machine."""
    folder = Folder(path.parent)
    parse_scene(read_file(path), path.name, folder)
    return folder.fetched
