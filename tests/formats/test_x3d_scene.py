import math
from io import BytesIO

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from support.needs import shared
from support.scenes import CUBE, HEADER, bounds, corners, facing, image, names, shapes, volume, vrml
from townsfolk.formats.scene_reader import SUFFIXES, parse_scene, read_scene, referred_files
from townsfolk.formats.values import FormatError

STRIP = "coord Coordinate { point [0 0 0, 1 0 0, 0 1 0, 1 1 0] }"
FAN = "coord Coordinate { point [0 0 0, 1 0 0, 1 1 0, 0 1 0] }"


def geometry(text):
    return vrml(f"Shape {{ geometry {text} }}")


def textured(url):
    return f"""Shape {{ geometry Box {{}} appearance Appearance {{
        material Material {{ diffuseColor 0 1 0 }} texture ImageTexture {{ url {url} }} }} }}"""


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Box { size 1 2 3 }", 6),
        ("Sphere { radius 2 }", 32 * math.pi / 3),
        ("Cylinder { height 3 }", 3 * math.pi),
        ("Cone { height 3 }", math.pi),
        ("Extrusion {}", 4),
        ("Extrusion { spine [0 0 0, 0 -2 0] scale 2 1 }", 16),
        ("Extrusion { spine [0 0 0, 1 0 0, 1 0 0, 3 0 0] }", 12),
        ("Extrusion { spine [0 0 0, 0 9 0, 1 18 0] }", 72.1),
        ("Extrusion { crossSection [0 0, 0 2, 1 2, 1 1, 2 1, 2 0, 0 0] }", 3),
    ],
)
def test_solids_are_closed_and_face_outwards(text, expected):
    assert volume(geometry(text)) == pytest.approx(expected, rel=0.03)


@pytest.mark.parametrize(
    "text",
    [
        f"IndexedFaceSet {{ {FAN} coordIndex [0 1 2 3] }}",
        f"IndexedFaceSet {{ {FAN} coordIndex [3 2 1 0 3 -1 -1 0 1 -1] ccw FALSE }}",
        f"IndexedTriangleSet {{ {FAN} index [0 1 2 0 2 3] }}",
        f"IndexedTriangleFanSet {{ {FAN} index [0 1 2 -1 0 2 3 -1] }}",
        f"IndexedTriangleStripSet {{ {STRIP} index [0 1 2 3] }}",
        f"TriangleStripSet {{ {STRIP} stripCount 4 }}",
        f"TriangleFanSet {{ {FAN} fanCount 4 }}",
        f"QuadSet {{ {FAN} }}",
        "TriangleSet { coord Coordinate { point [0 0 0, 2 0 0, 0 1 0] } }",
    ],
)
def test_each_kind_of_face_set_faces_its_front(text):
    assert facing(geometry(text)).sum(axis=0).tolist() == [0, 0, 1]


def test_an_elevation_grid_faces_up():
    scene = geometry("ElevationGrid { xDimension 3 zDimension 2 zSpacing 4 height [0 0 1 0 0 1] }")
    assert (bounds(scene), facing(scene)[:, 1].sum()) == ([0, 0, 0, 2, 1, 4], 8)


def face(ring):
    points = " ".join(f"{x} 0 {-y}" for x, y in ring)
    index = " ".join(map(str, range(len(ring))))
    return geometry(
        f"IndexedFaceSet {{ coord Coordinate {{ point [{points}] }} coordIndex [{index}] }}"
    )


@given(st.lists(st.integers(1, 9), min_size=4, max_size=20))
def test_a_concave_face_is_covered_exactly(radii):
    turns = np.linspace(0, 2 * np.pi, len(radii), endpoint=False)
    ring = np.transpose([radii * np.cos(turns), radii * np.sin(turns)])
    assert np.abs(facing(face(ring))).sum() == pytest.approx(shapely.Polygon(ring).area)


def test_a_face_may_reach_round_a_hole():
    ring = [(0, 0), (3, 0), (3, 3), (0, 3), (0, 0), (1, 1), (1, 2), (2, 2), (2, 1), (1, 1)]
    assert np.abs(facing(face(ring))).sum() == 8


def test_colours_by_face_and_creases():
    roof = """IndexedFaceSet { coord Coordinate { point [0 0 0, 0 0 1, 1 1 0, -1 1 0] }
        coordIndex [0 1 2 -1 1 0 3] color Color { color [1 0 0, 0 0 1] } colorPerVertex FALSE"""
    (sharp,), (soft,) = (shapes(geometry(f"{roof} creaseAngle {a} }}")) for a in (1, 2))
    assert sharp.colours[sharp.triangles[1]].tolist() == [[0, 0, 1]] * 3
    assert np.allclose(soft.normals[soft.sources == 0], (0, 1, 0))
    assert np.allclose(np.abs(sharp.normals[:, 0]), 0.5**0.5)


def test_a_point_that_is_not_there_is_an_error():
    with pytest.raises(FormatError, match="line 2: IndexedFaceSet uses point 7, but has only 4"):
        geometry(f"IndexedFaceSet {{ {FAN} coordIndex [0 1 7] }}")


def test_switch_and_lod_show_one_child():
    pair = f"[ DEF A {CUBE} DEF B {CUBE} ]"
    scene = vrml(
        f"Switch {{ choice {pair} }} Switch {{ whichChoice 1 choice {pair} }}LOD {{ level {pair} }}"
    )
    assert names(scene) == ["B", "A"]


def test_a_transform_scales_and_turns_about_its_centre():
    turned = f"center 1 0 0 rotation 0 0 2 {math.pi / 2} scale 2 1 1"
    assert bounds(vrml(f"Transform {{ {turned} children {CUBE} }}")) == [
        0.5,
        -3,
        -0.5,
        1.5,
        -1,
        0.5,
    ]


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("gone.png", "is missing"),
        ("http://example.invalid/a.png", "is on the web and was not fetched"),
        ("../a.png", "lies outside the scene's folder"),
        ("/a.png", "lies outside the scene's folder"),
        ("file:///C:/a.png", "lies outside the scene's folder"),
    ],
)
def test_what_is_not_at_hand_gives_a_plain_material_and_a_note(url, cause):
    asked = []
    text = HEADER + textured(f'"{url}"') + f'Inline {{ url "{url}" }}'
    scene = parse_scene(text.encode(), "a.wrl", asked.append)
    (shape,) = shapes(scene)
    assert (shape.material.texture, shape.material.colour) == (None, (0, 1, 0))
    assert [cause in note for note in scene.notes] == [True, True]
    assert set(asked) <= {"gone.png", "a.png"}


def test_textures_are_found_in_the_folder_and_can_travel(tmp_path):
    (tmp_path / "scene/Maps").mkdir(parents=True)
    (tmp_path / "scene/Maps/Old wall.GIF").write_bytes(image("GIF"))
    (tmp_path / "secret.png").write_bytes(image())
    (tmp_path / "scene/link.png").symlink_to(tmp_path / "secret.png")
    path = tmp_path / "scene/a.wrl"
    path.write_text(HEADER + textured(r'["../secret.png" "link.png" "maps\\old%20wall.gif"]'))
    files = referred_files(path)
    assert list(files) == ["maps/old wall.gif"]
    for scene in read_scene(path), parse_scene(path.read_bytes(), "a.wrl", files.get):
        texture = shapes(scene)[0].material.texture
        assert Image.open(BytesIO(texture.data), formats=["PNG"]).getpixel((0, 0)) == (255, 0, 0)


def test_a_pixel_texture_starts_at_the_bottom_and_can_be_repeated():
    look = """texture PixelTexture { image 1 2 3 0xFF0000 0x0000FF }
        textureTransform TextureTransform { scale 3 2 }"""
    (shape,) = shapes(vrml(f"Shape {{ geometry Box {{}} appearance Appearance {{ {look} }} }}"))
    assert Image.open(BytesIO(shape.material.texture.data)).getpixel((0, 0)) == (0, 0, 255)
    assert shape.texture_coordinates.max(axis=0).tolist() == [3, 2]


def test_every_shared_file_is_read():
    paths = [path for path in shared("data").rglob("*") if path.name.endswith(SUFFIXES)]
    assert paths
    for path in paths:
        assert len(corners(read_scene(path))), path
