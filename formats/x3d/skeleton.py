"""Finds the humanoid of a VRML97 or X3D document, and what hangs from each of its joints."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from townsfolk.formats import limits
from townsfolk.formats.rigs.figure import chained, stretch_of
from townsfolk.formats.rigs.rig import Rig, check_size
from townsfolk.formats.values import Floats, FormatError
from townsfolk.formats.x3d.document import Document
from townsfolk.formats.x3d.nodes import Node, descendants
from townsfolk.formats.x3d.scene import shown_children

_MOVING = ("Transform", "CADPart", "HAnimSite", "HAnimHumanoid")


class Visit(NamedTuple):
    """One use of a node."""

    node: Node
    joint: int | None  # the nearest above it
    matrix: Floats  # from the frame of the node's parent into that joint's
    segment: Node | None


class Joints:
    """The tree is walked, since the humanoid's list `joints` is often empty or incomplete."""

    def __init__(self, document: Document) -> None:
        self.index: dict[Node, int] = {}
        self.humanoid, outside = self._humanoid(document)
        self.index.clear()
        self._frame = stretch_of(outside @ self.humanoid.matrix())
        self._frame[:3] *= document.source.metres
        tops = self.humanoid.nodes("humanoidBody", "skeleton", "children", "joints")
        listed = {child for top in descendants(tops) if _is_joint(top) for child in top.nodes()}
        tops = [top for top in tops if top not in listed or not _is_joint(top)]
        self.visits = list(self._walk([*tops, *self.humanoid.nodes("skin")]))
        self._joints = [visit for visit in self.visits if _is_joint(visit.node)]
        if not self._joints:
            raise self.humanoid.error("the humanoid has no joint. Give it a humanoid_root.")
        check_size(self.humanoid.where, len(self._joints))
        self.parents = tuple(visit.joint for visit in self._joints)
        self.centres = np.array([node.vector("center", 0, 0, 0) for node in self.index])
        # Joints that are placed by their centres alone are at rest without their rotations.
        placed = any(node.vector("translation", 0, 0, 0).any() for node in list(self.index)[1:])
        own = [node.matrix() if placed else _unturned(node) for node in self.index]
        self.rest = self.posed(np.array(own))
        self.rig = Rig(
            names=tuple(name_of(node) or f"#{joint}" for node, joint in self.index.items()),
            parents=self.parents,
            positions=self.rest[:, :3, 3],
        )

    def posed(self, own: Floats) -> Floats:
        """(..., joints, 4, 4) frames at the joints' centres, from the matrices of their fields."""
        before = np.array([visit.matrix for visit in self._joints])
        return self._frame @ chained(self.parents, before @ own) @ _shifts(self.centres)

    def frame(self, joint: int | None) -> Floats:
        """From the frame of a joint's children, or of the humanoid's, into the figure's at rest."""
        return self._frame if joint is None else self.rest[joint] @ _shifts(-self.centres[joint])

    def _humanoid(self, document: Document) -> tuple[Node, Floats]:
        found = [v for v in self._walk(list(document.roots)) if v.node.type == "HAnimHumanoid"]
        if len(found) > 1:
            document.files.note(f"It holds {len(found)} humanoids, of which the first is read.")
        if found:
            return found[0].node, found[0].matrix
        if not self.index:
            raise FormatError(
                f"{document.source.name} holds no H-Anim humanoid or joint. Give a file that does."
            )
        top = next(iter(self.index))
        return Node("HAnimHumanoid", "", top.source, top.line, {"skeleton": (top,)}), np.eye(4)

    def _walk(self, roots: list[Node]) -> Iterator[Visit]:
        waiting = [Visit(node, None, np.eye(4), None) for node in reversed(roots)]
        for _ in range(limits.MAX_NODES):
            if not waiting:
                return
            node, joint, matrix, segment = visit = waiting.pop()
            if node in self.index or not node.flag("visible", True):
                continue
            yield visit
            if _is_joint(node):
                joint, matrix, segment = (
                    self.index.setdefault(node, len(self.index)),
                    np.eye(4),
                    None,
                )
            elif node.type in _MOVING:
                matrix = matrix @ node.matrix()
            segment = node if node.type == "HAnimSegment" else segment
            waiting += [Visit(n, joint, matrix, segment) for n in reversed(shown_children(node))]
        raise roots[0].error(f"there are more than {limits.MAX_NODES:,} nodes. Simplify it.")


def name_of(node: Node) -> str:
    return node.string("name").strip() or node.name


def _is_joint(node: Node) -> bool:
    return node.type == "HAnimJoint"


def _unturned(node: Node) -> Floats:
    fields = {name: value for name, value in node.fields.items() if name != "rotation"}
    return Node(node.type, node.name, node.source, node.line, fields).matrix()


def _shifts(vectors: Floats) -> Floats:
    matrices = np.tile(np.eye(4), (*vectors.shape[:-1], 1, 1))
    matrices[..., :3, 3] = vectors
    return matrices
