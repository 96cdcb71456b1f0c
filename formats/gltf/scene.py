"""A glTF document as a scene, as it looks before anything in it moves."""

import numpy as np
from scipy.spatial.transform import Rotation

from townsfolk.formats import limits
from townsfolk.formats.gltf.document import Gltf, Json
from townsfolk.formats.gltf.meshes import read_primitive
from townsfolk.formats.scene import Scene, SceneNode, Shape
from townsfolk.formats.values import FormatError


def gltf_scene(gltf: Gltf) -> Scene:
    with gltf.reading("the scene"):
        reader, scene = _Reader(gltf), _default_scene(gltf)
        children = tuple(reader.node(index, ()) for index in scene.get("nodes", ()))
        title = str(scene.get("name", ""))
        return Scene(
            root=reader.group(children=children),
            title="" if title.lower().endswith("scene") else title,  # as exporters call them all
            credit=str(gltf.json["asset"].get("copyright", "")),
            notes=gltf.files.notes,
        )


def _default_scene(gltf: Gltf) -> Json:
    if gltf.json.get("scenes"):
        return gltf.item("scenes", gltf.json.get("scene", 0))
    nodes = gltf.json.get("nodes", ())
    held = {child for node in nodes for child in node.get("children", ())}
    return {"nodes": [index for index in range(len(nodes)) if index not in held]}


class _Reader:
    def __init__(self, gltf: Gltf) -> None:
        self._gltf = gltf
        self._nodes: dict[int, SceneNode] = {}
        self._meshes: dict[int, tuple[Shape, ...]] = {}
        self._animated = {
            channel["target"].get("node")
            for animation in gltf.json.get("animations", ())
            for channel in animation["channels"]
            if channel["target"]["path"] in ("translation", "rotation")
            and np.ptp(gltf.accessor(animation["samplers"][channel["sampler"]]["output"]), 0).max()
            > 1e-4  # exporters also write tracks for what stands still
        }

    def node(self, index: int, above: tuple[int, ...]) -> SceneNode:
        if index in above or len(above) >= limits.MAX_DEPTH:
            raise self._gltf.error(
                f"node {index} holds itself, or lies more than {limits.MAX_DEPTH} deep"
            )
        if index not in self._nodes:
            node = self._gltf.item("nodes", index)
            shapes = self._mesh(node["mesh"]) if "mesh" in node else ()
            children = tuple(self.node(i, (*above, index)) for i in node.get("children", ()))
            if instancing := node.get("extensions", {}).get("EXT_mesh_gpu_instancing"):
                shapes, children = (), children + self._copies(shapes, instancing["attributes"])
            extras = node.get("extras")
            self._nodes[index] = self.group(
                name=str(node.get("name", "")).encode(errors="replace").decode(),
                matrix=self._gltf.matrix(index),
                shapes=shapes,
                children=children,
                properties=extras if isinstance(extras, dict) else {},
                animated=index in self._animated,
                viewpoint="camera" in node,
            )
        return self._nodes[index]

    def group(self, **fields: object) -> SceneNode:
        try:
            return SceneNode(**fields)  # type: ignore[arg-type]
        except FormatError as error:
            raise FormatError(f"{self._gltf.name}: {error}") from error

    def _mesh(self, index: int) -> tuple[Shape, ...]:
        if index not in self._meshes:
            with self._gltf.reading(f"mesh {index}"):
                primitives = self._gltf.item("meshes", index)["primitives"]
                shapes = [read_primitive(self._gltf, primitive) for primitive in primitives]
            self._meshes[index] = tuple(shape for shape in shapes if shape)
        return self._meshes[index]

    def _copies(self, shapes: tuple[Shape, ...], attributes: Json) -> tuple[SceneNode, ...]:
        values = {name: self._gltf.accessor(index) for name, index in attributes.items()}
        count = max(map(len, values.values()))
        self._gltf.files.spend(count * limits.MAX_BYTES // limits.MAX_NODES, self._gltf.name)
        matrices = np.tile(np.eye(4), (count, 1, 1))
        turns = Rotation.from_quat(np.array(values.get("ROTATION", [(0, 0, 0, 1)]))).as_matrix()
        matrices[:, :3, :3] = turns * values.get("SCALE", np.ones((1, 3)))[:, None]
        matrices[:, :3, 3] = values.get("TRANSLATION", 0)
        return tuple(self.group(matrix=matrix, shapes=shapes) for matrix in matrices)
