import re
from xml.etree import ElementTree

import numpy as np
import pytest

from support.figures import puppet
from townsfolk.formats.x3d_writer import write_x3d
from townsfolk.scenes.bodies import make_body

SCENE = ElementTree.fromstring(write_x3d(puppet())).find("Scene")
NAMED = {node.get("DEF"): node for node in SCENE.iter() if node.get("DEF")}


def numbers(node, field):
    return [float(word) for word in node.get(field).split()]


def test_names_are_legal_and_defined_once_before_use():
    defined = set()
    for node in SCENE.iter():
        if name := node.get("DEF"):
            assert re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII)
            assert name not in defined
            defined.add(name)
        assert {node.get(field) for field in ("USE", "fromNode", "toNode")} <= {None, *defined}
    assert SCENE.find("HAnimHumanoid").get("name") == "Zoë_"


def test_the_parts_of_a_skin_index_one_list_of_points():
    assert len(numbers(SCENE.find(".//Coordinate[@containerField='skinCoord']"), "point")) == 18
    faces = NAMED["skin"].find("IndexedFaceSet")
    assert (faces.get("coordIndex"), faces.get("colorIndex")) == ("3 4 5 -1", "0 1 2 -1")
    assert numbers(NAMED["hanim_skullbase"], "skinCoordIndex") == [4, 5]
    assert numbers(NAMED["hanim_skullbase"], "skinCoordWeight") == [0.25, 1]
    assert numbers(NAMED["hanim_bulge"], "coordIndex") == [5]


def test_a_segment_holds_its_shape_texture_and_site():
    skull = NAMED["hanim_skullbase"].find("HAnimSegment[@name='skull']")
    assert skull.find("Shape//ImageTexture").get("url").startswith('"data:image/png;base64,iVBOR')
    assert numbers(skull.find("HAnimSite"), "translation") == [0, 1.75, 0.25]


def test_a_clip_is_routed_to_the_joints_and_displacers_that_the_body_has():
    driven = {
        (route.get("toNode"), route.get("toField")): numbers(
            NAMED[route.get("fromNode")], "keyValue"
        )
        for route in SCENE.iterfind("ROUTE[@fromField='value_changed']")
    }
    assert driven == {
        ("hanim_skullbase", "rotation"): pytest.approx([0, 0, 1, 0, 1, 0, 0, 1.287]),
        ("hanim_humanoid_root", "translation"): [0, 0, 0, 0, -0.1, 0],
        ("hanim_bulge", "weight"): [0, 1],
    }


def test_a_townsperson_lists_every_joint_and_weighs_every_point_fully():
    body = make_body("james", "low")
    humanoid = ElementTree.fromstring(write_x3d(body)).find("Scene/HAnimHumanoid")
    assert len(humanoid.findall("HAnimJoint[@containerField='joints']")) == 71
    totals = np.zeros(len(body.parts[0].positions))
    for joint in humanoid.iterfind(".//HAnimJoint[@skinCoordIndex]"):
        totals[np.array(numbers(joint, "skinCoordIndex"), int)] += numbers(joint, "skinCoordWeight")
    np.testing.assert_allclose(totals, 1, atol=1e-4)
