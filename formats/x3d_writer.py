"""Writes a body as an H-Anim 2.0 humanoid in X3D 4.0's XML encoding.

Textures are embedded. Each clip becomes a TimeSensor with interpolators, and is left disabled.
"""

import base64
import re
from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from townsfolk.formats.body import Body, Material, Part
from townsfolk.formats.clip import Clip
from townsfolk.formats.hanim import segment_name
from townsfolk.formats.values import Floats, Indices

_PROLOGUE = (
    '<?xml version="1.0" encoding="UTF-8"?>\n'
    '<!DOCTYPE X3D PUBLIC "ISO//Web3D//DTD X3D 4.0//EN" '
    '"https://www.web3d.org/specifications/x3d-4.0.dtd">\n'
)
_LISTS = {"HAnimJoint": "joints", "HAnimSegment": "segments", "HAnimSite": "sites"}


def write_x3d(body: Body) -> bytes:
    """The whole body with its textures and clips, as the bytes of one file."""
    root = Element("X3D", profile="Immersive", version="4.0")
    head = SubElement(root, "head")
    SubElement(head, "component", name="HAnim", level="1")
    SubElement(head, "meta", name="generator", content="townsfolk")
    scene = _Scene(SubElement(root, "Scene"), body)
    for clip in body.clips:
        scene.add_clip(clip)
    indent(root, " ")
    return (_PROLOGUE + tostring(root, "unicode") + "\n").encode()


class _Scene:
    """The humanoid, with the DEF names by which clips reach into it."""

    def __init__(self, element: Element, body: Body) -> None:
        self._element = element
        self._names: set[str] = set()
        self._joints: dict[str, Element] = {}
        self._displacers: list[tuple[str, Element]] = []
        humanoid = self._define(element, "HAnimHumanoid", body.name, version="2.0")
        self._add_skeleton(humanoid, body)
        if skin := [part for part in body.parts if part.skinned]:
            self._add_skin(humanoid, skin)
        for tag, field in _LISTS.items():
            for node in list(humanoid[0].iter(tag)):
                SubElement(humanoid, tag, USE=node.attrib["DEF"], containerField=field)

    def add_clip(self, clip: Clip) -> None:
        timer = SubElement(
            self._element,
            "TimeSensor",
            DEF=self._unique(clip.name),
            description=clip.name,
            cycleInterval=_numbers(clip.duration or 1 / clip.fps),
            loop=str(clip.loops).lower(),
            enabled="false",
        )
        keys = _numbers(np.linspace(0, 1, clip.frames))
        for tag, target, field, values in self._tracks(clip):
            name = self._unique(f"{clip.name}_{target.attrib['name']}_{field}")
            SubElement(self._element, tag, DEF=name, key=keys, keyValue=_numbers(values))
            self._route(timer.attrib["DEF"], "fraction_changed", name, "set_fraction")
            self._route(name, "value_changed", target.attrib["DEF"], field)

    def _tracks(self, clip: Clip) -> Iterator[tuple[str, Element, str, Floats]]:
        for column, name in enumerate(clip.joints):
            if name in self._joints:
                turns = _axes_and_angles(clip.rotations[:, column])
                yield "OrientationInterpolator", self._joints[name], "rotation", turns
        if clip.shifts is not None:
            root = next(iter(self._joints.values()))
            yield "PositionInterpolator", root, "translation", clip.shifts
        for name, displacer in self._displacers:
            if clip.displacements is not None and name in clip.displacers:
                weights = clip.displacements[:, clip.displacers.index(name)]
                yield "ScalarInterpolator", displacer, "weight", weights

    def _add_skeleton(self, humanoid: Element, body: Body) -> None:
        for index, joint in enumerate(body.joints):
            parent = None if joint.parent is None else body.joints[joint.parent].name
            above = humanoid if parent is None else self._joints[parent]
            node = self._define(above, "HAnimJoint", joint.name, center=_numbers(joint.centre))
            self._joints[joint.name] = node
            if joint.parent is None:
                node.set("containerField", "skeleton")
            parts = [part for part in body.parts if part.joint == index]
            sites = [site for site in body.sites if site.joint == index]
            if not (parts or sites):
                continue
            segment = self._define(node, "HAnimSegment", segment_name(joint.name))
            if parts:
                self._add_shapes(segment, parts, "coord", "children", segment)
            for site in sites:
                self._define(segment, "HAnimSite", site.name, translation=_numbers(site.position))

    def _add_skin(self, humanoid: Element, parts: Sequence[Part]) -> None:
        joints = list(self._joints.values())
        self._add_shapes(humanoid, parts, "skinCoord", "skin", joints[0])
        influences = np.concatenate([part.binding()[0] for part in parts])
        weights = np.concatenate([part.binding()[1] for part in parts])
        for index, joint in enumerate(joints):
            shares = (weights * (influences == index)).sum(axis=1)
            if len(vertices := np.flatnonzero(shares)):
                joint.set("skinCoordIndex", _integers(vertices))
                joint.set("skinCoordWeight", _numbers(shares[vertices]))

    def _add_shapes(
        self, owner: Element, parts: Sequence[Part], points: str, shapes: str, displaced: Element
    ) -> None:
        """A skin or a segment has one list of points, which all of its parts index."""
        shared = {"Coordinate": self._unique(f"{owner.attrib['name']}_points")}
        positions = _numbers(np.concatenate([part.positions for part in parts]))
        SubElement(owner, "Coordinate", DEF=shared["Coordinate"], point=positions).set(
            "containerField", points
        )
        if points == "skinCoord" and (normals := _all_normals(parts)) is not None:
            shared["Normal"] = self._unique(f"{owner.attrib['name']}_normals")
            SubElement(owner, "Normal", DEF=shared["Normal"], vector=_numbers(normals)).set(
                "containerField", "skinNormal"
            )
        first = 0
        for part in parts:
            shape = SubElement(owner, "Shape", DEF=self._unique(part.name), containerField=shapes)
            shape.extend([_appearance(part.material), _faces(part, first, shared)])
            for displacer in part.displacers:
                node = self._define(displaced, "HAnimDisplacer", displacer.name)
                node.set("coordIndex", _integers(displacer.vertices + first))
                node.set("displacements", _numbers(displacer.offsets))
                self._displacers.append((displacer.name, node))
            first += len(part.positions)

    def _define(self, parent: Element, tag: str, name: str, **fields: str) -> Element:
        token = re.sub(r"[^\w.-]+", "_", name) or "_"  # the schema allows no more in a name
        return SubElement(parent, tag, fields, DEF=self._unique(f"hanim_{name}"), name=token)

    def _route(self, source: str, output: str, target: str, field: str) -> None:
        SubElement(
            self._element, "ROUTE", fromNode=source, fromField=output, toNode=target, toField=field
        )

    def _unique(self, wish: str) -> str:
        """A DEF name that is new, and legal in every encoding."""
        name = stem = re.sub(r"\W|^(?=\d|$)", "_", wish, flags=re.ASCII)
        count = 1
        while name in self._names:
            count += 1
            name = f"{stem}_{count}"
        self._names.add(name)
        return name


def _all_normals(parts: Sequence[Part]) -> Floats | None:
    normals = [part.normals for part in parts if part.normals is not None]
    return np.concatenate(normals) if len(normals) == len(parts) else None


def _faces(part: Part, first: int, shared: dict[str, str]) -> Element:
    """The part's triangles, whose points begin at `first` in the shared nodes."""

    def polygons(triangles: Indices) -> str:
        return _integers(np.pad(triangles, ((0, 0), (0, 1)), constant_values=-1))

    faces = Element("IndexedFaceSet", coordIndex=polygons(part.triangles + first))
    if part.material.double_sided:
        faces.set("solid", "false")
    for tag, name in shared.items():
        SubElement(faces, tag, USE=name)
    # In X3D vertex colours replace the material's colour, so they have to include it.
    colours = None if part.colours is None else part.colours * part.material.colour
    for tag, field, index, values in (
        ("Normal", "vector", "normalIndex", part.normals),
        ("Color", "color", "colorIndex", colours),
        ("TextureCoordinate", "point", "texCoordIndex", part.texture_coordinates),
    ):
        if values is not None and tag not in shared:
            SubElement(faces, tag, {field: _numbers(values)})
            if first:
                faces.set(index, polygons(part.triangles))
    return faces


def _appearance(material: Material) -> Element:
    appearance = Element("Appearance")
    gloss = 1 - material.roughness
    SubElement(
        appearance,
        "Material",
        diffuseColor=_numbers(material.colour),
        specularColor=_numbers([gloss**2] * 3),
        shininess=_numbers(gloss),
        transparency=_numbers(1 - material.opacity),
    )
    if texture := material.texture:
        data = base64.b64encode(texture.data).decode()
        SubElement(appearance, "ImageTexture", url=f'"data:{texture.media_type};base64,{data}"')
    return appearance


def _axes_and_angles(quaternions: Floats) -> Floats:
    vectors = Rotation.from_quat(quaternions.copy()).as_rotvec()
    angles = np.linalg.norm(vectors, axis=1, keepdims=True)
    axes = np.where(angles > 1e-9, vectors / np.maximum(angles, 1e-9), (0, 0, 1))
    return np.hstack([axes, angles])


def _numbers(values: ArrayLike) -> str:
    rounded = np.round(np.ravel(np.asarray(values, np.float64)), 5) + 0.0  # and no "-0"
    return " ".join(f"{value:.7g}" for value in rounded.tolist())


def _integers(values: Indices) -> str:
    return " ".join(map(str, values.ravel().tolist()))
