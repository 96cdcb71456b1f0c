"""Samples the animations of a glTF file for its rig."""

from collections import defaultdict
from functools import partial

import numpy as np
from scipy.spatial.transform import Rotation

from townsfolk.formats.gltf.document import Gltf, Json
from townsfolk.formats.rigs import keys
from townsfolk.formats.rigs.figure import Animation, chained, take_of
from townsfolk.formats.rigs.rig import Rig, Take
from townsfolk.formats.values import Floats

_AT_REST = {"translation": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}


def morph_names(gltf: Gltf, node: int) -> list[str]:
    """The names of the morph targets of a node's mesh. The standard leaves them to `extras`."""
    index = gltf.item("nodes", node)["mesh"]
    mesh = gltf.item("meshes", index)
    first = mesh["primitives"][0]
    extras = [each["extras"] for each in (mesh, first) if isinstance(each.get("extras"), dict)]
    given: list[str] = next((each["targetNames"] for each in extras if "targetNames" in each), [])
    count = len(first.get("targets", ()))
    return [str(given[n]) if n < len(given) else f"morph {index}.{n}" for n in range(count)]


class Animations:
    def __init__(self, gltf: Gltf, rig: Rig, joints: dict[int, int], rest: Floats) -> None:
        """`joints` gives the rig's joint for a node, and `rest` the joints' matrices at rest."""
        self._gltf = gltf
        self._rig = rig
        self._joints = joints
        self._rest = rest

    def all(self) -> tuple[Animation, ...]:
        """Those that move the rig or a morph target."""
        found = []
        for number, animation in enumerate(self._gltf.json.get("animations", ()), 1):
            name = str(animation.get("name") or f"animation {number}")
            tracks = [
                (channel["target"], animation["samplers"][channel["sampler"]])
                for channel in animation["channels"]
                if self._concerns(channel["target"])
            ]
            found += [Animation(name, partial(self._take, name, tracks))] if tracks else []
        return tuple(found)

    def _concerns(self, target: Json) -> bool:
        if target["path"] == "weights":
            return "node" in target
        return target["path"] in _AT_REST and target.get("node") in self._joints

    def _take(self, name: str, tracks: list[tuple[Json, Json]]) -> Take:
        gltf = self._gltf
        with gltf.reading(f'animation "{name}"'):
            every_key = np.concatenate([gltf.accessor(s["input"]).ravel() for _, s in tracks])
            times, fps = keys.even_times(gltf.name, every_key, len(self._joints))
            moving: dict[int, dict[str, Floats]] = defaultdict(dict)
            displacements: dict[str, Floats] = {}
            for target, sampler in tracks:
                values = self._sampled(sampler, target["path"], times)
                if target["path"] == "weights":
                    displacements |= zip(morph_names(gltf, target["node"]), values.T, strict=False)
                else:
                    moving[target["node"]][target["path"]] = values
            own = np.empty((len(times), len(self._joints), 4, 4))
            for node, joint in self._joints.items():
                own[:, joint] = self._matrices(node, moving[node], len(times))
            return take_of(name, fps, chained(self._rig.parents, own), self._rest, displacements)

    def _sampled(self, sampler: Json, path: str, times: Floats) -> Floats:
        inputs, outputs = (self._gltf.accessor(sampler[end]) for end in ("input", "output"))
        usual = keys.spherical if path == "rotation" else keys.linear
        others = {"STEP": keys.stepped, "CUBICSPLINE": keys.cubic}
        sample = others.get(sampler.get("interpolation", ""), usual)
        return sample(inputs.ravel(), outputs.reshape(len(inputs), -1), times)

    def _matrices(self, node: int, tracks: dict[str, Floats], frames: int) -> Floats:
        if not tracks:
            return self._gltf.matrix(node)
        described = self._gltf.item("nodes", node)
        translation, rotation, scale = (
            np.array(tracks.get(path, [described.get(path, usual)]), np.float64)
            for path, usual in _AT_REST.items()
        )
        matrices = np.tile(np.eye(4), (frames, 1, 1))
        matrices[:, :3, :3] = Rotation.from_quat(rotation).as_matrix() * scale[:, None]
        matrices[:, :3, 3] = translation
        return matrices
