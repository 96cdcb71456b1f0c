"""Small rigged glTF files of the tests' own, and forward kinematics apart from the reader's."""

import base64
import json

import numpy as np
from scipy.spatial.transform import Rotation, Slerp

from support import mocap

_TYPES = {1: "SCALAR", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
HEIGHT = 1.65  # m from the soles to the top of the head's triangle


def rigged(naming="mixamo", *, axes=None, arms=0, armature=None, frame=None):
    """A glTF document of a figure with a triangle on each joint, and its dance.

    `arms` lowers them from the T by so many degrees, `axes` gives joints frames of their own, and
    `armature` is the node above. With `frame`, the nodes hold that frame of the dance.
    """
    joints, turns = list(mocap.JOINTS), mocap.dance()
    axes = {None: Rotation.identity()} | (axes or dict.fromkeys(joints, Rotation.identity()))
    lowered = {f"{s}arm": Rotation.from_euler("z", d, True) for s, d in (("l", -arms), ("r", arms))}
    accessors, nodes, channels, samplers, corners = [], [], [], [], []
    bound = {None: (np.zeros(3), Rotation.identity())}

    def add(values, dtype="<f4"):
        accessors.append(np.asarray(values, dtype).reshape(len(values), -1))
        return len(accessors) - 1

    times = add(np.arange(12) / 10)
    for index, (joint, (parent, offset)) in enumerate(mocap.JOINTS.items()):
        origin, turn = bound[parent]
        own = lowered.get(joint, Rotation.identity())
        bound[joint] = origin, turn = origin + turn.apply(offset), turn * own
        low = -0.02 if joint.endswith("toe") else 0
        corners += list(origin + turn.apply([(0, low, 0), (0.03, low, 0), (0, 0.08, 0)]))
        moves, still = (axes[parent].inv() * each * axes[joint] for each in (turns[joint], own))
        nodes.append(
            {
                "translation": axes[parent].inv().apply(offset).tolist(),
                "rotation": (still if frame is None else moves[frame]).as_quat().tolist(),
                "children": [n for n, j in enumerate(joints) if mocap.JOINTS[j][0] == joint],
            }
            | ({"name": mocap.names(naming)[joint]} if naming else {})
        )
        channels.append({"sampler": index, "target": {"node": index, "path": "rotation"}})
        samplers.append({"input": times, "output": add(moves.as_quat())})
    unbind = [np.linalg.inv(_matrix(bound[j][0], bound[j][1] * axes[j])).T for j in joints]
    attributes = {
        "POSITION": add(corners),
        "JOINTS_0": add(np.outer(np.arange(len(corners)) // 3, (1, 0, 0, 0)), "<u2"),
        "WEIGHTS_0": add(np.tile((1, 0, 0, 0), (len(corners), 1))),
    }
    skin = {"joints": list(range(len(joints))), "inverseBindMatrices": add(unbind)}
    return {
        "asset": {"version": "2.0"},
        "nodes": [*nodes, {"mesh": 0, "skin": 0}, {"children": [0], **(armature or {})}],
        "meshes": [{"primitives": [{"attributes": attributes}]}],
        "skins": [skin],
        "animations": [{"name": "dance", "channels": channels, "samplers": samplers}],
    } | _stored(accessors)


def _stored(arrays):
    uris = [f"data:;base64,{base64.b64encode(array.tobytes()).decode()}" for array in arrays]
    return {
        "buffers": [{"uri": uri} for uri in uris],
        "bufferViews": [{"buffer": n, "byteLength": a.nbytes} for n, a in enumerate(arrays)],
        "accessors": [
            {
                "bufferView": n,
                "componentType": 5126 if array.dtype.kind == "f" else 5123,
                "type": _TYPES[array.shape[1]],
                "count": len(array),
            }
            for n, array in enumerate(arrays)
        ],
    }


def saved(document):
    return json.dumps(document).encode()


def _matrix(translation, rotation, scale=1):
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = rotation.as_matrix() * scale, translation
    return matrix


def gltf_positions(document, rows, seconds):
    """Where each node is, so long after the first key of the first animation."""
    nodes, animation = [dict(node) for node in document["nodes"]], document["animations"][0]
    for channel in animation["channels"]:
        sampler, target = animation["samplers"][channel["sampler"]], channel["target"]
        keys, values = rows(sampler["input"]).ravel().astype(float), rows(sampler["output"]).copy()
        time = min(keys[0] + seconds, keys[-1])
        if target["path"] == "rotation":
            value = Slerp(keys, Rotation.from_quat(values))(time).as_quat()
        else:
            value = [np.interp(time, keys, column) for column in values.T]
        nodes[target["node"]][target["path"]] = value
    parents = {child: n for n, node in enumerate(nodes) for child in node.get("children", ())}

    def whole(index):
        node = nodes[index]
        turn = Rotation.from_quat(node.get("rotation", (0, 0, 0, 1)))
        own = _matrix(node.get("translation", 0), turn, node.get("scale", 1))
        own = np.reshape(node["matrix"], (4, 4)).T if "matrix" in node else own
        return whole(parents[index]) @ own if index in parents else own

    return [whole(index)[:3, 3] for index in range(len(nodes))]
