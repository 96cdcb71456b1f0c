"""A VRML97 or X3D document as a scene, as it looks before anything in it moves."""

from typing import Any

import numpy as np

from townsfolk.formats import limits
from townsfolk.formats.scene import Scene, SceneNode
from townsfolk.formats.values import Floats, FormatError
from townsfolk.formats.x3d.document import Document
from townsfolk.formats.x3d.nodes import Node, descendants
from townsfolk.formats.x3d.shapes import Shapes

_TRANSFORMS = {"Transform", "CADPart", "HAnimHumanoid", "HAnimJoint", "HAnimSite"}
_GROUPS = _TRANSFORMS | {"Group", "StaticGroup"}  # kept when empty, for a name may mark a spot


def x3d_scene(document: Document) -> Scene:
    reader = _Reader(document)
    metres = document.source.metres
    children = reader.nodes(list(document.roots), 0)
    try:
        root = SceneNode(matrix=np.diag([metres, metres, metres, 1]), children=children)
    except FormatError as error:
        raise FormatError(f"{document.source.name}: {error}") from error
    about = (node for node in descendants(document.roots) if node.type == "WorldInfo")
    title = next((node.string("title") for node in about if node.source is document.source), "")
    return Scene(root=root, title=title, notes=document.files.notes)


def shown_children(node: Node) -> list[Node]:
    """The children that are drawn: a Switch's choice, and the finest level of an LOD."""
    if node.type == "Switch":
        choice = int(node.number("whichChoice", -1))
        return node.nodes("choice", "children")[choice : choice + 1] if choice >= 0 else []
    if node.type == "LOD":
        return node.nodes("level", "children")[:1]
    return node.nodes("children", "humanoidBody", "skeleton", "skin", "shape")


class _Reader:
    def __init__(self, document: Document) -> None:
        self._shapes = Shapes(document.files)
        self._made: dict[Node, SceneNode | None] = {}
        self._animated = {
            route.target for route in document.routes if route.input in ("translation", "rotation")
        }

    def nodes(self, nodes: list[Node], depth: int) -> tuple[SceneNode, ...]:
        for node in nodes:
            if node not in self._made:
                self._made[node] = self._node(node, depth)
        return tuple(made for node in nodes if (made := self._made[node]))

    def _node(self, node: Node, depth: int) -> SceneNode | None:
        if depth >= limits.MAX_DEPTH:
            raise node.error(f"nodes nest more than {limits.MAX_DEPTH} deep. Flatten them.")
        if node.type == "Viewpoint":
            name = node.string("description") or node.name
            return SceneNode(name=name, matrix=_viewpoint(node), viewpoint=True)
        if not node.flag("visible", True):
            return None
        shape = self._shapes.read(node) if node.type == "Shape" else None
        children = self.nodes(shown_children(node), depth + 1)
        if not (shape or children or (node.name and node.type in _GROUPS)):
            return None
        matrix = node.matrix() if node.type in _TRANSFORMS else np.eye(4)
        passable = node.type == "Billboard" or (
            node.type == "Collision"
            and not (node.flag("collide", True) and node.flag("enabled", True))
        )
        properties = _metadata(node)
        try:
            return SceneNode(
                name=node.name,
                matrix=matrix,
                shapes=(shape,) if shape else (),
                children=children,
                properties=properties,
                animated=node in self._animated,
                solid=not passable or node.node("proxy") is not None,
            )
        except FormatError as error:
            raise node.error(str(error)) from error


def _viewpoint(node: Node) -> Floats:
    matrix = np.eye(4)
    matrix[:3, :3] = node.rotations("orientation").as_matrix()[0]
    matrix[:3, 3] = node.vector("position", 0, 0, 10)
    return matrix


def _metadata(node: Node) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for entry in descendants(node.nodes("metadata")):
        if entry.type.startswith("Metadata") and entry.type != "MetadataSet":
            is_text = entry.type == "MetadataString"
            values = entry.strings("value") if is_text else entry.numbers("value").tolist()
            found[entry.string("name")] = values[0] if len(values) == 1 else values
    return found
