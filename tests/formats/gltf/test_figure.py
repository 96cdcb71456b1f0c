from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support import mocap
from support.figures import puppet, stick_figure
from support.playing import limbs_of, played_limbs
from support.rigged import HEIGHT, rigged, saved
from townsfolk.formats.body_reader import read_body
from townsfolk.formats.contents import kind_of
from townsfolk.formats.gltf_writer import write_glb
from townsfolk.formats.motion_reader import read_motion
from townsfolk.formats.values import FormatError

FRAMES = (0, 4, 9)
_LIMBS = [[mocap.names("mixamo")[joint] for joint in limb] for limb in mocap.LIMBS]
DANCE = limbs_of([mocap.bvh_positions(mocap.bvh(), frame) for frame in FRAMES], _LIMBS)
HALF = 0.5**0.5


def read(document, **options):
    return read_body("doll.gltf", saved(document), **options)


PLAIN = read(rigged())


def centres(body):
    return np.array([centre for _, centre in sorted((j.name, j.centre) for j in body.joints)])


def test_a_t_pose_is_brought_to_rest():
    joints = {joint.name: np.array(joint.centre) for joint in PLAIN.joints}
    assert (len(joints), PLAIN.skinned) == (21, True)
    assert PLAIN.height == pytest.approx(HEIGHT)
    assert joints["l_radiocarpal"] - joints["l_shoulder"] == pytest.approx(
        (0.07, -0.53, 0), abs=0.01
    )
    hand = PLAIN.parts[0].influences[:, 0] == list(joints).index("l_radiocarpal")
    assert (
        np.linalg.norm(PLAIN.parts[0].positions[hand] - joints["l_radiocarpal"], axis=1).max() < 0.1
    )


@pytest.mark.parametrize(
    "form",
    [
        {"naming": None},
        {"naming": "unreal", "arms": 45, "axes": mocap.bone_axes()},
        {"frame": 4, "axes": mocap.bone_axes()},
        {"armature": {"scale": [100] * 3}},
        {"naming": None, "armature": {"rotation": [0, 1, 0, 0], "translation": [5, 2, 0]}},
        {"armature": {"rotation": [HALF, 0, 0, HALF]}},
    ],
)
def test_any_names_pose_scale_or_facing_give_the_same_body_and_motion(form):
    document = rigged(**form)
    body = read(document)
    assert centres(body) == pytest.approx(centres(PLAIN), abs=1e-4)
    assert body.parts[0].positions == pytest.approx(PLAIN.parts[0].positions, abs=1e-4)
    assert mocap.limb_errors(DANCE, played_limbs(body, body.clips[0], FRAMES)).max() < 0.1
    clip = read_motion("doll.gltf", saved(document))
    assert (clip.name, clip.frames, clip.fps) == ("dance", 12, 10)
    assert mocap.limb_errors(DANCE, played_limbs(stick_figure(), clip, FRAMES)).max() < 0.1


def _lopsided():
    document = rigged(None)
    document["skins"][0].pop("inverseBindMatrices")
    document["nodes"][list(mocap.JOINTS).index("lhand")]["translation"] = [0.9, 0, 0]
    return document


def test_nameless_joints_of_no_human_shape_ask_for_a_joint_map():
    with pytest.raises(
        FormatError, match=r'joint map such as \{"#\d+": "l_hip"\}.* doll.joints.json'
    ):
        read(_lopsided())


@pytest.mark.parametrize("version", ["VRM", "VRMC_vrm"])
def test_vrm_says_which_joint_is_which(version):
    words = ("UpperArm", "LowerArm", "Hand", "UpperLeg", "LowerLeg", "Foot")
    own = ("arm", "forearm", "hand", "thigh", "shin", "foot")
    bones = {"hips": {"node": 0}} | {
        side + word: {"node": list(mocap.JOINTS).index(side[0] + joint)}
        for side in ("left", "right")
        for word, joint in zip(words, own, strict=True)
    }
    listed = [{"bone": name, **bone} for name, bone in bones.items()] if version == "VRM" else bones
    body = read(_lopsided() | {"extensions": {version: {"humanoid": {"humanBones": listed}}}})
    assert {"l_elbow", "r_talocrural", "skullbase", "vl5"} <= {joint.name for joint in body.joints}


def test_what_is_written_reads_back():
    first = puppet()
    body = read_body("puppet.glb", write_glb(first), joint_map={"skullbase": "skullbase"})
    assert [site.name for site in body.sites] == ["skull_vertex_pt"]
    assert [d.name for part in body.parts for d in part.displacers] == ["bulge"]
    assert body.parts[2].material.texture == first.parts[2].material.texture
    assert body.clips[0].displacements[[0, -1], 0].tolist() == [0, 1]


def test_the_content_tells_a_body_from_a_motion_and_a_scene():
    bare, prop = rigged(), rigged(None)
    del bare["nodes"][-2]["mesh"], bare["skins"], prop["nodes"][-2]["skin"], prop["skins"]
    kinds = [kind_of("a.gltf", saved(each)) for each in (rigged(), bare, prop)]
    assert kinds == ["body", "motion", None]
    clip = read_motion("a.gltf", saved(bare), animation="Dance")
    assert mocap.limb_errors(DANCE, played_limbs(PLAIN, clip, FRAMES)).max() < 0.1
    with pytest.raises(FormatError, match=r'no animation "jig"\. It has "dance"'):
        read_motion("a.gltf", saved(bare), animation="jig")


@settings(max_examples=60)
@given(st.data(), st.sampled_from([None, -1, 0, 1, 999, "x", [], {}, [0, 0, 0], [0, 0, 0, 0]]))
def test_a_damaged_document_is_read_or_refused(data, junk):
    holder = document = rigged()
    key = data.draw(st.sampled_from(["nodes", "skins", "meshes", "animations", "accessors"]))
    while holder[key] and isinstance(holder[key], list | dict) and data.draw(st.integers(0, 5)):
        holder = holder[key]
        key = data.draw(
            st.sampled_from(list(holder if isinstance(holder, dict) else range(len(holder))))
        )
    holder[key] = junk
    with suppress(FormatError):
        assert read(document).height > 0
