import numpy as np
import pytest

from support.figures import puppet
from support.glb import read_glb
from townsfolk.formats.gltf_writer import write_glb

DOCUMENT, rows = read_glb(write_glb(puppet()))
NODES = {node["name"]: node for node in DOCUMENT["nodes"]}
PRIMITIVES = {mesh["name"]: mesh["primitives"][0] for mesh in DOCUMENT["meshes"]}


def attribute(part, name):
    return rows(PRIMITIVES[part]["attributes"][name])


def test_joints_are_placed_within_their_parents_and_unbound_by_their_centres():
    assert NODES["skullbase"]["translation"] == [0, 0.5, 0.25]
    assert NODES["skull_vertex_pt"]["translation"] == [0, 0.25, 0]
    unbind = rows(DOCUMENT["skins"][0]["inverseBindMatrices"])[1].reshape(4, 4).T
    assert unbind @ (0, 1.5, 0.25, 1) == pytest.approx([0, 0, 0, 1])


def test_a_segment_follows_its_joint_wholly():
    assert attribute("mask", "JOINTS_0").tolist() == [[1, 0, 0, 0]] * 3
    assert attribute("mask", "WEIGHTS_0").tolist() == [[1, 0, 0, 0]] * 3


def test_colours_become_linear_and_textures_count_from_the_top():
    assert attribute("skin", "COLOR_0")[0] == pytest.approx([0.214, 0, 1], abs=1e-3)
    assert attribute("mask", "TEXCOORD_0").tolist() == [[0, 1], [1, 1], [0, 0.25]]
    material = DOCUMENT["materials"][PRIMITIVES["mask"]["material"]]
    assert material["alphaMode"] == "BLEND"
    assert "baseColorTexture" in material["pbrMetallicRoughness"]


def test_a_clip_drives_the_joints_and_displacers_that_the_body_has():
    [clip] = DOCUMENT["animations"]
    last = {
        (DOCUMENT["nodes"][channel["target"]["node"]]["name"], channel["target"]["path"]): rows(
            sampler["output"]
        )[-1]
        for channel, sampler in zip(clip["channels"], clip["samplers"], strict=True)
    }
    assert last == {
        ("skullbase", "rotation"): pytest.approx([0.6, 0, 0, 0.8]),
        ("humanoid_root", "translation"): pytest.approx([0, 0.9, 0]),
        ("skin", "weights"): pytest.approx([1]),
    }
    [bulge] = PRIMITIVES["skin"]["targets"]
    np.testing.assert_array_equal(rows(bulge["POSITION"])[:, 2], [0, 0, 0.5])
