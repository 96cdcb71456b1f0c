import base64
import json
import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.needs import shared
from support.scenes import bounds, corners, facing, image, names, shapes, vrml
from townsfolk.formats.gltf.document import parse_gltf
from townsfolk.formats.scene_reader import parse_scene
from townsfolk.formats.scene_writer import write_scene
from townsfolk.formats.values import FormatError

# Four vertices of 16 bytes with a colour in each, then a sparse change to the last.
BUFFER = b"".join(
    struct.pack("<3f4B", x, y, 0, 255, 0, 0, 255) for x, y in ((0, 0), (1, 0), (0, 1), (9, 9))
) + struct.pack("<I3f", 3, 1, 1, 0)
FILES = {"a b.bin": BUFFER, "wall.jpg": image("JPEG")}


def document():
    sparse = {
        "count": 1,
        "indices": {"bufferView": 1, "componentType": 5125},
        "values": {"bufferView": 1, "byteOffset": 4},
    }
    shared_fields = {"bufferView": 0, "count": 4}
    colours = {"byteOffset": 12, "componentType": 5121, "normalized": True, "type": "VEC4"}
    primitive = {"attributes": {"POSITION": 0, "COLOR_0": 1}, "mode": 5, "material": 0}
    return {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [
            {"name": "Hall", "children": [1], "translation": [0, 0, 5], "extras": {"open": 9}},
            {"name": "Wall", "mesh": 0, "scale": [2, 1, 1], "rotation": [0, 0, 1, 0]},
        ],
        "meshes": [{"primitives": [primitive]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
        "textures": [{"source": 0}],
        "images": [{"uri": "wall.jpg"}],
        "accessors": [
            shared_fields | {"componentType": 5126, "type": "VEC3", "sparse": sparse},
            shared_fields | colours,
        ],
        "bufferViews": [
            {"buffer": 0, "byteLength": 64, "byteStride": 16},
            {"buffer": 0, "byteOffset": 64, "byteLength": 16},
        ],
        "buffers": [{"uri": "a%20b.bin", "byteLength": 80}],
    }


def read(content, files=FILES):
    return parse_scene(json.dumps(content).encode("utf-8-sig"), "a.gltf", files.get)


def test_strided_sparse_and_normalised_accessors():
    scene = read(document())
    (shape,) = shapes(scene)
    assert (names(scene), bounds(scene)) == (["Hall", "Wall"], [-2, -1, 5, 0, 0, 5])
    assert facing(scene).sum(axis=0).tolist() == [0, 0, 2]
    assert np.allclose(shape.colours, (1, 0, 0))
    assert shape.material.texture.data == FILES["wall.jpg"]
    assert scene.root.children[0].properties == {"open": 9}


def test_an_embedded_buffer_and_a_missing_image():
    content = document()
    content["buffers"][0]["uri"] = "data:;base64," + base64.b64encode(BUFFER).decode()
    scene = read(content, {})
    assert len(corners(scene)) == 2
    assert scene.notes == ('The texture "wall.jpg" is missing; a plain colour is used.',)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda d: d["nodes"][1].update(children=[0]), "node 0 holds itself"),
        (lambda d: d["nodes"][1].update(mesh=4), r"refers to meshes\[4\]"),
        (lambda d: d["accessors"][0].update(count=5), "accessor 0 .* does not fit"),
        (lambda d: d["accessors"][0].update(count=10**12), "takes more than 512 MB"),
        (lambda d: d["buffers"][0].update(uri="../b.bin"), "lies outside the scene's folder"),
        (lambda d: d["asset"].update(version="1.0"), "is not glTF 2.0"),
        (lambda d: d.update(extensionsRequired=["KHR_draco_mesh_compression"]), "without compr"),
    ],
)
def test_faults_are_named(change, message):
    change(content := document())
    with pytest.raises(FormatError, match=f"a.gltf.*{message}"):
        read(content)


@given(st.data())
def test_any_wrong_value_is_read_or_refused(data):
    value = content = document()
    while isinstance(value, dict | list):
        holder = value
        key = data.draw(
            st.sampled_from(list(value) if isinstance(value, dict) else range(len(value)))
        )
        value = holder[key] if data.draw(st.integers(0, 5)) else None
    holder[key] = data.draw(st.sampled_from([None, -1, 1, 1e40, "x", [], {}, [0.5]]))
    try:
        read(content)
    except FormatError as error:
        assert "a.gltf" in str(error)  # noqa: PT017


def test_skins_and_animations_can_be_reached():
    gltf = parse_gltf(shared("data/hanim/CesiumMan.glb").read_bytes(), "man.glb")
    assert gltf.accessor(gltf.item("skins", 0)["inverseBindMatrices"]).shape == (19, 16)
    assert gltf.accessor(gltf.item("animations", 0)["samplers"][0]["input"]).max() == 2


def test_a_written_scene_is_read_back_even_when_sheared():
    scene = vrml(
        """DEF Room Transform { scale 3 1 1 scaleOrientation 0 1 0 0.5 translation 1 2 3 children [
        DEF Ball Shape { geometry Sphere {} appearance Appearance {
          material Material { transparency 0.25 } texture ImageTexture { url "wall.jpg" } } }
        USE Ball ] }""",
        FILES,
    )
    data = write_scene(scene)
    again = parse_scene(data, "a.glb")
    before, after = shapes(scene)[0], shapes(again)[0]
    assert names(again) == ["Room", "Ball", "Ball"]
    assert np.allclose(corners(again), corners(scene), atol=1e-6)
    assert np.allclose(after.texture_coordinates, before.texture_coordinates, atol=1e-6)
    assert (after.material.opacity, data.count(FILES["wall.jpg"])) == (0.75, 1)
    with pytest.raises(FormatError, match="cut short"):
        parse_scene(data[:-8], "a.glb")
